//! Replies in JSON: the published schema, and the other names that models use for its fields.

mod doubts;
mod fields;

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::parsed::{LastResortRuling, Reply, ReplyFinding, ReplyRuling, is_a_reason};
use super::schema::FixReply;
use crate::agents::reply::JsonAnswer;
use crate::agents::reply::verdict_line::{self, Stated};
use crate::review::finding::{Weight, Witness};
use doubts::ensure_nothing_unread;
use fields::{
    DECISION, DETAIL, FINDINGS, ID, LAST_RESORT, Object, REASON, RULINGS, TITLE, VERDICT, fields,
    shown, text,
};

pub fn reviewer_keys() -> Vec<&'static str> {
    [FINDINGS, RULINGS, &["verdict"]].concat()
}

pub fn developer_keys() -> Vec<&'static str> {
    [LAST_RESORT, &["summary", "dispute"]].concat()
}

/// Reads the object, and holds it against the prose around it.
pub fn read(answer: &JsonAnswer) -> Result<Reply> {
    let JsonAnswer {
        value,
        before,
        after,
    } = answer;
    let object = value
        .as_object()
        .context("the reply's JSON is not an object")?;
    let reply = entries(object)?;
    let stated = stated_verdicts(object)?;
    for stated in &stated {
        reply.agrees_with(*stated)?;
    }
    for stated in before
        .lines()
        .chain(after.lines())
        .filter_map(verdict_line::of_line)
    {
        reply.agrees_with(stated)?;
    }
    if reply.objections() == 0 {
        let lists_nothing = fields(object, FINDINGS)
            .chain(fields(object, RULINGS))
            .any(Value::is_array);
        ensure!(
            lists_nothing || !stated.is_empty(),
            "the reply has neither a list of findings nor a verdict"
        );
        ensure_nothing_unread(object, !reply.rulings.is_empty())?;
        answer.ensure_stated(!reply.rulings.is_empty())?;
    }
    Ok(reply)
}

/// A reply that is nothing but a list of findings or rulings. An empty list states too little to approve.
pub fn read_bare_list(reply: &str) -> Option<Result<Reply>> {
    let lines = reply.lines().filter(|line| !verdict_line::is_fence(line));
    let list: Vec<Object> = serde_json::from_str(&lines.collect::<String>()).ok()?;
    let object = Object::from_iter([("findings".to_owned(), Value::from(list.clone()))]);
    (!list.is_empty()).then(|| entries(&object))
}

pub fn read_fix(value: &Value) -> FixReply {
    let object = value.as_object().cloned().unwrap_or_default();
    let last_resort = fields(&object, LAST_RESORT).find_map(|declared| match declared {
        Value::Object(inner) => text(inner, REASON),
        other => other.as_str().map(str::to_owned),
    });
    FixReply {
        summary: text(&object, &["summary"]).unwrap_or_default(),
        last_resort,
        dispute: text(&object, &["dispute"]),
    }
}

fn entries(object: &Object) -> Result<Reply> {
    let mut reply = Reply::default();
    for item in items(object, FINDINGS)? {
        // Some judges hand the attacker's list back with a ruling added to each entry.
        if fields(&item, DECISION).any(|value| decision(value).is_some()) {
            reply.rulings.push(ruling(&item)?);
        } else {
            reply.findings.push(finding(&item)?);
        }
    }
    let mut rulings = items(object, RULINGS)?;
    rulings.sort_by_key(|item| item.get("index").and_then(Value::as_u64));
    for item in rulings {
        reply.rulings.push(ruling(&item)?);
    }
    for (key, confirmed) in [("confirmed", true), ("refuted", false)] {
        for mut item in items(object, &[key])? {
            item.insert("confirmed".to_owned(), Value::Bool(confirmed));
            reply.rulings.push(ruling(&item)?);
        }
    }
    // A model that must fill in every field says in many ways that it has no ruling here.
    let last_resort = fields(object, LAST_RESORT)
        .find(|value| value.is_object())
        .map(last_resort_ruling)
        .transpose()?;
    reply.last_resort = last_resort.filter(|last_resort| is_a_reason(&last_resort.reason));
    Ok(reply)
}

