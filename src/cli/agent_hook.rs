//! `crucible-gate agent-hook`

use std::path::Path;

use anyhow::Result;

use super::output::{Exit, print_verbatim, tell};
use crate::agent_hooks;
use crate::files::read_input;
use crate::integration::hosts::Host;

/// An edit's payload may hold the whole file.
const LARGEST_PAYLOAD: u64 = 64 << 20;

const EXAMPLES: &str = r#"The tool runs this itself, with the event as JSON on stdin. The reply is in that tool's own format.

Examples:
  crucible-gate init --agent claude
  echo '{"tool_name":"Bash","tool_input":{"command":"git commit -n"}}' | crucible-gate agent-hook claude"#;

/// Answer an agent tool's hook: deny ways round the gate, and report findings as they are written
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The tool that is asking
    #[arg(value_enum)]
    host: Host,
    /// Deny in the JSON alone, and exit 0. PowerShell would turn exit 2 into 1, which hosts take for a pass
    #[arg(long)]
    exit_zero: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let reply = agent_hooks::answer(args.host, read_input(Path::new("-"), LARGEST_PAYLOAD));
    print_verbatim(&reply.stdout.to_string())?;
    // Hosts block on exit 2, and most let the action through on exit 1.
    reply
        .refusal
        .filter(|_| !args.exit_zero)
        .map_or(Ok(Exit::Passed), |reason| {
            tell(&reason).map(|()| Exit::Undecided)
        })
}
