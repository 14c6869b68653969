//! Questions about commits, refs and settings.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::ByteSlice;

use super::listing::{RAW_LISTING, parse_raw_listing};
use super::{Entry, FileChange, ObjectId, Repo, RepoPath};
use crate::error::fault;

#[derive(Clone, Copy)]
pub enum Walk {
    FirstParent,
    EveryParent,
}

impl Repo {
    /// The commit that a revision names; `None` if this clone has no such commit.
    pub fn find_commit(&self, revision: &str) -> Result<Option<ObjectId>> {
        if revision.starts_with(['-', '^']) {
            return Ok(None);
        }
        let git = self.git([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        git.ask()?.map(ObjectId::parse).transpose()
    }

    pub fn commit(&self, revision: &str) -> Result<ObjectId> {
        match self.find_commit(revision)? {
            Some(commit) => Ok(commit),
            None if self.is_shallow() => {
                Err(self.missing_history(format!("the revision `{revision}` is unknown here")))
            }
            None => Err(fault(
                format!("the revision `{revision}` is unknown here"),
                "check its spelling, or run `git fetch` if it is on a remote",
            )),
        }
    }

    /// `None` if the two share no history.
    pub fn merge_base(&self, one: &ObjectId, other: &ObjectId) -> Result<Option<ObjectId>> {
        match self
            .git(["merge-base", one.as_str(), other.as_str()])
            .ask()?
        {
            None if self.is_shallow() => Err(self.missing_history(format!(
                "the common ancestor of {} and {} is missing",
                one.short(),
                other.short()
            ))),
            base => base.map(ObjectId::parse).transpose(),
        }
    }

    /// The newest commits in the history of `tip` that one of `others` has too.
    pub fn merge_bases(&self, tip: &ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>> {
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.git(["merge-base", "--all", tip.as_str()]);
        let bases = git.args(others.iter().map(ObjectId::as_str)).ask()?;
        bases
            .unwrap_or_default()
            .lines()
            .map(ObjectId::parse)
            .collect()
    }

    /// As `merge_bases`, for any number of refs: the walk ends where the new commits do, however old a ref is.
    pub(super) fn nearest_accepted(
        &self,
        tip: &ObjectId,
        accepted: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        let revisions: String = accepted
            .iter()
            .map(|commit| format!("^{commit}\n"))
            .collect();
        let git = self.git(["rev-list", "--boundary", "--ignore-missing", "--stdin"]);
        let listing = git.stdin(format!("{tip}\n{revisions}")).run()?;
        if listing.is_empty() {
            return Ok(vec![tip.clone()]);
        }
        let boundary = listing.lines().filter_map(|line| line.strip_prefix(b"-"));
        let boundary: Vec<ObjectId> = boundary.map(ObjectId::parse).collect::<Result<_>>()?;
        if boundary.len() < 2 {
            return Ok(boundary);
        }
        self.merge_bases(tip, &boundary)
    }

    /// False too for a commit that this clone lacks, as after a rebase elsewhere.
    pub fn is_ancestor(&self, commit: &ObjectId, tip: &ObjectId) -> Result<bool> {
        Ok(self.find_commit(commit.as_str())?.is_some()
            && self
                .git(["merge-base", "--is-ancestor", commit.as_str(), tip.as_str()])
                .ask()?
                .is_some())
    }

    /// The commits up to `tip` that change a path, newest first.
    pub fn commits_touching(
        &self,
        tip: &ObjectId,
        path: &RepoPath,
        walk: Walk,
    ) -> Result<Vec<ObjectId>> {
        let walk = match walk {
            Walk::FirstParent => "--first-parent",
            Walk::EveryParent => "--full-history",
        };
        self.git(["rev-list", walk, tip.as_str()])
            .paths([path])
            .run()?
            .lines()
            .map(ObjectId::parse)
            .collect()
    }

    /// The files in a folder that these commits added. `revisions` are as for `git rev-list`.
    pub fn files_added(&self, revisions: &[String], folder: &RepoPath) -> Result<Vec<FileChange>> {
        let commits = self
            .git(["rev-list", "--full-history"])
            .args(revisions)
            .paths([folder])
            .run()?;
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let git = self.git([
            "diff-tree",
            "--stdin",
            "-r",
            "--root",
            "--no-commit-id",
            "--diff-filter=A",
        ]);
        parse_raw_listing(&git.args(RAW_LISTING).paths([folder]).stdin(commits).run()?)
    }

    /// Every file that a folder has held in the history of `tip`, also one that only a merge brought.
    pub fn files_ever_in(
        &self,
        tip: &ObjectId,
        folder: &RepoPath,
    ) -> Result<BTreeMap<RepoPath, Entry>> {
        let commits = self
            .git(["rev-list", "--full-history", tip.as_str()])
            .paths([folder])
            .run()?;
        let git = self.git([
            "diff-tree",
            "--stdin",
            "-r",
            "-m",
            "--root",
            "--no-commit-id",
            "--diff-filter=A",
        ]);
        let added =
            parse_raw_listing(&git.args(RAW_LISTING).paths([folder]).stdin(commits).run()?)?;
        Ok(added
            .into_iter()
            .filter_map(|file| Some((file.path, file.new?)))
            .collect())
    }

    /// Whether a commit up to `tip` has changed `path`, from the oldest that touched one of `marks` on.
    pub fn has_changed_since(
        &self,
        tip: &ObjectId,
        marks: &[RepoPath],
        path: &RepoPath,
    ) -> Result<bool> {
        let git = self.git(["rev-list", "--full-history", "--topo-order", tip.as_str()]);
        let marked = git.paths(marks).run()?;
        let Some(oldest) = marked
            .lines()
            .next_back()
            .map(ObjectId::parse)
            .transpose()?
        else {
            return Ok(false);
        };
        let git = self.git([
            "rev-list",
            "-1",
            "--full-history",
            tip.as_str(),
            "--not",
            &format!("{oldest}^@"),
        ]);
        Ok(!git.paths([path]).run()?.is_empty())
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    pub(super) fn missing_history(&self, cause: String) -> anyhow::Error {
        fault(
            format!("{cause}, and this clone is shallow"),
            "run `git fetch --unshallow`; in CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)",
        )
    }

    /// The checked-out branch's short name; `None` when HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = self.git(["symbolic-ref", "--quiet", "HEAD"]).ask()?;
        Ok(name.map(|name| name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()))
    }

    pub fn config(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .git(["config", "--get", "--", key])
            .ask()?
            .filter(|value| !value.is_empty()))
    }

    /// A setting that names a file, with `~` expanded.
    pub fn config_path(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .git(["config", "--type=path", "--get", "--", key])
            .ask()?
            .filter(|value| !value.is_empty()))
    }

    pub fn config_is_true(&self, key: &str) -> Result<bool> {
        Ok(self
            .git(["config", "--type=bool", "--get", "--", key])
            .ask()?
            .as_deref()
            == Some("true"))
    }
}