/// The entries of a list, or of a map from id to entry.
fn items(object: &Object, names: &[&str]) -> Result<Vec<Object>> {
    let mut items = Vec::new();
    for list in fields(object, names) {
        let entries: Vec<(Option<&String>, &Value)> = match list {
            Value::Array(entries) => entries.iter().map(|entry| (None, entry)).collect(),
            Value::Object(entries) if !entries.is_empty() => entries
                .iter()
                .map(|(id, entry)| (Some(id), entry))
                .collect(),
            Value::Number(count) if count.as_u64() == Some(0) => Vec::new(),
            other => bail!(
                "expected a list of findings or rulings, not {}",
                shown(other)
            ),
        };
        for (id, entry) in entries {
            let mut item = entry.as_object().cloned().with_context(|| {
                format!(
                    "each finding or ruling must be an object, not {}",
                    shown(entry)
                )
            })?;
            if let Some(id) = id {
                item.entry("id").or_insert_with(|| Value::from(id.as_str()));
            }
            items.push(item);
        }
    }
    let mut seen = HashSet::new();
    items.retain(|item| {
        !item.contains_key("quote") || seen.insert(Value::Object(item.clone()).to_string())
    });
    Ok(items)
}

fn finding(item: &Object) -> Result<ReplyFinding> {
    let place =
        text(item, &["path", "file", "filename", "file_path", "location"]).with_context(|| {
            format!(
                "a finding has no \"path\": {}",
                shown(&Value::Object(item.clone()))
            )
        })?;
    let line = text(item, &["line", "line_number", "start_line", "lines"])
        .and_then(|line| leading_number(&line));
    let (path, line) = match (line, place.rsplit_once(':')) {
        (None, Some((path, suffix))) if leading_number(suffix).is_some() => {
            (path.to_owned(), leading_number(suffix))
        }
        _ => (place, line),
    };
    Ok(ReplyFinding {
        id: text(item, &["id"]),
        path,
        line,
        quote: text(item, &["quote", "snippet", "code", "excerpt", "evidence"]).unwrap_or_default(),
        title: text(item, TITLE).unwrap_or_default(),
        detail: text(item, DETAIL).unwrap_or_default(),
        weight: weight(item),
        witness: witness(item),
    })
}

fn weight(item: &Object) -> Option<Weight> {
    text(item, &["weight"]).map(|word| Weight::named(&word))
}

fn witness(item: &Object) -> Option<Witness> {
    let witness = fields(item, &["witness"]).find_map(Value::as_object)?;
    Some(Witness {
        path: text(witness, &["path", "file"])?,
        content: fields(witness, &["content"])
            .find_map(Value::as_str)?
            .to_owned(),
        ..Witness::default()
    })
}

fn leading_number(text: &str) -> Option<usize> {
    text.trim_start_matches('L')
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// "Accepted" and "rejected" are left out: they may be said of the finding or of the code.
fn decision(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(confirmed) => Some(*confirmed),
        Value::String(word) => match word.trim().to_lowercase().replace(['-', '_'], " ").as_str() {
            "confirmed" | "confirm" | "upheld" | "not meant" => Some(true),
            "refuted" | "refute" | "dismissed" | "false positive" | "meant" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

fn ruling(item: &Object) -> Result<ReplyRuling> {
    let decisions: Vec<bool> = fields(item, DECISION).filter_map(decision).collect();
    let whole = || shown(&Value::Object(item.clone()));
    let confirmed = *decisions
        .first()
        .with_context(|| format!("a ruling must be \"confirmed\" or \"refuted\": {}", whole()))?;
    ensure!(
        decisions.iter().all(|other| *other == confirmed),
        "a ruling both confirms and refutes: {}",
        whole()
    );
    Ok(ReplyRuling {
        id: text(item, ID),
        finding: finding(item).ok(),
        confirmed,
        weight: weight(item),
        reason: text(item, REASON).unwrap_or_default(),
    })
}

fn last_resort_ruling(value: &Value) -> Result<LastResortRuling> {
    let read = value.as_object().and_then(|object| {
        let justified = fields(object, &["justified"]).next()?.as_bool()?;
        Some(LastResortRuling {
            justified,
            reason: text(object, REASON).unwrap_or_default(),
        })
    });
    read.with_context(|| {
        format!(
            "\"last_resort\" must be null or hold \"justified\" and \"reason\", not {}",
            shown(value)
        )
    })
}

fn stated_verdicts(object: &Object) -> Result<Vec<Stated>> {
    let mut stated = Vec::new();
    for value in fields(object, VERDICT) {
        stated.push(match value {
            Value::Bool(true) => Stated::Approve,
            Value::Bool(false) => Stated::Reject,
            Value::String(words) => verdict_line::of_field(words)?,
            other => bail!(
                "the verdict {} is neither an approval nor a rejection",
                shown(other)
            ),
        });
    }
    Ok(stated)
}
