//! `crucible-gate relay`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::{Exit, Output, print_verbatim, tell};
use crate::files::read_input;
use crate::git::Repo;
use crate::relay::{self, Answer, Assignment, Listing, Status};
use crate::text::{decode, printable};

const MAX_NOTE_BYTES: u64 = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  crucible-gate relay offer parser --note 'Finish the error recovery' --to tester
  crucible-gate relay read parser
  crucible-gate relay ack parser";

/// Hand work over to the next agent, who is told if the workspace has changed since
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    output: Output,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a checkpoint: an assignment, bound to the workspace as it is now
    #[command(after_help = "Examples:
  crucible-gate relay offer parser --note 'Error recovery' --done 'Lexer' --next 'Resync at ;'
  crucible-gate relay offer parser --to tester < handoff.md")]
    Offer {
        name: String,
        #[command(flatten)]
        assignment: AssignmentArgs,
    },
    /// Show a checkpoint; exit 1 if it is stale
    #[command(
        after_help = "Examples:\n  crucible-gate relay read parser\n  crucible-gate relay read --file ../parser.json"
    )]
    Read {
        #[arg(required_unless_present = "file")]
        name: Option<String>,
        /// Hold an exported checkpoint against this work tree, without storing it
        #[arg(long, conflicts_with = "name")]
        file: Option<PathBuf>,
    },
    /// Print a checkpoint for an agent's context; exit 0 even if it is stale
    #[command(
        after_help = "Examples:\n  crucible-gate relay inject parser\n  crucible-gate relay inject"
    )]
    Inject {
        /// Without it, every open checkpoint of this work tree
        name: Option<String>,
    },
    /// Take a checkpoint over; exit 1 if it is stale, or someone else was first
    #[command(
        after_help = "Examples:\n  crucible-gate relay ack parser --by tester\n  crucible-gate relay ack parser --verified"
    )]
    Ack {
        name: String,
        /// You have checked the note against what moved
        #[arg(long)]
        verified: bool,
        /// Who takes it over
        #[arg(long, alias = "as", value_name = "WHO")]
        by: Option<String>,
    },
    /// Bind an open checkpoint to the workspace as it is now, and replace the parts that are given
    #[command(
        after_help = "Examples:\n  crucible-gate relay refresh parser\n  crucible-gate relay refresh parser --next 'Write the tests'"
    )]
    Refresh {
        name: String,
        #[command(flatten)]
        assignment: AssignmentArgs,
    },
    /// Delete a checkpoint
    #[command(after_help = "Examples:\n  crucible-gate relay drop parser")]
    Drop { name: String },
    /// List the checkpoints of all work trees
    #[command(after_help = "Examples:\n  crucible-gate relay list --format json")]
    List,
    /// Write a checkpoint to a file, for another machine
    #[command(after_help = "Examples:\n  crucible-gate relay export parser ../parser.json")]
    Export {
        name: String,
        /// Without it, stdout
        file: Option<PathBuf>,
    },
    /// Store an exported checkpoint as one of this work tree
    #[command(after_help = "Examples:\n  crucible-gate relay import ../parser.json")]
    Import {
        /// `-` is stdin
        file: PathBuf,
    },
}

#[derive(clap::Args)]
struct AssignmentArgs {
    /// The assignment; `-` reads it from stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Read the assignment from a file
    #[arg(long, alias = "file", value_name = "FILE", conflicts_with = "note")]
    note_file: Option<PathBuf>,
    /// Something that is finished; may be repeated
    #[arg(long, value_name = "TEXT")]
    done: Vec<String>,
    /// Something to do next; may be repeated
    #[arg(long, value_name = "TEXT")]
    next: Vec<String>,
    /// Whom it is meant for
    #[arg(long, value_name = "WHO")]
    to: Option<String>,
}

