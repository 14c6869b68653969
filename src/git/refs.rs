//! Branches as a whole: listing them, adding a commit to one that is not checked out, fetching and pushing.

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::{ObjectId, Repo, RepoPath, nul_fields};
use crate::error::Advise;

/// A branch of this clone, or one that it has fetched.
pub struct BranchTip {
    /// `None` for a local branch.
    pub remote: Option<String>,
    pub name: String,
    pub tip: ObjectId,
}

impl Repo {
    /// Local branches first.
    pub fn branch_tips(&self) -> Result<Vec<BranchTip>> {
        let mut folders = vec![(None, "refs/heads/".to_owned())];
        for remote in self.git(["remote"]).run()?.lines() {
            let remote = remote.to_str_lossy().into_owned();
            let folder = format!("refs/remotes/{remote}/");
            folders.push((Some(remote), folder));
        }
        let mut tips = Vec::new();
        for (remote, folder) in folders {
            for branch in self.branches(&folder)? {
                let name = branch
                    .name
                    .strip_prefix(&folder)
                    .unwrap_or(&branch.name)
                    .to_owned();
                if name != "HEAD" {
                    tips.push(BranchTip {
                        remote: remote.clone(),
                        name,
                        tip: branch.tip,
                    });
                }
            }
        }
        Ok(tips)
    }

    pub fn branch_names(&self) -> Result<Vec<String>> {
        Ok(self
            .branch_tips()?
            .into_iter()
            .map(|branch| branch.name)
            .collect())
    }

    pub fn other_work_trees(&self) -> Result<Vec<Repo>> {
        let listing = self.git(["worktree", "list", "--porcelain", "-z"]).run()?;
        let mut repos = Vec::new();
        for path in nul_fields(&listing).filter_map(|field| field.strip_prefix(b"worktree ")) {
            let folder = path.to_path_lossy();
            if folder.join(".git").exists()
                && let Some(repo) = Repo::find_from(&folder)?
                && repo.git_dir() != self.git_dir()
                && repo.common_dir() == self.common_dir()
            {
                repos.push(repo);
            }
        }
        Ok(repos)
    }

    /// A commit on top of `parent` that adds these files. No ref, index or work tree is touched, and no hook runs.
    pub fn commit_on_top(
        &self,
        parent: &ObjectId,
        files: &[(RepoPath, String)],
        message: &str,
    ) -> Result<ObjectId> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let index = folder.path().join("index");
        let git = |args: &[&str]| self.git_without_scratch(args).env("GIT_INDEX_FILE", &index);
        git(&["read-tree", parent.as_str()]).run()?;
        for (path, content) in files {
            let blob = git(&["hash-object", "-w", "--no-filters", "--stdin"])
                .stdin(content.as_str())
                .run()?;
            let entry = format!("100644,{},{path}", ObjectId::parse(blob)?);
            git(&["update-index", "--add", "--cacheinfo", &entry]).run()?;
        }
        let tree = ObjectId::parse(git(&["write-tree"]).run()?)?;
        let signing = self.config_is_true("commit.gpgSign")?.then_some("-S");
        let commit = git(&["commit-tree", "-p", parent.as_str(), "-m", message])
            .args(signing)
            .args([tree.as_str()])
            .run();
        ObjectId::parse(
            commit
                .advise("check `user.name`, `user.email` and your signing key in git's settings")?,
        )
    }

    /// Fails if the ref is no longer at `from`, so that a commit made meanwhile is never lost.
    pub fn move_ref(&self, name: &str, from: Option<&ObjectId>, to: &ObjectId) -> Result<()> {
        let from = from.map_or("", ObjectId::as_str);
        self.git_without_scratch(["update-ref", "-m", "crucible-gate", name, to.as_str(), from])
            .sheltered()
            .run()
            .with_context(|| format!("cannot move {name}"))
            .advise("if it has moved meanwhile, run the command again")?;
        Ok(())
    }

    /// Fetches the first of these refs that the remote has.
    pub fn fetch_one_of(&self, remote: &str, refs: &[String]) -> Result<Option<ObjectId>> {
        let advice = "check the remote's name, and that `git fetch` works";
        let listing = self
            .git_without_scratch(["ls-remote", "--", remote])
            .args(refs)
            .run()
            .advise(advice)?;
        for line in listing.lines() {
            if let Some((id, name)) = line.split_once_str("\t")
                && let Some(name) = refs.iter().find(|wanted| wanted.as_bytes() == name)
            {
                let fetch = [
                    "fetch",
                    "--quiet",
                    "--no-tags",
                    "--no-recurse-submodules",
                    "--",
                    remote,
                    name,
                ];
                self.git_without_scratch(fetch).run().advise(advice)?;
                return self.commit(ObjectId::parse(id)?.as_str()).map(Some);
            }
        }
        Ok(None)
    }

    /// `remote` is a name or a URL.
    pub fn push_commit(&self, remote: &str, commit: &ObjectId, branch: &str) -> Result<()> {
        self.git_without_scratch([
            "push",
            "--quiet",
            "--",
            remote,
            &format!("{commit}:refs/heads/{branch}"),
        ])
        .run()?;
        Ok(())
    }
}
