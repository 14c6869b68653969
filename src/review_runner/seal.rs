//! Writes the verdict of a pass that has converged.

use anyhow::{Context, Result};

use super::state::Review;
use super::usage_log;
use crate::error::fault;
use crate::evidence::edge::Edge;
use crate::evidence::{self, Subject};
use crate::gate::review::VerdictIndex;
use crate::git::{RepoPath, Snapshot};
use crate::review::Verdict;
use crate::review::session::Pass;

/// An audit approves no change, so it leaves no record.
pub fn seal(review: &mut Review, position: usize) -> Result<()> {
    let mut verdict = None;
    if !review.session.selection.is_audit() {
        verdict = Some(write_verdict(review, review.pass(position))?);
        remove_superseded(&review.subject)?;
    }
    let pass = &mut review.session.passes[position];
    (pass.approved, pass.verdict, pass.shown) = (true, verdict.clone(), None);
    let Some(verdict) = verdict else {
        return Ok(());
    };
    // An approval is reported only once the gate's own reading of the record agrees.
    let files = pass.files.clone();
    review.save()?;
    review.refresh()?;
    if review
        .session
        .passes
        .iter()
        .any(|pass| pass.files == files && !pass.approved)
    {
        return Err(fault(
            format!("the verdict {verdict} was written, yet it does not count for this change"),
            "run `crucible-gate check` to see why",
        ));
    }
    Ok(())
}

fn write_verdict(review: &Review, pass: &Pass) -> Result<RepoPath> {
    let subject = &review.subject;
    let mut files = Vec::new();
    for file in &pass.files {
        files.push(Edge::with_patch(subject.repo, file)?);
    }
    let mut carried = Vec::new();
    if subject.change.merge.is_none()
        && subject.change.scope.base_commit.as_ref() == subject.repo.head()
    {
        carried = VerdictIndex::with_staged_records(subject)?.carried_steps(&pass.files)?;
    }
    let verdict = Verdict::new(files, carried, &pass.rounds, review.facts.rules());
    verdict
        .ensure_approves(&subject.policy, &review.facts.waived)
        .context("the rounds do not amount to a verdict")?;
    let path = evidence::save(subject.repo, &subject.policy, &verdict)?;
    usage_log::write(subject.repo, &path, pass.usage)?;
    Ok(path)
}

/// Removes the uncommitted verdicts that are only about earlier drafts of this change's files.
fn remove_superseded(subject: &Subject) -> Result<()> {
    let is_of_a_draft = |edge: &Edge| {
        let reviewed = edge.file();
        let now = subject.change.file(&edge.path);
        now.is_some_and(|now| now.old == reviewed.old && now.new != reviewed.new)
    };
    let head = Snapshot::from(subject.repo.head());
    let mut superseded = Vec::new();
    for stored in subject.added::<Verdict>() {
        let is_uncommitted =
            !subject.change.is_committed() && subject.repo.entry(&head, &stored.path)?.is_none();
        if is_uncommitted && stored.record.files.iter().all(is_of_a_draft) {
            tracing::debug!("{} is superseded, and leaves the change", stored.path);
            superseded.push(stored.path);
        }
    }
    if superseded.is_empty() {
        return Ok(());
    }
    evidence::remove(subject.repo, &superseded)
}
