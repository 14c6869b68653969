//! `red`: a test fails on the unfixed code.

use anyhow::Result;

use super::bug::Bug;
use super::local::BugNote;
use super::pins;
use super::record::{InlineTests, Reproduction};
use super::runs::{RunOptions, run_until_failure, written_by_the_run};
use crate::error::fault;
use crate::evidence::Subject;
use crate::git::{FileChange, Snapshot};
use crate::running::parts::{Part, part_of};
use crate::running::{Location, Place, Sides};
use crate::text::{count, name_some};
use crate::workflow::binding::edges;
use crate::workflow::command::TestCommand;
use crate::workflow::layout::{self, source_changes};
use crate::workflow::{StepResult, Workflow};

/// Changed files, sorted into the test and the fix.
#[derive(Default)]
struct SortedWork {
    tests: Vec<FileChange>,
    /// Rust source files whose test modules changed.
    inline_tests: Vec<InlineTests>,
    fix: Vec<FileChange>,
}

pub fn red(bug: &Bug, typed: Option<TestCommand>, options: &RunOptions) -> Result<StepResult> {
    let (subject, repo) = (bug.subject, bug.subject.repo);
    let pinned = TestCommand::at_top(&subject.policy.workflow.test_command);
    let Some(command) = typed.or_else(|| bug.command()).or(pinned) else {
        return Err(fault(
            "no test command was given",
            "put it after `--`: `crucible-gate reproduce red -- COMMAND`",
        ));
    };
    let mut work = SortedWork::of(subject, &subject.files_to_review()?, &command)?;
    let is_demanded = !subject.policy.workflow.require_reproduction.is_empty();
    if is_demanded && !work.has_a_test() {
        work.add_committed_tests(bug, &command)?;
        if !work.has_a_test() {
            return Ok(StepResult::refused(
                "the policy demands reproductions, and this change adds or edits no test",
                "write a test that shows the bug, in a test path, then run this again",
            ));
        }
    }

    let total = options.count.unwrap_or(1);
    let place = work.place_without_the_fix(subject)?;
    let location = match &place {
        Some(place) => {
            let fixed: Vec<_> = work.fix.iter().map(|file| &file.path).collect();
            (options.progress)(&format!(
                "running in a copy without the changes to {}",
                name_some(&fixed)
            ))?;
            place.location().clone()
        }
        None => Location::plain(repo.root()?),
    };
    let series = match run_until_failure(&location, &command, total, options)? {
        Ok(series) => series,
        Err(refusal) => return Ok(refusal),
    };
    if !series.has_failed() {
        let cause = format!(
            "not reproduced: the test passed in {}",
            count(total as usize, "run")
        );
        let help = "make the test show the bug; for a flaky one, add `--runs N`";
        return Ok(StepResult::refused(cause, help).with_output(series.tail));
    }
    let scratch = match written_by_the_run(subject)? {
        Ok(scratch) => scratch,
        Err(refusal) => return Ok(refusal),
    };

    work.tests.retain(|file| !scratch.contains(&file.path));
    let mut tests = edges(repo, &work.tests)?;
    for unchanged in pins::unchanged_tests_named_by(bug, &command)? {
        if tests.iter().all(|test| test.path != unchanged.path) {
            tests.push(unchanged);
        }
    }
    let message = format!(
        "red: the test failed on the unfixed code, in run {} of {total}",
        series.statuses.len()
    );
    let record = Reproduction {
        name: bug.name.clone(),
        command: command.invocation(),
        tests,
        inline_tests: work.inline_tests,
        runs: total,
        red: series.statuses,
        green: Vec::new(),
        fix: Vec::new(),
    };
    let note = BugNote {
        closed: false,
        outside_script: command.outside_script(repo.root()?)?,
        command: Some(command),
        base: repo.head().cloned(),
        scratch,
    };
    bug.save(&record, &note)?;
    Ok(StepResult::passed(message))
}

impl SortedWork {
    /// A new file that the command names is a test wherever it lies: `repro.sh` in `sh repro.sh`.
    fn of(subject: &Subject, files: &[FileChange], command: &TestCommand) -> Result<Self> {
        let source = source_changes(subject, files)?;
        let mut work = Self::default();
        for file in files {
            let part = part_of(&subject.policy, &file.path);
            if part == Part::Test || (file.old.is_none() && command.names(&file.path)) {
                work.tests.push(file.clone());
            } else if part == Part::Source && !source.contains(&file) {
                work.inline_tests.push(InlineTests {
                    path: file.path.clone(),
                    sha256: layout::inline_tests(subject.repo, file.new.as_ref())?,
                });
            } else if part == Part::Source && layout::alters_code(file) {
                work.fix.push(file.clone());
                let sha256 = layout::inline_tests(subject.repo, file.new.as_ref())?;
                let is_rust = file.path.as_bytes().ends_with(b".rs");
                if is_rust
                    && file.old.is_some()
                    && sha256 != layout::inline_tests(subject.repo, file.old.as_ref())?
                {
                    work.inline_tests.push(InlineTests {
                        path: file.path.clone(),
                        sha256,
                    });
                }
            }
        }
        Ok(work)
    }

    /// `None` while there is no fix, since the work tree is then the unfixed code.
    fn place_without_the_fix<'a>(&self, subject: &Subject<'a>) -> Result<Option<Place<'a>>> {
        if self.fix.is_empty() {
            return Ok(None);
        }
        let repo = subject.repo;
        let undone: Vec<_> = self
            .fix
            .iter()
            .map(|file| (file.path.clone(), file.old.clone()))
            .collect();
        let unfixed = repo.tree_with(&subject.change.target, &undone)?;
        // A Rust file can hold both the fix and its test.
        let with_tests =
            Sides::of(repo, &subject.policy, &self.fix)?.new_tests_on(repo, &unfixed)?;
        Place::new(repo, &with_tests, &subject.policy.tests.borrow).map(Some)
    }

    fn has_a_test(&self) -> bool {
        !self.inline_tests.is_empty() || self.tests.iter().any(|file| file.new.is_some())
    }

    /// Adds the tests that were committed since the bug was started.
    fn add_committed_tests(&mut self, bug: &Bug, command: &TestCommand) -> Result<()> {
        let subject = bug.subject;
        let Some(start) = Workflow::Reproduce.recorded_start(subject, &bug.name)? else {
            return Ok(());
        };
        let base = match (start.base, subject.repo.head()) {
            (Some(base), Some(head)) if !subject.repo.is_ancestor(&base, head)? => {
                subject.repo.branch_base()?
            }
            (base, _) => base,
        };
        let files = subject
            .repo
            .diff(&Snapshot::from(base.as_ref()), &subject.change.target)?;
        let committed = Self::of(subject, &files, command)?;
        self.tests = committed.tests;
        self.inline_tests = committed.inline_tests;
        Ok(())
    }
}
