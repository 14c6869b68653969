//! Where the work on a spec begins and ends, and the files that it changes.

use anyhow::Result;

use super::local::{Began, SpecNote};
use super::records::{FailingTests, Verification};
use super::state::SpecState;
use crate::git::{FileChange, ObjectId, Snapshot};
use crate::running::parts::{Part, part_of};
use crate::workflow::StepResult;
use crate::workflow::Workflow;
use crate::workflow::start::remove_records;

/// From here on the gate demands a verification of any change to source.
pub(super) fn begin(state: &mut SpecState) -> Result<()> {
    if !state.note.open {
        let is_uncommitted = state
            .verification
            .as_ref()
            .is_some_and(|stored| state.subject.change.file(&stored.path).is_some());
        let began_in_another_clone = state.note.began.is_none() && recorded_start(state)?.is_some();
        if !is_uncommitted && !began_in_another_clone {
            Workflow::Spec.begin(&state.subject, state.name())?;
            state.note.began = Some(Began {
                at: state.subject.repo.head().cloned(),
            });
        }
        state.note.open = true;
    }
    state.save_note()
}

/// Stops the work. The spec, its approval and whatever was written stay.
pub fn abort(state: &mut SpecState) -> Result<StepResult> {
    let name = state.name().to_owned();
    state.close_turn()?;
    Workflow::Spec.withdraw(&state.subject, &name)?;
    remove_records(&state.subject, |tests: &FailingTests| {
        tests.spec.name == name
    })?;
    remove_records(&state.subject, |verification: &Verification| {
        verification.spec.name == name
    })?;
    state.note = SpecNote {
        flag: state.note.flag.take(),
        ..SpecNote::default()
    };
    state.sync()?;
    Ok(StepResult::passed(format!(
        "stopped the work on `{name}`; it binds no change now"
    )))
}

fn recorded_start(state: &SpecState) -> Result<Option<Began>> {
    let start = Workflow::Spec.recorded_start(&state.subject, state.name())?;
    Ok(start.map(|start| Began { at: start.base }))
}

/// What the work is compared with: where it began, or where the branch did if it was rebased since.
pub(super) fn base(state: &SpecState, typed: Option<&str>) -> Result<Option<ObjectId>> {
    let repo = state.subject.repo;
    if let Some(revision) = typed {
        return repo.commit(revision).map(Some);
    }
    let began = match &state.note.began {
        Some(began) => Some(began.clone()),
        None => recorded_start(state)?,
    };
    let (Some(began), Some(head)) = (began, repo.head()) else {
        return Ok(repo.head().cloned());
    };
    let Some(start) = began.at else {
        return Ok(None);
    };
    if !repo.is_ancestor(&start, head)? {
        tracing::debug!("the branch was rebased since {start}, so its whole work counts");
        return repo.branch_base();
    }
    // What the branch has merged from upstream since then is not this spec's work.
    let fork = match repo.upstream(None)? {
        Some(upstream) => repo.merge_base(head, &upstream.tip)?,
        None => None,
    };
    Ok(Some(match fork {
        Some(fork) if fork != *head && repo.is_ancestor(&start, &fork)? => fork,
        _ => start,
    }))
}

/// The source and the tests that differ from `base`.
pub(super) fn files_since(state: &SpecState, base: &Option<ObjectId>) -> Result<Vec<FileChange>> {
    let mut files = state
        .subject
        .repo
        .diff(&Snapshot::from(base.as_ref()), &state.subject.change.target)?;
    files.retain(|file| {
        matches!(
            part_of(&state.subject.policy, &file.path),
            Part::Source | Part::Test
        ) && file.path != state.spec.pin.path
    });
    Ok(files)
}
