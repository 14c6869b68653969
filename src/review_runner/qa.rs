//! Runs the policy's `[[qa]]` commands on exactly the reviewed content.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::error::Advise;
use crate::git::{FileChange, Repo, RepoPath, Snapshot};
use crate::policy::Policy;
use crate::policy::review::Qa;
use crate::process::{Ending, Job};
use crate::review::rounds::CommandRun;
use crate::review::session::{CheckResult, Remark};
use crate::running::{Location, Place};
use crate::text::mask_secrets;

const OUTPUT_LINES: usize = 60;

/// In the work tree if it holds the same as `target`; else in a place that borrows its dependencies.
/// `starting` is told of each command.
pub fn run_commands(
    repo: &Repo,
    target: &Snapshot,
    policy: &Policy,
    starting: &dyn Fn(&str) -> Result<()>,
) -> Result<CheckResult> {
    let mut result = CheckResult::default();
    let target = Snapshot::Tree(repo.write_tree(target)?);
    let (mut copy, mut location, mut place) = (
        None,
        Location::plain(repo.root()?),
        "the work tree".to_owned(),
    );
    if let Some(file) = work_tree_differences(repo, &target)?.pop() {
        let made = copy.insert(Place::new(repo, &target, &policy.tests.borrow)?);
        location = made.location().clone();
        place = format!(
            "a temporary checkout, as {} differs in the work tree",
            file.path
        );
        for note in made.notes() {
            starting(&format!("note: {note}"))?;
            result.remarks.push(Remark::general(note));
        }
    }
    for qa in &policy.qa {
        starting(&format!("QA command `{}`, in {place}", qa.name))?;
        let (mut exit_code, mut failure) = run_one(qa, &location, &place)?;
        // What it leaves behind is harmless; a pass that came from editing the code is no pass of this content.
        if let Some(edited) = edited_files(repo, &target, copy.as_ref())?.first() {
            exit_code = None;
            failure = Some(format!(
                "The QA command `{}` changed {edited}. Run formatters before the review.",
                qa.name
            ));
        }
        result.commands.push(CommandRun {
            name: qa.name.clone(),
            command: qa.digest(),
            exit_code,
        });
        match failure {
            Some(failure) => result.failed_commands.push(failure),
            None => result.remarks.push(Remark::general(format!(
                "The QA command `{}` passed.",
                qa.name
            ))),
        }
    }
    Ok(result)
}

fn edited_files(repo: &Repo, target: &Snapshot, copy: Option<&Place>) -> Result<Vec<RepoPath>> {
    if let Some(copy) = copy {
        return copy.changed_files();
    }
    let differences = work_tree_differences(repo, target)?.into_iter();
    Ok(differences
        .filter(|file| file.old.is_some())
        .map(|file| file.path)
        .collect())
}

fn run_one(qa: &Qa, location: &Location, place: &str) -> Result<(Option<i32>, Option<String>)> {
    let finished = location
        .prepare(Job::argv(&qa.command))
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
