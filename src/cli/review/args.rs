//! The arguments of `crucible-gate review`.

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::output::Output;
use crate::cli::scope::ScopeArgs;
use crate::git::Repo;
use crate::review::{Role, Selection, Source};
use crate::review_runner::Choice;

/// Earn a verdict: an attacker, a judge, a developer and QA take turns until nothing is left to find.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crucible-gate review run --agent claude --fix
  crucible-gate review next
  crucible-gate review submit --role extreme_adversary reply.json")]
pub struct Args {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) output: Output,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Start an agent for each turn, until there is a verdict or a fix is needed
    #[command(after_help = "Examples:
  crucible-gate review run --agent claude
  crucible-gate review run --agent codex --agent measured_adversary=claude --fix
  crucible-gate review run --all src/payments --dry-run")]
    Run {
        #[command(flatten)]
        target: Target,
        /// The agent for every role, or for one as ROLE=NAME. May be repeated
        #[arg(long, value_name = "NAME")]
        agent: Vec<String>,
        /// Let the developer fix what is confirmed, and go on
        #[arg(long)]
        fix: bool,
        /// Show the passes and the agents, and start nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Fetch a pull request, review it, and commit the verdict on top. Nothing is checked out
    #[command(after_help = "Examples:
  crucible-gate review pull 42 --agent claude --push deps/serde
  crucible-gate review pull 43 --agent claude --push fix-typo --push-to FORK_URL")]
    Pull {
        /// Its number on GitHub or GitLab
        number: u32,
        /// The agent for every role, or for one as ROLE=NAME. May be repeated
        #[arg(long, value_name = "NAME")]
        agent: Vec<String>,
        /// The project's remote
        #[arg(long, value_name = "NAME", default_value = "origin")]
        remote: String,
        /// The branch that it goes into [default: the remote's default branch]
        #[arg(long, value_name = "BRANCH")]
        base: Option<String>,
        /// Run the policy's commands and tests on it. This runs its author's code with your rights
        #[arg(long)]
        run_checks: bool,
        /// Push the result to this branch
        #[arg(long, value_name = "BRANCH")]
        push: Option<String>,
        /// Where that branch is, as a remote or a URL [default: the project's remote]
        #[arg(long, value_name = "REMOTE", requires = "push")]
        push_to: Option<String>,
    },
    /// Print the packet for the role whose turn it is
    #[command(after_help = "Examples:
  crucible-gate review next
  crucible-gate review next --range origin/main..HEAD --format json")]
    Next {
        #[command(flatten)]
        target: Target,
        /// The pass to work on, where there are several
        #[arg(long, value_name = "N")]
        pass: Option<usize>,
        /// The reviewer cannot open files, so add the callers and definitions of what changed
        #[arg(long)]
        no_tools: bool,
    },
    /// Hand in a role's reply. The last one writes and stages the verdict
    #[command(after_help = "Examples:
  crucible-gate review submit --role extreme_adversary reply.json
  my-reviewer < packet.md | crucible-gate review submit --role security_qa -")]
    Submit {
        /// extreme_adversary, measured_adversary, developer or security_qa
        #[arg(long, value_parser = role)]
        role: Role,
        /// The reply, in JSON or text; - is stdin
        file: PathBuf,
        /// The pass that the reply is for [default: that of the last packet]
        #[arg(long, value_name = "N")]
        pass: Option<usize>,
    },
    /// Show the rounds so far, the open findings, and whose turn it is
    #[command(after_help = "Examples:
  crucible-gate review status
  crucible-gate review status --format json")]
    Status {
        #[command(flatten)]
        target: Target,
    },
    /// Stage again a matching verdict from the work tree or from history
    #[command(mut_arg("all", |all| all.hide(true)), after_help = "Examples:
  crucible-gate review attach
  crucible-gate review attach --range origin/main..HEAD")]
    Attach {
        #[command(flatten)]
        target: Target,
    },
    /// Give up the review that is under way. Confirmed findings stay open while their content does
    #[command(after_help = "Examples:
  crucible-gate review abort")]
    Abort,
    /// Give more rounds to a review that stopped at its limit. This is a person's decision
    #[command(after_help = "Examples:
  crucible-gate review reopen")]
    Reopen {
        #[command(flatten)]
        target: Target,
        /// Confirm without a terminal, where the policy has `waivers = "anywhere"`
        #[arg(long)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub(super) struct Target {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Audit the files as they are, instead of a change
    #[arg(long, conflicts_with = "scope")]
    all: bool,
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Target {
    pub fn selection(&self, repo: &Repo) -> Result<Selection> {
        let source = match &self.scope.range {
            Some(range) => Source::Range(range.clone()),
            None if self.scope.staged => Source::Staged,
            None if self.scope.worktree => Source::WorkTree,
            None if self.all => Source::Audit,
            None => Source::Usual,
        };
        let paths: Vec<_> = self
            .paths
            .iter()
            .map(|path| repo.path_from_argument(path))
            .collect::<Result<_>>()?;
        Ok(Selection {
            is_named: source != Source::Usual || !paths.is_empty(),
            source,
            paths,
            with_staged: false,
            runs_no_code: false,
        })
    }

    pub fn choice(&self, repo: &Repo) -> Result<Choice> {
        let selection = self.selection(repo)?;
        Ok(if selection.is_named {
            Choice::This(selection)
        } else {
            Choice::Unfinished
        })
    }
}

fn role(name: &str) -> Result<Role, String> {
    Role::named(name)
        .ok_or_else(|| format!("the roles are {}", Role::ALL.map(Role::name).join(", ")))
}
