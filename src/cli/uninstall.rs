//! `crucible-gate uninstall`.

use anyhow::Result;

use super::init::describe;
use super::output::{Exit, Output};
use crate::git::Repo;
use crate::install::{self, Removal};
use crate::integration::hosts::Host;

const EXAMPLES: &str = "\
Examples:
  crucible-gate uninstall         Take the hooks out, and put back the earlier ones
  crucible-gate uninstall --ci    Also take out the CI job

The policy and the records stay.";

/// Take out what `init` added, and put back what was there
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Also take out the job that `init --ci` wrote
    #[arg(long)]
    ci: bool,
    /// Take out only this agent tool's files, and leave git's hooks
    #[arg(long, value_enum, value_name = "HOST", value_delimiter = ',')]
    agent: Vec<Host>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    let done = install::uninstall(
        &Repo::discover()?,
        &Removal {
            ci: args.ci,
            hosts: args.agent,
        },
    )?;
    let lead = if done.steps.is_empty() {
        "There was nothing to take out.\n"
    } else {
        ""
    };
    args.output
        .emit(&done, || format!("{lead}{}", describe(&done)))?;
    Ok(Exit::Passed)
}
