//! Where a work tree's session is kept, and who may write it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::error::{Advise, fault};
use crate::files::{Lock, read_if_present, write_atomic};
use crate::git::Repo;
use crate::review::session::Session;

const MAX_BYTES: u64 = 512 << 20;

pub struct SessionFile {
    file: PathBuf,
    /// Without one, nothing is written.
    lock: Option<Lock>,
}

impl SessionFile {
    pub fn read_only(repo: &Repo) -> Self {
        Self {
            file: path(repo, "json"),
            lock: None,
        }
    }

    pub fn for_turn(repo: &Repo) -> Result<Self> {
        let (turn, _run) = both_locks(repo)?;
        Ok(Self {
            lock: Some(turn),
            ..Self::read_only(repo)
        })
    }

    /// A run takes minutes, so other commands are turned away instead of left waiting.
    pub fn for_run(repo: &Repo) -> Result<Self> {
        let (_turn, run) = both_locks(repo)?;
        Ok(Self {
            lock: Some(run),
            ..Self::read_only(repo)
        })
    }

    /// A pull request's review is not this work tree's, so it has a file of its own.
    pub fn for_pull(repo: &Repo, number: u32) -> Result<Self> {
        let file = repo.state_dir("pulls").join(format!("{number}.json"));
        let lock = Lock::try_acquire(&file.with_extension("lock"))?.ok_or_else(|| {
            fault(
                format!("pull request {number} is being reviewed in this clone"),
                "wait for that run, or stop it",
            )
        })?;
        Ok(Self {
            file,
            lock: Some(lock),
        })
    }

    pub fn path(&self) -> &Path {
        &self.file
    }

    pub fn read(&self) -> Result<Session> {
        let Some(bytes) = read_if_present(&self.file, MAX_BYTES)? else {
            return Ok(Session::default());
        };
        serde_json::from_slice(&bytes)
            .with_context(|| format!("the review in {} is damaged, or from another release", self.file.display()))
            .advise("delete that file and start the review again; verdicts and confirmed findings are kept")
    }

    pub fn write(&self, session: &Session) -> Result<()> {
        match self.lock {
            Some(_) => write_atomic(&self.file, &serde_json::to_vec(session)?),
            None => Ok(()),
        }
    }
}

fn both_locks(repo: &Repo) -> Result<(Lock, Lock)> {
    let turn = Lock::acquire(&path(repo, "turn.lock"))?;
    let run = Lock::try_acquire(&path(repo, "run.lock"))?.ok_or_else(|| {
        fault(
            "`review run` is at work in this work tree",
            "wait for it, or stop it; `crucible-gate review status` shows how far it is",
        )
    })?;
    Ok((turn, run))
}

fn path(repo: &Repo, extension: &str) -> PathBuf {
    repo.state_dir("review")
        .join(format!("{}.{extension}", repo.worktree_name()))
}
