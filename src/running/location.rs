//! Where a command runs: a folder that holds the project, and the variables that go with it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::Job;

#[derive(Clone, Debug)]
pub struct Location {
    pub root: PathBuf,
    variables: BTreeMap<&'static str, OsString>,
}

impl Location {
    /// A folder with this process's own variables, such as the work tree.
    pub fn plain(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            variables: BTreeMap::new(),
        }
    }

    /// The same variables, in a folder of the project.
    pub fn below(&self, folder: &Path) -> Self {
        Self {
            root: self.root.join(folder),
            variables: self.variables.clone(),
        }
    }

    /// Gives a job the variables, and this folder unless the caller then chooses another.
    pub fn prepare(&self, mut job: Job) -> Job {
        for (name, value) in &self.variables {
            job = job.env(name, value);
        }
        job.folder(&self.root)
    }

    /// A variable as a command would see it.
    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        let own = self.variables.get(name).cloned();
        own.or_else(|| std::env::var_os(name))
            .filter(|value| !value.is_empty())
    }

    pub(super) fn set(&mut self, name: &'static str, value: impl AsRef<OsStr>) {
        self.variables.insert(name, value.as_ref().to_owned());
    }

    /// The folders in a variable such as PATH.
    pub(super) fn list(&self, name: &str) -> Vec<PathBuf> {
        match self.variable(name) {
            Some(value) => std::env::split_paths(&value).collect(),
            None => Vec::new(),
        }
    }

    pub(super) fn set_list(&mut self, name: &'static str, folders: &[PathBuf]) -> Result<()> {
        let joined = std::env::join_paths(folders)
            .with_context(|| format!("cannot put {folders:?} in {name}"))?;
        self.set(name, joined);
        Ok(())
    }

    pub(super) fn put_first(&mut self, name: &'static str, folder: &Path) -> Result<()> {
        let folders = [vec![folder.to_owned()], self.list(name)].concat();
        self.set_list(name, &folders)
    }

    /// The program that a command would start under this name.
    pub(super) fn find_program(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.variable("PATH"), &self.root).ok()
    }
}
