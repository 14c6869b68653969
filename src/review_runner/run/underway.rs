//! A run under way, and what it has cost.

use anyhow::Result;
use serde::Serialize;

use crate::agents::{Agent, Answer};
use crate::error::Problem;
use crate::evidence::FOLDER;
use crate::git::RepoPath;
use crate::review::Role;
use crate::review::session::Usage;
use crate::review_runner::packet::Reader;
use crate::review_runner::state::Review;

pub struct Run<'a> {
    pub review: Review<'a>,
    pub usage: RunUsage,
    pub stopped: Option<Problem>,
}

/// Of this command alone.
#[derive(Default, Serialize)]
pub struct RunUsage {
    pub replies: usize,
    pub seconds: f64,
    /// Of the agents that report them.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

impl Run<'_> {
    /// "round 2, pass 1 of 3, developer (claude)"
    pub fn heading(&self, position: usize, role: Role, agent: &Agent) -> String {
        let round = self.review.pass(position).round_number(role);
        format!(
            "round {round}, pass {} of {}, {role} ({})",
            position + 1,
            self.review.session.passes.len(),
            agent.name()
        )
    }

    pub fn report(&mut self, heading: &str, outcome: &str, answer: &Answer) -> Result<()> {
        let mut line = format!(
            "{heading}: {outcome}, {:.1} s",
            answer.elapsed.as_secs_f64()
        );
        self.usage.replies += 1;
        if let Some(tokens) = answer.tokens {
            line.push_str(&format!(
                ", {} tokens in, {} out",
                tokens.input, tokens.output
            ));
            let add = |total: &mut Option<u64>, more: u64| {
                *total = Some(total.unwrap_or(0).saturating_add(more))
            };
            add(&mut self.usage.input_tokens, tokens.input);
            add(&mut self.usage.output_tokens, tokens.output);
        }
        (self.review.progress)(&line)
    }
}

pub fn cost_of(answer: &Answer, prompt: &str) -> Usage {
    Usage {
        calls: answer.calls as usize,
        input_tokens: answer.tokens.map(|tokens| tokens.input),
        output_tokens: answer.tokens.map(|tokens| tokens.output),
        estimated_prompt_tokens: Usage::tokens_in(prompt) * u64::from(answer.calls),
    }
}

pub fn reader(agent: &Agent) -> Reader {
    if agent.sees_files() {
        Reader::WithFiles
    } else {
        Reader::PromptOnly
    }
}

/// Notes among the records are the author's account, which no role gets.
pub fn is_shown(path: &RepoPath) -> bool {
    !path.is_under(&FOLDER.into())
}
