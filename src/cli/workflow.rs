//! The arguments and the printing that `reproduce` and `spec` share.

use anyhow::Result;
use serde_json::{Value, json};

use super::output::{Exit, Output, tell};
use crate::evidence::Subject;
use crate::files::Lock;
use crate::gate;
use crate::git::Repo;
use crate::report::Status;
use crate::text::printable_block;
use crate::workflow::StepResult;
use crate::workflow::Workflow;
use crate::workflow::command::DEFAULT_TIMEOUT_SECONDS;

#[derive(clap::Args)]
pub(super) struct CommandArgs {
    /// Stop a run of the tests after this long, such as 90s or 5m; it then shows nothing
    #[arg(long, value_name = "TIME", default_value_t = DEFAULT_TIMEOUT_SECONDS, value_parser = seconds)]
    pub timeout: u64,
    /// The command that runs the tests
    #[arg(last = true, value_name = "COMMAND")]
    pub words: Vec<String>,
}

fn seconds(text: &str) -> Result<u64, &'static str> {
    super::proof::duration(text).map(|time| time.as_secs_f64().ceil() as u64)
}

pub(super) fn work_tree(repo: &Repo) -> Result<Subject<'_>> {
    gate::subject(repo, repo.worktree_change()?)
}

pub(super) fn progress(line: &str) -> Result<()> {
    tell(&printable_block(line))
}

pub(super) fn lock(repo: &Repo, workflow: Workflow) -> Result<Lock> {
    let file = workflow.lock_file(repo);
    if let Some(lock) = Lock::try_acquire(&file)? {
        return Ok(lock);
    }
    tell("waiting for another command in this work tree")?;
    Lock::acquire(&file)
}

/// Prints a step's ruling; in JSON, together with the fields of `more`.
pub(super) fn report(
    output: Output,
    result: &StepResult,
    more: Value,
    next: Option<&str>,
) -> Result<Exit> {
    let status = json!({ "status": if result.passed { Status::Pass } else { Status::Fail } });
    let fields = [status, json!(result), more]
        .into_iter()
        .filter_map(|part| part.as_object().cloned());
    output.emit(&fields.flatten().collect::<serde_json::Map<_, _>>(), || {
        let shown: String = result
            .output
            .lines()
            .map(|line| format!("  | {line}\n"))
            .collect();
        let advice = match (&result.help, next) {
            (Some(help), _) => format!("\n  help: {help}"),
            (None, Some(next)) => format!("\n  next: {next}"),
            (None, None) => String::new(),
        };
        printable_block(&format!("{shown}{}{advice}", result.message)).into_owned()
    })?;
    Ok(Exit::passed_if(result.passed))
}
