//! Runs one new test file on some content. The file never reaches the user's tree.

use std::time::Duration;

use anyhow::Result;

use super::paths::parent;
use super::place::Place;
use super::results::{Outcome, SuiteRun, TestResult};
use super::runners::{run_suite, settings_with_runner};
use super::suite::Suite;
use super::test_files::language_of;
use super::tree::Tree;
use crate::files::safe_join;
use crate::git::{Repo, RepoPath, Snapshot};
use crate::policy::Policy;
use crate::policy::tests::Runner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOutcome {
    Passed,
    Failed,
    Skipped,
    DidNotBuild,
    TimedOut,
    /// The path is taken, or no runner found a test in the file.
    NotRun,
}

#[derive(Clone, Debug)]
pub struct FileRun {
    pub outcome: FileOutcome,
    /// A failure's first lines, or why nothing ran.
    pub detail: String,
}

/// Adds `text` to `content` at `path`, which must be free, and runs the tests in it.
pub fn run_test_file(
    repo: &Repo,
    policy: &Policy,
    content: &Snapshot,
    path: &RepoPath,
    text: &[u8],
    timeout: Duration,
) -> Result<FileRun> {
    let original = Tree::new(repo, content)?;
    if let Some(cause) = objection_to(&original, path)? {
        return Ok(ended(FileOutcome::NotRun, cause));
    }
    let added = [(path.clone(), Some(repo.scratch_file(text)?))];
    let tree = Tree::new(repo, &repo.tree_with(&original.snapshot(), &added)?)?;
    let settings = settings_with_runner(&policy.tests);
    let Some(suite) = Suite::of(&tree, &settings, path, language_of(path))? else {
        return Ok(ended(FileOutcome::NotRun, "no test runner is known for it"));
    };
    let place = Place::new(repo, &tree.snapshot(), &settings.borrow)?;
    let mut results = match run_suite(&place, &suite, std::slice::from_ref(path), timeout)? {
        SuiteRun::Reported(results) => results,
        SuiteRun::TimedOut => {
            return Ok(ended(
                FileOutcome::TimedOut,
                format!("it timed out after {} s", timeout.as_secs()),
            ));
        }
        SuiteRun::NoReport(cause) => {
            return Ok(ended(FileOutcome::NotRun, format!("{suite}: {cause}")));
        }
    };
    let text = String::from_utf8_lossy(text);
    results.retain(|result| is_from_the_file(result, suite.runner, path, &text));
    Ok(summed_up(&results))
}

fn objection_to(tree: &Tree, path: &RepoPath) -> Result<Option<String>> {
    if let Err(cause) = safe_join("no-such-folder".as_ref(), &path.to_path_buf()) {
        return Ok(Some(format!("{cause:#}")));
    }
    if path.as_bytes().is_empty() || tree.repo.has_folder(&tree.snapshot(), path)? {
        return Ok(Some(format!("{} is a folder", path.as_argument())));
    }
    for taken in std::iter::successors(Some(path.clone()), parent) {
        if !taken.as_bytes().is_empty() && tree.has(&taken)? {
            return Ok(Some(format!("{taken} exists already")));
        }
    }
    Ok(None)
}

/// Go runs a whole package, and JUnit XML often names no file. There, the file's text tells its tests.
fn is_from_the_file(result: &TestResult, runner: Runner, path: &RepoPath, text: &str) -> bool {
    match runner {
        _ if result.outcome == Outcome::DidNotBuild => path.is_under(&result.path),
        Runner::Go => text.contains(&format!("func {}(", result.function)),
        Runner::Junit if result.path.as_bytes().is_empty() => {
            !result.function.is_empty() && text.contains(&result.function)
        }
        _ => result.path == *path,
    }
}

fn summed_up(results: &[TestResult]) -> FileRun {
    let Some(worst) = results
        .iter()
        .max_by_key(|result| (result.outcome, result.detail.len()))
    else {
        return ended(FileOutcome::NotRun, "the runner found no test in it");
    };
    match worst.outcome {
        Outcome::Skipped => ended(FileOutcome::Skipped, ""),
        Outcome::Passed => ended(FileOutcome::Passed, ""),
        Outcome::Failed | Outcome::Flaky => ended(FileOutcome::Failed, &worst.detail),
        Outcome::DidNotBuild => ended(FileOutcome::DidNotBuild, &worst.detail),
    }
}

fn ended(outcome: FileOutcome, detail: impl Into<String>) -> FileRun {
    FileRun {
        outcome,
        detail: detail.into(),
    }
}
