//! One spec in one work tree: its records, and what stays on this machine.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::file::{self, Spec};
use super::gate::approvals;
use super::records::{Approval, FailingTests, Verification};
use super::reply::VerifierReply;
use super::role::Role;
use super::stage::Stage;
use super::turn::Turn;
use crate::error::fault;
use crate::evidence::{Stored, Subject};
use crate::git::{ObjectId, RepoPath};
use crate::workflow::names::only_name;
use crate::workflow::start::Workflow;
use crate::workflow::trial::TestCommand;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Note {
    /// Work on the spec has begun and is not verified, so it binds changes here.
    pub open: bool,
    /// HEAD when that work began.
    pub began: Option<Began>,
    pub command: Option<TestCommand>,
    /// The version of the spec for which a writing role last finished.
    pub finished: Option<(Role, String)>,
    /// What the gate itself wrote to the work tree, and so may replace: path and SHA-256.
    pub written: Vec<(RepoPath, String)>,
    /// Why a role found the spec wrong.
    pub flag: Option<String>,
    pub turn: Option<Turn>,
    /// The verifier's last reply in full. It may quote source, so no record holds it.
    pub report: Option<VerifierReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Began {
    pub at: Option<ObjectId>,
}

pub struct Work<'a> {
    /// The work tree against HEAD.
    pub subject: Subject<'a>,
    pub spec: Spec,
    pub(super) note: Note,
    /// The latest, whichever version it pins.
    pub(super) approval: Option<Approval>,
    /// These two are for the spec as it now reads.
    pub(super) tests: Option<FailingTests>,
    pub(super) verification: Option<Stored<Verification>>,
}

/// The work tree's records, read once for all specs.
pub(super) struct Records {
    approvals: Vec<Stored<Approval>>,
    tests: Vec<Stored<FailingTests>>,
    verifications: Vec<Stored<Verification>>,
}

impl Records {
    pub fn read(subject: &Subject) -> Result<Self> {
        Ok(Self {
            approvals: approvals(subject)?,
            tests: subject.all()?,
            verifications: subject.all()?,
        })
    }

    pub fn work<'a>(&self, subject: Subject<'a>, path: &RepoPath) -> Result<Work<'a>> {
        let spec = Spec::read(subject.repo, path)?;
        Ok(Work {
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

impl<'a> Work<'a> {
    pub fn at(subject: Subject<'a>, path: &RepoPath) -> Result<Self> {
        Records::read(&subject)?.work(subject, path)
    }

    /// Every spec.
    pub fn all(subject: &Subject<'a>) -> Result<Vec<Self>> {
        let records = Records::read(subject)?;
        file::all(subject)?
            .iter()
            .map(|path| records.work(subject.with_change(subject.change.clone())?, path))
            .collect()
    }

    /// The spec that was named; or else the only one in progress, the only unfinished one, or the only one.
    pub fn find(subject: Subject<'a>, typed: Option<&str>) -> Result<Self> {
        let name = match typed {
            Some(typed) => typed.to_owned(),
            None => Self::implied(&subject)?,
        };
        let path = file::locate(&subject, &name)?;
        if !file::exists(subject.repo, &path)? {
            return Err(file::unknown(&subject, &name)?);
        }
        Self::at(subject, &path)
    }

    fn implied(subject: &Subject<'a>) -> Result<String> {
        let rank = |work: &Self| {
            anyhow::Ok((
                work.note.turn.is_some(),
                work.note.open,
                work.stage()? != Stage::Verified,
            ))
        };
        let ranked = Self::all(subject)?
            .into_iter()
            .map(|work| Ok((rank(&work)?, work.spec.pin.name)))
            .collect::<Result<Vec<_>>>()?;
        let best = ranked.iter().map(|(rank, _)| *rank).max();
        let names = ranked
            .into_iter()
            .filter(|(rank, _)| Some(*rank) == best)
            .map(|(_, name)| name)
            .collect();
        only_name(
            names,
            fault(
                "there is no spec",
                "start one with `crucible-gate spec new NAME`",
            ),
        )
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

    pub fn flag(&self) -> Option<&str> {
        self.note.flag.as_deref()
    }

    pub fn report(&self) -> Option<&VerifierReply> {
        self.note
            .report
            .as_ref()
            .filter(|_| self.verification.is_some())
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
