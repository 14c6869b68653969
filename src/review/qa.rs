//! Runs the policy's `[[qa]]` commands on exactly the reviewed content.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::rounds::CommandRun;
use crate::error::Advise;
use crate::git::{FileChange, Repo, Snapshot};
use crate::policy::review::Qa;
use crate::process::{Ending, Job};
use crate::text::mask_secrets;

const OUTPUT_LINES: usize = 60;

#[derive(Clone, Default)]
pub struct CommandResults {
    pub runs: Vec<CommandRun>,
    pub failures: Vec<String>,
}

/// In the work tree if it holds the same as `target`, so that build caches and ignored files serve;
/// else in a temporary checkout. `starting` is told of each command.
pub fn run_commands(
    repo: &Repo,
    target: &Snapshot,
    commands: &[Qa],
    starting: &dyn Fn(&str) -> Result<()>,
) -> Result<CommandResults> {
    let mut results = CommandResults::default();
    if commands.is_empty() {
        return Ok(results);
    }
    let target = Snapshot::Tree(repo.write_tree(target)?);
    let difference = work_tree_differences(repo, &target)?.pop();
    let checkout = difference
        .as_ref()
        .map(|_| crate::running::Place::new(repo, &target))
        .transpose()?;
    let folder = match &checkout {
        Some(checkout) => checkout.root(),
        None => repo.root()?,
    };
    let place = &match difference {
        Some(file) => format!(
            "a temporary checkout with no ignored files or history, as {} differs in the work tree",
            file.path
        ),
        None => "the work tree".to_owned(),
    };
    for qa in commands {
        starting(&format!("QA command `{}`, in {place}", qa.name))?;
        let (mut exit_code, mut failure) = run_one(qa, folder, place)?;
        // What it leaves behind is harmless; a pass that came from editing the code is no pass of this content.
        if checkout.is_none()
            && let Some(edited) = work_tree_differences(repo, &target)?
                .iter()
                .find(|file| file.old.is_some())
        {
            exit_code = None;
            failure = Some(format!(
                "The QA command `{}` changed {}. Run formatters before the review.",
                qa.name, edited.path
            ));
        }
        results.runs.push(CommandRun {
            name: qa.name.clone(),
            command: qa.digest(),
            exit_code,
        });
        results.failures.extend(failure);
    }
    Ok(results)
}

fn run_one(qa: &Qa, folder: &Path, place: &str) -> Result<(Option<i32>, Option<String>)> {
    let finished = Job::argv(&qa.command)
        .folder(folder)
        .timeout(Duration::from_secs(qa.timeout))
        .run()
        .with_context(|| format!("cannot run the QA command `{}` in {place}", qa.name))
        .advise("install or stage the program that [[qa]] names, then go on with the review")?;
    let exit_code = match finished.ending {
        Ending::Exited(code) => Some(code),
        Ending::Signalled(_) | Ending::TimedOut => None,
    };
    let failure = (!finished.succeeded()).then(|| {
        let output = mask_secrets(&finished.tail(OUTPUT_LINES));
        format!(
            "The QA command `{}` {} in {place}.\n{output}",
            qa.name, finished.ending
        )
        .trim_end()
        .to_owned()
    });
    Ok((exit_code, failure))
}

fn work_tree_differences(repo: &Repo, target: &Snapshot) -> Result<Vec<FileChange>> {
    let mut files = repo.diff(target, &repo.snapshot_worktree()?)?;
    files.retain(|file| !crate::evidence::has_record_path(&file.path));
    Ok(files)
}
