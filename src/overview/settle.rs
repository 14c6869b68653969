//! Writes a person's answers where the requests are.

use anyhow::Result;

use super::pending::{Inbox, Pending};
use crate::evidence::person::{self, Confirmed};
use crate::evidence::{self, Envelope, Refusal, Waiver};
use crate::git::Repo;
use crate::relay::{self, Assignment};

/// The waiver names the findings as they are now, which is what the person was shown.
pub fn grant(repo: &Repo, pending: &Pending) -> Result<Envelope> {
    let request = &pending.request.record;
    let change = if pending.is_whole {
        request.change.clone()
    } else {
        Vec::new()
    };
    let waiver = Waiver::new(
        &request.reason,
        person::name(repo)?,
        Confirmed::Terminal,
        &pending.findings,
        change,
    );
    evidence::seal(repo, &pending.policy, &waiver)
}

pub fn refuse(repo: &Repo, pending: &Pending, reason: &str) -> Result<Envelope> {
    let refusal = Refusal::new(pending.request.path.clone(), reason, person::name(repo)?);
    evidence::seal(repo, &pending.policy, &refusal)
}

/// Commits the answers on top of a branch, or stages them beside uncommitted work. Nothing else is committed.
pub fn deliver(repo: &Repo, inbox: &Inbox, answers: &[Envelope]) -> Result<()> {
    let mut fresh = Vec::new();
    if let Some(work_tree) = inbox.work_tree {
        fresh = relay::open_here(work_tree)?.checkpoints;
        fresh.retain(|checkpoint| !checkpoint.stale);
    }
    if let Some(landing) = &inbox.branch {
        let commit = evidence::commit(
            repo,
            &landing.parent,
            answers,
            "Answer the requests for waivers",
        )?;
        repo.move_ref(&landing.reference, landing.old.as_ref(), &commit)?;
    }
    if let Some(work_tree) = inbox.work_tree {
        for answer in answers {
            evidence::restore(work_tree, answer)?;
        }
        // The commit of answers moves HEAD, which must not spoil the agent's hand-off.
        for checkpoint in fresh {
            relay::refresh(work_tree, &checkpoint.name, Assignment::default())?;
        }
    }
    Ok(())
}
