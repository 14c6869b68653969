//! Holds a change against the content that a workflow's record saw, by the rules of a verdict's coverage.

use std::collections::HashMap;

use anyhow::Result;

use crate::evidence::Subject;
use crate::evidence::covered::Reviewed;
use crate::evidence::edge::{Edge, digest_of_file};
use crate::git::{FileChange, Repo, RepoPath};
use crate::report::{Finding, Gate};

pub fn edges<'a>(
    repo: &Repo,
    files: impl IntoIterator<Item = &'a FileChange>,
) -> Result<Vec<Edge>> {
    files.into_iter().map(|file| Edge::of(repo, file)).collect()
}

/// A finding about a file, whose waiver holds for the file's present content.
pub fn finding_at(
    subject: &Subject,
    rule: &'static str,
    name: &str,
    path: &RepoPath,
    message: &str,
    help: &str,
) -> Result<Finding> {
    let entry = subject.change.target_entry(subject.repo, path)?;
    let content = digest_of_file(path, entry.as_ref());
    let identity = [name.as_bytes(), content.as_bytes()];
    Ok(Finding::error(Gate::Workflow, rule, &identity, message, help).in_file(path))
}

/// The tests that the work tree no longer holds as they failed. `files` is the work since then.
pub fn edited_since_red(
    subject: &Subject,
    tests: &[Edge],
    files: &[FileChange],
) -> Result<Vec<RepoPath>> {
    let seen = RecordedContent::new(subject, tests);
    let mut edited = Vec::new();
    for test in tests {
        let now = FileChange {
            new: subject.change.target_entry(subject.repo, &test.path)?,
            ..test.file()
        };
        let as_changed = files.iter().find(|file| file.path == test.path);
        if !seen.covers(as_changed.unwrap_or(&now))? {
            edited.push(test.path.clone());
        }
    }
    Ok(edited)
}

/// The content that some records saw, to be compared with a change.
pub struct RecordedContent<'a> {
    subject: &'a Subject<'a>,
    by_path: HashMap<&'a RepoPath, Vec<&'a Edge>>,
}

impl<'a> RecordedContent<'a> {
    pub fn new(subject: &'a Subject<'a>, edges: impl IntoIterator<Item = &'a Edge>) -> Self {
        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        for edge in edges {
            by_path.entry(&edge.path).or_default().push(edge);
        }
        Self { subject, by_path }
    }

    pub fn knows(&self, path: &RepoPath) -> bool {
        self.by_path.contains_key(path)
    }

    /// Whether the whole of a file's change was seen. Uncommitted work may be the last part of what was.
    pub fn covers(&self, file: &FileChange) -> Result<bool> {
        if self.subject.change.is_committed() {
            self.spans(file)
        } else {
            self.ends_in(file)
        }
    }

    /// Whether the target holds the content that `edge` ends in, or that another of these records does.
    pub fn still_holds(&self, edge: &Edge) -> Result<bool> {
        let Subject { repo, change, .. } = self.subject;
        let saw_no_edit = edge.old == edge.new;
        let before = edge.file().old;
        match change.file(&edge.path) {
            Some(file) => Ok((saw_no_edit || file.new != before) && self.ends_in(file)?),
            // The base has it already, unless the work was left out of the change.
            None => Ok(saw_no_edit || change.target_entry(repo, &edge.path)? != before),
        }
    }

    /// Whether the target holds that content, or one of the change's commits did.
    pub fn once_held(&self, edge: &Edge) -> Result<bool> {
        if self.still_holds(edge)? {
            return Ok(true);
        }
        for step in self.steps(&edge.path)? {
            if self.ends_in(&step)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a file's change ends in content that was seen, wherever it began.
    pub fn ends_in(&self, file: &FileChange) -> Result<bool> {
        let Some(edges) = self.by_path.get(&file.path) else {
            return Ok(false);
        };
        let new = Edge::of(self.subject.repo, file)?.new;
        Ok(edges.iter().any(|edge| edge.new == new) || self.spans(file)?)
    }

    fn spans(&self, file: &FileChange) -> Result<bool> {
        let Some(edges) = self.by_path.get(&file.path) else {
            return Ok(false);
        };
        let Subject { repo, change, .. } = self.subject;
        Ok(Reviewed::new(edges.iter().copied())
            .uncovered_with_history(repo, change, vec![file.clone()])?
            .is_empty())
    }

    /// What each of the change's commits did to a file.
    fn steps(&self, path: &RepoPath) -> Result<Vec<FileChange>> {
        let scope = &self.subject.change.scope;
        let Some(tip) = &scope.target_commit else {
            return Ok(Vec::new());
        };
        let (base, paths) = (scope.base_commit.as_ref(), std::slice::from_ref(path));
        self.subject.repo.changes_between(base, tip, paths)
    }
}
