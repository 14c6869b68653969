//! `crucible-gate man`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::output::{Exit, print_verbatim};
use crate::error::{Advise, fault};
use crate::files::{read_if_present, read_limited, write_atomic};

const MAX_PAGE_BYTES: u64 = 1 << 20;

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
        write_pages(command, &folder)
            .with_context(|| format!("cannot write to {}", folder.display()))
            .advise("name a writable folder")?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        print_verbatim(&String::from_utf8(page)?)?;
    }
    Ok(Exit::Passed)
}

/// Writes nothing if another file has the name of a page.
fn write_pages(command: clap::Command, folder: &Path) -> Result<()> {
    let made = tempfile::tempdir()?;
    clap_mangen::generate_to(command, made.path())?;
    let mut pages = Vec::new();
    for page in std::fs::read_dir(made.path())? {
        let page = page?;
        let target = folder.join(page.file_name());
        if read_if_present(&target, MAX_PAGE_BYTES)?
            .is_some_and(|old| !old.contains_str(".TH crucible-gate"))
        {
            return Err(fault(
                format!(
                    "{} exists, and is no man page of the gate",
                    target.display()
                ),
                "name another folder, or delete that file first",
            ));
        }
        pages.push((target, read_limited(&page.path(), MAX_PAGE_BYTES)?));
    }
    for (target, bytes) in pages {
        write_atomic(&target, &bytes)?;
    }
    Ok(())
}
