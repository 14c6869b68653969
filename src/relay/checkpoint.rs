//! What a checkpoint holds, and its file format.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::error::fault;
use crate::files::check_name;
use crate::git::workspace::Workspace;
use crate::text::decode;

pub const VERSION: u64 = 1;
const MAX_ASSIGNMENT_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Assignment {
    pub note: String,
    pub done: Vec<String>,
    pub next: Vec<String>,
    /// Whom it is meant for. Anyone can take it over.
    pub to: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Takeover {
    pub at: String,
    pub by: Option<String>,
    /// Whether it was stale then, and the receiver said that they had verified it.
    pub verified: bool,
}

/// The work tree that a checkpoint describes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Home {
    pub name: String,
    pub last_seen: PathBuf,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub version: u64,
    pub name: String,
    pub offered: String,
    #[serde(flatten)]
    pub assignment: Assignment,
    pub home: Home,
    pub taken: Option<Takeover>,
    pub workspace: Workspace,
}

impl Assignment {
    pub fn validate(&self) -> Result<()> {
        let parts = || [&self.note].into_iter().chain(&self.done).chain(&self.next);
        if parts().all(|part| part.trim().is_empty()) {
            return Err(fault(
                "the note is empty",
                "give it with `--note TEXT`, `--note-file FILE`, or on stdin",
            ));
        }
        if parts().map(String::len).sum::<usize>() > MAX_ASSIGNMENT_BYTES {
            return Err(fault(
                format!("the note is longer than the limit of {MAX_ASSIGNMENT_BYTES} bytes"),
                "shorten it",
            ));
        }
        Ok(())
    }

    /// Takes every part that `newer` has.
    pub fn update(&mut self, newer: Self) {
        if !newer.note.is_empty() {
            self.note = newer.note;
        }
        if !newer.done.is_empty() {
            self.done = newer.done;
        }
        if !newer.next.is_empty() {
            self.next = newer.next;
        }
        self.to = newer.to.or(self.to.take());
    }
}

impl Checkpoint {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file: serde_json::Value =
            serde_json::from_str(&decode(bytes)?).context("it is not valid JSON")?;
        if let Some(newer) = file["version"]
            .as_u64()
            .filter(|version| *version > VERSION)
        {
            return Err(fault(
                format!(
                    "it has format version {newer}, which is newer than this release's {VERSION}"
                ),
                "upgrade crucible-gate",
            ));
        }
        let checkpoint = Self::deserialize(file).context("it is not a checkpoint")?;
        ensure!(
            checkpoint.version == VERSION,
            "it has no known format version"
        );
        check_name(&checkpoint.name)?;
        checkpoint.assignment.validate()?;
        Ok(checkpoint)
    }

    pub fn is_open(&self) -> bool {
        self.taken.is_none()
    }
}

pub fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
