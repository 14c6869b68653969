//! Holds a change against a set of reviewed edges, reading history only for what the edges alone do not cover.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::coverage::{Blobs, Graph};
use super::edge::{Content, Edge};
use crate::git::{Change, Entry, FileChange, Mode, ObjectId, Repo, RepoPath};

impl Blobs for Repo {
    fn bytes(&self, content: &Content) -> Result<Option<Vec<u8>>> {
        self.blob_if_present(&content.id)
    }
}

/// Edges by path.
pub struct Reviewed<'a>(HashMap<&'a RepoPath, Vec<&'a Edge>>);

impl<'a> Reviewed<'a> {
    pub fn new(edges: impl IntoIterator<Item = &'a Edge>) -> Self {
        let mut by_path: HashMap<&RepoPath, Vec<&Edge>> = HashMap::new();
        for edge in edges {
            by_path.entry(&edge.path).or_default().push(edge);
        }
        Self(by_path)
    }

    fn graph(&self, path: &RepoPath) -> Graph<'a> {
        Graph::new(self.0.get(path).into_iter().flatten().copied())
    }

    /// Whether a chain covers the file as it stands, with no base moved.
    pub fn chains(&self, wanted: &Edge) -> bool {
        self.graph(&wanted.path)
            .chains(wanted.old.as_ref(), wanted.new.as_ref())
    }

    /// The files that the edges do not cover, directly or across one move of the base. It runs no git command.
    pub fn uncovered(&self, repo: &Repo, files: Vec<FileChange>) -> Result<Vec<FileChange>> {
        keep_unless(files, |file| self.covers(repo, file, &[]))
    }

    /// As `uncovered`, with what history adds: the commits within a change, or the branch under an uncommitted one.
    pub fn uncovered_with_history(
        &self,
        repo: &Repo,
        change: &Change,
        files: Vec<FileChange>,
    ) -> Result<Vec<FileChange>> {
        let files = self.uncovered(repo, files)?;
        // During a merge, a chain from the branch's base would say nothing of the other side's work.
        if change.merge.is_some() || files.iter().all(|file| !self.0.contains_key(&file.path)) {
            return Ok(files);
        }
        let base = change.scope.base_commit.clone();
        let is_on_head = !change.is_committed() && base.as_ref() == repo.head();
        let base = if is_on_head {
            repo.branch_base()?.or(base)
        } else {
            base
        };
        let tip = change.scope.target_commit.as_ref().or(repo.head());
        let Some(tip) = tip.filter(|tip| base.as_ref() != Some(tip)) else {
            return Ok(files);
        };
        let missing = self.uncovered_since(repo, base.as_ref(), tip, &files)?;
        Ok(files
            .into_iter()
            .filter(|file| missing.contains(&file.path))
            .collect())
    }

    /// The paths whose content in `base` does not lead to their new content, by way of the commits up to `tip`.
    pub fn uncovered_since(
        &self,
        repo: &Repo,
        base: Option<&ObjectId>,
        tip: &ObjectId,
        files: &[FileChange],
    ) -> Result<HashSet<RepoPath>> {
        let paths: Vec<RepoPath> = files
            .iter()
            .map(|file| file.path.clone())
            .filter(|path| self.0.contains_key(path))
            .collect();
        let history = if paths.is_empty() {
            Vec::new()
        } else {
            repo.changes_between(base, tip, &paths)?
        };
        let mut missing = HashSet::new();
        for file in files {
            let old = repo.entry(&base.into(), &file.path)?;
            let stops = history
                .iter()
                .filter(|step| step.path == file.path)
                .filter_map(|step| step.new.as_ref());
            if !self.covers(
                repo,
                &FileChange {
                    old,
                    ..file.clone()
                },
                &stops.collect::<Vec<_>>(),
            )? {
                missing.insert(file.path.clone());
            }
        }
        Ok(missing)
    }

    fn covers(&self, repo: &Repo, file: &FileChange, stops: &[&Entry]) -> Result<bool> {
        let graph = self.graph(&file.path);
        if graph.is_empty() {
            return Ok(false);
        }
        let wanted = Edge::of(repo, file)?;
        let mut waypoints: Vec<Content> = Vec::new();
        for stop in stops {
            if waypoints.iter().all(|known| known.entry() != **stop) {
                waypoints.push(Content::of(repo, stop)?);
            }
        }
        graph.leads(wanted.old.as_ref(), wanted.new.as_ref(), &waypoints, repo)
    }
}

/// The edge for a step that is known by its ids alone; `None` if this clone lacks its content.
pub fn edge_if_present(repo: &Repo, step: &FileChange) -> Result<Option<Edge>> {
    for entry in step
        .old
        .iter()
        .chain(&step.new)
        .filter(|entry| entry.mode != Mode::Submodule)
    {
        if repo.blob_if_present(&entry.id)?.is_none() {
            return Ok(None);
        }
    }
    Edge::of(repo, step).map(Some)
}

fn keep_unless(
    files: Vec<FileChange>,
    is_covered: impl Fn(&FileChange) -> Result<bool>,
) -> Result<Vec<FileChange>> {
    let mut kept = Vec::new();
    for file in files {
        if !is_covered(&file)? {
            kept.push(file);
        }
    }
    Ok(kept)
}
