//! From what the user asked to judge, to the two snapshots that are compared.

use std::sync::PoisonError;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::listing::parse_raw_listing;
use super::{Entry, FileChange, Merge, ObjectId, Push, Repo, RepoPath, Snapshot};
use crate::error::fault;

#[derive(Clone, Debug)]
pub enum Request {
    Staged,
    WorkTree,
    /// From the merge base of the two revisions to `to`, under the policy of `from`.
    Range {
        from: String,
        to: String,
    },
    /// The commits that the upstream default branch does not have.
    Unpushed,
    Push(Push),
}

impl Request {
    /// `A..B`, where a missing end is HEAD, as in git.
    pub fn range(text: &str) -> Result<Self> {
        let Some((from, to)) = text.split_once("...").or_else(|| text.split_once("..")) else {
            return Err(fault(
                format!("`{text}` is not a range"),
                "write it as A..B, such as `--range origin/main..HEAD`",
            ));
        };
        let end = |name: &str| if name.is_empty() { "HEAD" } else { name }.to_owned();
        Ok(Self::Range {
            from: end(from),
            to: end(to),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScopeKind {
    Staged,
    Worktree,
    Range,
    Push,
    All,
}

/// What a change compares, in terms of commits.
#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    /// For people: "staged changes against HEAD".
    pub description: String,
    /// The flags that select this change again: `--staged`, or `--range A..B`.
    pub flags: String,
    pub base_commit: Option<ObjectId>,
    /// `None` for the index and the work tree.
    pub target_commit: Option<ObjectId>,
    pub policy_commit: Option<ObjectId>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub scope: Scope,
    /// The base commit, or git's automatic merge while a merge is being committed.
    pub base: Snapshot,
    pub target: Snapshot,
    /// Every file that differs, records too, sorted by path.
    pub files: Vec<FileChange>,
    pub merge: Option<Merge>,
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

    /// Whether the target is made of commits, as in a push or a pull request.
    pub fn is_committed(&self) -> bool {
        self.scope.target_commit.is_some()
    }
}

impl Repo {
    /// One change for each thing to judge: only a push can have none, or several.
    pub fn changes(&self, request: &Request) -> Result<Vec<Change>> {
        match request {
            Request::Staged => Ok(vec![self.staged_change()?]),
            Request::WorkTree => Ok(vec![self.worktree_change()?]),
            Request::Range { from, to } => Ok(vec![self.range_change(from, to)?]),
            Request::Unpushed => Ok(vec![self.unpushed_change()?]),
            Request::Push(push) => self.pushed_changes(push),
        }
    }

    pub fn staged_change(&self) -> Result<Change> {
        self.root()?;
        let listing = self
            .early_listing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let listing = listing.filter(|_| self.head().is_some());
        let against_head = listing
            .map(|listing| parse_raw_listing(&listing.finish()?))
            .transpose()?;
        self.uncommitted_change(ScopeKind::Staged, self.snapshot_index(), against_head)
    }

    pub fn worktree_change(&self) -> Result<Change> {
        self.uncommitted_change(ScopeKind::Worktree, self.snapshot_worktree()?, None)
    }

    /// `against_head` is the list of changes, if it is known already.
    fn uncommitted_change(
        &self,
        kind: ScopeKind,
        target: Snapshot,
        against_head: Option<Vec<FileChange>>,
    ) -> Result<Change> {
        let merge = self.merge_in_progress()?;
        let (base, against) = match (&merge, self.head()) {
            (Some(merge), _) => (Snapshot::Tree(merge.tree.clone()), "git's automatic merge"),
            (None, Some(head)) => (Snapshot::Tree(head.clone()), "HEAD"),
            (None, None) => (Snapshot::Empty, "the empty tree"),
        };
        let (what, flags) = match kind {
            ScopeKind::Staged => ("staged changes", "--staged"),
            _ => ("the work tree", "--worktree"),
        };
        let scope = Scope {
            kind,
            description: format!("{what} against {against}"),
            flags: flags.to_owned(),
            base_commit: self.head().cloned(),
            target_commit: None,
            policy_commit: self.head().cloned(),
        };
        let files = match against_head {
            Some(files) if merge.is_none() => files,
            _ => self.diff(&base, &target)?,
        };
        Ok(Change {
            scope,
            base,
            target,
            files,
            merge,
        })
    }

    pub fn range_change(&self, from: &str, to: &str) -> Result<Change> {
        let target = self.commit(to)?;
        let (base, policy) = if from == self.write_tree(&Snapshot::Empty)?.as_str() {
            (None, None)
        } else if let Some(exact) = from.strip_suffix(':') {
            // `A:` is git's name for the tree of A, which has no history: a forced push is compared so.
            let exact = self.commit(exact)?;
            (Some(exact.clone()), Some(exact))
        } else {
            let from = self.commit(from)?;
            (self.merge_base(&from, &target)?, Some(from))
        };
        let name = |revision: &str| {
            ObjectId::parse(revision).map_or(revision.to_owned(), |id| id.short().to_owned())
        };
        self.committed_change(
            ScopeKind::Range,
            format!("{}..{}", name(from), name(to)),
            base,
            target,
            policy,
        )
    }

    /// A range that ends at HEAD says so, and then still holds after a fix is committed.
    pub(super) fn range_flags(&self, from: &str, to: &ObjectId) -> String {
        match self.head() == Some(to) {
            true => format!("--range {from}..HEAD"),
            false => format!("--range {from}..{to}"),
        }
    }

    pub(super) fn committed_change(
        &self,
        kind: ScopeKind,
        description: String,
        base_commit: Option<ObjectId>,
        target_commit: ObjectId,
        policy_commit: Option<ObjectId>,
    ) -> Result<Change> {
        let (base, target) = (
            Snapshot::from(base_commit.as_ref()),
            Snapshot::Tree(target_commit.clone()),
        );
        let flags = self.range_flags(self.write_tree(&base)?.as_str(), &target_commit);
        let scope = Scope {
            kind,
            description,
            flags,
            base_commit,
            target_commit: Some(target_commit),
            policy_commit,
        };
        Ok(Change {
            scope,
            files: self.diff(&base, &target)?,
            base,
            target,
            merge: None,
        })
    }
}
