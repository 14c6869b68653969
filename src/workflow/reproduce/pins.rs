//! Which tests a reproduction pins, and whether the work tree still holds them.

use std::collections::BTreeSet;

use anyhow::Result;

use super::bug::Bug;
use super::record::Reproduction;
use crate::evidence::edge::Edge;
use crate::git::{Entry, FileChange, RepoPath, Snapshot};
use crate::workflow::binding::{Seen, edited_since_red};
use crate::workflow::layout::{self, Part, part_of};
use crate::workflow::trial::TestCommand;

impl Bug<'_> {
    pub(super) fn unchanged_tests_named_by(&self, command: &TestCommand) -> Result<Vec<Edge>> {
        let subject = self.subject;
        let mut files = subject.repo.list(&subject.change.target, &[])?;
        files.retain(|(path, _)| {
            part_of(&subject.policy, path) == Part::Test
                && command.names(path)
                && subject.change.file(path).is_none()
        });
        let unchanged = |(path, entry): (RepoPath, Entry)| FileChange {
            path,
            old: Some(entry.clone()),
            new: Some(entry),
        };
        files
            .into_iter()
            .map(|file| Edge::of(subject.repo, &unchanged(file)))
            .collect()
    }

    /// The work tree against the commit on which the test failed. Where that is lost, the branch's own work.
    pub(super) fn changed_since_red(&self, record: &Reproduction) -> Result<Vec<FileChange>> {
        let repo = self.subject.repo;
        let known = self
            .note
            .as_ref()
            .filter(|note| note.command.is_some())
            .map(|note| note.base.clone());
        let base = match (known, repo.head()) {
            (Some(Some(base)), Some(head)) if repo.is_ancestor(&base, head)? => Some(base),
            (Some(None), _) if !record.is_green() => None,
            _ => repo.branch_base()?,
        };
        let mut files = repo.diff(&Snapshot::from(base.as_ref()), &self.subject.change.target)?;
        files.retain(|file| !self.scratch().contains(&file.path));
        Ok(files)
    }

    /// Until the first green, a new helper or `conftest.py` is an edit of the test too.
    pub(super) fn edited_tests(
        &self,
        record: &Reproduction,
        files: &[FileChange],
    ) -> Result<Vec<RepoPath>> {
        let (repo, change) = (self.subject.repo, &self.subject.change);
        let seen = Seen::new(self.subject, &record.tests);
        let others = files.iter().filter(|file| {
            part_of(&self.subject.policy, &file.path) == Part::Test && !seen.knows(&file.path)
        });
        let mut edited: BTreeSet<_> = others
            .filter(|file| !record.is_green() || change.file(&file.path).is_some())
            .map(|file| file.path.clone())
            .collect();
        edited.extend(edited_since_red(self.subject, &record.tests, files)?);
        for inline in &record.inline_tests {
            if layout::inline_tests(repo, change.target_entry(repo, &inline.path)?.as_ref())?
                != inline.sha256
            {
                edited.insert(inline.path.clone());
            }
        }
        Ok(edited.into_iter().collect())
    }

    pub(super) fn scratch(&self) -> &[RepoPath] {
        self.note.as_ref().map_or(&[], |note| &note.scratch)
    }
}
