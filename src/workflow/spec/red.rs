//! Sees a spec's tests fail before its code exists.

use anyhow::Result;

use super::options::Options;
use super::records::{FailingTests, TestRun};
use super::state::SpecState;
use super::{span, stage, test_command};
use crate::evidence;
use crate::git::{FileChange, ObjectId, Snapshot};
use crate::running::parts::{Part, part_of};
use crate::running::{Location, Place, Sides};
use crate::text::count;
use crate::workflow::StepResult;
use crate::workflow::binding::edges;
use crate::workflow::command::CommandOutcome;
use crate::workflow::layout::{alters_code, source_changes};
use crate::workflow::start::remove_records;

/// Whether tests were written since the work began, by anyone.
pub fn has_new_tests(state: &SpecState) -> Result<bool> {
    Ok(!split_work(state, &span::base(state, None)?)?.0.is_empty())
}

/// The files that change tests only, and those that change source.
fn split_work(
    state: &SpecState,
    base: &Option<ObjectId>,
) -> Result<(Vec<FileChange>, Vec<FileChange>)> {
    let files = span::files_since(state, base)?;
    let source = source_changes(&state.subject, &files)?;
    Ok(files
        .iter()
        .cloned()
        .partition(|file| !source.contains(&file)))
}

pub fn record_failing_tests(state: &mut SpecState, options: &Options) -> Result<StepResult> {
    if let Some(refusal) = stage::refusal_if_unapproved(state)? {
        return Ok(refusal);
    }
    let command = test_command::needed(state, options)?;
    span::begin(state)?;
    let (repo, base) = (state.subject.repo, span::base(state, None)?);
    let (tests, source) = split_work(state, &base)?;
    let mut copy = None;
    if source.iter().any(alters_code) {
        copy = Some(Place::new(
            repo,
            &without_the_code(state, &base)?,
            &state.subject.policy.tests.borrow,
        )?);
    }
    let (location, place) = match &copy {
        Some(copy) => (
            copy.location().clone(),
            ", in a temporary checkout without the changes to source",
        ),
        None => (Location::plain(repo.root()?), ""),
    };
    (options.progress)(&format!("running {}{place}", command.invocation().shown))?;
    let ran = command.run(&location, options.timeout_seconds)?;
    drop(copy);
    let again = format!("`crucible-gate spec tests {} -- COMMAND`", state.name());
    let status = match ran.outcome {
        // Tests for code that does not exist yet often cannot even import it.
        CommandOutcome::Failed(status) | CommandOutcome::NotLoaded(status) => status,
        CommandOutcome::Passed => {
            let cause =
                format!("the tests pass before the code exists{place}, so they show nothing");
            return Ok(StepResult::refused(
                cause,
                format!("make them demand what the spec does, then run {again}"),
            )
            .with_output(ran.tail));
        }
        CommandOutcome::Inconclusive(cause) => {
            return Ok(StepResult::refused(
                format!("this run shows nothing: {cause}"),
                format!("mend the command, then run {again}"),
            )
            .with_output(ran.tail));
        }
    };
    let pinned = tests
        .iter()
        .filter(|file| part_of(&state.subject.policy, &file.path) == Part::Test);
    let run = TestRun {
        command: command.invocation(),
        exit_status: Some(status),
    };
    let record = FailingTests {
        spec: state.spec.pin.clone(),
        run,
        tests: edges(repo, pinned)?,
    };
    evidence::save(repo, &state.subject.policy, &record)?;
    remove_records(&state.subject, |older: &FailingTests| {
        older.spec.name == record.spec.name
    })?;
    state.note.command = Some(command);
    state.close_turn()?;
    state.sync()?;
    Ok(StepResult::passed(format!(
        "the tests in {} fail without the code{place}; that is recorded",
        count(tests.len(), "file")
    )))
}

fn without_the_code(state: &SpecState, base: &Option<ObjectId>) -> Result<Snapshot> {
    let (repo, files) = (state.subject.repo, span::files_since(state, base)?);
    Sides::of(repo, &state.subject.policy, &files)?
        .new_tests_on(repo, &Snapshot::from(base.as_ref()))
}
