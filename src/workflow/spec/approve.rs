//! A person's approval.

use anyhow::Result;

use super::lint::lint;
use super::records::{Approval, Verification};
use super::span;
use super::state::SpecState;
use crate::evidence::{self, person};
use crate::text::{count, printable};
use crate::workflow::StepResult;

/// With `later`, the work does not start, so the spec binds no change yet.
pub fn approve(state: &mut SpecState, yes: bool, later: bool) -> Result<StepResult> {
    let (name, path) = (state.name().to_owned(), state.spec.pin.path.clone());
    let remarks = lint(&state.spec.document);
    if remarks.iter().any(|remark| remark.blocks) {
        let listed: String = remarks
            .iter()
            .filter(|remark| remark.blocks)
            .map(|remark| format!("\n  {}", remark.message))
            .collect();
        return Ok(StepResult::refused(
            format!("{path} cannot be approved yet:{listed}"),
            format!("see `crucible-gate spec lint {name}`"),
        ));
    }
    if state.is_approved() && state.note.flag.is_none() {
        return Ok(StepResult::passed(format!(
            "{path} is approved as it stands"
        )));
    }
    let Some(confirmed) = person::confirm(&state.subject.policy, yes, &question(state))? else {
        return Ok(StepResult::refused(
            "nothing was approved",
            format!("edit {path}, then run this again"),
        ));
    };
    let repo = state.subject.repo;
    let was_built = state
        .subject
        .all::<Verification>()?
        .iter()
        .any(|stored| stored.record.spec.name == name);
    let approval = Approval {
        spec: state.spec.pin.clone(),
        by: person::name(repo)?,
        confirmed,
    };
    evidence::save(repo, &state.subject.policy, &approval)?;
    repo.stage(std::slice::from_ref(&path))?;
    state.note.flag = None;
    if !later && !was_built {
        span::begin(state)?;
    }
    state.sync()?;
    Ok(StepResult::passed(format!(
        "approved {path}; it is staged with its record"
    )))
}

fn question(state: &SpecState) -> String {
    let document = &state.spec.document;
    let mut lines: Vec<_> = document
        .items()
        .map(|item| format!("  {}: {}", item.id, item.text))
        .collect();
    lines.extend(
        lint(document)
            .iter()
            .map(|remark| format!("warning: {}", remark.message)),
    );
    lines.extend(
        state
            .note
            .flag
            .iter()
            .map(|reason| format!("It was flagged as wrong: {reason}")),
    );
    let again = if state.approval.is_some() {
        " again"
    } else {
        ""
    };
    lines.push(format!(
        "Approve {}{again}, with its {}?",
        state.spec.pin.path,
        count(document.items().count(), "item")
    ));
    lines
        .iter()
        .map(|line| printable(line))
        .collect::<Vec<_>>()
        .join("\n")
}
