//! The hash of what a proof measured: paths, modes and ids as git stores them, and not HEAD.

use std::collections::BTreeMap;

use anyhow::Result;

use super::record::Content;
use crate::evidence::is_record;
use crate::git::{Entry, Repo, RepoPath, Snapshot};
use crate::policy::Globs;
use crate::text::{hash_parts, name_some};

/// The files of a snapshot that some paths cover, without well-formed records.
#[derive(Clone)]
pub struct Covered(BTreeMap<RepoPath, Entry>);

/// A snapshot, listed when it is first needed and hashed once for each list of paths.
pub struct Tree<'a> {
    repo: &'a Repo,
    pub snapshot: Snapshot,
    files: Option<Vec<(RepoPath, Entry)>>,
    hashes: Vec<(Globs, String)>,
}

pub fn covers(paths: &Globs, path: &RepoPath) -> bool {
    paths.is_empty() || paths.matches(path)
}

impl<'a> Tree<'a> {
    pub fn new(repo: &'a Repo, snapshot: Snapshot) -> Self {
        Self {
            repo,
            snapshot,
            files: None,
            hashes: Vec::new(),
        }
    }

    pub fn work_tree(repo: &'a Repo) -> Result<Self> {
        Ok(Self::new(repo, repo.snapshot_worktree()?))
    }

    pub fn covered(&mut self, paths: &Globs) -> Result<Covered> {
        if self.files.is_none() {
            self.files = Some(self.repo.list(&self.snapshot, &[])?);
        }
        let mut covered = BTreeMap::new();
        for (path, entry) in self
            .files
            .iter()
            .flatten()
            .filter(|(path, _)| covers(paths, path))
        {
            if !is_record(self.repo, path, entry)? {
                covered.insert(path.clone(), entry.clone());
            }
        }
        Ok(Covered(covered))
    }

    pub fn hash(&mut self, paths: &Globs) -> Result<String> {
        if let Some((_, hash)) = self.hashes.iter().find(|(known, _)| known == paths) {
            return Ok(hash.clone());
        }
        let hash = self.covered(paths)?.hash();
        self.hashes.push((paths.clone(), hash.clone()));
        Ok(hash)
    }

    /// Whether this is the content that a proof measured.
    pub fn holds(&mut self, content: &Content) -> Result<bool> {
        let hash = self.hash(&content.paths)?;
        Ok(content.hash == hash || content.hash_without_imported == Some(hash))
    }
}

impl Covered {
    pub fn hash(&self) -> String {
        hash_parts(self.0.iter().flat_map(|(path, entry)| {
            [
                path.as_bytes(),
                entry.mode.as_str().as_bytes(),
                entry.id.as_str().as_bytes(),
            ]
        }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.keys()
    }

    pub fn has(&self, path: &RepoPath) -> bool {
        self.0.contains_key(path)
    }

    pub fn without(mut self, paths: &[RepoPath]) -> Self {
        self.0.retain(|path, _| !paths.contains(path));
        self
    }

    /// The first few paths that differ, for a message; `None` if none does.
    pub fn differences(&self, other: &Self) -> Option<String> {
        let changed = self
            .0
            .iter()
            .filter(|(path, entry)| other.0.get(path) != Some(entry))
            .map(|(path, _)| path);
        let differing: Vec<&RepoPath> = changed
            .chain(other.0.keys().filter(|path| !self.has(path)))
            .collect();
        (!differing.is_empty()).then(|| name_some(&differing))
    }
}
