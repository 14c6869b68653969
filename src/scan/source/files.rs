//! What the scan is given: a list of files, and a way to read them.

use anyhow::Result;

use crate::git::RepoPath;

/// A changed regular file. Links and submodules count as absent. With `--all`, no file has an old side.
pub struct File {
    pub path: RepoPath,
    pub has_old: bool,
    pub has_new: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

/// Reads the files by their position in the list. Called only for a side that exists.
pub trait Source: Sync {
    fn size(&self, file: usize, side: Side) -> Result<u64>;
    fn read(&self, file: usize, side: Side) -> Result<Vec<u8>>;

    /// Any file of the base, changed or not. A source that holds only the changed files knows of none.
    fn read_base(&self, _path: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Whether a side holds any file below `folder`.
    fn has_folder(&self, _side: Side, _folder: &str) -> Result<bool> {
        Ok(true)
    }

    /// The files that the target holds at or below a path; `None` if that is not known.
    fn files_below(&self, _path: &str) -> Result<Option<Vec<RepoPath>>> {
        Ok(None)
    }
}
