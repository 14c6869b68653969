//! Chooses the changes to judge.

use super::drafts;
use anyhow::Result;

use crate::error::fault;
use crate::evidence::{has_record_path, is_record};
use crate::git::{
    Change, Destination, FileChange, RefUpdate, Repo, Request, ScopeKind, Selected, ci,
};
use crate::project::{ci_service, is_code};
use crate::text::count;

/// With no request: in CI, the event and the job's own work; else what is staged; else uncommitted work; else
/// unpushed commits.
pub fn select(repo: &Repo, request: Option<&Request>) -> Result<Selected> {
    match request {
        Some(Request::Staged) => Ok(repo.staged_change()?.into()),
        Some(Request::WorkTree) => Ok(repo.worktree_change()?.into()),
        Some(Request::Range { from, to }) => Ok(repo.range_change(from, to)?.into()),
        Some(Request::Unpushed) => repo.unpushed(),
        Some(Request::Push(push)) => {
            let pushed: Vec<&str> = push.updates.iter().filter_map(RefUpdate::branch).collect();
            let default = repo.default_tip_beside(push)?;
            repo.pushed(push, &drafts::names(repo, default.as_ref(), &pushed)?)
        }
        None => {
            if let Some(event) = ci::event(repo)? {
                return event_and_work(repo, event);
            }
            match uncommitted_work(repo)? {
                Some(work) => Ok(work.into()),
                None => repo.unpushed(),
            }
        }
    }
}

/// For a command that works on exactly one change. Of several, it is the newest work.
pub fn select_one(repo: &Repo, request: Option<&Request>) -> Result<Change> {
    let Selected {
        mut changes,
        latest,
        ..
    } = select(repo, request)?;
    // A branch that adds up to nothing, such as a fix and its revert, has only its newest commits to work on.
    if changes
        .iter()
        .all(|change| change.files.iter().all(|file| has_record_path(&file.path)))
    {
        changes.extend(latest);
    }
    changes.pop().ok_or_else(|| {
        fault(
            "there is no change to work on",
            "name one with --staged, --worktree or --range A..B",
        )
    })
}

fn event_and_work(repo: &Repo, event: ci::Event) -> Result<Selected> {
    let mut selected = match &event {
        ci::Event::Names(request) => select(repo, Some(request))?,
        ci::Event::NamesNothing(_) => Selected::default(),
    };
    if ci::decides_a_merge_request() {
        for change in selected.changes.iter_mut().chain(&mut selected.latest) {
            change.scope.destination = Destination::Final;
        }
    }
    let default = repo.likely_default_branch()?.map(|default| default.tip);
    let drafts = drafts::names(repo, default.as_ref(), &[])?;
    selected
        .changes
        .extend(ci::commits_of_the_job(repo, &selected.changes, &drafts)?);
    if repo.root().is_ok()
        && let Some(work) = uncommitted_work(repo)?
    {
        if work.scope.kind == ScopeKind::Worktree && work.files.iter().all(may_be_output) {
            let files = count(work.files.len(), "untracked file");
            selected
                .not_judged
                .push(format!("not judged, as no code: {files}"));
        } else {
            selected.changes.push(work);
        }
    }
    match event {
        ci::Event::NamesNothing(error) if selected.changes.is_empty() => Err(error),
        _ => Ok(selected),
    }
}

/// A job leaves files such as `report.sarif` in its checkout, and they are nobody's work.
fn may_be_output(file: &FileChange) -> bool {
    let path = file.path.to_str_lossy();
    file.old.is_none() && !is_code(&path) && ci_service(&path).is_none()
}

fn uncommitted_work(repo: &Repo) -> Result<Option<Change>> {
    let staged = repo.staged_change()?;
    if has_work(repo, &staged)? {
        return Ok(Some(staged));
    }
    tracing::debug!("nothing but records is staged");
    let uncommitted = repo.worktree_change()?;
    if has_work(repo, &uncommitted)? {
        return Ok(Some(uncommitted));
    }
    tracing::debug!("the work tree has no uncommitted work");
    Ok(None)
}

/// Records alone are no work.
fn has_work(repo: &Repo, change: &Change) -> Result<bool> {
    if change.files.iter().any(|file| !has_record_path(&file.path)) {
        return Ok(true);
    }
    for file in &change.files {
        if let Some(entry) = &file.new
            && !is_record(repo, &file.path, entry)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
