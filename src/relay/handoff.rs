//! The steps of a hand-over: offer, read, take over, refresh, and carry to another machine.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use super::checkpoint::{Assignment, Checkpoint, Home, Takeover, VERSION, now};
use super::status::{Inspector, Status};
use super::store::{self, Writer};
use crate::error::{Advise, Problem, fault};
use crate::files::{read_input, write_atomic};
use crate::git::Repo;

/// The checkpoint after a step, and why the step was refused, if it was.
#[derive(Debug, Serialize)]
pub struct Answer {
    #[serde(flatten)]
    pub checkpoint: Status,
    pub refused: Option<Problem>,
}

impl Answer {
    fn done(checkpoint: Status) -> Self {
        Self {
            checkpoint,
            refused: None,
        }
    }

    fn refused(checkpoint: Status, message: &str, help: String) -> Self {
        let message = format!("the checkpoint `{}` {message}", checkpoint.name);
        Self {
            checkpoint,
            refused: Some(Problem { message, help }),
        }
    }

    fn already_taken(checkpoint: Status) -> Self {
        let help = format!(
            "leave it to its receiver, or start a new hand-over with `crucible-gate relay offer {}`",
            checkpoint.name
        );
        Self::refused(checkpoint, "has already been taken over", help)
    }
}

fn here(repo: &Repo) -> Result<Home> {
    Ok(Home {
        name: repo.worktree_name(),
        last_seen: repo.root()?.to_string_lossy().into_owned().into(),
    })
}

pub fn offer(repo: &Repo, name: &str, assignment: Assignment) -> Result<Answer> {
    assignment.validate()?;
    let (home, mut inspector) = (here(repo)?, Inspector::new(repo));
    let workspace = inspector.capture(&home.name, &repo.work_tree()?)?.clone();
    let checkpoint = Checkpoint {
        version: VERSION,
        name: name.to_owned(),
        offered: now(),
        assignment,
        home,
        taken: None,
        workspace,
    };
    add(repo, &checkpoint, inspector)
}

/// Never over an open checkpoint, whose note nobody may have read yet.
fn add(repo: &Repo, checkpoint: &Checkpoint, mut inspector: Inspector) -> Result<Answer> {
    let (writer, name) = (Writer::lock(repo)?, &checkpoint.name);
    if let Some(open) = store::find(repo, name)?.filter(Checkpoint::is_open) {
        let help = format!(
            "update it with `crucible-gate relay refresh {name} --note TEXT`, or run `crucible-gate relay drop {name}` first"
        );
        return Ok(Answer::refused(
            inspector.inspect(&open)?,
            "is already open",
            help,
        ));
    }
    writer.save(checkpoint)?;
    inspector.inspect(checkpoint).map(Answer::done)
}

pub fn read(repo: &Repo, name: &str) -> Result<Status> {
    Inspector::new(repo).inspect(&store::load(repo, name)?)
}

/// The lock is held from reading to writing, so of two receivers exactly one finds the checkpoint open.
pub fn acknowledge(repo: &Repo, name: &str, verified: bool, by: Option<String>) -> Result<Answer> {
    let writer = Writer::lock(repo)?;
    let mut checkpoint = store::load(repo, name)?;
    let mut status = Inspector::new(repo).inspect(&checkpoint)?;
    if !checkpoint.is_open() {
        return Ok(Answer::already_taken(status));
    }
    if status.stale && !verified {
        let help = status.next_step().unwrap_or_default();
        return Ok(Answer::refused(status, "was not taken over", help));
    }
    checkpoint.taken = Some(Takeover {
        at: now(),
        by,
        verified: status.stale,
    });
    writer.save(&checkpoint)?;
    status.taken = checkpoint.taken;
    Ok(Answer::done(status))
}

/// Binds the checkpoint to its work tree as it is now, or to this one if that is gone.
pub fn refresh(repo: &Repo, name: &str, newer: Assignment) -> Result<Answer> {
    let (writer, mut inspector) = (Writer::lock(repo)?, Inspector::new(repo));
    let mut checkpoint = store::load(repo, name)?;
    if !checkpoint.is_open() {
        return inspector.inspect(&checkpoint).map(Answer::already_taken);
    }
    checkpoint.assignment.update(newer);
    checkpoint.assignment.validate()?;
    let tree = match repo.work_tree_named(&checkpoint.home.name, &checkpoint.home.last_seen)? {
        Some(tree) => tree,
        None => {
            checkpoint.home = here(repo)?;
            repo.work_tree()?
        }
    };
    checkpoint.workspace = inspector.capture(&checkpoint.home.name, &tree)?.clone();
    checkpoint.offered = now();
    writer.save(&checkpoint)?;
    inspector.inspect(&checkpoint).map(Answer::done)
}

/// The checkpoint as a file for another machine, without this one's paths. Its `stale` is only for whoever
/// opens the file: reading it back recomputes that.
pub fn export(repo: &Repo, name: &str) -> Result<(Status, String)> {
    let checkpoint = store::load(repo, name)?;
    let status = Inspector::new(repo).inspect(&checkpoint)?;
    let mut file = serde_json::to_value(Checkpoint {
        home: Home::default(),
        ..checkpoint
    })?;
    if let Some(fields) = file.as_object_mut() {
        fields.shift_insert(0, "warning".to_owned(), status.warning.into());
        fields.shift_insert(0, "stale".to_owned(), status.stale.into());
    }
    Ok((status, serde_json::to_string_pretty(&file)? + "\n"))
}

/// Writes what [`export`] gave. It replaces only an empty file, or an earlier export of the same checkpoint.
pub fn save_export(file: &Path, name: &str, content: &str) -> Result<()> {
    if (file.exists() || file.is_symlink()) && !is_empty_or_export(file, name)? {
        return Err(fault(
            format!(
                "{} exists, and is no export of the checkpoint `{name}`",
                file.display()
            ),
            "name another file, or delete that one first",
        ));
    }
    write_atomic(file, content.as_bytes())
}

fn is_empty_or_export(file: &Path, name: &str) -> Result<bool> {
    let metadata = file
        .symlink_metadata()
        .with_context(|| format!("cannot read {}", file.display()))?;
    if !metadata.is_file() || metadata.len() > store::MAX_BYTES {
        return Ok(false);
    }
    let bytes = read_input(file, store::MAX_BYTES)?;
    // A checkpoint in the store has a home, and an export has none.
    let is_export = Checkpoint::parse(&bytes)
        .is_ok_and(|old| old.name == name && old.home.last_seen == Path::new(""));
    Ok(bytes.is_empty() || is_export)
}

/// An exported checkpoint, as one of the current work tree.
fn from_file(repo: &Repo, file: &Path) -> Result<Checkpoint> {
    let checkpoint = Checkpoint::parse(&read_input(file, store::MAX_BYTES)?)
        .with_context(|| format!("cannot read {}", file.display()));
    Ok(Checkpoint {
        home: here(repo)?,
        ..checkpoint.advise("name a file that `crucible-gate relay export` wrote")?
    })
}

pub fn read_file(repo: &Repo, file: &Path) -> Result<Status> {
    Inspector::new(repo).inspect(&from_file(repo, file)?)
}

pub fn import(repo: &Repo, file: &Path) -> Result<Answer> {
    add(repo, &from_file(repo, file)?, Inspector::new(repo))
}
