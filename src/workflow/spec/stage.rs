//! The stage that follows from a spec's records, and what comes next.

use anyhow::Result;
use serde::Serialize;

use super::lint::lint;
use super::records::Verification;
use super::role::Role;
use super::work::Work;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// `lint` refuses it for something other than a question.
    Draft,
    OpenQuestions,
    Unapproved,
    /// Edited since its approval.
    Changed,
    Flagged,
    Approved,
    Tested,
    Implemented,
    /// The verifier or the tests refused the code as it stands.
    Unmet,
    Verified,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::OpenQuestions => "open-questions",
            Self::Unapproved => "unapproved",
            Self::Changed => "changed",
            Self::Flagged => "flagged",
            Self::Approved => "approved",
            Self::Tested => "tested",
            Self::Implemented => "implemented",
            Self::Unmet => "unmet",
            Self::Verified => "verified",
        }
    }

    /// Whose turn it is; `None` if it is a person's, or the work is done.
    pub fn role(self) -> Option<Role> {
        match self {
            Self::Draft => Some(Role::Refiner),
            Self::Approved => Some(Role::TestWriter),
            Self::Tested | Self::Unmet => Some(Role::Implementer),
            Self::Implemented => Some(Role::Verifier),
            Self::OpenQuestions
            | Self::Unapproved
            | Self::Changed
            | Self::Flagged
            | Self::Verified => None,
        }
    }
}

impl Work<'_> {
    pub fn stage(&self) -> Result<Stage> {
        if self.note.flag.is_some() {
            return Ok(Stage::Flagged);
        }
        if !self.is_approved() {
            let errors: Vec<_> = lint(&self.spec.document)
                .into_iter()
                .filter(|remark| remark.blocks)
                .collect();
            return Ok(match &self.approval {
                Some(_) => Stage::Changed,
                None if !self.spec.document.questions.is_empty() => Stage::OpenQuestions,
                None if errors.is_empty() => Stage::Unapproved,
                None if errors.iter().all(|remark| remark.rule == "open-question") => {
                    Stage::OpenQuestions
                }
                None => Stage::Draft,
            });
        }
        let Some(stored) = &self.verification else {
            return Ok(match &self.tests {
                _ if self.has_finished(Role::Implementer) => Stage::Implemented,
                Some(_) => Stage::Tested,
                None => Stage::Approved,
            });
        };
        let passes = stored.record.passes(&self.spec.document);
        let is_history = passes && self.is_closed();
        Ok(match is_history || self.is_as_verified(&stored.record)? {
            true if passes => Stage::Verified,
            true => Stage::Unmet,
            false => Stage::Implemented,
        })
    }

    /// Once its verification is committed, later work on the same files is no longer this spec's.
    fn is_closed(&self) -> bool {
        let is_committed = |path| self.subject.change.file(path).is_none();
        !self.note.open
            && self
                .verification
                .as_ref()
                .is_some_and(|stored| is_committed(&stored.path))
    }

    fn is_as_verified(&self, verification: &Verification) -> Result<bool> {
        let now = self.files_since(&self.base(None)?)?;
        Ok(now
            .iter()
            .map(|file| (&file.path, file.new.clone()))
            .eq(verification
                .files
                .iter()
                .map(|edge| (&edge.path, edge.file().new))))
    }

    /// What a person or an agent does next.
    pub fn next_step(&self) -> Result<String> {
        let (name, path) = (self.name(), &self.spec.pin.path);
        let approve = format!("a person runs `crucible-gate spec approve {name}`");
        Ok(match self.stage()? {
            Stage::Draft => format!("fill in {path}, or run `crucible-gate spec refine {name}`"),
            Stage::OpenQuestions => format!(
                "a person answers the open questions in {path}; `crucible-gate spec lint {name}` lists them"
            ),
            Stage::Unapproved => format!("read {path}; then {approve}"),
            Stage::Changed => format!("restore the approved text of {path}, or {approve} again"),
            Stage::Flagged => format!("correct {path} or stand by it; either way {approve} again"),
            Stage::Approved => format!("run `crucible-gate spec tests {name}`"),
            Stage::Tested | Stage::Unmet => format!("run `crucible-gate spec implement {name}`"),
            Stage::Implemented => format!("run `crucible-gate spec verify {name}`"),
            Stage::Verified if self.is_closed() => "nothing; the work is committed".to_owned(),
            Stage::Verified => {
                "review the change, and commit it with the staged records".to_owned()
            }
        })
    }
}
