//! What goes to an agent and what comes back.

use std::time::Duration;

use serde_json::Value;

#[derive(Debug, Clone, Copy)]
pub struct Question<'a> {
    pub role: &'a str,
    pub prompt: &'a str,
    /// Passed on where the agent can enforce one. The reply must be validated all the same.
    pub schema: Option<&'a Value>,
}

#[derive(Debug, Clone)]
pub struct Answer {
    pub text: String,
    /// `None` when the agent does not say.
    pub tokens: Option<Tokens>,
    pub elapsed: Duration,
    /// How many times the agent was called for it.
    pub calls: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Tokens {
    /// The total of the counts that are known.
    pub(super) fn sum(counts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        counts.into_iter().flatten().reduce(|sum, next| Self {
            input: sum.input.saturating_add(next.input),
            output: sum.output.saturating_add(next.output),
        })
    }
}
