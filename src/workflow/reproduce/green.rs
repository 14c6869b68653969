//! `green`: the test that failed passes on the fix.

use anyhow::Result;

use super::bug::Bug;
use super::local::BugNote;
use super::pins;
use super::record::Reproduction;
use super::runs::{RunOptions, run_until_failure, written_by_the_run};
use crate::error::fault;
use crate::running::Location;
use crate::text::{count, name_some};
use crate::workflow::StepResult;
use crate::workflow::binding::edges;
use crate::workflow::command::TestCommand;
use crate::workflow::layout::source_changes;

pub fn green(bug: &Bug, typed: Option<TestCommand>, options: &RunOptions) -> Result<StepResult> {
    let (subject, repo) = (bug.subject, bug.subject.repo);
    let red_first = format!(
        "set the fix aside and run `crucible-gate reproduce red {} -- COMMAND`",
        bug.name
    );
    let Some(record) = bug.record.as_ref().map(|stored| &stored.record) else {
        let cause = format!(
            "bug `{}` is not reproduced: no test was seen to fail",
            bug.name
        );
        return Ok(StepResult::refused(cause, red_first));
    };
    let same = format!(
        "put the command that failed after `--`, in the same folder: {}",
        record.command.shown
    );
    let Some(command) = typed.or_else(|| bug.command()) else {
        return Err(fault("this work tree does not know the test command", same));
    };
    if command.invocation().sha256 != record.command.sha256 {
        let cause = "this is not the same command as the one that failed";
        return Ok(StepResult::refused(cause, same));
    }

    let files = pins::changed_since_red(bug, record)?;
    let edited = pins::edited_tests(bug, record, &files)?;
    let mut edited: Vec<_> = edited.iter().map(ToString::to_string).collect();
    let outside_script = command.outside_script(repo.root()?)?;
    if let Some(note) = &bug.note
        && note.outside_script.is_some()
        && note.outside_script != outside_script
    {
        edited.push("its script outside the repository".to_owned());
    }
    if !edited.is_empty() {
        let cause = format!(
            "the test changed since it was seen to fail ({}), so the reproduction starts again",
            name_some(&edited)
        );
        return Ok(StepResult::refused(
            cause,
            format!("undo that edit, or {red_first}"),
        ));
    }

    let total = record.runs.max(options.count.unwrap_or(1));
    let series = match run_until_failure(&Location::plain(repo.root()?), &command, total, options)?
    {
        Ok(series) => series,
        Err(refusal) => return Ok(refusal),
    };
    if series.has_failed() {
        let cause = format!(
            "not green: the test still fails, in run {} of {total}",
            series.statuses.len()
        );
        let help = "fix the code, then run this again";
        return Ok(StepResult::refused(cause, help).with_output(series.tail));
    }
    let scratch = match written_by_the_run(subject)? {
        Ok(scratch) => [scratch, bug.scratch().to_vec()].concat(),
        Err(refusal) => return Ok(refusal),
    };

    let mut fix = source_changes(subject, &files)?;
    fix.retain(|file| !record.has_test(&file.path) && !scratch.contains(&file.path));
    let mut message = format!(
        "green: the same test passed in {}",
        count(total as usize, "run")
    );
    if fix.is_empty() {
        message +=
            "\nwarning: no source file changed since it failed, so the test may only be flaky";
    }
    let record = Reproduction {
        runs: total,
        green: series.statuses,
        fix: edges(repo, fix)?,
        ..record.clone()
    };
    let note = BugNote {
        closed: true,
        outside_script,
        command: Some(command),
        scratch,
        ..bug.note.clone().unwrap_or_default()
    };
    bug.save(&record, &note)?;
    Ok(StepResult::passed(message))
}
