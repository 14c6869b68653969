//! The throw-away copy in which an agent works: no history, and none of the change's own
//! instructions or hooks. It limits what an agent is given, and is no wall against a hostile one.

mod apply;
mod edits;
mod quarantine;
mod stamps;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::apply::{apply, conflicts};
pub use self::edits::{Content, Edit};
use self::quarantine::Access;
use self::stamps::Stamps;
use crate::git::checkout::Checkout;
use crate::git::{Entry, Mode, Repo, RepoPath, Snapshot};

#[derive(Debug)]
pub struct Sandbox {
    root: PathBuf,
    access: Access,
    /// What was put there, by its path in the project.
    files: BTreeMap<RepoPath, Entry>,
    stamps: Stamps,
    /// `None` for a folder that an earlier process left.
    checkout: Option<Checkout>,
}

/// The error for a write by a role that may only read.
#[derive(Debug)]
pub struct Wrote(Vec<PathBuf>);

impl fmt::Display for Wrote {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let some: Vec<_> = self
            .0
            .iter()
            .take(5)
            .map(|path| path.to_string_lossy())
            .collect();
        write!(
            out,
            "it wrote to its read-only copy ({}), so its reply is void",
            some.join(", ")
        )
    }
}

impl std::error::Error for Wrote {}

impl Sandbox {
    pub fn for_reading(
        repo: &Repo,
        snapshot: &Snapshot,
        keep: impl Fn(&RepoPath) -> bool,
    ) -> Result<Self> {
        Self::fill(repo, list(repo, snapshot, keep)?, Access::Read)
    }

    /// A writer keeps the project's instructions, such as AGENTS.md, but no settings or hooks.
    pub fn for_writing(
        repo: &Repo,
        snapshot: &Snapshot,
        keep: impl Fn(&RepoPath) -> bool,
    ) -> Result<Self> {
        Self::fill(repo, list(repo, snapshot, keep)?, Access::Write)
    }

    /// A writing sandbox that [`Self::keep`] left, given what it was made from.
    pub fn reopen(
        repo: &Repo,
        snapshot: &Snapshot,
        keep: impl Fn(&RepoPath) -> bool,
        root: &Path,
    ) -> Result<Self> {
        ensure!(root.is_dir(), "the working copy {} is gone", root.display());
        let files = list(repo, snapshot, keep)?;
        Ok(Self {
            root: root.to_owned(),
            access: Access::Write,
            files,
            stamps: Stamps::take(root)?,
            checkout: None,
        })
    }

    fn fill(repo: &Repo, files: BTreeMap<RepoPath, Entry>, access: Access) -> Result<Self> {
        let placed = || {
            files
                .iter()
                .map(|(path, entry)| (quarantine::place(path, access), entry.clone()))
        };
        let checkout = Checkout::of_entries(repo, placed())?;
        let root = checkout.root().to_owned();
        for (link, entry) in placed().filter(|(_, entry)| entry.mode == Mode::Symlink) {
            defuse_link(&root, &link, &repo.content(&entry)?)
                .with_context(|| format!("cannot copy the link {link}"))?;
        }
        let stamps = Stamps::backdate_and_take(&root)?;
        Ok(Self {
            root,
            access,
            files,
            stamps,
            checkout: Some(checkout),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Leaves the folder in place for a later process.
    pub fn keep(self) -> PathBuf {
        self.checkout.map_or(self.root, Checkout::keep)
    }

    pub(super) fn is_writable(&self) -> bool {
        self.access == Access::Write
    }

    /// Everything that was written, made or removed, even if it was put back.
    pub(super) fn touched(&self) -> Result<Vec<PathBuf>> {
        Ok(self.stamps.differences(&Stamps::take(&self.root)?))
    }

    pub(super) fn refuse_writes(&self) -> Result<()> {
        let touched = if self.is_writable() {
            Vec::new()
        } else {
            self.touched()?
        };
        if touched.is_empty() {
            Ok(())
        } else {
            Err(Wrote(touched).into())
        }
    }
}

fn list(
    repo: &Repo,
    snapshot: &Snapshot,
    keep: impl Fn(&RepoPath) -> bool,
) -> Result<BTreeMap<RepoPath, Entry>> {
    Ok(repo
        .list(snapshot, &[])?
        .into_iter()
        .filter(|(path, _)| keep(path))
        .collect())
}

/// A link that leads out, or nowhere, becomes a file that holds its target's name. Through it an
/// agent could read or write the user's own files.
fn defuse_link(root: &Path, link: &RepoPath, target: &[u8]) -> std::io::Result<()> {
    let (link, root) = (root.join(link.to_path_buf()), root.canonicalize()?);
    if link.canonicalize().is_ok_and(|real| real.starts_with(root)) {
        return Ok(());
    }
    std::fs::remove_file(&link)?;
    std::fs::write(&link, target)
}
