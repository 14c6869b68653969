//! The `review` gate: every changed file needs verdicts that cover it, and no confirmed finding may be open.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::finding_store::FindingStore;
use super::missing;
use super::verdict_index::VerdictIndex;
use crate::evidence::edge::Edge;
use crate::evidence::{Stored, Subject, Waiver};
use crate::git::FileChange;
use crate::policy::review::Require;
use crate::report::{Finding, GateOutcome, Skipped};
use crate::review::{self, OpenFinding, Tally, Verdict, tally};

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    match subject.policy.review.require {
        Require::Off => return Ok(GateOutcome::not_run("the policy requires no verdict")),
        Require::Push if !subject.change.is_committed() => {
            return Ok(GateOutcome::not_run(
                "the policy requires a verdict at push",
            ));
        }
        Require::Push | Require::Commit => {}
    }
    let (exempt, files) = split_exempt(subject)?;
    let mut index = VerdictIndex::of(subject);
    let missing = index.uncovered(files.clone())?;
    let used = index.used(&files, &missing);

    let mut open = FindingStore::confirmed(subject.repo).find(&files)?;
    if !open.is_empty() {
        // The report lists the change's own waivers only, and an earlier one holds as well.
        let (waived, own) = (index.waived_findings()?, subject.waivers()?);
        let is_own = |fingerprint: &str| own.iter().any(|stored| stored.record.names(fingerprint));
        open.retain(|open| {
            !waived.contains(&open.finding.fingerprint) || is_own(&open.finding.fingerprint)
        });
    }
    open.extend(
        used.iter()
            .flat_map(|stored| waived_in(&stored.record, subject)),
    );
    let mut seen = HashSet::new();
    open.retain(|open| seen.insert(open.finding.fingerprint.clone()));

    let mut findings: Vec<Finding> = open.iter().map(OpenFinding::reported).collect();
    findings.extend(missing::findings(subject, &index, &missing)?);
    let mut outcome = GateOutcome::from(findings);
    outcome.skipped = exempt
        .iter()
        .map(|file| Skipped::new(&file.path, "exempt from review"))
        .collect();
    outcome
        .details
        .insert("files".to_owned(), files.len().into());
    outcome
        .details
        .insert("covered".to_owned(), (files.len() - missing.len()).into());
    outcome.details.insert(
        "verdicts".to_owned(),
        used.into_iter().map(described).collect(),
    );
    Ok(outcome)
}

/// The files that the policy exempts, and those that need a verdict.
pub fn split_exempt(subject: &Subject) -> Result<(Vec<FileChange>, Vec<FileChange>)> {
    Ok(subject
        .files_to_review()?
        .into_iter()
        .partition(|file| subject.policy.review.exempt.matches(&file.path)))
}

/// The findings that the change's own waivers close. They are reported so that the report lists those waivers.
fn waived_in(verdict: &Verdict, subject: &Subject) -> Vec<OpenFinding> {
    let open = |(finding, edge): (&review::Finding, &Edge)| {
        let is_own = subject
            .added::<Waiver>()
            .iter()
            .any(|stored| stored.record.names(&finding.fingerprint));
        let holds = vec![(edge.path.clone(), edge.file().new)];
        is_own.then(|| OpenFinding {
            finding: finding.clone(),
            reason: String::new(),
            holds,
            blocks: Vec::new(),
        })
    };
    verdict.unfixed().filter_map(open).collect()
}

fn described(stored: &Stored<Verdict>) -> Value {
    let verdict = &stored.record;
    let rounds = tally(
        &verdict.rounds,
        &verdict.files.iter().map(Edge::file).collect::<Vec<_>>(),
    );
    let total =
        |count: fn(&Tally) -> usize| rounds.iter().map(count).fold(0, usize::saturating_add);
    json!({
        "record": stored.path.to_string(),
        "driver": verdict.driver,
        "signer": stored.signer,
        "rounds": rounds.len(),
        "raised": total(|round| round.raised),
        "refuted": total(|round| round.refuted),
        "confirmed": total(|round| round.confirmed),
        "fixed": total(|round| round.fixed),
        "story": verdict.story(),
    })
}
