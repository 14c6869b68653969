//! A change: the two snapshots that are compared, and where they come from.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entry, FileChange, Merge, ObjectId, Repo, RepoPath, Snapshot};
use crate::error::fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScopeKind {
    Staged,
    Worktree,
    Range,
    Push,
    All,
}

/// Where a change is going, which decides whether a finding may wait for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A commit, or a branch other than the default one.
    Branch,
    /// A pushed branch that the policy calls a draft.
    Draft,
    /// The default branch, a tag, a pull request or a range.
    Final,
}

/// What a change compares, in terms of commits.
#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub destination: Destination,
    /// For people: "staged changes against HEAD".
    pub description: String,
    /// The flags that select this change again: `--staged`, or `--range A..B`.
    pub flags: String,
    /// With several `bases`, this is git's merge of them, and exists only among the scratch objects.
    pub base_commit: Option<ObjectId>,
    /// The accepted commits that the change builds on. None is an ancestor of another.
    pub bases: Vec<ObjectId>,
    /// Where a branch left the default branch, if the change starts later than that.
    pub fork_commit: Option<ObjectId>,
    /// `None` for the index and the work tree.
    pub target_commit: Option<ObjectId>,
    pub policy_commit: Option<ObjectId>,
    /// What the report says about these choices.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub scope: Scope,
    /// The base commit, or git's automatic merge while a merge is being committed.
    pub base: Snapshot,
    pub target: Snapshot,
    /// Every file that differs, records too, sorted by path.
    pub files: Vec<FileChange>,
    /// The merge that is being committed.
    pub merge: Option<Merge>,
    /// The merges that made one base of several.
    pub base_merges: Vec<Merge>,
}

impl Change {
    pub fn file(&self, path: &RepoPath) -> Option<&FileChange> {
        self.files.get(
            self.files
                .binary_search_by(|file| file.path.cmp(path))
                .ok()?,
        )
    }

    /// What the target holds at a path, changed or not. It starts no process.
    pub fn target_entry(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Entry>> {
        match self.file(path) {
            Some(file) => Ok(file.new.clone()),
            None => repo.entry(&self.base, path),
        }
    }

    /// Each path must be in the target or among `changed`: a mistyped one would narrow a run to nothing, and pass.
    pub fn ensure_paths_exist(
        &self,
        repo: &Repo,
        paths: &[RepoPath],
        changed: &[FileChange],
    ) -> Result<()> {
        for path in paths {
            if !changed.iter().any(|file| file.path.is_under(path))
                && repo
                    .list(&self.target, std::slice::from_ref(path))?
                    .is_empty()
            {
                return Err(fault(
                    format!("{path} matches no file in {}", self.scope.description),
                    "check its spelling; a file that is not staged yet needs `--worktree`",
                ));
            }
        }
        Ok(())
    }

    /// The merges whose conflict markers stand in the base.
    pub fn conflicted_merges(&self) -> Vec<&Merge> {
        let merges = self.merge.iter().chain(&self.base_merges);
        merges.filter(|merge| !merge.conflicts.is_empty()).collect()
    }

    /// Whether the target is made of commits, as in a push or a pull request.
    pub fn is_committed(&self) -> bool {
        self.scope.target_commit.is_some()
    }
}

/// What a request comes to.
#[derive(Default)]
pub struct Selected {
    /// One for each thing to judge: a push can have none, or several.
    pub changes: Vec<Change>,
    /// The newest commits of a branch that is judged whole. They can undo what the whole never shows, as when
    /// they delete a test that the branch added.
    pub latest: Option<Change>,
    /// What was left out and why, in words for the report.
    pub not_judged: Vec<String>,
}

impl From<Change> for Selected {
    fn from(change: Change) -> Self {
        Self {
            changes: vec![change],
            ..Self::default()
        }
    }
}
