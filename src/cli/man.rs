//! `crucible-gate man`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::{Exit, print_verbatim};
use crate::error::Advise;

const EXAMPLES: &str = "\
Examples:
  crucible-gate man | man -l -
  crucible-gate man --dir ~/.local/share/man/man1";

/// Print the man page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write a page for every command into this folder
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

pub fn run(args: Args, command: clap::Command) -> Result<Exit> {
    let command = command.disable_help_subcommand(true);
    if let Some(folder) = args.dir {
        let written = std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder));
        written
            .with_context(|| format!("cannot write to {}", folder.display()))
            .advise("name a writable folder")?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        print_verbatim(&String::from_utf8(page)?)?;
    }
    Ok(Exit::Passed)
}
