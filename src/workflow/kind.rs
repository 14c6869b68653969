//! The two workflows, and the notes that each keeps with the work tree and never commits.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Advise;
use crate::files::{check_name, read_if_present, remove_if_present, write_atomic};
use crate::git::Repo;

const MAX_NOTE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Workflow {
    Reproduce,
    Spec,
}

impl Workflow {
    pub(super) fn command(self) -> &'static str {
        match self {
            Self::Reproduce => "reproduce",
            Self::Spec => "spec",
        }
    }

    /// This work tree's notes, by name. It starts no process.
    pub fn notes<T: DeserializeOwned>(self, repo: &Repo) -> Result<BTreeMap<String, T>> {
        let folder = self.folder(repo);
        let entries = match std::fs::read_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
            entries => entries.with_context(|| format!("cannot list {}", folder.display()))?,
        };
        let mut notes = BTreeMap::new();
        for entry in entries {
            let file_name = entry?.file_name();
            if let Some(name) = file_name
                .to_str()
                .and_then(|name| name.strip_suffix(".json"))
                .filter(|name| !name.starts_with('.'))
            {
                notes.extend(self.note(repo, name)?.map(|note| (name.to_owned(), note)));
            }
        }
        Ok(notes)
    }

    pub fn note<T: DeserializeOwned>(self, repo: &Repo, name: &str) -> Result<Option<T>> {
        let file = self.file(repo, name)?;
        let note = read_if_present(&file, MAX_NOTE_BYTES)?
            .map(|bytes| serde_json::from_slice(&bytes))
            .transpose();
        note.with_context(|| format!("cannot read {}", file.display()))
            .advise("delete that file, and start the work again")
    }

    pub fn write_note(self, repo: &Repo, name: &str, note: &impl Serialize) -> Result<()> {
        write_atomic(&self.file(repo, name)?, &serde_json::to_vec(note)?)
    }

    pub fn remove_note(self, repo: &Repo, name: &str) -> Result<()> {
        remove_if_present(&self.file(repo, name)?).map(drop)
    }

    /// Held by every command that changes this work tree's notes.
    pub fn lock_file(self, repo: &Repo) -> PathBuf {
        self.folder(repo).join("lock")
    }

    fn folder(self, repo: &Repo) -> PathBuf {
        repo.state_dir(self.command()).join(repo.worktree_name())
    }

    fn file(self, repo: &Repo, name: &str) -> Result<PathBuf> {
        check_name(name)?;
        Ok(self.folder(repo).join(format!("{name}.json")))
    }
}
