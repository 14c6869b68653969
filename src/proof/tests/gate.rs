//! The tests' half of the `proof` gate. It only reads records.

use anyhow::Result;
use serde_json::{Value, json};

use super::findings::{CHANGED_BEHAVIOUR, FAILED, LOST, findings, what_changed};
use super::record::{Row, TestRun, binds, settings_hash};
use crate::evidence::covered::Reviewed;
use crate::evidence::edge::{Edge, digest};
use crate::evidence::{Stored, Subject};
use crate::git::{FileChange, RepoPath};
use crate::report::{Finding, Gate, GateOutcome};
use crate::running::Outcome;
use crate::text::name_some;

pub fn is_required(subject: &Subject) -> Result<bool> {
    Ok(!required_files(subject)?.is_empty())
}

fn required_files(subject: &Subject) -> Result<Vec<FileChange>> {
    let require = &subject.policy.tests.require;
    if require.is_empty() {
        return Ok(Vec::new());
    }
    let mut files = subject.files_to_review()?;
    files.retain(|file| require.matches(&file.path));
    Ok(files)
}

/// With nothing required and nothing added, this starts no process.
pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let (added, required) = (subject.added::<TestRun>(), required_files(subject)?);
    if added.is_empty() && required.is_empty() {
        return Ok(GateOutcome::not_run("no proof is required or added"));
    }
    let settings = settings_hash(&subject.policy.tests);
    let records: Vec<&Stored<TestRun>> = added
        .iter()
        .filter(|stored| required.is_empty() || stored.record.settings == settings)
        .collect();
    let mut differing = Vec::new();
    for stored in records.iter().rev() {
        let paths = differences(subject, &stored.record)?;
        if paths.is_empty() {
            tracing::debug!("{} is a run of this whole change", stored.path);
            return Ok(outcome_of(subject, &[stored]));
        }
        if differing.is_empty() {
            differing = paths;
        }
    }
    let Some(newest) = records.last() else {
        return Ok(vec![missing(subject, &required, !added.is_empty())].into());
    };
    if !subject.change.is_committed() {
        let mut finding = stale(subject, &differing).in_file(&newest.path);
        if required.is_empty() {
            finding.help += &format!("; to withdraw it, run `git rm -f {}`", newest.path);
        }
        return Ok(vec![finding].into());
    }
    // Each commit brought its own record, and together they must lead from the base to the target.
    let edges: Vec<&Edge> = records
        .iter()
        .flat_map(|stored| &stored.record.files)
        .collect();
    let mut files = subject.files.clone();
    files.retain(|file| required.contains(file) || edges.iter().any(|edge| edge.path == file.path));
    let uncovered =
        Reviewed::new(edges).uncovered_with_history(subject.repo, &subject.change, files)?;
    let mut outcome = outcome_of(subject, &records);
    if !uncovered.is_empty() {
        let paths: Vec<RepoPath> = uncovered.iter().map(|file| file.path.clone()).collect();
        let finding = stale(subject, &paths);
        let blocks = required.iter().any(|file| paths.contains(&file.path));
        outcome.findings.push(if blocks {
            finding
        } else {
            finding.into_warning()
        });
    }
    Ok(outcome)
}

/// The paths at which the change is not the one that the record ran.
fn differences(subject: &Subject, record: &TestRun) -> Result<Vec<RepoPath>> {
    let ran: Vec<FileChange> = record.files.iter().map(Edge::file).collect();
    let mut paths = Vec::new();
    for file in &subject.files {
        if binds(&subject.policy, &file.path) && !ran.contains(file) {
            paths.push(file.path.clone());
        }
    }
    for file in ran {
        if !paths.contains(&file.path)
            && subject.change.target_entry(subject.repo, &file.path)? != file.new
        {
            paths.push(file.path);
        }
    }
    Ok(paths)
}

/// `records` are oldest first. A failed or lost test no longer counts once a later record has it passing.
fn outcome_of(subject: &Subject, records: &[&Stored<TestRun>]) -> GateOutcome {
    let mut outcome = GateOutcome::default();
    let mut changed: Vec<Value> = Vec::new();
    for (position, stored) in records.iter().enumerate() {
        for (row, finding) in findings(&stored.record, &subject.policy.rules) {
            if [FAILED, LOST].contains(&finding.rule) && passes_in(&records[position + 1..], row) {
                continue;
            }
            if finding.rule == CHANGED_BEHAVIOUR {
                let test = if row.name.is_empty() {
                    "all"
                } else {
                    &row.name
                };
                let file = finding.path.as_ref().unwrap_or(&row.path).as_argument();
                changed
                    .push(json!({ "test": test, "in": file, "what_happened": what_changed(row) }));
            }
            outcome.findings.push(finding);
        }
    }
    if !changed.is_empty() {
        outcome
            .details
            .insert("changed_behaviour".to_owned(), changed.into());
    }
    let runs = records
        .iter()
        .map(|stored| json!({ "runners": stored.record.runners, "passed": stored.record.passed, "record": stored.path.to_string() }));
    outcome
        .details
        .insert("test_runs".to_owned(), runs.collect());
    outcome
}

fn passes_in(records: &[&Stored<TestRun>], test: &Row) -> bool {
    let mut rows = records.iter().flat_map(|stored| &stored.record.tests);
    rows.any(|row| {
        row.path == test.path && row.name == test.name && row.after == Some(Outcome::Passed)
    })
}

fn missing(subject: &Subject, required: &[FileChange], has_other_settings: bool) -> Finding {
    let touched: Vec<&RepoPath> = required.iter().map(|file| &file.path).collect();
    let mut message = format!(
        "a run of the tests is required, because the change touches {}",
        name_some(&touched)
    );
    if has_other_settings {
        message += "; its record had another runner or command than the policy's";
    }
    unmet(subject, "missing-proof", message)
}

fn stale(subject: &Subject, paths: &[RepoPath]) -> Finding {
    let message = format!(
        "the run of the tests is stale: it had other content in {}",
        name_some(paths)
    );
    unmet(subject, "stale-proof", message)
}

fn unmet(subject: &Subject, rule: &'static str, message: String) -> Finding {
    let content = digest(
        subject
            .files
            .iter()
            .filter(|file| binds(&subject.policy, &file.path)),
    );
    let help = format!(
        "run `crucible-gate proof tests {}`, and commit its record with the change",
        subject.change.scope.flags
    );
    Finding::error(
        Gate::Proof,
        rule,
        &[b"tests", content.as_bytes()],
        message,
        help,
    )
}
