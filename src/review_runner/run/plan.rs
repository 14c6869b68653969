//! `review run --dry-run`: what a run would do. It starts nothing and saves nothing.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::options::RunOptions;
use crate::git::Repo;
use crate::review::session::{Contents, Usage};
use crate::review::{PassSummary, Role};
use crate::review_runner::checks::Progress;
use crate::review_runner::follow::RepoContents;
use crate::review_runner::packet::{Reader, prompt};
use crate::review_runner::session_file::SessionFile;
use crate::review_runner::state::{Choice, Review};

#[derive(Serialize)]
pub struct Plan {
    pub scope: String,
    pub passes: Vec<PlannedPass>,
    /// By role; null where none is named.
    pub agents: BTreeMap<&'static str, Option<String>>,
    pub qa_commands: Vec<String>,
    pub max_rounds: usize,
}

#[derive(Serialize)]
pub struct PlannedPass {
    #[serde(flatten)]
    pub summary: PassSummary,
    pub lines: usize,
    /// An estimate for one prompt. A round without findings takes three.
    pub prompt_tokens: u64,
}

pub fn plan(repo: &Repo, options: &RunOptions, progress: Progress) -> Result<Plan> {
    let review = Review::load(
        repo,
        SessionFile::read_only(repo),
        Choice::This(options.selection()),
        progress,
    )?;
    let roster = options.roster(&review.subject)?;
    let agent = |role: Role| {
        let named = roster
            .has_agent_for(role.name())
            .then(|| roster.agent_for(role.name()))
            .transpose()?;
        Ok((role.name(), named.map(|agent| agent.name().to_owned())))
    };
    let planned = |(position, summary)| {
        let prompt_tokens = Usage::tokens_in(&prompt(
            &review,
            position,
            Role::ExtremeAdversary,
            Reader::WithFiles,
        )?);
        Ok(PlannedPass {
            summary,
            lines: RepoContents(repo).size(&review.pass(position).files)?.lines,
            prompt_tokens,
        })
    };
    let (summary, policy) = (review.summary(), &review.subject.policy);
    Ok(Plan {
        scope: summary.scope,
        passes: summary
            .passes
            .into_iter()
            .enumerate()
            .map(planned)
            .collect::<Result<_>>()?,
        agents: options.roles().map(agent).collect::<Result<_>>()?,
        qa_commands: policy.qa.iter().map(|qa| qa.name.clone()).collect(),
        max_rounds: policy.review.max_rounds,
    })
}
