//! `crucible-gate completions`

use anyhow::Result;

use super::output::{Exit, print_verbatim};

const EXAMPLES: &str = "\
Examples:
  crucible-gate completions bash > ~/.local/share/bash-completion/completions/crucible-gate
  crucible-gate completions fish > ~/.config/fish/completions/crucible-gate.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "crucible-gate", &mut script);
    print_verbatim(&String::from_utf8(script)?)?;
    Ok(Exit::Passed)
}
