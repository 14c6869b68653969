//! JSON as benchmark tools and people write it, and lists of timings inside it.

use anyhow::{Context, Result};
use serde_json::Value;

use super::refusal::{invalid, sample};
use super::unit::Unit;
use crate::error::Advise;
use crate::syntax::data::lenient_json;

pub fn looks_like_json(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim_start);
    let text = lines
        .find(|line| !line.is_empty() && !line.starts_with("//") && !line.starts_with("```"))
        .unwrap_or_default();
    let opens_list = |rest: &str| {
        !rest
            .trim_start()
            .starts_with(|first: char| first.is_alphabetic() && !"nNI".contains(first))
    };
    text.starts_with('{') || text.strip_prefix('[').is_some_and(opens_list)
}

/// Also takes `NaN` and `Infinity`, which Python and Google Benchmark write, as strings.
pub fn parse(text: &str) -> Result<Value> {
    let mut lines: Vec<&str> = text.lines().collect();
    // A list that was pasted from a chat keeps its code fence.
    lines.retain(|line| !line.trim_start().starts_with("```"));
    lenient_json(&lines.join("\n"))
        .context("it is not valid JSON")
        .advise("correct the file, or have the tool write it again")
}

/// A number, also one in quotes.
pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => text.trim().parse().ok(),
        _ => value.as_f64(),
    }
}

/// Empty for anything but a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The elements of a list; none when it is anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One timing in milliseconds.
pub fn timing(value: &Value, unit: Unit, place: impl Fn() -> String) -> Result<f64> {
    match number(value) {
        Some(found) => sample(found, unit, place),
        None if value.is_null() => Err(invalid(format!("{} is missing", place()))),
        None => Err(invalid(format!("{} is not a number", place()))),
    }
}

/// A list of timings in milliseconds; empty when `list` is not a list.
pub fn timings(list: &Value, unit: Unit, name: &str) -> Result<Vec<f64>> {
    let read = |(index, value)| timing(value, unit, || format!("timing {index} of `{name}`"));
    (1_usize..).zip(items(list)).map(read).collect()
}
