//! The names that models use for each field of a reply.

use serde_json::{Map, Value};

use crate::agents::reply::verdict_line;

pub type Object = Map<String, Value>;

pub const FINDINGS: &[&str] = &[
    "findings",
    "issues",
    "new_findings",
    "additional_findings",
    "own_findings",
];
pub const RULINGS: &[&str] = &[
    "rulings",
    "judgements",
    "judgments",
    "decisions",
    "verdicts",
];
pub const VERDICT: &[&str] = &["verdict", "approved", "approve"];
pub const ID: &[&str] = &["id", "finding", "finding_id", "number"];
pub const DECISION: &[&str] = &[
    "ruling",
    "verdict",
    "decision",
    "status",
    "judgement",
    "judgment",
    "result",
    "confirmed",
];
pub const REASON: &[&str] = &[
    "reason",
    "reasoning",
    "rationale",
    "explanation",
    "why",
    "justification",
    "detail",
];
pub const TITLE: &[&str] = &["title", "summary", "claim", "message", "issue", "problem"];
pub const DETAIL: &[&str] = &[
    "detail",
    "details",
    "description",
    "explanation",
    "why",
    "reason",
    "impact",
];
pub const LAST_RESORT: &[&str] = &["last_resort", "last_resort_reason", "lastResort"];

/// The values, other than null, under any of `names`, in any letter case.
pub fn fields<'a>(object: &'a Object, names: &'a [&str]) -> impl Iterator<Item = &'a Value> {
    names.iter().flat_map(move |name| {
        let named = object
            .iter()
            .filter(move |(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null());
        named.map(|(_, value)| value)
    })
}

pub fn text(object: &Object, names: &[&str]) -> Option<String> {
    fields(object, names).find_map(|value| match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

pub fn shown(value: &Value) -> String {
    verdict_line::excerpt(&value.to_string())
}
