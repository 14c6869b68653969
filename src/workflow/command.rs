//! Runs a test command, and says what the run shows.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::is_code;
use super::output::{self, Reached};
use crate::files::{read_input, safe_join};
use crate::git::{Repo, RepoPath};
use crate::process::{Ending, Finished, Job, NotStarted};
use crate::running::{Location, Outcome, SuiteRun, TestResult, run_typed};
use crate::text::{hash_parts, mask_secrets, sha256_hex, shell_quote, unversioned_name};

pub const DEFAULT_TIMEOUT_SECONDS: u64 = 1800;
/// A shell's exit status for a program that it cannot find.
const NOT_FOUND: i32 = 127;
const MAX_SCRIPT_BYTES: u64 = 64 << 20;
const FAILURES_SHOWN: usize = 5;
const TAIL_LINES: usize = 30;

/// The exact command. It stays on this machine: nothing is ever run because a record names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestCommand {
    pub words: Vec<String>,
    /// Where it runs, from the top of the project.
    pub folder: RepoPath,
}

/// A command as a record states it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Invocation {
    /// For people, without secrets and absolute paths.
    pub shown: String,
    /// Of the exact words and the folder.
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CommandOutcome {
    Passed,
    Failed(i32),
    /// It failed before any test ran, because the tests cannot compile, import or call something.
    NotLoaded(i32),
    /// The run shows nothing, for this reason.
    Inconclusive(String),
}

pub struct CommandRun {
    pub outcome: CommandOutcome,
    /// The end of what it printed.
    pub tail: String,
}

impl TestCommand {
    /// As typed after `--` in the current folder; `None` if nothing was.
    pub fn typed(repo: &Repo, words: Vec<String>) -> Result<Option<Self>> {
        let folder = repo.path_from_argument(Path::new("."))?;
        Ok((!words.is_empty()).then_some(Self { words, folder }))
    }

    pub fn at_top(words: &[String]) -> Option<Self> {
        (!words.is_empty()).then(|| Self {
            words: words.to_vec(),
            folder: RepoPath::default(),
        })
    }

    pub fn invocation(&self) -> Invocation {
        let without_absolute_paths = |word: &String| {
            word.split_inclusive([' ', '=', '"', '\'', '<', '>'])
                .map(file_name_if_absolute)
                .collect()
        };
        let words: Vec<String> = self.words.iter().map(without_absolute_paths).collect();
        let shown = words
            .iter()
            .map(|word| shell_quote(word))
            .collect::<Vec<_>>()
            .join(" ");
        let parts =
            std::iter::once(self.folder.as_bytes()).chain(self.words.iter().map(String::as_bytes));
        Invocation {
            shown: mask_secrets(&shown),
            sha256: hash_parts(parts),
        }
    }

    /// Whether one of its words is this file, as in `sh repro.sh` or `pytest a.py::test`.
    pub fn names(&self, path: &RepoPath) -> bool {
        let words = self
            .words
            .iter()
            .flat_map(|word| word.split([' ', ':', ';', '"', '\'']));
        words
            .map(|word| word.trim_start_matches("./"))
            .any(|word| self.folder.to_path_buf().join(word) == path.to_path_buf())
    }

    pub fn run(&self, location: &Location, timeout_seconds: u64) -> Result<CommandRun> {
        let folder = if self.folder.as_bytes().is_empty() {
            location.root.clone()
        } else {
            safe_join(&location.root, &self.folder.to_path_buf())?
        };
        let timeout = Duration::from_secs(timeout_seconds);
        let (finished, report) = match self.start(location, &folder, timeout) {
            Err(error) if error.is::<NotStarted>() => {
                return Ok(CommandRun {
                    outcome: CommandOutcome::Inconclusive(format!("{error:#}")),
                    tail: String::new(),
                });
            }
            ran => ran?,
        };
        let outcome = match reported_outcome(&report, finished.ending) {
            Some(outcome) => outcome,
            None => self.printed_outcome(&finished, &folder, timeout_seconds),
        };
        let failures = report.iter().filter(|test| test.outcome.is_failure());
        let failures: Vec<String> = failures
            .take(FAILURES_SHOWN)
            .map(|test| format!("{} {}: {}", test.name, test.outcome, test.detail))
            .collect();
        let mut tail = failures.join("\n");
        if tail.is_empty() {
            tail = mask_secrets(&finished.tail(TAIL_LINES));
        }
        Ok(CommandRun { outcome, tail })
    }

    /// The results are empty unless the command starts a runner whose report can be read.
    fn start(
        &self,
        location: &Location,
        folder: &Path,
        timeout: Duration,
    ) -> Result<(Finished, Vec<TestResult>)> {
        match run_typed(location, &self.folder, &self.words, timeout)? {
            Some((finished, SuiteRun::Reported(results))) => return Ok((finished, results)),
            Some((finished, _)) => return Ok((finished, Vec::new())),
            None => {}
        }
        let job = match self.words.as_slice() {
            [line] if line.contains(' ') && !folder.join(line).exists() => Job::shell(line),
            words => Job::argv(words),
        };
        // Go would answer every run after the first from its cache.
        let go_flags = format!("{} -count=1", std::env::var("GOFLAGS").unwrap_or_default());
        // Python trusts its cache for a file of the same size that was edited within the same second.
        let job = location
            .prepare(job)
            .folder(folder)
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("GOFLAGS", go_flags.trim())
            .timeout(timeout);
        Ok((job.run()?, Vec::new()))
    }

