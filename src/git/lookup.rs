//! Finds a path in a commit or a tree, without starting a process.

use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;

use super::folders::{Folder, Held};
use super::{Entry, ObjectId, Repo, RepoPath};

impl Repo {
    /// What a commit or a tree holds at a path.
    pub(super) fn find_in_tree(&self, tree: &ObjectId, path: &RepoPath) -> Result<Option<Held>> {
        let mut held = Some(Held::Folder(tree.clone()));
        let names = path.as_bytes().split_str("/");
        for name in names.filter(|name| !name.is_empty()) {
            let Some(Held::Folder(folder)) = held else {
                return Ok(None);
            };
            held = self.folder(&folder)?.find(name)?;
        }
        Ok(held)
    }

    /// The file, link or submodule that a commit or a tree holds at a path.
    pub fn entry_in_tree(&self, tree: &ObjectId, path: &RepoPath) -> Result<Option<Entry>> {
        Ok(match self.find_in_tree(tree, path)? {
            Some(Held::Entry(entry)) => Some(entry),
            _ => None,
        })
    }

    fn folder(&self, id: &ObjectId) -> Result<Arc<Folder>> {
        if let Some(folder) = self.folders.get(id) {
            return Ok(folder);
        }
        let mut listing = self.blob(id)?;
        if let Some(commit_header) = listing.strip_prefix(b"tree ") {
            let tree = ByteSlice::lines(commit_header).next().unwrap_or_default();
            listing = self.blob(&ObjectId::parse(tree)?)?;
        }
        Ok(self.folders.keep(id, listing))
    }
}
