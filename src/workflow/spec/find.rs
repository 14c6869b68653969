//! Finds the spec that a command means.

use anyhow::Result;

use super::file;
use super::stage::{self, Stage};
use super::state::SpecState;
use crate::error::fault;
use crate::evidence::Subject;
use crate::workflow::names::only_name;

/// The spec that was named; or else the only one in progress, the only unfinished one, or the only one.
pub fn find<'a>(subject: Subject<'a>, typed: Option<&str>) -> Result<SpecState<'a>> {
    let name = match typed {
        Some(typed) => typed.to_owned(),
        None => implied_name(&subject)?,
    };
    let path = file::locate(&subject, &name)?;
    if !file::exists(subject.repo, &path)? {
        return Err(file::unknown(&subject, &name)?);
    }
    SpecState::at(subject, &path)
}

/// A spec that waits for a reply comes before one that is open, and that before any other unfinished one.
fn implied_name(subject: &Subject) -> Result<String> {
    let mut ranked = Vec::new();
    for state in SpecState::all(subject)? {
        let is_unfinished = stage::of(&state)? != Stage::Verified;
        let rank = (state.note.turn.is_some(), state.note.open, is_unfinished);
        ranked.push((rank, state.spec.pin.name));
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max();
    ranked.retain(|(rank, _)| Some(*rank) == best);
    let names: Vec<String> = ranked.into_iter().map(|(_, name)| name).collect();
    tracing::debug!("no spec was named; the furthest in progress: {names:?}");
    let none = fault(
        "there is no spec",
        "start one with `crucible-gate spec new NAME`",
    );
    only_name(names, none)
}
