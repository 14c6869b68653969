//! The change that is staged, or in the work tree.

use std::sync::PoisonError;

use anyhow::Result;

use super::change::{Destination, Scope};
use super::command::Running;
use super::listing::parse_raw_listing;
use super::{Change, Repo, ScopeKind, Snapshot};

impl Repo {
    pub fn staged_change(&self) -> Result<Change> {
        self.root()?;
        let listing = self
            .early_listing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let listing = listing.filter(|_| self.head().is_some());
        self.uncommitted_change(ScopeKind::Staged, self.snapshot_index(), listing)
    }

    pub fn worktree_change(&self) -> Result<Change> {
        self.uncommitted_change(ScopeKind::Worktree, self.snapshot_worktree()?, None)
    }

    /// `against_head` is the listing of the changes, if it is under way already.
    fn uncommitted_change(
        &self,
        kind: ScopeKind,
        target: Snapshot,
        against_head: Option<Running>,
    ) -> Result<Change> {
        let merge = self.merge_in_progress()?;
        let (base, against) = match (&merge, self.head()) {
            (Some(merge), _) => (Snapshot::Tree(merge.tree.clone()), "git's automatic merge"),
            (None, Some(head)) => (Snapshot::Tree(head.clone()), "HEAD"),
            (None, None) => (Snapshot::Empty, "the empty tree"),
        };
        let (what, flags) = match kind {
            // Under `git commit -a` the index is a temporary one, and is gone when the user reads the advice.
            ScopeKind::Staged
                if self
                    .index_path()
                    .extension()
                    .is_some_and(|ending| ending == "lock") =>
            {
                ("staged changes", "--worktree")
            }
            ScopeKind::Staged => ("staged changes", "--staged"),
            _ => ("the work tree", "--worktree"),
        };
        let (policy_commit, note) = self.policy_or_default(self.head().cloned(), None)?;
        let scope = Scope {
            kind,
            destination: Destination::Branch,
            description: format!("{what} against {against}"),
            flags: flags.to_owned(),
            base_commit: self.head().cloned(),
            bases: self.head().cloned().into_iter().collect(),
            fork_commit: None,
            target_commit: None,
            policy_commit,
            notes: note.into_iter().collect(),
        };
        let files = match against_head.map(Running::finish).transpose()? {
            Some(listing) if merge.is_none() => parse_raw_listing(&listing)?,
            _ => self.diff(&base, &target)?,
        };
        Ok(Change {
            scope,
            base,
            target,
            files,
            merge,
            base_merges: Vec::new(),
        })
    }
}
