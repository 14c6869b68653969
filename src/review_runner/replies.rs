//! Takes a reviewer's reply into the round: stores its findings, and writes the journal.

use anyhow::Result;
use serde_json::json;

use super::state::Review;
use super::validate::ValidReply;
use crate::evidence::journal;
use crate::gate::review::FindingStore;
use crate::git::RepoPath;
use crate::review::rounds::ReviewerReport;
use crate::review::session::{Usage, record_attack, record_audit, record_judgement};
use crate::review::{Finding, OpenFinding, Role, tally};
use crate::text::{count, mask_secrets};

/// `agent` is the one that `review run` started. Findings are stored before the session, so that no crash loses one.
pub fn record(
    review: &mut Review,
    position: usize,
    role: Role,
    reply: ValidReply,
    agent: Option<&str>,
    cost: Usage,
) -> Result<()> {
    let repo = review.subject.repo;
    let report = ReviewerReport {
        agent: agent.map(str::to_owned),
        ..reply.report
    };
    let behaviour = review.session.changed_behaviour(position, &review.facts);
    let pass = &mut review.session.passes[position];
    pass.fixed_unasked = false;
    pass.usage.add(cost);
    if role == Role::ExtremeAdversary {
        let raised = report.findings.clone();
        record_attack(pass, report, &review.facts, &behaviour);
        for finding in raised {
            FindingStore::unjudged(repo).save(&bound(review, position, finding)?)?;
        }
        return review.save();
    }
    let mut confirmed = report.findings.clone();
    if role == Role::SecurityQa {
        record_audit(pass, report)?;
    } else {
        record_judgement(pass, reply.rulings, report)?;
        confirmed = pass
            .rounds
            .last()
            .into_iter()
            .flat_map(|round| round.upheld().cloned())
            .collect();
    }
    let fingerprints: Vec<String> = confirmed
        .iter()
        .map(|finding| finding.fingerprint.clone())
        .collect();
    pass.follow_witnesses(&fingerprints, &review.facts);
    for finding in confirmed
        .iter()
        .filter(|finding| !review.facts.rules().is_note(finding))
    {
        FindingStore::confirmed(repo).save(&bound(review, position, finding.clone())?)?;
    }
    if role == Role::MeasuredAdversary {
        forget_judged(review, position)?;
    }
    if role == Role::MeasuredAdversary || !confirmed.is_empty() {
        write_journal(review, position, role, &confirmed)?;
        review.reread_findings()?;
    }
    review.save()
}

/// A finding holds while its file is unchanged. One about another file holds while the whole pass is, too.
fn bound(review: &Review, position: usize, finding: Finding) -> Result<OpenFinding> {
    let pass = review.pass(position);
    let mut holds = Vec::new();
    if let Some(file) = pass.files.iter().find(|file| finding.is_against(file)) {
        holds.push((file.path.clone(), file.new.clone()));
    } else {
        let path = RepoPath::from(finding.path.as_str());
        let entry = review
            .subject
            .change
            .target_entry(review.subject.repo, &path)?;
        holds.push((path, entry));
        for file in &pass.files {
            if holds.iter().all(|(path, _)| *path != file.path) {
                holds.push((file.path.clone(), file.new.clone()));
            }
        }
    }
    let reason = pass
        .rounds
        .last()
        .map_or("", |round| round.reason_for(&finding))
        .to_owned();
    Ok(OpenFinding {
        finding,
        reason,
        holds,
        blocks: Vec::new(),
    })
}

fn forget_judged(review: &Review, position: usize) -> Result<()> {
    let round = review.pass(position).rounds.last();
    for open in &review.facts.unjudged {
        let mut judged = round.into_iter().flat_map(|round| round.before_judge());
        if judged.any(|finding| finding.fingerprint == open.finding.fingerprint) {
            FindingStore::unjudged(review.subject.repo).remove(open)?;
        }
    }
    Ok(())
}

fn write_journal(
    review: &Review,
    position: usize,
    role: Role,
    confirmed: &[Finding],
) -> Result<()> {
    let pass = review.pass(position);
    let Some(row) = tally(&pass.rounds, &pass.files).pop() else {
        return Ok(());
    };
    let paths: Vec<String> = pass.paths().iter().map(ToString::to_string).collect();
    let stage = if role == Role::SecurityQa {
        "QA of review round"
    } else {
        "review round"
    };
    let mut summary = format!(
        "{stage} {} on {}: {} raised, {} refuted, {} confirmed",
        row.round,
        count(paths.len(), "file"),
        row.raised,
        row.refuted,
        row.confirmed
    );
    for finding in confirmed {
        summary += &format!("; {}", mask_secrets(&finding.describe()));
    }
    let details = json!({"files": paths, "round": pass.rounds.last(), "totals": pass.usage});
    match journal::append(review.subject.repo, &summary, details)? {
        Some(warning) => (review.progress)(&warning),
        None => Ok(()),
    }
}
