//! Moves the findings that a person waived to the report's list of waivers.

mod following;
mod inherited;
mod matching;

use anyhow::Result;

pub(super) use matching::match_entries;

use super::scan;
use crate::evidence::{Record, Stored, Subject, Waiver, is_waivable};
use crate::git::FileChange;
use crate::report::{Finding, Gate, GateOutcome, Report, Waived};

pub fn apply(
    subject: &Subject,
    outcomes: &mut [(Gate, GateOutcome)],
    report: &mut Report,
) -> Result<()> {
    let is_clean = |outcome: &GateOutcome| outcome.findings.is_empty() && outcome.errors.is_empty();
    if outcomes.iter().all(|(_, outcome)| is_clean(outcome)) && subject.added::<Waiver>().is_empty()
    {
        return Ok(());
    }
    let waivers = subject.waivers()?;
    for (gate, outcome) in outcomes {
        waive_findings(subject, &waivers, outcome, report)?;
        if *gate == Gate::Scan && !outcome.errors.is_empty() {
            waive_limits(subject, outcome, report)?;
        }
    }
    // These can still affect the result, as a step in a chain of verdicts or by closing a review's finding.
    for stored in &waivers {
        let path = stored.path.to_string();
        if report.waived.iter().all(|waived| waived.record != path) {
            report.scope.notes.push(stored.record.summary());
        }
    }
    Ok(())
}

fn waive_findings(
    subject: &Subject,
    waivers: &[Stored<Waiver>],
    outcome: &mut GateOutcome,
    report: &mut Report,
) -> Result<()> {
    let whole = waivers
        .iter()
        .find(|stored| !subject.files.is_empty() && stored.record.change == subject.files);
    let entries: Vec<_> = waivers
        .iter()
        .flat_map(|stored| {
            stored
                .record
                .findings
                .iter()
                .map(move |entry| (stored, entry))
        })
        .collect();
    let named: Vec<_> = entries.iter().map(|(_, entry)| *entry).collect();
    let matches = match_entries(subject, &named, &outcome.findings)?;
    let mut open = Vec::new();
    for (finding, entry) in std::mem::take(&mut outcome.findings)
        .into_iter()
        .zip(matches)
    {
        let waiver = match entry {
            Some(entry) => Some(entries[entry].0),
            None if finding.blocks() => whole,
            None => None,
        };
        match waiver {
            Some(waiver) if is_waivable(&finding, &subject.policy) => {
                report.waived.push(waived(finding, waiver))
            }
            _ => open.push(finding),
        }
    }
    let inherited = inherited::waivers_for(subject, &open)?;
    for (finding, waiver) in open.into_iter().zip(inherited) {
        match waiver {
            Some(waiver) => report.waived.push(waived(finding, &waiver)),
            None => outcome.findings.push(finding),
        }
    }
    Ok(())
}

/// A file past one of the scan's limits is no error where a person waived that very change to it.
fn waive_limits(subject: &Subject, outcome: &mut GateOutcome, report: &mut Report) -> Result<()> {
    let steps = subject.waived_steps()?;
    // By content, so that the file may have been renamed since.
    let is_waived = |file: &FileChange| {
        steps
            .iter()
            .any(|step| step.old == file.old && step.new == file.new)
    };
    if !subject.files.iter().any(is_waived) {
        return Ok(());
    }
    let others = subject.files.iter().filter(|file| !is_waived(file));
    let remaining = scan::check_files(subject, &others.cloned().collect::<Vec<_>>())?.errors;
    for error in outcome
        .errors
        .iter()
        .filter(|error| !remaining.contains(error))
    {
        report
            .scope
            .notes
            .push(format!("not read, and waived: {}", error.message));
    }
    outcome.errors = remaining;
    Ok(())
}

fn waived(finding: Finding, waiver: &Stored<Waiver>) -> Waived {
    Waived {
        finding,
        reason: waiver.record.reason.clone(),
        by: waiver
            .signer
            .clone()
            .unwrap_or_else(|| waiver.record.by.clone()),
        record: waiver.path.to_string(),
    }
}
