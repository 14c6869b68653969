//! One spec in one work tree: its records, and what stays on this machine.

use anyhow::Result;

use super::file::{self, Spec};
use super::gate::approvals;
use super::local::SpecNote;
use super::records::{Approval, FailingTests, Verification};
use super::reply::VerifierReply;
use super::role::{Role, RoleScope};
use crate::evidence::{Stored, Subject};
use crate::git::RepoPath;
use crate::git::checkout::Checkout;
use crate::workflow::Workflow;

pub struct SpecState<'a> {
    /// The work tree against HEAD.
    pub subject: Subject<'a>,
    pub spec: Spec,
    pub(super) note: SpecNote,
    /// The latest, whichever version it pins.
    pub(super) approval: Option<Approval>,
    /// These two are for the spec as it now reads.
    pub(super) tests: Option<FailingTests>,
    pub(super) verification: Option<Stored<Verification>>,
}

/// The work tree's records, read once for all specs.
struct Records {
    approvals: Vec<Stored<Approval>>,
    tests: Vec<Stored<FailingTests>>,
    verifications: Vec<Stored<Verification>>,
}

impl Records {
    fn read(subject: &Subject) -> Result<Self> {
        Ok(Self {
            approvals: approvals(subject)?,
            tests: subject.all()?,
            verifications: subject.all()?,
        })
    }

    fn state_of<'a>(&self, subject: Subject<'a>, path: &RepoPath) -> Result<SpecState<'a>> {
        let spec = Spec::read(subject.repo, path)?;
        Ok(SpecState {
            note: Workflow::Spec
                .note(subject.repo, &spec.pin.name)?
                .unwrap_or_default(),
            approval: self
                .approvals
                .iter()
                .map(|stored| &stored.record)
                .rfind(|approval| approval.spec.path == *path)
                .cloned(),
            tests: self
                .tests
                .iter()
                .map(|stored| &stored.record)
                .rfind(|tests| tests.spec == spec.pin)
                .cloned(),
            verification: self
                .verifications
                .iter()
                .rfind(|stored| stored.record.spec == spec.pin)
                .cloned(),
            subject,
            spec,
        })
    }
}

impl<'a> SpecState<'a> {
    pub fn at(subject: Subject<'a>, path: &RepoPath) -> Result<Self> {
        Records::read(&subject)?.state_of(subject, path)
    }

    /// Every spec.
    pub fn all(subject: &Subject<'a>) -> Result<Vec<Self>> {
        let records = Records::read(subject)?;
        file::all(subject)?
            .iter()
            .map(|path| records.state_of(subject.with_change(subject.change.clone())?, path))
            .collect()
    }

    /// Saves the note, and reads the work tree afresh.
    pub fn sync(&mut self) -> Result<()> {
        self.save_note()?;
        let subject = self
            .subject
            .with_change(self.subject.repo.worktree_change()?)?;
        *self = Self::at(subject, &self.spec.pin.path)?;
        Ok(())
    }

    pub(super) fn save_note(&self) -> Result<()> {
        Workflow::Spec.write_note(self.subject.repo, self.name(), &self.note)
    }

    pub fn name(&self) -> &str {
        &self.spec.pin.name
    }

    pub(super) fn role_scope(&self) -> RoleScope<'_> {
        RoleScope {
            policy: &self.subject.policy,
            spec: &self.spec.pin.path,
        }
    }

    /// The role whose reply is awaited.
    pub fn awaited(&self) -> Option<Role> {
        let turn = self.note.turn.as_ref()?;
        if turn.spec_sha256 != self.spec.pin.sha256 {
            return None;
        }
        Some(turn.packet.role)
    }

    /// Forgets the open packet, and removes its folder.
    pub(super) fn close_turn(&mut self) -> Result<()> {
        let Some(turn) = self.note.turn.take() else {
            return Ok(());
        };
        self.save_note()?;
        Checkout::discard(&turn.packet.folder)
    }

    pub fn flag(&self) -> Option<&str> {
        self.note.flag.as_deref()
    }

    pub fn report(&self) -> Option<&VerifierReply> {
        self.verification.as_ref()?;
        self.note.report.as_ref()
    }

    pub(super) fn is_approved(&self) -> bool {
        self.approval
            .as_ref()
            .is_some_and(|approval| approval.spec == self.spec.pin)
    }

    pub(super) fn has_finished(&self, role: Role) -> bool {
        self.note
            .finished
            .as_ref()
            .is_some_and(|(last, version)| *last == role && *version == self.spec.pin.sha256)
    }

    /// How many of the spec's items the last verification found met.
    pub fn met(&self) -> usize {
        let document = &self.spec.document;
        self.verification.as_ref().map_or(0, |stored| {
            document.items().count() - stored.record.unmet(document).len()
        })
    }
}
