//! The folder in which the agent works, and its repository, found only when it is needed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::guard::Surroundings;
use crate::files::read_limited;
use crate::git::{Git, POLICY_FILE, Repo};

const LARGEST_SETTINGS: u64 = 1 << 20;

pub(super) struct Workplace {
    pub(super) folder: PathBuf,
    hooks: OnceCell<Option<PathBuf>>,
}

impl Workplace {
    pub(super) fn new(named: Option<&Path>) -> Result<Self> {
        let folder = match named.filter(|folder| folder.is_dir()) {
            Some(folder) => std::path::absolute(folder),
            None => std::env::current_dir(),
        };
        Ok(Self {
            folder: real_path(&folder.context("cannot read the current folder")?),
            hooks: OnceCell::new(),
        })
    }

    /// `None` outside a work tree.
    pub(super) fn repo_at(folder: &Path) -> Result<Option<Repo>> {
        Ok(Repo::find_from(folder)?.filter(|repo| repo.root().is_ok()))
    }

    /// Git answers this inside and outside a repository alike.
    fn setting(&self, options: &[&str], key: &str) -> Result<Option<String>> {
        Git::new(["config"])
            .args(options)
            .args(["--get", key])
            .current_dir(&self.folder)
            .ask()
    }
}

impl Surroundings for Workplace {
    fn root(&self) -> &Path {
        self.folder
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&self.folder)
    }

    fn hooks_folder(&self) -> Result<Option<PathBuf>> {
        if let Some(known) = self.hooks.get() {
            return Ok(known.clone());
        }
        let folder = self
            .setting(&["--type=path"], "core.hooksPath")?
            .map(|folder| real_path(&self.root().join(folder)));
        Ok(self.hooks.get_or_init(|| folder).clone())
    }

    fn git_alias(&self, name: &str) -> Result<Option<String>> {
        let is_key = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if is_key {
            self.setting(&[], &format!("alias.{name}"))
        } else {
            Ok(None)
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        real_path(path)
    }

    fn is_gated(&self, folder: &Path) -> bool {
        // A linked work tree's hooks are in the main one, whose branch may have no policy.
        folder.join(POLICY_FILE).exists()
            || folder.join(".git/worktrees").exists()
            || std::env::home_dir().is_some_and(|home| real_path(&home) == real_path(folder))
    }

    /// A file that cannot be read is taken to run it.
    fn runs_the_gate(&self, path: &Path) -> bool {
        path.is_file()
            && !read_limited(path, LARGEST_SETTINGS)
                .is_ok_and(|bytes| !bytes.contains_str("crucible-gate"))
    }
}

/// Follows links in the part of the path that exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    // Windows would turn it into a verbatim path, which git does not take.
    if cfg!(windows) {
        return path.to_owned();
    }
    let resolved = path.ancestors().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?;
        Some(
            known
                .canonicalize()
                .ok()?
                .components()
                .chain(rest.components())
                .collect(),
        )
    });
    resolved.unwrap_or_else(|| path.to_owned())
}
