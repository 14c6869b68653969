//! `reproduce`: a failing test before the fix.

use anyhow::Result;
use serde_json::json;

use super::output::{Exit, Output};
use super::workflow::{CommandArgs, lock, progress, report, work_tree};
use crate::evidence::Subject;
use crate::git::Repo;
use crate::text::printable;
use crate::workflow::StepResult;
use crate::workflow::Workflow;
use crate::workflow::command::TestCommand;
use crate::workflow::names::name_from;
use crate::workflow::reproduce::{self, Bug, BugStatus, RunOptions};

const EXAMPLES: &str = "\
Examples:
  crucible-gate reproduce start empty-cart
  crucible-gate reproduce red -- pytest tests/test_cart.py
  crucible-gate reproduce green";

/// Fix a bug only after a test has failed on it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Refuse changes outside the test paths until a test has failed
    #[command(after_help = "Examples:\n  crucible-gate reproduce start empty-cart")]
    Start {
        /// A name for the bug, or a few words to make one from [default: bug]
        #[arg(value_name = "NAME")]
        words: Vec<String>,
    },
    /// Run the test, and record that it fails on the unfixed code
    #[command(
        after_help = "Examples:\n  crucible-gate reproduce red -- pytest tests/test_cart.py\n  crucible-gate reproduce red --runs 20 -- go test ./queue"
    )]
    Red(Test),
    /// Run the same test again, and record that it passes on the fix
    #[command(
        after_help = "Examples:\n  crucible-gate reproduce green\n  crucible-gate reproduce green empty-cart -- pytest tests/test_cart.py"
    )]
    Green(Test),
    /// Say where each open bug stands
    #[command(after_help = "Examples:\n  crucible-gate reproduce status --format json")]
    Status(Named),
    /// Give a bug up, and delete its records
    #[command(after_help = "Examples:\n  crucible-gate reproduce abort empty-cart")]
    Abort(Named),
}

#[derive(clap::Args)]
struct Named {
    /// The bug, if more than one is open
    name: Option<String>,
}

#[derive(clap::Args)]
struct Test {
    #[command(flatten)]
    bug: Named,
    /// For a flaky test: red needs one of N runs to fail, green needs all N to pass
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: Option<u32>,
    #[command(flatten)]
    command: CommandArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::discover()?;
    let _lock = match args.step {
        Step::Status(_) => None,
        _ => Some(lock(&repo, Workflow::Reproduce)?),
    };
    let subject = work_tree(&repo)?;
    let (name, result) = match args.step {
        Step::Status(named) => return status(&subject, &named, args.output),
        Step::Abort(named) => {
            let bug = named.find(&subject)?;
            bug.abort()?;
            let result =
                StepResult::passed(format!("aborted `{}`; its records are deleted", bug.name));
            return report(args.output, &result, json!({ "name": bug.name }), None);
        }
        Step::Start { words } => {
            let name = if words.is_empty() {
                Bug::free_name(&subject)?
            } else {
                name_from(&words.join(" "))?
            };
            Bug::start(&subject, &name)?;
            let message = format!(
                "started `{name}`: until a test has failed, the gate refuses changes outside the test paths"
            );
            (name, StepResult::passed(message))
        }
        Step::Red(test) => test.run(&subject, reproduce::red)?,
        Step::Green(test) => test.run(&subject, reproduce::green)?,
    };
    let after = work_tree(&repo)?;
    let status = BugStatus::of(&Bug::find(&after, Some(&name))?)?;
    report(args.output, &result, json!(status), Some(&status.next))
}

impl Named {
    fn find<'a>(&self, subject: &'a Subject<'a>) -> Result<Bug<'a>> {
        Bug::find(
            subject,
            self.name.as_deref().map(name_from).transpose()?.as_deref(),
        )
    }
}

impl Test {
    fn run(
        self,
        subject: &Subject,
        step: impl Fn(&Bug, Option<TestCommand>, &RunOptions) -> Result<StepResult>,
    ) -> Result<(String, StepResult)> {
        let bug = self.bug.find(subject)?;
        let runs = RunOptions {
            count: self.runs,
            timeout_seconds: self.command.timeout,
            progress: &progress,
        };
        let result = step(
            &bug,
            TestCommand::typed(subject.repo, self.command.words)?,
            &runs,
        )?;
        Ok((bug.name, result))
    }
}

fn status(subject: &Subject, named: &Named, output: Output) -> Result<Exit> {
    let bugs = if named.name.is_some() {
        vec![named.find(subject)?]
    } else {
        Bug::known(subject)?
    };
    let statuses = bugs.iter().map(BugStatus::of).collect::<Result<Vec<_>>>()?;
    let line = |status: &BugStatus| {
        let command = status
            .command
            .as_ref()
            .map(|command| format!(" ({})", printable(command)))
            .unwrap_or_default();
        format!(
            "{}: {}{command}\n  next: {}\n",
            status.name,
            status.stage.name(),
            status.next
        )
    };
    output.emit(&json!({ "bugs": statuses }), || {
        if statuses.is_empty() {
            "no reproduction is open".to_owned()
        } else {
            statuses.iter().map(line).collect()
        }
    })?;
    Ok(Exit::Passed)
}
