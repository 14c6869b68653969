//! Hosts give one field many names.

use serde_json::Value;

/// The first text that is not empty at any of these JSON pointers.
pub(super) fn text<'a>(value: &'a Value, pointers: &[&str]) -> Option<&'a str> {
    pointers
        .iter()
        .filter_map(|pointer| value.pointer(pointer)?.as_str())
        .find(|text| !text.is_empty())
}
