//! Arguments and printing, one file a command. A command's own help is on its `Args`.

mod agent_hook;
mod check;
mod completions;
mod doctor;
mod explain;
mod help;
mod hook;
mod init;
mod journal;
mod man;
mod output;
mod proof;
mod prune;
mod relay;
mod replay;
mod reproduce;
mod review;
mod route;
mod rules;
mod schema;
mod scope;
mod spec;
mod status;
mod uninstall;
mod verbose;
mod waive;
mod waive_waiting;
mod workflow;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::error::fault;
use output::Exit;

const EXAMPLES: &str = "\
Examples:
  crucible-gate replay                      Try the scan on your own history
  crucible-gate init                        Install the hooks and write a policy
  crucible-gate check                       Judge what is about to be committed
  crucible-gate review run --agent claude   Earn a verdict for it

Exit status: 0 passed, 1 refused, 2 could not decide.";

/// A git hook and CI gate for code that coding agents write
#[derive(Parser)]
#[command(name = "crucible-gate", bin_name = "crucible-gate", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Say on stderr what is decided, and why
    #[arg(long, global = true, display_order = 100)]
    verbose: bool,
}

// Only the command that is asked for has its arguments built.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Judge a change; it only reads
    Check(check::Args),
    /// Write a policy if there is none, and install the hooks
    Init(init::Args),
    /// Take out what `init` added
    Uninstall(uninstall::Args),
    /// Check the hooks, the policy, the agents and CI
    Doctor(doctor::Args),
    /// Earn a verdict from an adversarial review
    Review(review::Args),
    /// Ask a person for an exception, or grant one
    Waive(waive::Args),
    /// Show what waits, for whom, and the next command
    Status(status::Args),
    /// Show what the scan would have said of past commits
    Replay(replay::Args),
    /// Record tests, checks and timings, and recompute them
    Proof(proof::Args),
    /// Hand work over to the next agent
    Relay(relay::Args),
    /// Take a feature from a request to verified code
    Spec(spec::Args),
    /// Fix a bug only after a test has failed on it
    Reproduce(reproduce::Args),
    /// Name the next step for a sentence
    Route(route::Args),
    /// List rounds and records, and note decisions
    Journal(journal::Args),
    /// Delete records that have been merged
    Prune(prune::Args),
    /// List the scan's rules and their levels
    Rules(rules::Args),
    /// Say what a finding means, and how to fix it
    Explain(explain::Args),
    /// Print a JSON Schema
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the man page
    Man(man::Args),
    /// Answer an agent tool's hook
    AgentHook(agent_hook::Args),
    #[command(hide = true)]
    Hook(hook::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Init(args) => init::run(args),
            Self::Uninstall(args) => uninstall::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Review(args) => review::run(args),
            Self::Waive(args) => waive::run(args),
            Self::Status(args) => status::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Proof(args) => proof::run(args),
            Self::Relay(args) => relay::run(args),
            Self::Spec(args) => spec::run(args),
            Self::Reproduce(args) => reproduce::run(args),
            Self::Route(args) => route::run(args),
            Self::Journal(args) => journal::run(args),
            Self::Prune(args) => prune::run(args),
            Self::Rules(args) => rules::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args, Cli::command()),
            Self::Man(args) => man::run(args, Cli::command()),
            Self::AgentHook(args) => agent_hook::run(args),
            Self::Hook(args) => hook::run(args),
        }
    }
}

pub fn run() -> ExitCode {
    std::panic::set_hook(Box::new(exit_undecided));
    let mut matches = help::with_groups(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    if cli.verbose {
        verbose::start();
    }
    let exit = cli.command.run().unwrap_or_else(|error| fail(&error));
    ExitCode::from(exit as u8)
}

/// Even a bug must end in one of the three exit codes, and never in a pass.
fn exit_undecided(panic: &std::panic::PanicHookInfo) {
    let error = fault(
        panic,
        "this is a bug in crucible-gate; please report it with the command that you ran",
    );
    std::process::exit(fail(&error) as i32)
}

/// If not even the error can be written, the exit status is all that is left to say it with.
fn fail(error: &anyhow::Error) -> Exit {
    output::report_error(error, asks_for_json()).map_or(Exit::Undecided, |()| Exit::Undecided)
}

/// Read from the raw arguments, so that no command has to hand its format to its errors.
fn asks_for_json() -> bool {
    let own: Vec<OsString> = std::env::args_os()
        .take_while(|word| word != "--")
        .collect();
    own.iter().any(|word| word == "--format=json")
        || own.windows(2).any(|pair| pair == ["--format", "json"])
}
