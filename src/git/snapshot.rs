//! A state of the project's files, and the difference between two.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::folders::Held;
use super::listing::{RAW_LISTING, list_index_args, parse_raw_listing};
use super::{Entry, FileChange, Git, ObjectId, Repo, RepoPath};
use crate::error::Advise;

const EMPTY_TREE_SHA1: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const EMPTY_TREE_SHA256: &str = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321";

#[derive(Clone, Debug)]
pub enum Snapshot {
    Empty,
    /// A commit or a tree.
    Tree(ObjectId),
    /// The index, or a private one that holds the work tree.
    Index(IndexFile),
}

#[derive(Clone, Debug)]
pub struct IndexFile {
    path: PathBuf,
    /// Work-tree paths that git cannot store: nested repositories with no commit.
    pub(super) unread: Vec<RepoPath>,
    _private_folder: Option<Arc<TempDir>>,
}

impl IndexFile {
    /// A copy that git may write to. It is removed with the last clone of this value.
    pub(super) fn private_copy(original: &Path) -> Result<Self> {
        let copy = || -> std::io::Result<Self> {
            let folder = TempDir::with_prefix("crucible-index-")?;
            let path = folder.path().join("index");
            copy_with_time(original, &path)?;
            Ok(Self {
                path,
                unread: Vec::new(),
                _private_folder: Some(Arc::new(folder)),
            })
        };
        copy()
            .context("cannot copy the index")
            .advise("check that TMPDIR names a writable folder with free space")
    }

    pub(super) fn bind(&self, git: Git) -> Git {
        git.env("GIT_INDEX_FILE", &self.path)
    }
}

/// Git trusts a file's cached state only if it is older than the index, so the copy keeps that time.
fn copy_with_time(original: &Path, copy: &Path) -> std::io::Result<()> {
    let mut source = match File::open(original) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        source => source?,
    };
    let mut target = File::create(copy)?;
    std::io::copy(&mut source, &mut target)?;
    target.set_modified(fs::File::metadata(&source)?.modified()?)
}

impl From<Option<&ObjectId>> for Snapshot {
    fn from(commit: Option<&ObjectId>) -> Self {
        commit.cloned().map_or(Self::Empty, Self::Tree)
    }
}

impl Snapshot {
    /// Paths that exist but could not be captured.
    pub fn unread(&self) -> &[RepoPath] {
        match self {
            Self::Index(index) => &index.unread,
            Self::Empty | Self::Tree(_) => &[],
        }
    }
}

impl Repo {
    /// What the next commit would hold. It follows the live index; `write_tree` freezes it.
    pub fn snapshot_index(&self) -> Snapshot {
        Snapshot::Index(IndexFile {
            path: self.index_path().to_path_buf(),
            unread: Vec::new(),
            _private_folder: None,
        })
    }

    /// The files that differ, sorted by path.
    pub fn diff(&self, base: &Snapshot, target: &Snapshot) -> Result<Vec<FileChange>> {
        self.diff_under(base, target, &[])
    }

    /// Every file at or below `paths` (all, if there are none), sorted by path.
    pub fn list(&self, snapshot: &Snapshot, paths: &[RepoPath]) -> Result<Vec<(RepoPath, Entry)>> {
        let added = self.diff_under(&Snapshot::Empty, snapshot, paths)?;
        Ok(added
            .into_iter()
            .filter_map(|file| Some((file.path, file.new?)))
            .collect())
    }

    /// What a snapshot holds at one path. For a tree this starts no process.
    pub fn entry(&self, snapshot: &Snapshot, path: &RepoPath) -> Result<Option<Entry>> {
        match snapshot {
            Snapshot::Empty => Ok(None),
            Snapshot::Tree(tree) => self.entry_in_tree(tree, path),
            Snapshot::Index(_) => {
                let listed = self.list(snapshot, std::slice::from_ref(path))?;
                Ok(listed
                    .into_iter()
                    .find(|(found, _)| found == path)
                    .map(|(_, entry)| entry))
            }
        }
    }

    /// Whether a snapshot holds any file below a folder. For a tree this starts no process.
    pub fn has_folder(&self, snapshot: &Snapshot, folder: &RepoPath) -> Result<bool> {
        Ok(match snapshot {
            Snapshot::Empty => false,
            Snapshot::Tree(tree) => {
                matches!(self.find_in_tree(tree, folder)?, Some(Held::Folder(_)))
            }
            Snapshot::Index(_) => self
                .list(snapshot, std::slice::from_ref(folder))?
                .iter()
                .any(|(path, _)| path != folder),
        })
    }

    /// An id for the snapshot as it is now. An index becomes a tree among the scratch objects.
    pub fn write_tree(&self, snapshot: &Snapshot) -> Result<ObjectId> {
        match snapshot {
            Snapshot::Empty => ObjectId::parse(if self.is_sha256() {
                EMPTY_TREE_SHA256
            } else {
                EMPTY_TREE_SHA1
            }),
            Snapshot::Tree(tree) => Ok(tree.clone()),
            Snapshot::Index(index) => {
                let copy = IndexFile::private_copy(&index.path)?;
                ObjectId::parse(
                    copy.bind(self.git_in_scratch(["write-tree", "--missing-ok"])?)
                        .run()?,
                )
            }
        }
    }

    fn diff_under(
        &self,
        base: &Snapshot,
        target: &Snapshot,
        paths: &[RepoPath],
    ) -> Result<Vec<FileChange>> {
        let base = self.write_tree(base)?;
        let git = match target {
            Snapshot::Index(index) => index.bind(self.git(list_index_args(base.as_str()))),
            _ => self
                .git(["diff-tree", "-r"])
                .args(RAW_LISTING)
                .args([base.as_str(), self.write_tree(target)?.as_str()]),
        };
        parse_raw_listing(&git.paths(paths).run()?)
    }
}
