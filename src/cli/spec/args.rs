//! The arguments of `crucible-gate spec`.

use std::path::PathBuf;

use crate::cli::output::Output;
use crate::cli::workflow::CommandArgs;
use crate::workflow::spec::file::Seed;
use crate::workflow::spec::{Role, SpecKind};

/// Take a feature from a request to verified code, through roles that are kept apart
#[derive(clap::Args)]
#[command(after_help = "Examples:
  crucible-gate spec run coupons \"customers can redeem a coupon\" --agent claude
  crucible-gate spec new coupons
  crucible-gate spec status")]
pub struct Args {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) output: Output,
}

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a spec with empty sections
    #[command(after_help = "Examples:
  crucible-gate spec new coupons
  crucible-gate spec new coupons \"customers can redeem a coupon\" --kind functional --phase 2")]
    New(Request),
    /// Have the refiner fill in the spec, and list what a person must decide
    #[command(after_help = "Examples:
  crucible-gate spec refine coupons --agent claude
  crucible-gate spec refine coupons \"coupons also expire\"")]
    Refine {
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        agents: Agents,
    },
    /// Refuse missing sections and open questions, and warn of implementation choices
    #[command(after_help = "Examples:
  crucible-gate spec lint coupons
  crucible-gate spec lint drafts/coupons.md --format json")]
    Lint {
        /// Names or files [default: every spec]
        #[arg(value_name = "NAME|FILE")]
        specs: Vec<String>,
    },
    /// Pin the spec as it stands, and start the work. This is a person's decision
    #[command(after_help = "Examples:
  crucible-gate spec approve coupons
  crucible-gate spec approve refunds --later")]
    Approve {
        #[command(flatten)]
        spec: Named,
        /// Confirm without a terminal, where the policy has `waivers = "anywhere"`
        #[arg(long)]
        yes: bool,
        /// Do not start the work yet, so that the spec binds no change
        #[arg(long)]
        later: bool,
    },
    /// Have tests written from the spec alone, and record that they fail
    #[command(after_help = "Examples:
  crucible-gate spec tests coupons --agent claude
  crucible-gate spec tests coupons -- pytest tests/test_coupons.py")]
    Tests {
        #[command(flatten)]
        spec: Named,
        #[command(flatten)]
        agents: Agents,
        #[command(flatten)]
        command: CommandArgs,
    },
    /// Have the code written in a copy without the tests and the history
    #[command(after_help = "Examples:
  crucible-gate spec implement coupons --agent codex")]
    Implement {
        #[command(flatten)]
        spec: Named,
        #[command(flatten)]
        agents: Agents,
    },
    /// Have the diff judged against every criterion and corner case, and run the tests
    #[command(after_help = "Examples:
  crucible-gate spec verify coupons --agent claude
  crucible-gate spec verify coupons --all src/billing")]
    Verify {
        #[command(flatten)]
        spec: Named,
        /// Audit the code at PATH as it is, and change nothing. May be repeated
        #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = ".", action = clap::ArgAction::Append)]
        all: Vec<PathBuf>,
        /// Compare with this commit [default: the one at which the work began]
        #[arg(long, value_name = "REV", conflicts_with = "all")]
        base: Option<String>,
        #[command(flatten)]
        agents: Agents,
        #[command(flatten)]
        command: CommandArgs,
    },
    /// Walk the whole way to a verdict; stop where a person is needed, and resume when run again
    #[command(after_help = "Examples:
  crucible-gate spec run coupons \"customers can redeem a coupon\" --agent claude
  crucible-gate spec run --agent claude --agent verifier=codex -- pytest")]
    Run {
        #[command(flatten)]
        request: Request,
        #[command(flatten)]
        agents: Agents,
        /// Approve without a terminal, where the policy has `waivers = "anywhere"`
        #[arg(long)]
        yes: bool,
        #[command(flatten)]
        command: CommandArgs,
    },
    /// Print the packet for the role whose turn it is, and make its folder
    #[command(after_help = "Examples:
  crucible-gate spec next coupons --format json")]
    Next {
        #[command(flatten)]
        spec: Named,
        /// Another role than the one whose turn it is
        #[arg(long, value_enum)]
        role: Option<Role>,
        #[command(flatten)]
        command: CommandArgs,
    },
    /// Hand in a role's reply, and take its work from its folder
    #[command(after_help = "Examples:
  crucible-gate spec submit coupons --role verifier reply.json
  echo done | crucible-gate spec submit --role implementer -")]
    Submit {
        /// The spec, if it is not plain which; then the reply, where - is stdin
        #[arg(value_name = "[NAME] FILE", required = true, num_args = 1..=2)]
        operands: Vec<String>,
        #[arg(long, value_enum)]
        role: Role,
        #[command(flatten)]
        command: CommandArgs,
    },
    /// Show progress by phase, or one spec in full
    #[command(after_help = "Examples:
  crucible-gate spec status
  crucible-gate spec status coupons --format json")]
    Status(Named),
    /// Stop the work on a spec, so that it binds no change. Its approval stays
    #[command(after_help = "Examples:
  crucible-gate spec abort coupons")]
    Abort(Named),
}

#[derive(clap::Args)]
pub(super) struct Named {
    /// The spec's name or file; needed only where it is not plain which is meant
    pub name: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Request {
    #[command(flatten)]
    pub spec: Named,
    /// What is wanted, in your own words
    #[arg(value_name = "REQUEST")]
    words_of_request: Vec<String>,
    /// The same as REQUEST
    #[arg(long, value_name = "TEXT", conflicts_with = "words_of_request")]
    request: Option<String>,
    /// What kind of spec a new one is
    #[arg(long, alias = "type", value_enum)]
    kind: Option<SpecKind>,
    /// The roadmap phase of a new one
    #[arg(long)]
    phase: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Agents {
    /// The agent for every role, or for one as ROLE=NAME. With none, the packet is printed
    #[arg(long, value_name = "NAME")]
    pub agent: Vec<String>,
}

impl Request {
    pub fn text(&self) -> String {
        self.request
            .clone()
            .unwrap_or_else(|| self.words_of_request.join(" "))
    }

    /// A sentence in place of a name is the request too.
    pub fn seed(&self) -> Seed {
        let sentence = self
            .spec
            .name
            .clone()
            .filter(|name| name.contains(' ') && self.text().is_empty());
        Seed {
            request: sentence.unwrap_or_else(|| self.text()),
            kind: self.kind,
            phase: self.phase.clone(),
        }
    }
}
