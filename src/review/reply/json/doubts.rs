//! What keeps a JSON reply that lists no finding from being an approval.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::fields::{FINDINGS, LAST_RESORT, Object, RULINGS, fields, shown};
use crate::agents::reply::prose;
use crate::agents::reply::verdict_line::{self, Stated};

const OUTCOME: &[&str] = &["status", "result", "decision"];
const COUNT: &[&str] = &["issues_found", "issue_count", "count"];
const TROUBLE: &[&str] = &["error", "is_error", "refusal", "truncated", "incomplete"];
const UNFINISHED: &[&str] = &[
    "error",
    "timeout",
    "incomplete",
    "partial",
    "truncated",
    "aborted",
    "skipped",
];

/// An approval must not rest on our having overlooked where the reviewer put its objections.
pub fn ensure_nothing_unread(object: &Object, has_rulings: bool) -> Result<()> {
    let understood = [FINDINGS, RULINGS, LAST_RESORT, &["confirmed", "refuted"]].concat();
    for (key, value) in object {
        let is = |names: &[&str]| names.iter().any(|name| key.eq_ignore_ascii_case(name));
        let objects = match value {
            _ if is(&understood) => false,
            Value::Array(entries) => {
                entries.iter().any(Value::is_object) || (names_faults(key) && !entries.is_empty())
            }
            Value::Object(inner) => {
                is(TROUBLE)
                    || fields(inner, FINDINGS).next().is_some()
                    || inner.contains_key("quote")
            }
            Value::Number(count) => is(COUNT) && count.as_u64() != Some(0) && !has_rulings,
            Value::Bool(set) => is(TROUBLE) && *set,
            Value::String(words) if is(OUTCOME) => {
                UNFINISHED
                    .iter()
                    .any(|word| words.eq_ignore_ascii_case(word))
                    || verdict_line::of_line(&format!("VERDICT {words}")) == Some(Stated::Reject)
            }
            Value::String(words) => {
                prose::ensure_uncontradicted(words, has_rulings)?;
                is(TROUBLE) && !words.is_empty()
            }
            Value::Null => false,
        };
        ensure!(
            !objects,
            "the reply lists no finding, yet it has {key:?}: {}",
            shown(value)
        );
    }
    Ok(())
}

fn names_faults(key: &str) -> bool {
    let key = key.to_lowercase();
    [
        "bug", "error", "problem", "fault", "vulnerab", "concern", "blocker", "issue", "finding",
    ]
    .iter()
    .any(|word| key.contains(word))
}
