//! Takes turn after turn.

use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use super::fix::fix;
use super::options::{REVIEWERS, RoleAgents, RunOptions};
use super::reviewers::ask_reviewers;
use super::underway::{Run, RunUsage};
use crate::error::Problem;
use crate::git::Repo;
use crate::review::rounds::Turn;
use crate::review::{Role, Summary};
use crate::review_runner::checks::Progress;
use crate::review_runner::own_turns;
use crate::review_runner::session_file::SessionFile;
use crate::review_runner::state::{Choice, Review};

#[derive(Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub summary: Summary,
    /// Why the run ended early, though no agent failed.
    pub stopped: Option<Problem>,
    pub usage: RunUsage,
}

pub fn run(repo: &Repo, options: &RunOptions, progress: Progress) -> Result<RunReport> {
    run_in(SessionFile::for_run(repo)?, repo, options, progress)
}

pub fn run_in(
    file: SessionFile,
    repo: &Repo,
    options: &RunOptions,
    progress: Progress,
) -> Result<RunReport> {
    let started = Instant::now();
    let mut review = Review::load(repo, file, Choice::This(options.selection()), progress)?;
    let roster = options.roster(&review.subject)?;
    let mut agents = RoleAgents(Vec::new());
    if review.session.is_unfinished() {
        for role in options.roles() {
            agents.0.push((role, roster.agent_for(role.name())?));
        }
    }
    review.retry_failed_checks();
    review.save()?;
    let mut run = Run {
        review,
        usage: RunUsage::default(),
        stopped: None,
    };
    while run.stopped.is_none() && step(&mut run, &agents)? {}
    run.usage.seconds = started.elapsed().as_secs_f64();
    Ok(RunReport {
        summary: run.review.summary(),
        stopped: run.stopped,
        usage: run.usage,
    })
}

/// Does the next thing that is due, and says whether there was one. A fix waits until no reviewer is reading.
fn step(run: &mut Run, agents: &RoleAgents) -> Result<bool> {
    let turns = run.review.turns();
    for (position, turn) in &turns {
        if own_turns::take(&mut run.review, *position, *turn)? {
            return Ok(true);
        }
    }
    let due = |role: Role| turns.iter().find(|(_, turn)| *turn == Turn::Ask(role));
    if REVIEWERS.into_iter().any(|role| due(role).is_some()) {
        ask_reviewers(run, agents)?;
    } else if let Some(((position, _), developer)) =
        due(Role::Developer).zip(agents.get(Role::Developer))
    {
        fix(run, *position, developer)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}
