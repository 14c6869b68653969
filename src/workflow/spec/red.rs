//! Sees a spec's tests fail before its code exists.

use std::collections::BTreeMap;

use anyhow::Result;

use super::records::{FailingTests, TestRun};
use super::turn::Options;
use super::work::Work;
use crate::error::fault;
use crate::evidence;
use crate::git::checkout::Checkout;
use crate::git::{FileChange, ObjectId, Snapshot};
use crate::text::count;
use crate::workflow::Ruling;
use crate::workflow::binding::edges;
use crate::workflow::layout::{Part, alters_code, part_of, source_changes};
use crate::workflow::start::remove_records;
use crate::workflow::trial::{Sign, TestCommand};

impl Work<'_> {
    /// The policy's, else the one typed now or earlier, else a `[[qa]]` command with "test" in its name.
    pub(super) fn test_command(&self, typed: Option<&TestCommand>) -> Option<TestCommand> {
        let policy = &self.subject.policy;
        let from_qa = || {
            TestCommand::at_top(
                &policy
                    .qa
                    .iter()
                    .find(|qa| qa.name.to_lowercase().contains("test"))?
                    .command,
            )
        };
        TestCommand::at_top(&policy.workflow.test_command)
            .or_else(|| typed.or(self.note.command.as_ref()).cloned())
            .or_else(from_qa)
    }

    pub(super) fn needed_test_command(&self, options: &Options) -> Result<TestCommand> {
        let next = "add `-- COMMAND`, or set `test_command` under [workflow] in crucible.toml";
        let command = self
            .test_command(options.command.as_ref())
            .ok_or_else(|| fault("the command that runs the tests is not known", next))?;
        if options
            .command
            .as_ref()
            .is_some_and(|typed| typed.words != command.words)
        {
            return Err(fault(
                format!(
                    "the policy's `test_command` is {}, and no other counts",
                    command.invocation().shown
                ),
                "leave out `-- COMMAND`",
            ));
        }
        Ok(command)
    }

    /// Whether tests were written since the work began, by anyone.
    pub fn has_new_tests(&self) -> Result<bool> {
        Ok(!self.split_work(&self.base(None)?)?.0.is_empty())
    }

    /// The files that change tests only, and those that change source.
    fn split_work(&self, base: &Option<ObjectId>) -> Result<(Vec<FileChange>, Vec<FileChange>)> {
        let files = self.files_since(base)?;
        let source = source_changes(&self.subject, &files)?;
        Ok(files
            .iter()
            .cloned()
            .partition(|file| !source.contains(&file)))
    }

    pub fn record_failing_tests(&mut self, options: &Options) -> Result<Ruling> {
        if let Some(refusal) = self.unless_approved()? {
            return Ok(refusal);
        }
        let command = self.needed_test_command(options)?;
        self.begin()?;
        let (repo, base) = (self.subject.repo, self.base(None)?);
        let (tests, source) = self.split_work(&base)?;
        let checkout = source
            .iter()
            .any(alters_code)
            .then(|| self.without_the_code(&base, &tests))
            .transpose()?;
        let place = if checkout.is_some() {
            ", in a temporary checkout without the changes to source"
        } else {
            ""
        };
        (options.progress)(&format!("running {}{place}", command.invocation().shown))?;
        let trial = command.run(
            checkout
                .as_ref()
                .map_or_else(|| repo.root(), |checkout| Ok(checkout.root()))?,
            options.timeout_seconds,
        )?;
        let again = format!("`crucible-gate spec tests {} -- COMMAND`", self.name());
        let status = match trial.sign {
            // Tests for code that does not exist yet often cannot even import it.
            Sign::Failed(status) | Sign::NotLoaded(status) => status,
            Sign::Passed => {
                let cause =
                    format!("the tests pass before the code exists{place}, so they show nothing");
                return Ok(Ruling::refused(
                    cause,
                    format!("make them demand what the spec does, then run {again}"),
                )
                .with_output(trial.tail));
            }
            Sign::Void(cause) => {
                return Ok(Ruling::refused(
                    format!("this run shows nothing: {cause}"),
                    format!("mend the command, then run {again}"),
                )
                .with_output(trial.tail));
            }
        };
        let pinned = tests
            .iter()
            .filter(|file| part_of(&self.subject.policy, &file.path) == Part::Test);
        let run = TestRun {
            command: command.invocation(),
            exit_status: Some(status),
        };
        let record = FailingTests {
            spec: self.spec.pin.clone(),
            run,
            tests: edges(repo, pinned)?,
        };
        evidence::save(repo, &self.subject.policy, &record)?;
        remove_records(&self.subject, |older: &FailingTests| {
            older.spec.name == record.spec.name
        })?;
        self.note.command = Some(command);
        self.close_turn()?;
        self.sync()?;
        Ok(Ruling::passed(format!(
            "the tests in {} fail without the code{place}; that is recorded",
            count(tests.len(), "file")
        )))
    }

    fn without_the_code(&self, base: &Option<ObjectId>, tests: &[FileChange]) -> Result<Checkout> {
        let mut files: BTreeMap<_, _> = self
            .subject
            .repo
            .list(&Snapshot::from(base.as_ref()), &[])?
            .into_iter()
            .collect();
        for test in tests {
            files.remove(&test.path);
            files.extend(test.new.clone().map(|entry| (test.path.clone(), entry)));
        }
        Checkout::of_entries(self.subject.repo, files)
    }
}
