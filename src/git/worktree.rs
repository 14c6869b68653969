//! Captures the work tree as git would store it, without touching the repository.

use anyhow::Result;

use super::{IndexFile, Repo, RepoPath, Snapshot, nul_fields};

/// Where the work tree may differ from the index.
#[derive(Default)]
struct Differences {
    changed: Vec<RepoPath>,
    removed: Vec<RepoPath>,
    /// Marked `assume-unchanged` or `skip-worktree`, so git does not look.
    hidden: Vec<RepoPath>,
    unread: Vec<RepoPath>,
}

impl Repo {
    /// Tracked and untracked files that are not ignored, in a private index with scratch objects.
    pub fn snapshot_worktree(&self) -> Result<Snapshot> {
        let mut index = IndexFile::private_copy(&self.git_dir().join("index"))?;
        let found = self.differences(&index)?;
        let steps: [(&[&str], &[RepoPath]); 4] = [
            (&["--no-assume-unchanged"], &found.hidden),
            (&["--no-skip-worktree"], &found.hidden),
            (&["--force-remove"], &found.removed),
            (&["--add", "--remove", "--replace"], &found.changed),
        ];
        for (flags, paths) in steps.into_iter().filter(|(_, paths)| !paths.is_empty()) {
            let update = self
                .git_in_scratch(["update-index"])?
                .args(flags)
                .args(["-z", "--stdin"]);
            index.bind(update).stdin_paths(paths).run()?;
        }
        index.unread = found.unread;
        Ok(Snapshot::Index(index))
    }

    /// The tracked and untracked paths that are not ignored, sorted. Some may be gone from the work tree.
    pub fn worktree_paths(&self) -> Result<Vec<RepoPath>> {
        self.root()?;
        let listing = self
            .git([
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ])
            .walk()?;
        let paths: std::collections::BTreeSet<RepoPath> =
            nul_fields(&listing).map(RepoPath::new).collect();
        Ok(paths.into_iter().collect())
    }

    fn differences(&self, index: &IndexFile) -> Result<Differences> {
        let root = self.root()?;
        let git = |args: &[&str]| index.bind(self.git(["-c", "core.fsmonitor=false"]).args(args));
        let edits = git(&[
            "diff-files",
            "--name-status",
            "-z",
            "--no-renames",
            "--ignore-submodules=dirty",
        ])
        .start()?;
        let listing = git(&[
            "ls-files",
            "-v",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ])
        .walk()?;

        let mut found = Differences::default();
        let mut is_sparse = None;
        for line in nul_fields(&listing) {
            let [tag, b' ', name @ ..] = line else {
                continue;
            };
            if matches!(tag, b'H' | b'M') {
                continue;
            }
            let path = RepoPath::new(name.strip_suffix(b"/").unwrap_or(name));
            if *tag == b'?' {
                let is_storable =
                    !name.ends_with(b"/") || Self::has_commit(&root.join(path.to_path_buf()))?;
                if is_storable {
                    &mut found.changed
                } else {
                    &mut found.unread
                }
                .push(path);
            } else if root.join(path.to_path_buf()).symlink_metadata().is_ok() {
                found.hidden.push(path.clone());
                found.changed.push(path);
            } else {
                if is_sparse.is_none() {
                    is_sparse = Some(self.config_is_true("core.sparseCheckout")?);
                }
                if *tag == b'h' || is_sparse == Some(false) {
                    found.removed.push(path);
                }
            }
        }
        let edits = edits.finish()?;
        let mut fields = nul_fields(&edits);
        while let (Some(status), Some(name)) = (fields.next(), fields.next()) {
            if status == b"D" {
                &mut found.removed
            } else {
                &mut found.changed
            }
            .push(RepoPath::new(name));
        }
        Ok(found)
    }

    fn has_commit(nested: &std::path::Path) -> Result<bool> {
        let git = super::Git::new(["rev-parse", "--verify", "--quiet", "HEAD"])
            .env("GIT_DIR", nested.join(".git"));
        Ok(git.ask()?.is_some())
    }
}