    /// For a command with no report, its exit status and what it printed must tell.
    fn printed_outcome(
        &self,
        finished: &Finished,
        folder: &Path,
        timeout_seconds: u64,
    ) -> CommandOutcome {
        let printed = format!("{}\n{}", finished.stdout.text(), finished.stderr.text());
        match (
            self.script()
                .map(|script| (script, folder.join(script).exists())),
            finished.ending,
        ) {
            (Some((script, false)), _)
                if !finished.succeeded() && says_missing(&printed, script) =>
            {
                CommandOutcome::Inconclusive(format!("{script} does not exist"))
            }
            // The script started, so what is missing is something that it calls.
            (Some((script, true)), Ending::Exited(NOT_FOUND))
                if script.ends_with("sh") && !says_missing(&printed, "env:") =>
            {
                CommandOutcome::NotLoaded(NOT_FOUND)
            }
            // pytest says by its status alone that it broke, was misused or collected nothing.
            (_, Ending::Exited(3..=5))
                if self.words.iter().any(|word| word.ends_with("pytest"))
                    && !printed.contains("during collection") =>
            {
                CommandOutcome::Inconclusive("the runner collected no test".to_owned())
            }
            (_, ending) => outcome(ending, output::reach(&printed), timeout_seconds),
        }
    }

    /// The hash of the script that it runs, if that lies outside the project, where no record can pin it.
    pub fn outside_script(&self, top: &Path) -> Result<Option<String>> {
        let Some(script) = self.script().filter(|script| is_code(&(*script).into())) else {
            return Ok(None);
        };
        let file = top.join(self.folder.to_path_buf()).join(script);
        if !file.is_file() || file.canonicalize()?.starts_with(top.canonicalize()?) {
            return Ok(None);
        }
        Ok(Some(sha256_hex(&read_input(&file, MAX_SCRIPT_BYTES)?)))
    }

    /// The file that the command runs, as in `python3 -u repro.py` or `./test.sh`.
    fn script(&self) -> Option<&str> {
        const INTERPRETERS: [&str; 10] = [
            "sh", "bash", "dash", "zsh", "python", "node", "ruby", "php", "perl", "bats",
        ];
        let mut words = self
            .words
            .iter()
            .flat_map(|word| word.split_whitespace())
            .filter(|word| !word.starts_with('-'));
        let program = words.next()?;
        if INTERPRETERS.contains(&unversioned_name(program)) {
            words.next()
        } else {
            Some(program)
        }
        .filter(|word| word.contains(['.', '/']))
    }
}

/// What a runner's own report shows. `None` if it has no test, or did not end by itself.
fn reported_outcome(report: &[TestResult], ending: Ending) -> Option<CommandOutcome> {
    let Ending::Exited(status) = ending else {
        return None;
    };
    // A failed test is a failure even where something has forced the exit status to 0.
    let failure = status.max(1);
    let has = |outcome: Outcome| report.iter().any(|test| test.outcome == outcome);
    if has(Outcome::Failed) {
        Some(CommandOutcome::Failed(failure))
    } else if has(Outcome::DidNotBuild) {
        Some(CommandOutcome::NotLoaded(failure))
    } else if has(Outcome::Passed) {
        (status == 0).then_some(CommandOutcome::Passed)
    } else if has(Outcome::Skipped) {
        Some(CommandOutcome::Inconclusive(
            "every test was skipped".to_owned(),
        ))
    } else {
        None
    }
}

fn says_missing(printed: &str, name: &str) -> bool {
    const PHRASES: [&str; 6] = [
        "no such file",
        "not found",
        "cannot open",
        "can't open",
        "could not open",
        "cannot find module",
    ];
    let about_it = printed
        .lines()
        .filter(|line| line.contains(name.trim_start_matches("./")));
    about_it
        .map(str::to_lowercase)
        .any(|line| PHRASES.iter().any(|phrase| line.contains(phrase)))
}

fn file_name_if_absolute(word: &str) -> &str {
    if Path::new(word).is_absolute() {
        word.rsplit(['/', '\\']).next().unwrap_or(word)
    } else {
        word
    }
}

fn outcome(ending: Ending, reach: Reached, timeout_seconds: u64) -> CommandOutcome {
    /// SIGHUP, SIGINT, SIGKILL and SIGTERM come from outside; any other signal is the program's own crash.
    const STOPPED: [i32; 4] = [1, 2, 9, 15];
    let code = match ending {
        Ending::TimedOut => {
            return CommandOutcome::Inconclusive(format!(
                "the command timed out after {timeout_seconds} s"
            ));
        }
        Ending::Signalled(signal) if STOPPED.contains(&signal) => {
            return CommandOutcome::Inconclusive(format!(
                "the command was stopped by signal {signal}"
            ));
        }
        Ending::Signalled(signal) => 128 + signal,
        Ending::Exited(code) => code,
    };
    match (code, reach) {
        (124, _) => {
            CommandOutcome::Inconclusive("the command timed out (exit status 124)".to_owned())
        }
        (126 | NOT_FOUND, _) => CommandOutcome::Inconclusive(format!(
            "a command was not found or cannot be run (exit status {code})"
        )),
        (_, Reached::NoneFound) => {
            CommandOutcome::Inconclusive("the runner collected no test".to_owned())
        }
        (0, _) => CommandOutcome::Passed,
        (_, Reached::NoRunner) => {
            CommandOutcome::Inconclusive("the test runner or its project is missing".to_owned())
        }
        (_, Reached::NotLoaded) => CommandOutcome::NotLoaded(code),
        (_, Reached::Ran) => CommandOutcome::Failed(code),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_record_shows_no_absolute_path_and_still_tells_commands_apart() {
        let of = |program: &str| {
            TestCommand::at_top(&[program.to_owned(), "--log=/home/ann/out".to_owned()])
                .unwrap()
                .invocation()
        };
        assert!(!of("/opt/a/pytest").shown.contains('/'));
        assert_ne!(of("/opt/a/pytest").sha256, of("/opt/b/pytest").sha256);
    }
}
