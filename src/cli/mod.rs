//! Arguments and printing, one file a command. A command's help text is on its `Args`.

mod agent_hook;
mod check;
mod completions;
mod doctor;
mod explain;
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

use clap::{CommandFactory, Parser};

use crate::error::fault;
use output::Exit;

const EXAMPLES: &str = "\
Examples:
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

#[derive(clap::Subcommand)]
enum Command {
    Check(check::Args),
    Init(init::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Review(review::Args),
    Waive(waive::Args),
    Status(status::Args),
    Replay(replay::Args),
    Proof(proof::Args),
    Relay(relay::Args),
    Spec(spec::Args),
    Reproduce(reproduce::Args),
    Route(route::Args),
    Journal(journal::Args),
    Prune(prune::Args),
    Rules(rules::Args),
    Explain(explain::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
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
    let cli = Cli::parse();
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
