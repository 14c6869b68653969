//! Reads the files of one version of the project, without a checkout.

use std::cell::OnceCell;

use anyhow::Result;

use crate::git::{Entry, ObjectId, Repo, RepoPath, Snapshot};
use crate::text::decode_unchecked;

/// A larger file is no manifest and no hand-written test.
const MAX_TEXT_BYTES: u64 = 16 << 20;

pub struct Tree<'a> {
    pub repo: &'a Repo,
    pub id: ObjectId,
    paths: OnceCell<Vec<RepoPath>>,
}

impl<'a> Tree<'a> {
    /// The snapshot as it is now: later edits of the index or the work tree do not reach it.
    pub fn new(repo: &'a Repo, snapshot: &Snapshot) -> Result<Self> {
        Ok(Self {
            repo,
            id: repo.write_tree(snapshot)?,
            paths: OnceCell::new(),
        })
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::Tree(self.id.clone())
    }

    pub fn has(&self, path: &RepoPath) -> Result<bool> {
        Ok(self.repo.entry_in_tree(&self.id, path)?.is_some())
    }

    /// Empty for what is absent, or is no plain file.
    pub fn text(&self, path: &RepoPath) -> Result<String> {
        text_of(self.repo, self.repo.entry_in_tree(&self.id, path)?.as_ref())
    }

    /// The files at or below a path.
    pub fn files_under(&self, folder: &RepoPath) -> Result<Vec<&RepoPath>> {
        let paths = match self.paths.get() {
            Some(paths) => paths,
            None => {
                let listed = self.repo.list(&self.snapshot(), &[])?;
                self.paths
                    .get_or_init(|| listed.into_iter().map(|(path, _)| path).collect())
            }
        };
        Ok(paths.iter().filter(|path| path.is_under(folder)).collect())
    }
}

pub fn text_of(repo: &Repo, entry: Option<&Entry>) -> Result<String> {
    let Some(entry) = entry.filter(|entry| entry.mode.is_file()) else {
        return Ok(String::new());
    };
    if repo.blob_size(&entry.id)? > MAX_TEXT_BYTES {
        tracing::debug!(
            "{} is over {MAX_TEXT_BYTES} bytes, and is not read",
            entry.id.short()
        );
        return Ok(String::new());
    }
    Ok(decode_unchecked(&repo.blob(&entry.id)?).into_owned())
}
