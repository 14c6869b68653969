//! Findings, kept by the content that they are about, so that no scope, branch or work tree forgets them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::error::Advise;
use crate::files::{read_limited, remove_if_present, write_atomic};
use crate::git::{Entry, FileChange, Repo, RepoPath};
use crate::review::OpenFinding;
use crate::text::hash_parts;

const MAX_BYTES: u64 = 4 << 20;

pub struct FindingStore {
    root: PathBuf,
}

impl FindingStore {
    pub fn confirmed(repo: &Repo) -> Self {
        Self {
            root: repo.state_dir("review").join("open"),
        }
    }

    /// Those that an attacker raised, and no judge has ruled on yet.
    pub fn unjudged(repo: &Repo) -> Self {
        Self {
            root: repo.state_dir("review").join("unjudged"),
        }
    }

    pub fn save(&self, open: &OpenFinding) -> Result<()> {
        let bytes = serde_json::to_vec_pretty(open)?;
        self.files_of(open)
            .iter()
            .try_for_each(|file| write_atomic(file, &bytes))
    }

    pub fn remove(&self, open: &OpenFinding) -> Result<()> {
        for file in self.files_of(open) {
            remove_if_present(&file)?;
        }
        Ok(())
    }

    /// The findings that are open for `changed`, which is sorted by path. The cost does not grow with old findings.
    pub fn find(&self, changed: &[FileChange]) -> Result<Vec<OpenFinding>> {
        let mut found: Vec<OpenFinding> = Vec::new();
        if !self.root.exists() {
            return Ok(found);
        }
        for file in changed {
            for open in read_folder(&self.folder_for(&file.path, file.new.as_ref()))? {
                if !open.is_open_for(file, changed) {
                    continue;
                }
                match found
                    .iter_mut()
                    .find(|known| known.finding.fingerprint == open.finding.fingerprint)
                {
                    Some(known) => known.blocks.push(file.path.clone()),
                    None => found.push(OpenFinding {
                        blocks: vec![file.path.clone()],
                        ..open
                    }),
                }
            }
        }
        found.sort_by_cached_key(|open| {
            (
                open.finding.path.clone(),
                open.finding.line,
                open.finding.title.clone(),
            )
        });
        Ok(found)
    }

    fn files_of(&self, open: &OpenFinding) -> Vec<PathBuf> {
        let name = format!("{}.json", open.finding.fingerprint);
        open.holds
            .iter()
            .map(|(path, entry)| self.folder_for(path, entry.as_ref()).join(&name))
            .collect()
    }

    fn folder_for(&self, path: &RepoPath, entry: Option<&Entry>) -> PathBuf {
        self.root.join(match entry {
            Some(entry) => entry.id.to_string(),
            None => format!("deleted-{}", hash_parts([path.as_bytes()])),
        })
    }
}

fn read_folder(folder: &Path) -> Result<Vec<OpenFinding>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {}", folder.display()))?,
    };
    let mut findings = Vec::new();
    for entry in entries {
        let path = entry
            .with_context(|| format!("cannot list {}", folder.display()))?
            .path();
        if path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            let read = serde_json::from_slice(&read_limited(&path, MAX_BYTES)?);
            let read =
                read.with_context(|| format!("the finding in {} is damaged", path.display()));
            findings.push(read.advise("delete that file, and review the change again")?);
        }
    }
    Ok(findings)
}
