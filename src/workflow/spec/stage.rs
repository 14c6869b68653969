//! The stage that follows from a spec's records, and what comes next.

use anyhow::Result;
use serde::Serialize;

use super::lint::lint;
use super::records::Verification;
use super::role::Role;
use super::span;
use super::state::SpecState;
use crate::workflow::StepResult;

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

pub fn of(state: &SpecState) -> Result<Stage> {
    if state.note.flag.is_some() {
        return Ok(Stage::Flagged);
    }
    if !state.is_approved() {
        return Ok(before_approval(state));
    }
    let Some(stored) = &state.verification else {
        return Ok(if state.has_finished(Role::Implementer) {
            Stage::Implemented
        } else if state.tests.is_some() {
            Stage::Tested
        } else {
            Stage::Approved
        });
    };
    let passes = stored.record.passes(&state.spec.document);
    if passes && is_closed(state) {
        return Ok(Stage::Verified);
    }
    if !is_as_verified(state, &stored.record)? {
        tracing::debug!(
            "the files of spec `{}` changed after its verification",
            state.name()
        );
        return Ok(Stage::Implemented);
    }
    Ok(if passes {
        Stage::Verified
    } else {
        Stage::Unmet
    })
}

fn before_approval(state: &SpecState) -> Stage {
    if state.approval.is_some() {
        return Stage::Changed;
    }
    let mut errors = lint(&state.spec.document);
    errors.retain(|remark| remark.blocks);
    if !state.spec.document.questions.is_empty() {
        Stage::OpenQuestions
    } else if errors.is_empty() {
        Stage::Unapproved
    } else if errors.iter().all(|remark| remark.rule == "open-question") {
        Stage::OpenQuestions
    } else {
        Stage::Draft
    }
}

/// Once its verification is committed, later work on the same files is no longer this spec's.
fn is_closed(state: &SpecState) -> bool {
    let Some(stored) = &state.verification else {
        return false;
    };
    !state.note.open && state.subject.change.file(&stored.path).is_none()
}

fn is_as_verified(state: &SpecState, verification: &Verification) -> Result<bool> {
    let now = span::files_since(state, &span::base(state, None)?)?;
    Ok(now
        .iter()
        .map(|file| (&file.path, file.new.clone()))
        .eq(verification
            .files
            .iter()
            .map(|edge| (&edge.path, edge.file().new))))
}

/// What a person or an agent does next.
pub fn next_step(state: &SpecState) -> Result<String> {
    let (name, path) = (state.name(), &state.spec.pin.path);
    let approve = format!("a person runs `crucible-gate spec approve {name}`");
    Ok(match of(state)? {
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
        Stage::Verified if is_closed(state) => "nothing; the work is committed".to_owned(),
        Stage::Verified => "review the change, and commit it with the staged records".to_owned(),
    })
}

/// The refusal for a role that needs the spec to be approved as it stands.
pub(super) fn refusal_if_unapproved(state: &SpecState) -> Result<Option<StepResult>> {
    let path = &state.spec.pin.path;
    let cause = match of(state)? {
        Stage::Draft | Stage::OpenQuestions | Stage::Unapproved => {
            format!("{path} is not approved")
        }
        Stage::Changed => format!("spec-changed: {path} was edited after its approval"),
        Stage::Flagged => format!(
            "{path} was flagged as wrong: {}",
            state.flag().unwrap_or_default()
        ),
        _ => return Ok(None),
    };
    Ok(Some(StepResult::refused(cause, next_step(state)?)))
}

pub fn needs_a_person(state: &SpecState, stage: Stage) -> Result<StepResult> {
    let why = match stage {
        Stage::OpenQuestions => {
            let questions: String = state
                .spec
                .document
                .questions
                .iter()
                .map(|question| format!("\n  - {}", question.text))
                .collect();
            format!("the spec has open questions{questions}")
        }
        Stage::Flagged => format!(
            "the spec was flagged as wrong: {}",
            state.flag().unwrap_or_default()
        ),
        Stage::Changed => "the spec was edited after its approval".to_owned(),
        _ => "the spec is not approved".to_owned(),
    };
    Ok(StepResult::refused(
        format!("needs a person: {why}"),
        next_step(state)?,
    ))
}
