//! The one way to write a record, and the ways to find those that were written.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::record::MAX_BYTES;
use super::{Envelope, Record, folder_of, has_record_path};
use crate::files::{read_limited, remove_if_present, safe_join, write_atomic_via};
use crate::git::{Entry, Mode, ObjectId, Repo, RepoPath};
use crate::policy::Policy;

/// Signs a record where that is due, writes it under the name that its content gives, and stages it.
pub fn save<T: Record>(repo: &Repo, policy: &Policy, record: &T) -> Result<RepoPath> {
    restore(repo, &seal(repo, policy, record)?)
        .with_context(|| format!("cannot save the {}", T::KIND))
}

/// The record with its time and, where that is due, its signature. Nothing is written.
pub fn seal<T: Record>(repo: &Repo, policy: &Policy, record: &T) -> Result<Envelope> {
    let seal = || -> Result<Envelope> {
        let mut envelope = Envelope::new(record, Timestamp::now())?;
        envelope.body::<T>()?;
        envelope.sign(repo, T::SIGNED_BY, &policy.trust)?;
        Ok(envelope)
    };
    seal().with_context(|| format!("cannot save the {}", T::KIND))
}

/// Writes and stages a record that exists already, such as one from history.
pub fn restore(repo: &Repo, envelope: &Envelope) -> Result<RepoPath> {
    let (path, content) = (envelope.path(), envelope.to_file()?);
    ensure!(
        content.len() as u64 <= MAX_BYTES,
        "it would be larger than the limit of {MAX_BYTES} bytes; split the change"
    );
    let file = safe_join(repo.root()?, &path.to_path_buf())?;
    write_atomic_via(&repo.state_dir("unfinished"), &file, content.as_bytes())?;
    repo.stage(std::slice::from_ref(&path))
        .with_context(|| format!("{path} is written but not staged"))?;
    Ok(path)
}

/// A commit on top of `parent` that adds these records, and is on no branch yet.
pub fn commit(
    repo: &Repo,
    parent: &ObjectId,
    records: &[Envelope],
    message: &str,
) -> Result<ObjectId> {
    let files = records
        .iter()
        .map(|record| Ok((record.path(), record.to_file()?)));
    repo.commit_on_top(parent, &files.collect::<Result<Vec<_>>>()?, message)
}

/// Deletes records from the work tree and the index.
pub fn remove(repo: &Repo, paths: &[RepoPath]) -> Result<()> {
    for path in paths {
        ensure!(has_record_path(path), "{path} is not a record");
        remove_if_present(&safe_join(repo.root()?, &path.to_path_buf())?)?;
    }
    repo.stage_removal(paths)
}

/// The outer error is git's; the inner one says why the file is not a well-formed record.
pub fn read(repo: &Repo, path: &RepoPath, entry: &Entry) -> Result<Result<Envelope>> {
    Ok(bytes_of(repo, entry)?.and_then(|bytes| Envelope::open(path, &bytes)))
}

/// As `read`, without parsing.
pub(super) fn bytes_of(repo: &Repo, entry: &Entry) -> Result<Result<Vec<u8>>> {
    if entry.mode != Mode::File {
        return Ok(Err(anyhow::anyhow!(
            "it has mode {}, and a record is a plain file",
            entry.mode.as_str()
        )));
    }
    if repo.blob_size(&entry.id)? > MAX_BYTES {
        return Ok(Err(anyhow::anyhow!(
            "it is larger than the limit of {MAX_BYTES} bytes"
        )));
    }
    Ok(Ok(repo.blob(&entry.id)?))
}

pub fn is_record(repo: &Repo, path: &RepoPath, entry: &Entry) -> Result<bool> {
    Ok(has_record_path(path) && read(repo, path, entry)?.is_ok())
}

/// The well-formed records of one kind in the work tree, if there is one, whose paths are `wanted`.
pub fn on_disk<T: Record>(
    repo: &Repo,
    wanted: impl Fn(&RepoPath) -> Result<bool>,
) -> Result<Vec<(RepoPath, Envelope)>> {
    let folder = folder_of(T::KIND);
    let Some(root) = repo
        .root()
        .ok()
        .filter(|root| root.join(folder.to_path_buf()).is_dir())
    else {
        return Ok(Vec::new());
    };
    let listing = std::fs::read_dir(root.join(folder.to_path_buf()))
        .and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut records = Vec::new();
    for file in listing.with_context(|| format!("cannot list {folder}"))? {
        let path = RepoPath::new(format!("{folder}/{}", file.file_name().to_string_lossy()));
        let is_plain = || {
            file.metadata()
                .is_ok_and(|found| found.is_file() && found.len() <= MAX_BYTES)
        };
        if has_record_path(&path)
            && wanted(&path)?
            && is_plain()
            && let Ok(envelope) = Envelope::open(&path, &read_limited(&file.path(), MAX_BYTES)?)
        {
            records.push((path, envelope));
        }
    }
    Ok(records)
}

/// Records that commits added, deleted since or not.
pub struct History(pub BTreeMap<RepoPath, Entry>);

impl History {
    /// `revisions` are as for `git rev-list`: ids, `^id` or `--all`.
    pub fn of(repo: &Repo, revisions: &[String], folder: &RepoPath) -> Result<Self> {
        let added = repo
            .files_added(revisions, folder)?
            .into_iter()
            .filter(|file| has_record_path(&file.path));
        Ok(Self(
            added
                .filter_map(|file| Some((file.path, file.new?)))
                .collect(),
        ))
    }
}
