//! Where the work on a spec begins and ends, and the files that it changes.

use anyhow::Result;

use super::records::{FailingTests, Verification};
use super::work::{Began, Note, Work};
use crate::git::{FileChange, ObjectId, Snapshot};
use crate::workflow::Ruling;
use crate::workflow::layout::{Part, part_of};
use crate::workflow::start::{Start, Workflow, remove_records};

impl Work<'_> {
    /// From here on the gate demands a verification of any change to source.
    pub(super) fn begin(&mut self) -> Result<()> {
        if !self.note.open {
            let is_uncommitted = self
                .verification
                .as_ref()
                .is_some_and(|stored| self.subject.change.file(&stored.path).is_some());
            let began_in_another_clone =
                self.note.began.is_none() && self.recorded_start()?.is_some();
            if !is_uncommitted && !began_in_another_clone {
                Workflow::Spec.begin(&self.subject, self.name())?;
                self.note.began = Some(Began {
                    at: self.subject.repo.head().cloned(),
                });
            }
            self.note.open = true;
        }
        self.save_note()
    }

    /// Stops the work. The spec, its approval and whatever was written stay.
    pub fn abort(&mut self) -> Result<Ruling> {
        let name = self.name().to_owned();
        self.close_turn()?;
        Workflow::Spec.withdraw(&self.subject, &name)?;
        remove_records(&self.subject, |tests: &FailingTests| {
            tests.spec.name == name
        })?;
        remove_records(&self.subject, |verification: &Verification| {
            verification.spec.name == name
        })?;
        self.note = Note {
            flag: self.note.flag.take(),
            ..Note::default()
        };
        self.sync()?;
        Ok(Ruling::passed(format!(
            "stopped the work on `{name}`; it binds no change now"
        )))
    }

    fn recorded_start(&self) -> Result<Option<Began>> {
        let mut starts = self
            .subject
            .all::<Start>()?
            .into_iter()
            .map(|stored| stored.record);
        Ok(starts
            .rfind(|start| start.workflow == Workflow::Spec && start.name == self.name())
            .map(|start| Began { at: start.base }))
    }

    /// What the work is compared with: where it began, or where the branch did if it was rebased since.
    pub(super) fn base(&self, typed: Option<&str>) -> Result<Option<ObjectId>> {
        let repo = self.subject.repo;
        if let Some(revision) = typed {
            return repo.commit(revision).map(Some);
        }
        let began = self
            .note
            .began
            .clone()
            .map_or_else(|| self.recorded_start(), |began| Ok(Some(began)))?;
        let (Some(began), Some(head)) = (began, repo.head()) else {
            return Ok(repo.head().cloned());
        };
        let Some(start) = began.at else {
            return Ok(None);
        };
        if !repo.is_ancestor(&start, head)? {
            return repo.branch_base();
        }
        // What the branch has merged from upstream since then is not this spec's work.
        let fork = repo
            .upstream(None)?
            .map(|upstream| repo.merge_base(head, &upstream.tip))
            .transpose()?
            .flatten();
        Ok(Some(match fork {
            Some(fork) if fork != *head && repo.is_ancestor(&start, &fork)? => fork,
            _ => start,
        }))
    }

    /// The source and the tests that differ from `base`.
    pub(super) fn files_since(&self, base: &Option<ObjectId>) -> Result<Vec<FileChange>> {
        let mut files = self
            .subject
            .repo
            .diff(&Snapshot::from(base.as_ref()), &self.subject.change.target)?;
        files.retain(|file| {
            matches!(
                part_of(&self.subject.policy, &file.path),
                Part::Source | Part::Test
            ) && file.path != self.spec.pin.path
        });
        Ok(files)
    }
}
