//! The reasons for which agents stopped and called for a person, one for each session. They stay in this clone.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::error::Advise;
use crate::files::{read_limited, remove_if_present, write_atomic};
use crate::git::Repo;
use crate::text::{hash_parts, mask_secrets};

const MAX_REASON_CHARS: usize = 2_000;
const MAX_BYTES: u64 = 1 << 16;

#[derive(Serialize, Deserialize)]
pub struct Call {
    id: String,
    pub branch: Option<String>,
    pub reason: String,
}

/// Keeps the session's reason. With none, the session has gone on, and its earlier call is over.
pub fn keep(repo: &Repo, session: &str, reason: Option<&str>) -> Result<()> {
    let id = hash_parts([session, &repo.worktree_name()]);
    let file = file_of(repo, &id);
    let Some(reason) = reason else {
        return remove_if_present(&file).map(drop);
    };
    let reason = mask_secrets(reason)
        .chars()
        .take(MAX_REASON_CHARS)
        .collect();
    write_atomic(
        &file,
        &serde_json::to_vec(&Call {
            id,
            branch: repo.branch()?,
            reason,
        })?,
    )
}

pub fn all(repo: &Repo) -> Result<Vec<Call>> {
    let folder = repo.state_dir("calls");
    let mut calls = Vec::new();
    if !folder.is_dir() {
        return Ok(calls);
    }
    for file in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let file = file?.into_path();
        if file.extension().is_some_and(|ending| ending == "json") {
            let call = serde_json::from_slice(&read_limited(&file, MAX_BYTES)?);
            calls.push(
                call.with_context(|| format!("{} is damaged", file.display()))
                    .advise("delete that file")?,
            );
        }
    }
    Ok(calls)
}

pub fn dismiss(repo: &Repo, call: &Call) -> Result<()> {
    crate::files::check_name(&call.id)?;
    remove_if_present(&file_of(repo, &call.id)).map(drop)
}

fn file_of(repo: &Repo, id: &str) -> PathBuf {
    repo.state_dir("calls").join(format!("{id}.json"))
}
