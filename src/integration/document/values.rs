//! Paths into a file's data, and additions to it.

use anyhow::{Result, bail};
use serde_json::{Value, json};

/// One member of a list or a mapping.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Index(usize),
    Key(&'a str),
}

/// The value at `path`, or null.
pub fn lookup<'a>(root: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(root, |value, key| &value[*key])
}

/// The members of a list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// How many members a list or a mapping has.
pub fn count(value: &Value) -> usize {
    value
        .as_object()
        .map_or_else(|| items(value).len(), serde_json::Map::len)
}

pub(super) fn nest(path: &[&str], value: &Value) -> Value {
    path.iter()
        .rev()
        .fold(value.clone(), |inner, key| json!({ *key: inner }))
}

pub(super) fn merge(target: &mut Value, addition: &Value) -> Result<()> {
    match (target, addition) {
        (Value::Array(items), Value::Array(more)) => items.extend(more.iter().cloned()),
        (Value::Object(entries), Value::Object(more)) => {
            for (key, value) in more {
                merge(entries.entry(key).or_insert(Value::Null), value)?;
            }
        }
        (target @ Value::Null, _) => *target = addition.clone(),
        _ => bail!("it holds another kind of value where the gate's entry belongs"),
    }
    Ok(())
}
