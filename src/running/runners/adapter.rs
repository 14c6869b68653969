//! What the gate needs to know of a test runner, and what each run of one is given.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::files::read_if_present;
use crate::git::RepoPath;
use crate::process::{Finished, Job};
use crate::running::location::Location;
use crate::running::results::TestResult;

pub const MAX_REPORT_BYTES: usize = 256 << 20;

pub trait Adapter {
    /// The usual way to start the runner.
    fn command(&self, launch: &Launch) -> Result<Vec<String>>;

    /// The arguments that make it write a report. This may add files and variables to the launch.
    fn ask_for_report(&self, launch: &mut Launch) -> Result<Vec<String>>;

    /// The calls that run exactly these files and folders, all of which exist.
    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>>;

    /// `None` if the runner wrote no report. `about` is the call's own path.
    fn read(
        &self,
        launch: &Launch,
        finished: &Finished,
        about: &RepoPath,
    ) -> Result<Option<Vec<TestResult>>>;
}

/// One start of a runner.
pub struct Call {
    pub arguments: Vec<String>,
    /// What results belong to that name no file.
    pub about: RepoPath,
}

pub struct Launch {
    pub location: Location,
    /// Where the runner starts.
    pub folder: RepoPath,
    pub timeout: Duration,
    /// For the report, and for the reporter that writes it.
    scratch: TempDir,
}

impl Launch {
    pub fn new(location: &Location, folder: &RepoPath, timeout: Duration) -> Result<Self> {
        let mut location = location.clone();
        // Python would write into borrowed packages, and trusts its cache for a file that was edited
        // within the same second.
        location.set("PYTHONDONTWRITEBYTECODE", "1");
        Ok(Self {
            location,
            folder: folder.clone(),
            timeout,
            scratch: TempDir::with_prefix("crucible-report-")
                .context("cannot make a temporary folder")?,
        })
    }

    pub fn job(&self, words: &[String]) -> Job {
        self.location
            .prepare(Job::argv(words))
            .folder(self.on_disk(&self.folder))
            .timeout(self.timeout)
            .limit(MAX_REPORT_BYTES)
    }

    pub fn one_call(&self, arguments: Vec<String>) -> Vec<Call> {
        let about = self.folder.clone();
        vec![Call { arguments, about }]
    }

    pub fn on_disk(&self, path: &RepoPath) -> PathBuf {
        let mut full = self.location.root.clone();
        full.extend(&path.to_path_buf());
        full
    }

    /// The first of the start folder and those above it that has `name`, with that name added.
    pub fn nearest(&self, name: &str) -> Option<PathBuf> {
        self.on_disk(&self.folder)
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.location.root))
            .map(|folder| folder.join(name))
            .find(|found| found.exists())
    }

    /// A file as a runner names it; the start folder for one outside the project.
    pub fn path_of(&self, file: &str) -> RepoPath {
        RepoPath::inside(
            &self.location.root,
            &self.folder.to_path_buf(),
            Path::new(file),
        )
        .unwrap_or_else(|_outside| self.folder.clone())
    }

    /// A path as an argument: `./tests/a.js`.
    pub fn argument(&self, path: &RepoPath) -> String {
        let path = path.to_path_buf();
        let inside = path
            .strip_prefix(self.folder.to_path_buf())
            .unwrap_or(&path);
        format!("./{}", RepoPath::from_relative(inside))
    }

    pub fn scratch_folder(&self) -> &Path {
        self.scratch.path()
    }

    /// Writes a file for the runner to load, and returns its path.
    pub fn provide(&self, name: &str, content: &str) -> Result<String> {
        let file = self.scratch.path().join(name);
        std::fs::write(&file, content)
            .with_context(|| format!("cannot write {}", file.display()))?;
        Ok(file.to_string_lossy().into_owned())
    }

    pub fn report_file(&self) -> String {
        self.scratch
            .path()
            .join("report")
            .to_string_lossy()
            .into_owned()
    }

    pub fn report(&self) -> Result<Option<String>> {
        let bytes = read_if_present(Path::new(&self.report_file()), MAX_REPORT_BYTES as u64)?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }
}

pub fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|word| (*word).to_owned()).collect()
}
