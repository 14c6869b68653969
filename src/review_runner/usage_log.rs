//! What each verdict's review cost. It stays in this clone, because nobody else could check it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::files::{read_if_present, write_atomic};
use crate::git::{Repo, RepoPath};
use crate::review::session::Usage;
use crate::text::file_name;

const MAX_BYTES: u64 = 4096;

pub fn write(repo: &Repo, verdict: &RepoPath, usage: Usage) -> Result<()> {
    write_atomic(&file_of(repo, verdict), &serde_json::to_vec(&usage)?)
}

pub fn read(repo: &Repo, verdict: &RepoPath) -> Result<Option<Usage>> {
    let file = file_of(repo, verdict);
    let usage = read_if_present(&file, MAX_BYTES)?.map(|bytes| serde_json::from_slice(&bytes));
    usage
        .transpose()
        .with_context(|| format!("{} is damaged", file.display()))
}

fn file_of(repo: &Repo, verdict: &RepoPath) -> PathBuf {
    repo.state_dir("usage")
        .join(file_name(&verdict.to_string()))
}
