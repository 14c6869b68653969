//! What files held in earlier commits, and where a branch began.

pub mod lines;
pub mod walk;

use std::collections::HashSet;

use anyhow::Result;

use super::listing::parse_raw_listing;
use super::{FileChange, ObjectId, Repo, RepoPath};

/// More paths than this are filtered here, as a command line has only so much room.
const PATHS_AS_ARGUMENTS: usize = 200;

impl Repo {
    /// Each change that a commit after `base`, up to `tip`, made to these files: by path, oldest first.
    pub fn changes_between(
        &self,
        base: Option<&ObjectId>,
        tip: &ObjectId,
        paths: &[RepoPath],
    ) -> Result<Vec<FileChange>> {
        let arguments = if paths.len() > PATHS_AS_ARGUMENTS {
            &[]
        } else {
            paths
        };
        let list = self.git([
            "rev-list",
            "--reverse",
            "--topo-order",
            "--full-history",
            tip.as_str(),
        ]);
        let commits = list
            .args(base.map(|base| format!("^{base}")))
            .paths(arguments)
            .run()?;
        let diff = self.git([
            "diff-tree",
            "--stdin",
            "-r",
            "-m",
            "--root",
            "--no-commit-id",
        ]);
        let diff = diff.args([
            "--raw",
            "-z",
            "--no-renames",
            "--no-relative",
            "--no-abbrev",
            "--ignore-submodules=none",
        ]);
        let mut changes = parse_raw_listing(&diff.paths(arguments).stdin(commits).run()?)?;
        let named: HashSet<&RepoPath> = paths.iter().collect();
        changes.retain(|change| named.contains(&change.path));
        Ok(changes)
    }

    /// Where HEAD left the default branch: upstream's, else the local one. On that branch itself, with nothing
    /// upstream to compare with, it is HEAD's parent.
    pub fn branch_base(&self) -> Result<Option<ObjectId>> {
        let Some(head) = self.head() else {
            return Ok(None);
        };
        let fork_from = |tip: &ObjectId| {
            self.git(["merge-base", head.as_str(), tip.as_str()])
                .ask()?
                .map(ObjectId::parse)
                .transpose()
        };
        // An upstream that cannot be told must not stop a commit; the push, which needs it, says so.
        if let Ok(Some(upstream)) = self.upstream(None) {
            return fork_from(&upstream.tip);
        }
        for name in ["refs/heads/main", "refs/heads/master"] {
            if let Some(tip) = self.find_commit(name)?.filter(|tip| tip != head) {
                return fork_from(&tip);
            }
        }
        self.find_commit(&format!("{head}^"))
    }
}
