//! The reproduction half of the `workflow` gate.

use anyhow::Result;

use super::local::BugNote;
use super::record::Reproduction;
use crate::evidence::Subject;
use crate::evidence::edge::digest;
use crate::git::{FileChange, RepoPath};
use crate::report::{Finding, Gate, GateOutcome};
use crate::running::parts::{Part, part_of};
use crate::workflow::Workflow;
use crate::workflow::binding::{RecordedContent, finding_at};
use crate::workflow::layout::{self, source_changes};
use crate::workflow::start::files_since;

const RULE: &str = "unreproduced-fix";

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let mut bugs = Workflow::Reproduce.in_force(subject, |note: &BugNote| !note.closed)?;
    for stored in subject.added::<Reproduction>() {
        bugs.entry(stored.record.name).or_default();
    }
    if bugs.is_empty() && subject.policy.workflow.require_reproduction.is_empty() {
        return Ok(GateOutcome::not_run("nothing was started"));
    }
    let records = if bugs.is_empty() {
        Vec::new()
    } else {
        subject.all::<Reproduction>()?
    };
    let mut findings = Vec::new();
    for (name, start) in &bugs {
        let files = files_since(subject, start.as_ref())?;
        findings.extend(
            match records
                .iter()
                .map(|stored| &stored.record)
                .rfind(|record| record.name == *name)
            {
                None => before_red(subject, name, &files)?,
                Some(record) if record.is_green() => after_green(subject, record)?,
                Some(record) => before_green(subject, record, &files)?,
            },
        );
    }
    let mut demanded = demanded(subject)?;
    demanded.retain(|new| {
        !findings
            .iter()
            .any(|old| old.blocks() && old.path == new.path)
    });
    findings.extend(demanded);
    Ok(findings.into())
}

/// The reproductions that the change takes to green.
pub fn green_records(subject: &Subject) -> Vec<Reproduction> {
    subject
        .added::<Reproduction>()
        .into_iter()
        .map(|stored| stored.record)
        .filter(Reproduction::is_green)
        .collect()
}

fn before_red(subject: &Subject, name: &str, files: &[FileChange]) -> Result<Vec<Finding>> {
    let message = format!("this is outside the test paths, and bug `{name}` is not reproduced yet");
    let help = format!(
        "set this change aside, write a test that fails, and run `crucible-gate reproduce red {name} -- COMMAND`; \
         to give up, `crucible-gate reproduce abort {name}`"
    );
    source_changes(subject, files)?
        .into_iter()
        .map(|file| finding(subject, name, &file.path, &message, &help))
        .collect()
}

fn before_green(
    subject: &Subject,
    record: &Reproduction,
    files: &[FileChange],
) -> Result<Vec<Finding>> {
    let name = &record.name;
    let mut fix = source_changes(subject, files)?;
    fix.retain(|file| !record.has_test(&file.path));
    let Some(first) = fix.first() else {
        return Ok(Vec::new());
    };
    let mut edited = edited_tests(subject, record)?;
    for inline in &record.inline_tests {
        if layout::inline_tests(
            subject.repo,
            subject
                .change
                .target_entry(subject.repo, &inline.path)?
                .as_ref(),
        )? != inline.sha256
        {
            edited.push(test_finding(subject, name, &inline.path)?);
        }
    }
    if !subject.change.is_committed() {
        for file in files.iter().filter(|file| {
            file.old.is_some()
                && part_of(&subject.policy, &file.path) == Part::Test
                && !record.has_test(&file.path)
        }) {
            edited.push(test_finding(subject, name, &file.path)?);
        }
    }
    if !edited.is_empty() {
        return Ok(edited);
    }
    let message = format!("the test for bug `{name}` was seen to fail, but not yet to pass");
    let help = format!("run `crucible-gate reproduce green {name}`, and commit its record");
    let identity = digest(fix.iter().copied());
    let unproven = Finding::error(
        Gate::Workflow,
        RULE,
        &[name.as_bytes(), identity.as_bytes()],
        message,
        help,
    )
    .in_file(&first.path);
    Ok(vec![if subject.change.is_committed() {
        unproven
    } else {
        unproven.into_warning()
    }])
}

fn after_green(subject: &Subject, record: &Reproduction) -> Result<Vec<Finding>> {
    let name = &record.name;
    let message = format!("this is not the content on which the test for bug `{name}` passed");
    let help = format!("stage the whole fix, or run `crucible-gate reproduce green {name}` again");
    let seen = RecordedContent::new(subject, &record.fix);
    let mut findings = edited_tests(subject, record)?;
    for edge in record.fix.iter().filter(|edge| {
        layout::alters_code(&edge.file()) || subject.change.file(&edge.path).is_some()
    }) {
        if !seen.once_held(edge)? {
            findings.push(finding(subject, name, &edge.path, &message, &help)?);
        }
    }
    Ok(findings)
}

fn edited_tests(subject: &Subject, record: &Reproduction) -> Result<Vec<Finding>> {
    let seen = RecordedContent::new(subject, &record.tests);
    let mut findings = Vec::new();
    for test in &record.tests {
        if !seen.once_held(test)? {
            findings.push(test_finding(subject, &record.name, &test.path)?);
        }
    }
    Ok(findings)
}

fn test_finding(subject: &Subject, name: &str, path: &RepoPath) -> Result<Finding> {
    let message = format!(
        "the test that reproduced bug `{name}` is missing from this change, or was edited since"
    );
    let help = format!(
        "stage it as it was; or set the fix aside and run `crucible-gate reproduce red {name} -- COMMAND` again"
    );
    finding(subject, name, path, &message, &help)
}

/// Paths where a spec would do too are left to the spec half.
fn demanded(subject: &Subject) -> Result<Vec<Finding>> {
    let policy = &subject.policy.workflow;
    if policy.require_reproduction.is_empty() {
        return Ok(Vec::new());
    }
    let mut files = subject.files_to_review()?;
    files.retain(|file| {
        policy.require_reproduction.matches(&file.path) && !policy.require_spec.matches(&file.path)
    });
    let mut records = green_records(subject);
    records.retain(Reproduction::has_own_test);
    let seen = RecordedContent::new(subject, records.iter().flat_map(|record| &record.fix));
    let message = "the policy demands a reproduced bug for a change here, and no new or edited test went from red to green on this content";
    let help = "run `crucible-gate reproduce start NAME`, `red -- COMMAND` without the fix, then `green` with it";
    let mut findings = Vec::new();
    for file in source_changes(subject, &files)? {
        if !seen.covers(file)? {
            findings.push(finding(subject, "", &file.path, message, help)?);
        }
    }
    Ok(findings)
}

fn finding(
    subject: &Subject,
    name: &str,
    path: &RepoPath,
    message: &str,
    help: &str,
) -> Result<Finding> {
    finding_at(subject, RULE, name, path, message, help)
}
