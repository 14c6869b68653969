//! Runs a bug's test, once or many times.

use anyhow::Result;

use crate::evidence::Subject;
use crate::git::RepoPath;
use crate::running::Location;
use crate::running::parts::{Part, part_of};
use crate::text::name_some;
use crate::workflow::StepResult;
use crate::workflow::command::{CommandOutcome, TestCommand};
use crate::workflow::layout;

pub struct RunOptions<'a> {
    pub count: Option<u32>,
    pub timeout_seconds: u64,
    pub progress: &'a dyn Fn(&str) -> Result<()>,
}

/// Runs of one command, up to the first that failed.
#[derive(Default)]
pub(super) struct Series {
    pub statuses: Vec<i32>,
    /// The end of what the last run printed.
    pub tail: String,
}

impl Series {
    pub fn has_failed(&self) -> bool {
        self.statuses.iter().any(|status| *status != 0)
    }
}

/// The inner error refuses a run that shows nothing.
pub(super) fn run_until_failure(
    location: &Location,
    command: &TestCommand,
    total: u32,
    options: &RunOptions,
) -> Result<Result<Series, StepResult>> {
    let mut series = Series::default();
    for number in 1..=total {
        let shown = command.invocation().shown;
        (options.progress)(&format!("run {number} of {total}: {shown}"))?;
        let ran = command.run(location, options.timeout_seconds)?;
        let status = match ran.outcome {
            CommandOutcome::Passed => 0,
            CommandOutcome::Failed(status) => status,
            CommandOutcome::NotLoaded(_) => {
                let cause =
                    "no test ran, because the tests cannot compile, import or call what they need";
                return Ok(Err(shows_nothing(cause).with_output(ran.tail)));
            }
            CommandOutcome::Inconclusive(cause) => {
                return Ok(Err(shows_nothing(&cause).with_output(ran.tail)));
            }
        };
        series.statuses.push(status);
        series.tail = ran.tail;
        if status != 0 {
            break;
        }
    }
    Ok(Ok(series))
}

fn shows_nothing(cause: &str) -> StepResult {
    StepResult::refused(
        format!("this run shows nothing: {cause}"),
        "make the command run the test to its end, then run this again",
    )
}

/// The logs and counters that a run wrote in the work tree. A run that edits code has tested some other
/// content, and is refused.
pub(super) fn written_by_the_run(subject: &Subject) -> Result<Result<Vec<RepoPath>, StepResult>> {
    let repo = subject.repo;
    let (mut scratch, mut edited) = (Vec::new(), Vec::new());
    for file in repo.diff(&subject.change.target, &repo.snapshot_worktree()?)? {
        if !matches!(
            part_of(&subject.policy, &file.path),
            Part::Source | Part::Test
        ) {
            continue;
        }
        let was_code = file.old.is_some() && layout::is_code(&file.path);
        if was_code || repo.entry(&subject.change.base, &file.path)?.is_some() {
            edited.push(file.path);
        } else {
            tracing::debug!("the run wrote {}, which is neither test nor fix", file.path);
            scratch.push(file.path);
        }
    }
    if edited.is_empty() {
        return Ok(Ok(scratch));
    }
    Ok(Err(StepResult::refused(
        format!("{} changed while the test ran", name_some(&edited)),
        "use a command that only runs the test",
    )))
}
