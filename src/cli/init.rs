//! `crucible-gate init`.

use std::io::IsTerminal;

use anyhow::Result;

use super::output::{Exit, Format, Output, tell};
use crate::error::fault;
use crate::evidence::person;
use crate::git::Repo;
use crate::install::{self, Preset, Setup, Starter, Steps, When};
use crate::integration::hosts::Host;
use crate::integration::pipeline::{Service, Source};
use crate::text::{printable, shell_quote};

const EXAMPLES: &str = "\
Examples:
  crucible-gate init                  Write a policy and install the hooks
  crucible-gate init --preset team    Review each push, and let agents go on while a request waits
  crucible-gate init --review push    Ask for a verdict at push, not at each commit
  crucible-gate init --ci github      Also write a GitHub Actions workflow
  crucible-gate init --agent claude   Also guard Claude Code's commands and edits

In a bare repository it installs the pre-receive hook.";

/// Write a policy if there is none, and install the hooks
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The policy to start from [default: strict]
    #[arg(long, value_enum)]
    preset: Option<Preset>,
    /// When a change needs a verdict [default: commit, or push for the team preset]
    #[arg(long, value_enum, value_name = "WHEN")]
    review: Option<When>,
    /// Let lock files go without a verdict
    #[arg(long)]
    exempt_lock_files: bool,
    /// Also add a CI job
    #[arg(long, value_enum, value_name = "SERVICE", value_delimiter = ',')]
    ci: Vec<Service>,
    /// Where a new GitHub workflow gets the program: a release archive (.tar.gz), or a git repository
    #[arg(long, value_name = "URL", requires_all = ["ci", "ci_pin"])]
    ci_source: Option<String>,
    /// That archive's SHA-256, or the commit to build
    #[arg(long, value_name = "HEX", requires = "ci_source")]
    ci_pin: Option<String>,
    /// With `--ci github`, also add a job that reviews the pull requests of authors who have no gate
    #[arg(long, requires = "ci")]
    review_job: bool,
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
    if args.review_job && !args.ci.contains(&Service::Github) {
        return Err(fault(
            "`--review-job` writes a job for GitHub only",
            "on GitLab, run `crucible-gate review pull \"$CI_MERGE_REQUEST_IID\" --push BRANCH` in a job of your own",
        ));
    }
    let mut starter = Starter {
        preset: args.preset.unwrap_or_default(),
        review: args.review,
        exempt_lock_files: args.exempt_lock_files,
    };
    let at_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let may_ask = at_terminal
        && !args.yes
        && args.review.is_none()
        && args.preset.is_none()
        && args.output.format == Format::Human;
    if may_ask && repo.root().is_ok() && !install::has_policy(&repo)? {
        starter = interview(starter)?;
    }
    let done = install::init(
        &repo,
        &Setup {
            starter,
            hooks: !args.no_hooks,
            services: args.ci,
            review_job: args.review_job,
            source: args
                .ci_source
                .zip(args.ci_pin)
                .map(|(url, pin)| Source { url, pin }),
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

const PRESETS: &str = "\
strict  Every commit needs a verdict. That costs 3 model calls, and about 3 more for each round of fixes.
        Before your next commit of code, set up a reviewer: an agent program such as claude, or an endpoint.
team    Every push needs one. That costs 3 calls for a clean branch, 1 for prose and none for lock files.
        Commits need nothing. Set up a reviewer before your next push; your tests must run on this machine.
Or say only when the strict review is needed: commit, push or off (the scan alone, with no model).";

fn interview(starter: Starter) -> Result<Starter> {
    tell(PRESETS)?;
    let choices = [
        ("strict", (Preset::Strict, None)),
        ("team", (Preset::Team, None)),
        ("commit", (Preset::Strict, Some(When::Commit))),
        ("push", (Preset::Strict, Some(When::Push))),
        ("off", (Preset::Strict, Some(When::Off))),
    ];
    let (preset, review) = choose("Which policy? strict, team, commit, push or off", &choices)?;
    if preset == Preset::Team {
        return Ok(Starter { preset, ..starter });
    }
    let review = review.unwrap_or_default();
    let exempt_lock_files = starter.exempt_lock_files
        || review != When::Off
            && choose(
                "Exempt lock files from review? yes or no",
                &[("no", false), ("yes", true)],
            )?;
    Ok(Starter {
        preset,
        review: Some(review),
        exempt_lock_files,
    })
}

/// Any start of a choice's name picks it, so an empty answer picks the first.
fn choose<T: Copy>(question: &str, choices: &[(&str, T)]) -> Result<T> {
    let default = choices.first().map_or("", |(name, _)| name);
    loop {
        let Some(answer) = person::ask(&format!("{question} [{default}]:"))? else {
            return Err(fault(
                "no answer was given, so nothing was changed",
                "pass `--preset strict|team`, or `--review commit|push|off`",
            ));
        };
        let answer = answer.to_lowercase();
        if let Some((_, choice)) = choices.iter().find(|(name, _)| name.starts_with(&answer)) {
            return Ok(*choice);
        }
    }
}
