//! Reads the fields of a reviewer's reply, JSON or text: liberal about its form, strict about what it means.

mod json;
mod parsed;
mod schema;
#[cfg(test)]
mod tests;
mod text;

use anyhow::{Result, ensure};

pub use parsed::{Reply, ReplyFinding, ReplyRuling};
pub use schema::{FindingsReply, FixReply, JudgeReply, schema_for};

use crate::agents::reply::ReplyText;
use parsed::is_a_reason;

pub const MAX_REPLY_BYTES: u64 = 1 << 20;
const MAX_FINDINGS: usize = 200;

/// Reads the reply of an attacker, a judge or QA.
pub fn parse(reply: &str) -> Result<Reply> {
    let reply = not_empty(reply)?;
    let parsed = match reply.json(&json::reviewer_keys())? {
        Some(found) if !text::has_entries(found.before) && !text::has_entries(found.after) => {
            json::read(&found)?
        }
        // An object inside a written-out finding is quoted code, and such a reply must not approve.
        Some(_) => {
            let parsed = text::read(reply.as_str())?;
            ensure!(
                parsed.objections() > 0,
                "the reply mixes JSON with rulings in text; give one of the two"
            );
            parsed
        }
        None => {
            json::read_bare_list(reply.as_str()).unwrap_or_else(|| text::read(reply.as_str()))?
        }
    };
    ensure!(
        parsed.findings.len() <= MAX_FINDINGS,
        "the reply has {} findings; the limit is {MAX_FINDINGS}",
        parsed.findings.len()
    );
    Ok(parsed)
}

/// Reads the developer's reply. What counts is the edit, so any text will do.
pub fn parse_fix(reply: &str) -> Result<FixReply> {
    let reply = not_empty(reply)?;
    let fix = match reply.json(&json::developer_keys())? {
        Some(found) => json::read_fix(&found.value),
        None => FixReply {
            summary: reply.as_str().trim().to_owned(),
            ..FixReply::default()
        },
    };
    let last_resort = fix
        .last_resort
        .or_else(|| text::last_resort_reason(reply.as_str()));
    let dispute = fix.dispute.or_else(|| text::dispute(reply.as_str()));
    Ok(FixReply {
        summary: fix.summary,
        last_resort: last_resort.filter(|reason| is_a_reason(reason)),
        dispute: dispute.filter(|reason| is_a_reason(reason)),
    })
}

fn not_empty(reply: &str) -> Result<ReplyText> {
    let reply = ReplyText::read(reply)?;
    ensure!(!reply.as_str().trim().is_empty(), "the reply is empty");
    Ok(reply)
}