impl AssignmentArgs {
    fn read(self, needs_text: bool) -> Result<Assignment> {
        let is_piped = needs_text
            && self.done.is_empty()
            && self.next.is_empty()
            && !std::io::stdin().is_terminal();
        let from = |file: &Path| {
            Ok::<_, anyhow::Error>(
                decode(&read_input(file, MAX_NOTE_BYTES)?)?.replace("\r\n", "\n"),
            )
        };
        let note = match (self.note, self.note_file) {
            (Some(note), _) if note != "-" => note,
            (_, Some(file)) => from(&file)?,
            (None, None) if !is_piped => String::new(),
            _ => from(Path::new("-"))?,
        };
        Ok(Assignment {
            note: note.trim_end().to_owned(),
            done: self.done,
            next: self.next,
            to: self.to,
        })
    }
}

pub fn run(Args { action, output }: Args) -> Result<Exit> {
    let repo = &Repo::discover()?;
    match action {
        Action::Offer { name, assignment } => {
            answer(output, &relay::offer(repo, &name, assignment.read(true)?)?)
        }
        Action::Refresh { name, assignment } => answer(
            output,
            &relay::refresh(repo, &name, assignment.read(false)?)?,
        ),
        Action::Ack { name, verified, by } => {
            answer(output, &relay::acknowledge(repo, &name, verified, by)?)
        }
        Action::Import { file } => answer(output, &relay::import(repo, &file)?),
        Action::Read { name, file } => {
            let status = match file {
                Some(file) => relay::read_file(repo, &file)?,
                None => relay::read(repo, &name.unwrap_or_default())?,
            };
            show(output, &status).map(|()| Exit::passed_if(!status.stale))
        }
        Action::Inject { name: Some(name) } => {
            show(output, &relay::read(repo, &name)?).map(|()| Exit::Passed)
        }
        Action::Inject { name: None } => {
            list(output, &relay::open_here(repo)?, Listing::to_context)
        }
        Action::List => list(output, &relay::list(repo)?, |listing| {
            match listing.to_summary() {
                none if none.is_empty() => "no checkpoints".to_owned(),
                text => text,
            }
        }),
        Action::Drop { name } => {
            relay::drop_checkpoint(repo, &name)?;
            output
                .emit(&serde_json::json!({ "dropped": name }), || {
                    format!("dropped checkpoint {name}")
                })
                .map(|()| Exit::Passed)
        }
        Action::Export { name, file } => {
            export(repo, output, &name, file.as_deref()).map(|()| Exit::Passed)
        }
    }
}

fn show(output: Output, status: &Status) -> Result<()> {
    output.emit(status, || status.to_text_with_next_step())
}

fn answer(output: Output, answer: &Answer) -> Result<Exit> {
    output.emit(answer, || match &answer.refused {
        Some(why) => format!(
            "{}\nrefused: {}\n  help: {}",
            answer.checkpoint.to_text(),
            why.message,
            why.help
        ),
        None => answer.checkpoint.to_text_with_next_step(),
    })?;
    Ok(Exit::passed_if(answer.refused.is_none()))
}

fn list(output: Output, listing: &Listing, text: fn(&Listing) -> String) -> Result<Exit> {
    output.emit(listing, || text(listing))?;
    Ok(if listing.errors.is_empty() {
        Exit::Passed
    } else {
        Exit::Undecided
    })
}

fn export(repo: &Repo, output: Output, name: &str, file: Option<&Path>) -> Result<()> {
    let (status, content) = relay::export(repo, name)?;
    let Some(file) = file.filter(|file| *file != Path::new("-")) else {
        return print_verbatim(&content).and_then(|()| tell(&status.staleness()));
    };
    relay::save_export(file, name, &content)?;
    // A file written into the work tree is itself a change to it.
    let status = relay::read(repo, name)?;
    output.emit(&status, || {
        format!(
            "{}\nexported to {}",
            status.to_text(),
            printable(&file.to_string_lossy())
        )
    })
}
