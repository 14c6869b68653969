//! `crucible-gate init`.

use std::io::{IsTerminal, Write};

use anyhow::{Context, Result};

use super::output::{Exit, Format, Output};
use crate::error::fault;
use crate::git::Repo;
use crate::install::{self, Setup, Starter, Steps, When};
use crate::integration::hosts::Host;
use crate::integration::pipeline::Service;
use crate::text::{printable, shell_quote};

const EXAMPLES: &str = "\
Examples:
  crucible-gate init                  Write a policy and install the hooks
  crucible-gate init --review push    Ask for a verdict at push, not at each commit
  crucible-gate init --ci github      Also write a GitHub Actions workflow
  crucible-gate init --agent claude   Also guard Claude Code's commands and edits

In a bare repository it installs the pre-receive hook.";

/// Write a policy if there is none, and install the hooks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// When a change needs a verdict [default: commit]
    #[arg(long, value_enum, value_name = "WHEN")]
    review: Option<When>,
    /// Let lock files go without a verdict
    #[arg(long)]
    exempt_lock_files: bool,
    /// Also add a CI job
    #[arg(long, value_enum, value_name = "SERVICE", value_delimiter = ',')]
    ci: Vec<Service>,
    /// Also add hooks, skills and reviewers for an agent tool
    #[arg(long, value_enum, value_name = "HOST", value_delimiter = ',')]
    agent: Vec<Host>,
    /// Leave git's hooks and the hook managers' files alone
    #[arg(long)]
    no_hooks: bool,
    /// Take the defaults without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::discover()?;
    let mut starter = Starter {
        review: args.review,
        exempt_lock_files: args.exempt_lock_files,
    };
    let at_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let may_ask =
        at_terminal && !args.yes && args.review.is_none() && args.output.format == Format::Human;
    if may_ask && repo.root().is_ok() && !install::has_policy(&repo)? {
        starter = interview(starter)?;
    }
    let done = install::init(
        &repo,
        &Setup {
            starter,
            hooks: !args.no_hooks,
            services: args.ci,
            hosts: args.agent,
        },
    )?;
    args.output
        .emit(&done, || describe(&done) + &next_step(&done))?;
    Ok(Exit::Passed)
}

/// One line for each step and each note.
pub fn describe(done: &Steps) -> String {
    let steps = done
        .steps
        .iter()
        .map(|step| format!("{:<9} {}\n", step.action.word(), printable(&step.path)));
    steps
        .chain(
            done.notes
                .iter()
                .map(|note| format!("note: {}\n", printable(note))),
        )
        .collect()
}

fn next_step(done: &Steps) -> String {
    let paths: Vec<_> = done.to_commit().map(shell_quote).collect();
    if paths.is_empty() {
        return String::new();
    }
    format!(
        "Next, at the top of the work tree: git add {} && git commit\n",
        printable(&paths.join(" "))
    )
}

fn interview(starter: Starter) -> Result<Starter> {
    let choices = [When::Commit, When::Push, When::Off].map(|when| (when.name(), when));
    let review = choose(
        "When must a change have a review verdict? commit, push or off",
        &choices,
    )?;
    let exempt_lock_files = starter.exempt_lock_files
        || review != When::Off
            && choose(
                "Exempt lock files from review? yes or no",
                &[("no", false), ("yes", true)],
            )?;
    Ok(Starter {
        review: Some(review),
        exempt_lock_files,
    })
}

/// Any start of a choice's name picks it, so an empty answer picks the first.
fn choose<T: Copy>(question: &str, choices: &[(&str, T)]) -> Result<T> {
    let default = choices.first().map_or("", |(name, _)| name);
    loop {
        write!(std::io::stderr(), "{question} [{default}]: ")
            .context("cannot write to the terminal")?;
        let mut answer = String::new();
        if std::io::stdin()
            .read_line(&mut answer)
            .context("cannot read the answer")?
            == 0
        {
            return Err(fault(
                "no answer was given, so nothing was changed",
                "pass `--review commit|push|off`",
            ));
        }
        let answer = answer.trim().to_lowercase();
        if let Some((_, choice)) = choices.iter().find(|(name, _)| name.starts_with(&answer)) {
            return Ok(*choice);
        }
    }
}
