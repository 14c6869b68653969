//! Reads from the repository what a selection stands for.

use anyhow::Result;

use crate::error::fault;
use crate::evidence::{Subject, has_record_path};
use crate::gate;
use crate::git::{Change, Destination, FileChange, Repo, Request, ScopeKind};
use crate::policy::tests::Tests;
use crate::review::{Selection, Source};

pub fn subject<'a>(selection: &Selection, repo: &'a Repo) -> Result<Subject<'a>> {
    let request = match &selection.source {
        Source::Usual => None,
        Source::Staged => Some(Request::Staged),
        Source::WorkTree | Source::Audit => Some(Request::WorkTree),
        Source::Unpushed => Some(Request::Unpushed),
        Source::Range(range) => Some(Request::range(range)?),
    };
    let mut change = gate::select_one(repo, request.as_ref())?;
    if selection.with_staged && change.is_committed() {
        if change.scope.target_commit.as_ref() != repo.head() {
            return Err(fault(
                "a fix can only be made to commits that end at HEAD",
                "check out the branch, or leave out --fix",
            ));
        }
        change.target = repo.snapshot_index();
        change.files = repo.diff(&change.base, &change.target)?;
        change.scope.target_commit = None;
    }
    // A verdict does not grant a request, so a review need not wait for one.
    change.scope.destination = Destination::Branch;
    let mut subject = gate::subject(repo, change)?;
    if selection.runs_no_code {
        subject.policy.tests = Tests::default();
        subject.policy.review.witnesses = false;
    }
    Ok(subject)
}

/// Fixes what `Usual` came to, so that a file which a test leaves behind cannot move the review elsewhere.
pub fn pin(selection: &mut Selection, repo: &Repo, change: &Change) -> Result<()> {
    if selection.source == Source::Usual {
        selection.source = match change.scope.kind {
            ScopeKind::Staged => Source::Staged,
            ScopeKind::Worktree => Source::WorkTree,
            _ if repo.unpushed_change()?.scope.flags == change.scope.flags => Source::Unpushed,
            _ => Source::Usual,
        };
    }
    Ok(())
}

/// Whether a command that names no change goes on with this one. Newly staged work comes first.
pub fn outlasts_usual(selection: &Selection, repo: &Repo) -> Result<bool> {
    Ok(match selection.source {
        Source::Usual => false,
        Source::Staged | Source::WorkTree => selection.is_named,
        Source::Range(_) | Source::Unpushed | Source::Audit => {
            selection.with_staged
                || repo
                    .staged_change()?
                    .files
                    .iter()
                    .all(|file| has_record_path(&file.path))
        }
    })
}

/// Every file of an audit, as if it were new.
pub fn audited_files(selection: &Selection, subject: &Subject) -> Result<Vec<FileChange>> {
    let listed = subject
        .repo
        .list(&subject.change.target, &selection.paths)?
        .into_iter();
    Ok(listed
        .filter(|(path, _)| !has_record_path(path))
        .map(|(path, entry)| FileChange {
            path,
            old: None,
            new: Some(entry),
        })
        .collect())
}

/// An audit has nothing to say of a deleted file.
pub fn ensure_paths_exist(selection: &Selection, subject: &Subject) -> Result<()> {
    let changed = if selection.is_audit() {
        &[]
    } else {
        &subject.files[..]
    };
    subject
        .change
        .ensure_paths_exist(subject.repo, &selection.paths, changed)
}
