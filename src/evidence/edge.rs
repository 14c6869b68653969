//! An edge: one file going from old content to new. Records that are bound to content are sets of these.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::patch;
use crate::git::{Entry, FileChange, Mode, ObjectId, Repo, RepoPath};
use crate::text::{hash_parts, sha256_hex};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Content {
    #[schemars(with = "String")]
    pub mode: Mode,
    #[schemars(with = "String")]
    pub id: ObjectId,
    /// Of the bytes as git stores them; for a submodule, of its commit id.
    pub sha256: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edge {
    /// Text, or `{"hex": ...}` for a path that is not UTF-8.
    #[schemars(with = "serde_json::Value")]
    pub path: RepoPath,
    /// Null for a file that is added.
    pub old: Option<Content>,
    /// Null for a file that is deleted.
    pub new: Option<Content>,
    /// A hash of the changed lines and their context, for a clone that lacks the old content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

impl Content {
    pub fn of(repo: &Repo, entry: &Entry) -> Result<Self> {
        Ok(Self {
            mode: entry.mode,
            id: entry.id.clone(),
            sha256: sha256_hex(&repo.content(entry)?),
        })
    }

    pub fn entry(&self) -> Entry {
        Entry {
            mode: self.mode,
            id: self.id.clone(),
        }
    }
}

impl Edge {
    pub fn of(repo: &Repo, file: &FileChange) -> Result<Self> {
        let content = |entry: &Option<Entry>| {
            entry
                .as_ref()
                .map(|entry| Content::of(repo, entry))
                .transpose()
        };
        Ok(Self {
            path: file.path.clone(),
            old: content(&file.old)?,
            new: content(&file.new)?,
            patch: None,
        })
    }

    /// As a verdict holds it.
    pub fn with_patch(repo: &Repo, file: &FileChange) -> Result<Self> {
        let patch = match (&file.old, &file.new) {
            (Some(old), Some(new)) => patch::digest(
                (old.mode, &repo.content(old)?),
                (new.mode, &repo.content(new)?),
            )?,
            _ => None,
        };
        Ok(Self {
            patch,
            ..Self::of(repo, file)?
        })
    }

    pub fn file(&self) -> FileChange {
        FileChange {
            path: self.path.clone(),
            old: self.old.as_ref().map(Content::entry),
            new: self.new.as_ref().map(Content::entry),
        }
    }
}

/// Names exactly these changes, in this order.
pub fn digest<'a>(files: impl IntoIterator<Item = &'a FileChange>) -> String {
    hash_parts(files.into_iter().flat_map(|file| {
        [
            [file.path.as_bytes()].as_slice(),
            &parts(file.old.as_ref()),
            &parts(file.new.as_ref()),
        ]
        .concat()
    }))
}

/// Names one file's content, whatever it was before.
pub fn digest_of_file(path: &RepoPath, entry: Option<&Entry>) -> String {
    hash_parts(std::iter::once(path.as_bytes()).chain(parts(entry)))
}

fn parts(entry: Option<&Entry>) -> [&[u8]; 2] {
    entry.map_or([b"", b""], |entry| {
        [entry.mode.as_str().as_bytes(), entry.id.as_str().as_bytes()]
    })
}

/// The first few paths at which two lists of changes differ, for a message.
pub fn differences(before: &[FileChange], now: &[FileChange]) -> String {
    const NAMED: usize = 5;
    let only_in = |one: &[FileChange], other: &[FileChange]| -> Vec<String> {
        one.iter()
            .filter(|file| !other.contains(file))
            .take(NAMED)
            .map(|file| file.path.to_string())
            .collect()
    };
    let mut paths = [only_in(now, before), only_in(before, now)].concat();
    paths.sort();
    paths.dedup();
    paths.join(", ")
}
