//! What every adapter is given and gives back, and helpers for reading an agent's output.

use anyhow::Context;
use serde_json::Value;

use crate::agents::failure::Failure;
use crate::agents::question::{Question, Tokens};
use crate::agents::sandbox::Sandbox;
use crate::policy::agents::AgentConfig;

/// The most that an agent may send back, event streams included.
pub const LARGEST_OUTPUT: usize = 64 << 20;

pub struct Call<'a> {
    pub question: &'a Question<'a>,
    pub sandbox: &'a Sandbox,
    pub config: &'a AgentConfig,
}

#[derive(Debug)]
pub struct Reply {
    pub text: String,
    pub tokens: Option<Tokens>,
}

impl Call<'_> {
    /// The schema without the annotations that some services refuse.
    pub fn schema(&self) -> Option<Value> {
        let mut schema = self.question.schema?.clone();
        drop_annotations(&mut schema);
        Some(schema)
    }
}

fn drop_annotations(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(drop_annotations),
        Value::Object(keywords) => {
            keywords.retain(|key, value| {
                !(value.is_string() && matches!(key.as_str(), "$schema" | "format"))
            });
            keywords.values_mut().for_each(drop_annotations);
        }
        _ => {}
    }
}

/// Adds up the counts that stand at these JSON pointers.
pub fn count_tokens(usage: &Value, input: &[&str], output: &[&str]) -> Option<Tokens> {
    let total = |pointers: &[&str]| {
        let counts = pointers
            .iter()
            .filter_map(|pointer| usage.pointer(pointer)?.as_u64());
        counts.reduce(u64::saturating_add)
    };
    Some(Tokens {
        input: total(input)?,
        output: total(output).unwrap_or(0),
    })
}

/// The events of a JSON Lines stream. Other lines are a tool's notices.
pub fn events(output: &str) -> Result<Vec<Value>, Failure> {
    let lines = output.lines().filter(|line| line.starts_with('{'));
    let events = lines.map(serde_json::from_str).collect::<Result<_, _>>();
    events
        .context("its output is broken or cut off")
        .map_err(Failure::passing_error)
}

/// The start of an outsider's text, to quote in a message.
pub fn excerpt(text: &str) -> String {
    crate::text::mask_secrets(text.trim())
        .chars()
        .take(400)
        .collect()
}
