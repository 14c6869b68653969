//! Takes the developer's reply. The edit has been made, and the session has seen it.

use anyhow::Result;

use super::own_turns;
use super::state::Review;
use crate::error::fault;
use crate::gate::review::FindingStore;
use crate::git::RepoPath;
use crate::review::rounds::Turn;
use crate::review::{FixReply, OpenFinding};

/// Runs the witnesses on the edited content. Those that the developer disputes go to the next judge.
pub fn settle_witnesses(review: &mut Review, position: usize, dispute: Option<&str>) -> Result<()> {
    own_turns::take_while(review, position, &[Turn::RunWitnesses])?;
    let Some(dispute) = dispute else {
        return Ok(());
    };
    let pass = &mut review.session.passes[position];
    for open in review
        .facts
        .open
        .iter()
        .filter(|open| open.finding.is_reopened())
    {
        let mut followed = pass.witnessed.iter_mut();
        if let Some(known) =
            followed.find(|known| known.finding.fingerprint == open.finding.fingerprint)
        {
            known.dispute = Some(dispute.to_owned());
            // It stays in a store, so that some judge gets it whatever becomes of this session.
            FindingStore::unjudged(review.subject.repo).save(open)?;
            FindingStore::confirmed(review.subject.repo).remove(open)?;
        }
    }
    review.reread_findings()
}

pub fn record_fix(
    review: &mut Review,
    position: usize,
    reply: FixReply,
    agent: Option<&str>,
) -> Result<()> {
    let pass = review.pass(position);
    if let Some(open) = pass.own(&review.facts.open).first() {
        return Err(still_open(open));
    }
    ensure_declared(&pass.strays(), reply.last_resort.as_deref())?;
    let pass = &mut review.session.passes[position];
    pass.record_fix(agent.map(str::to_owned), reply.last_resort);
    pass.shown = Some(pass.files.clone());
    pass.awaits_developer = false;
    review.session.settle(&review.facts);
    review.save()
}

fn still_open(open: &OpenFinding) -> anyhow::Error {
    let finding = &open.finding;
    let waive = format!(
        "ask a person with `crucible-gate waive {} --request --reason TEXT`",
        finding.fingerprint
    );
    if finding.is_reopened() {
        return fault(
            format!(
                "its witness does not pass, so this finding is still open: {}",
                finding.title
            ),
            format!(
                "fix the fault; if the witness asks for the wrong thing, reply `DISPUTE: <why>`; or {waive}"
            ),
        );
    }
    fault(
        format!(
            "{} has not changed, so this finding is still open: {}",
            finding.path, finding.title
        ),
        format!("make the fix and add it to the change (`git add`), or {waive}"),
    )
}

pub fn ensure_declared(strays: &[RepoPath], last_resort: Option<&str>) -> Result<()> {
    if strays.is_empty() || last_resort.is_some() {
        return Ok(());
    }
    let paths: Vec<String> = strays.iter().map(ToString::to_string).collect();
    Err(fault(
        format!(
            "the fix adds files or leaves the findings' folders without a last-resort reason: {}",
            paths.join(", ")
        ),
        "keep the fix within those folders, or add a line `LAST RESORT: <why>` to the developer's reply",
    ))
}
