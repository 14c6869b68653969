//! Which tests a reproduction pins, and whether the work tree still holds them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::bug::Bug;
use super::record::Reproduction;
use crate::evidence::edge::Edge;
use crate::git::{FileChange, RepoPath, Snapshot};
use crate::running::parts::{Part, part_of};
use crate::workflow::binding::{RecordedContent, edited_since_red};
use crate::workflow::command::TestCommand;
use crate::workflow::layout;

pub(super) fn unchanged_tests_named_by(bug: &Bug, command: &TestCommand) -> Result<Vec<Edge>> {
    let subject = bug.subject;
    let mut files = subject.repo.list(&subject.change.target, &[])?;
    files.retain(|(path, _)| {
        part_of(&subject.policy, path) == Part::Test
            && command.names(path)
            && subject.change.file(path).is_none()
    });
    let mut tests = Vec::new();
    for (path, entry) in files {
        let (old, new) = (Some(entry.clone()), Some(entry));
        tests.push(Edge::of(subject.repo, &FileChange { path, old, new })?);
    }
    Ok(tests)
}

/// The work tree against the commit on which the test failed. Where that is lost, the branch's own work.
pub(super) fn changed_since_red(bug: &Bug, record: &Reproduction) -> Result<Vec<FileChange>> {
    let repo = bug.subject.repo;
    let known = match &bug.note {
        Some(note) if note.command.is_some() => Some(note.base.clone()),
        _ => None,
    };
    let base = match (known, repo.head()) {
        (Some(Some(base)), Some(head)) if repo.is_ancestor(&base, head)? => Some(base),
        (Some(None), _) if !record.is_green() => None,
        _ => repo.branch_base()?,
    };
    let mut files = repo.diff(&Snapshot::from(base.as_ref()), &bug.subject.change.target)?;
    files.retain(|file| !bug.scratch().contains(&file.path));
    Ok(files)
}

/// Until the first green, a new helper or `conftest.py` is an edit of the test too.
pub(super) fn edited_tests(
    bug: &Bug,
    record: &Reproduction,
    files: &[FileChange],
) -> Result<Vec<RepoPath>> {
    let (repo, change) = (bug.subject.repo, &bug.subject.change);
    let seen = RecordedContent::new(bug.subject, &record.tests);
    let others = files.iter().filter(|file| {
        part_of(&bug.subject.policy, &file.path) == Part::Test && !seen.knows(&file.path)
    });
    let mut edited: BTreeSet<_> = others
        .filter(|file| !record.is_green() || change.file(&file.path).is_some())
        .map(|file| file.path.clone())
        .collect();
    edited.extend(edited_since_red(bug.subject, &record.tests, files)?);
    for inline in &record.inline_tests {
        if layout::inline_tests(repo, change.target_entry(repo, &inline.path)?.as_ref())?
            != inline.sha256
        {
            edited.insert(inline.path.clone());
        }
    }
    Ok(edited.into_iter().collect())
}
