//! `red` and `green`: running the test on the unfixed code, and then on the fix.

use anyhow::Result;

use super::bug::{Bug, Note};
use super::record::{InlineTests, Reproduction};
use crate::error::fault;
use crate::evidence;
use crate::git::{FileChange, RepoPath};
use crate::text::{count, name_some};
use crate::workflow::Ruling;
use crate::workflow::binding::edges;
use crate::workflow::layout::{self, Part, part_of, source_changes};
use crate::workflow::start::Workflow;
use crate::workflow::trial::{Sign, TestCommand};

pub struct Runs<'a> {
    pub count: Option<u32>,
    pub timeout_seconds: u64,
    pub progress: &'a dyn Fn(&str) -> Result<()>,
}

impl Bug<'_> {
    pub fn red(&self, command: Option<TestCommand>, runs: &Runs) -> Result<Ruling> {
        let (repo, policy) = (self.subject.repo, &self.subject.policy);
        let command = command
            .or_else(|| self.note.as_ref()?.command.clone())
            .or_else(|| TestCommand::at_top(&policy.workflow.test_command));
        let command = command.ok_or_else(|| {
            fault(
                "no test command was given",
                "put it after `--`: `crucible-gate reproduce red -- COMMAND`",
            )
        })?;
        let files = self.subject.files_to_review()?;
        let is_test = |file: &FileChange| {
            part_of(policy, &file.path) == Part::Test
                || (file.old.is_none() && command.names(&file.path))
        };
        let source = source_changes(self.subject, &files)?;
        let fixed: Vec<_> = source
            .iter()
            .filter(|file| !is_test(file) && layout::alters_code(file))
            .map(|file| &file.path)
            .collect();
        if !fixed.is_empty() {
            let cause = format!(
                "the test must fail on the unfixed code, but {} changed",
                name_some(&fixed)
            );
            return Ok(Ruling::refused(
                cause,
                "set that change aside (`git stash push -u -- PATH`), run this again, then bring it back",
            ));
        }
        let total = runs.count.unwrap_or(1);
        let red = match self.run_until_failure(&command, total, runs)? {
            Ok((statuses, _)) if statuses.iter().any(|status| *status != 0) => statuses,
            Ok((_, tail)) => {
                let cause = format!(
                    "not reproduced: the test passed in {}",
                    count(total as usize, "run")
                );
                return Ok(Ruling::refused(
                    cause,
                    "make the test show the bug; for a flaky one, add `--runs N`",
                )
                .with_output(tail));
            }
            Err(refusal) => return Ok(refusal),
        };
        let scratch = match self.written_by_the_run()? {
            Ok(scratch) => scratch,
            Err(refusal) => return Ok(refusal),
        };
        let mut tests = edges(
            repo,
            files
                .iter()
                .filter(|file| is_test(file) && !scratch.contains(&file.path)),
        )?;
        tests.extend(self.unchanged_tests_named_by(&command)?);
        let inline = files
            .iter()
            .filter(|file| part_of(policy, &file.path) == Part::Source && !source.contains(file));
        let pin = |file: &FileChange| {
            Ok(InlineTests {
                path: file.path.clone(),
                sha256: layout::inline_tests(repo, file.new.as_ref())?,
            })
        };
        let inline_tests = inline.map(pin).collect::<Result<_>>()?;
        let message = format!(
            "red: the test failed on the unfixed code, in run {} of {total}",
            red.len()
        );
        let (name, green, fix) = (self.name.clone(), Vec::new(), Vec::new());
        let record = Reproduction {
            name,
            command: command.invocation(),
            tests,
            inline_tests,
            runs: total,
            red,
            green,
            fix,
        };
        self.replace(
            &record,
            &Note {
                closed: false,
                outside_script: command.outside_script(repo.root()?)?,
                command: Some(command),
                base: repo.head().cloned(),
                scratch,
            },
        )?;
        Ok(Ruling::passed(message))
    }

    pub fn green(&self, command: Option<TestCommand>, runs: &Runs) -> Result<Ruling> {
        let red_first = format!(
            "set the fix aside and run `crucible-gate reproduce red {} -- COMMAND`",
            self.name
        );
        let Some(record) = self.record.as_ref().map(|stored| &stored.record) else {
            return Ok(Ruling::refused(
                format!(
                    "bug `{}` is not reproduced: no test was seen to fail",
                    self.name
                ),
                red_first,
            ));
        };
        let same = format!(
            "put the command that failed after `--`, in the same folder: {}",
            record.command.shown
        );
        let command = command.or_else(|| self.note.as_ref()?.command.clone());
        let command =
            command.ok_or_else(|| fault("this work tree does not know the test command", &same))?;
        if command.invocation().sha256 != record.command.sha256 {
            return Ok(Ruling::refused(
                "this is not the same command as the one that failed",
                same,
            ));
        }
        let files = self.changed_since_red(record)?;
        let edited = self.edited_tests(record, &files)?;
        let mut edited: Vec<_> = edited.iter().map(ToString::to_string).collect();
        let outside_script = command.outside_script(self.subject.repo.root()?)?;
        let as_it_failed = self
            .note
            .as_ref()
            .and_then(|note| note.outside_script.as_ref());
        if as_it_failed.is_some_and(|hash| Some(hash) != outside_script.as_ref()) {
            edited.push("its script outside the repository".to_owned());
        }
        if !edited.is_empty() {
            let cause = format!(
                "the test changed since it was seen to fail ({}), so the reproduction starts again",
                name_some(&edited)
            );
            return Ok(Ruling::refused(
                cause,
                format!("undo that edit, or {red_first}"),
            ));
        }
        let mut fix = source_changes(self.subject, &files)?;
        fix.retain(|file| record.tests.iter().all(|test| test.path != file.path));
        let total = record.runs.max(runs.count.unwrap_or(1));
        let green = match self.run_until_failure(&command, total, runs)? {
            Ok((statuses, _)) if statuses.iter().all(|status| *status == 0) => statuses,
            Ok((statuses, tail)) => {
                let cause = format!(
                    "not green: the test still fails, in run {} of {total}",
                    statuses.len()
                );
                return Ok(
                    Ruling::refused(cause, "fix the code, then run this again").with_output(tail)
                );
            }
            Err(refusal) => return Ok(refusal),
        };
        let scratch = match self.written_by_the_run()? {
            Ok(scratch) => [scratch, self.scratch().to_vec()].concat(),
            Err(refusal) => return Ok(refusal),
        };
        fix.retain(|file| !scratch.contains(&file.path));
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
            green,
            fix: edges(self.subject.repo, fix)?,
            ..record.clone()
        };
        let base = self.note.as_ref().and_then(|note| note.base.clone());
        self.replace(
            &record,
            &Note {
                closed: true,
                outside_script,
                command: Some(command),
                base,
                scratch,
            },
        )?;
        Ok(Ruling::passed(message))
    }

    /// Each run's exit status and the last one's output, or the refusal of a run that shows nothing.
    fn run_until_failure(
        &self,
        command: &TestCommand,
        total: u32,
        runs: &Runs,
    ) -> Result<Result<(Vec<i32>, String), Ruling>> {
        let (mut statuses, mut tail) = (Vec::new(), String::new());
        for number in 1..=total {
            (runs.progress)(&format!(
                "run {number} of {total}: {}",
                command.invocation().shown
            ))?;
            let trial = command.run(self.subject.repo.root()?, runs.timeout_seconds)?;
            tail = trial.tail;
            let void = match trial.sign {
                Sign::Passed => {
                    statuses.push(0);
                    continue;
                }
                Sign::Failed(status) => {
                    statuses.push(status);
                    break;
                }
                Sign::NotLoaded(_) => {
                    "no test ran, because the tests cannot compile, import or call what they need"
                        .to_owned()
                }
                Sign::Void(cause) => cause,
            };
            let help = "make the command run the test to its end, then run this again";
            return Ok(Err(Ruling::refused(
                format!("this run shows nothing: {void}"),
                help,
            )
            .with_output(tail)));
        }
        Ok(Ok((statuses, tail)))
    }

    /// The logs and counters that a run wrote. A run that edits code has tested some other content.
    fn written_by_the_run(&self) -> Result<Result<Vec<RepoPath>, Ruling>> {
        let repo = self.subject.repo;
        let mut written = repo.diff(&self.subject.change.target, &repo.snapshot_worktree()?)?;
        written.retain(|file| {
            matches!(
                part_of(&self.subject.policy, &file.path),
                Part::Source | Part::Test
            )
        });
        let mut edited = Vec::new();
        for file in &written {
            if (file.old.is_some() && layout::is_code(&file.path))
                || repo.entry(&self.subject.change.base, &file.path)?.is_some()
            {
                edited.push(&file.path);
            }
        }
        if edited.is_empty() {
            return Ok(Ok(written.into_iter().map(|file| file.path).collect()));
        }
        Ok(Err(Ruling::refused(
            format!("{} changed while the test ran", name_some(&edited)),
            "use a command that only runs the test",
        )))
    }

    fn replace(&self, record: &Reproduction, note: &Note) -> Result<()> {
        evidence::save(self.subject.repo, &self.subject.policy, record)?;
        self.remove_reproductions()?;
        Workflow::Reproduce.write_note(self.subject.repo, &self.name, note)
    }
}
