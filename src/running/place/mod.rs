//! A folder that holds exactly some content and can run it. The user's files are never written.

mod borrowed;
mod cargo;
mod node;
mod python;
mod redirect;
mod slot;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::location::Location;
use crate::error::Advise;
use crate::git::{Export, Repo, RepoPath, Snapshot};
use crate::policy::Globs;
use crate::process::{self, Deferral};
use borrowed::Borrowed;
use redirect::Redirect;
use slot::Slot;

pub struct Place<'a> {
    export: Export<'a>,
    location: Location,
    /// `None` in a bare repository.
    borrowed: Option<Borrowed>,
    /// Whether this process has filled the place. What an earlier one borrowed may be out of date.
    is_filled: bool,
    notes: BTreeSet<String>,
    _slot: Slot,
    _deferral: Deferral,
}

impl<'a> Place<'a> {
    /// It gets copies of the work tree's ignored files that `also` names, which is the policy's `tests.borrow`.
    pub fn new(repo: &'a Repo, content: &Snapshot, also: &Globs) -> Result<Self> {
        let _deferral = process::defer_interrupts()?;
        let slot = Slot::take(repo)?;
        let root = slot.folder.join("project");
        tracing::debug!("the place is {}", root.display());
        fs::create_dir_all(&root).with_context(|| format!("cannot make {}", root.display()))?;
        let (mut location, mut borrowed) = (Location::plain(&root), None);
        if let Ok(work_tree) = repo.root() {
            let redirect = Redirect {
                work_tree: work_tree.to_owned(),
                place: root.clone(),
            };
            let found = Borrowed::find(repo, redirect, also)?;
            location = found.location(&slot.folder)?;
            borrowed = Some(found);
        }
        let mut place = Self {
            export: Export {
                repo,
                folder: root,
                index: slot.folder.join("index"),
            },
            location,
            borrowed,
            is_filled: false,
            notes: BTreeSet::new(),
            _slot: slot,
            _deferral,
        };
        place.hold(content)?;
        Ok(place)
    }

    /// Changes to other content, and undoes whatever a command wrote.
    pub fn hold(&mut self, content: &Snapshot) -> Result<()> {
        process::stop_if_interrupted()?;
        let root = self.root().display().to_string();
        self.fill(content)
            .context("cannot prepare a place to run in")
            .advise(format!(
                "check the free space, or delete {root}, which is only a copy"
            ))
    }

    fn fill(&mut self, content: &Snapshot) -> Result<()> {
        self.export
            .switch_to(&self.export.repo.write_tree(content)?)?;
        self.remove_leftovers()?;
        self.is_filled = true;
        let Some(borrowed) = &self.borrowed else {
            return Ok(());
        };
        borrowed.supply()?;
        for path in borrowed.other_lock_files()? {
            self.notes.insert(format!(
                "a run had another {path} than the work tree, so its borrowed dependencies were those of another version"
            ));
        }
        self.link_submodules()
    }

    fn remove_leftovers(&self) -> Result<()> {
        // Git never lists a repository that a test made at the top.
        redirect::remove(&self.root().join(".git"))?;
        for path in self.leftovers()? {
            if cargo::is_build_folder(&path) {
                cargo::keep_only_the_cache(&path)?;
            } else {
                redirect::remove(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// The files and folders that are neither content nor installed dependencies.
    pub(super) fn leftovers(&self) -> Result<Vec<PathBuf>> {
        let mut leftovers = Vec::new();
        for path in self.export.extra_paths()? {
            let full = self.root().join(path.to_path_buf());
            let is_installed = self
                .borrowed
                .as_ref()
                .is_some_and(|borrowed| borrowed.is_installed_folder(&path));
            if !(self.is_filled && is_installed) || cargo::is_build_folder(&full) {
                leftovers.push(full);
            }
        }
        Ok(leftovers)
    }

    /// A submodule is an empty folder, unless the work tree has exactly its commit.
    fn link_submodules(&mut self) -> Result<()> {
        let repo = self.export.repo;
        for (path, commit) in self.export.submodules()? {
            let folder = self.root().join(path.to_path_buf());
            redirect::remove(&folder)?;
            if repo.clean_submodule_commit(&path)? == Some(commit) {
                redirect::link(&repo.root()?.join(path.to_path_buf()), &folder)?;
            } else {
                fs::create_dir(&folder)?;
                self.notes.insert(format!(
                    "the submodule {path} was empty in a run, because the work tree does not have that version of it"
                ));
            }
        }
        Ok(())
    }

    pub fn root(&self) -> &Path {
        &self.location.root
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    /// How the place has differed from a checkout with freshly installed dependencies.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().cloned().collect()
    }

    /// The files of the content that a command edited or removed.
    pub fn changed_files(&self) -> Result<Vec<RepoPath>> {
        self.export.edited_paths()
    }
}
