//! Finds verdicts that were lost from a change, in the work tree or in history, and stages them again.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::selected;
use crate::evidence::{self, History, Record, Stored, Subject, folder_of};
use crate::gate::review::{VerdictIndex, split_exempt};
use crate::git::{Entry, FileChange, Repo, RepoPath};
use crate::review::{Selection, Verdict};

#[derive(Serialize)]
pub struct Attached {
    /// The verdicts that were staged.
    pub attached: Vec<String>,
    /// The files that still have none.
    pub missing: Vec<String>,
}

pub fn attach(repo: &Repo, selection: &Selection) -> Result<Attached> {
    let subject = selected::subject(selection, repo)?;
    selected::ensure_paths_exist(selection, &subject)?;
    let mut files = split_exempt(&subject)?.1;
    files.retain(|file| selection.has_path(&file.path));
    let missing = uncovered_with(&subject, &[], files)?;

    let found = lost_records(repo)?;
    let mut candidates: Vec<Stored<Verdict>> = subject.load_records(found.clone())?;
    let paths: HashSet<&RepoPath> = missing.iter().map(|file| &file.path).collect();
    candidates.retain(|stored| {
        stored
            .record
            .files
            .iter()
            .any(|edge| paths.contains(&edge.path))
    });
    let still_missing = uncovered_with(&subject, &candidates, missing.clone())?;
    let mendable: Vec<FileChange> = missing
        .into_iter()
        .filter(|file| !still_missing.contains(file))
        .collect();

    let mut attached = Vec::new();
    for stored in needed(&subject, candidates, &mendable)? {
        if let Some(entry) = found.get(&stored.path) {
            attached.push(
                evidence::restore(repo, &evidence::read(repo, &stored.path, entry)??)?.to_string(),
            );
        }
    }
    Ok(Attached {
        attached,
        missing: still_missing
            .iter()
            .map(|file| file.path.to_string())
            .collect(),
    })
}

/// Verdicts in the work tree, and in any commit or stash that a ref or a reflog knows.
fn lost_records(repo: &Repo) -> Result<BTreeMap<RepoPath, Entry>> {
    let folder = folder_of(Verdict::KIND);
    let mut found = History::of(repo, &["--all".to_owned(), "--reflog".to_owned()], &folder)?.0;
    found.extend(repo.list(&repo.snapshot_worktree()?, &[folder])?);
    Ok(found)
}

fn uncovered_with(
    subject: &Subject,
    verdicts: &[Stored<Verdict>],
    files: Vec<FileChange>,
) -> Result<Vec<FileChange>> {
    let mut index = VerdictIndex::of(subject);
    index.add_own(verdicts.to_vec(), &files)?;
    index.uncovered(files)
}

/// Leaves out, oldest first, every verdict that `files` are covered without. Whole runs go at once where they can.
fn needed(
    subject: &Subject,
    mut verdicts: Vec<Stored<Verdict>>,
    files: &[FileChange],
) -> Result<Vec<Stored<Verdict>>> {
    let mut kept: Vec<Stored<Verdict>> = Vec::new();
    let mut run = verdicts.len();
    while !verdicts.is_empty() {
        let rest = verdicts.split_off(run.min(verdicts.len()));
        if uncovered_with(subject, &[&kept[..], &rest].concat(), files.to_vec())?.is_empty() {
            verdicts = rest;
        } else if verdicts.len() == 1 {
            kept.append(&mut verdicts);
            (run, verdicts) = (rest.len(), rest);
        } else {
            run = verdicts.len() / 2;
            verdicts.extend(rest);
        }
    }
    Ok(kept)
}
