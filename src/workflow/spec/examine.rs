//! What the verifier is shown, and when there is nothing fit to show.

use anyhow::Result;

use super::lint::lint;
use super::local::VerifierInput;
use super::options::Options;
use super::state::SpecState;
use super::{prompt, span, test_command};
use crate::error::fault;
use crate::evidence::edge::digest;
use crate::git::FileChange;
use crate::text::name_some;
use crate::workflow::StepResult;
use crate::workflow::binding::edited_since_red;
use crate::workflow::command::TestCommand;

/// What the verifier is to see, and its prompt.
pub(super) fn examine(
    state: &SpecState,
    options: &Options,
) -> Result<Result<(VerifierInput, String), StepResult>> {
    let mut examined = VerifierInput {
        base: span::base(state, options.base.as_deref())?,
        audit: options.audit.clone(),
        digest: String::new(),
    };
    let files = files_of(state, &examined)?;
    let refusal = match &examined.audit {
        Some(_) if files.is_empty() => {
            return Err(fault(
                "those paths hold no source or test",
                "check their spelling",
            ));
        }
        Some(_) => lint(&state.spec.document)
            .into_iter()
            .find(|remark| remark.blocks)
            .map(|remark| StepResult::refused(remark.message, remark.help)),
        None if files.is_empty() => {
            let help = "implement the spec first; for older work pass `--base REV`, or audit it with `--all PATH`";
            Some(StepResult::refused("there is no change to verify", help))
        }
        None => refusal_if_tests_changed(state, &test_command::needed(state, options)?, &files)?,
    };
    examined.digest = digest(&files);
    match refusal {
        Some(refusal) => Ok(Err(refusal)),
        None => Ok(Ok((
            examined,
            prompt::for_verifier(state, &files, options.audit.is_some())?,
        ))),
    }
}

pub(super) fn files_of(state: &SpecState, examined: &VerifierInput) -> Result<Vec<FileChange>> {
    let Some(paths) = &examined.audit else {
        return span::files_since(state, &examined.base);
    };
    let mut files = span::files_since(state, &None)?;
    files.retain(|file| paths.iter().any(|folder| file.path.is_under(folder)));
    Ok(files)
}

/// Until the spec is first verified, its tests and their command are those that were seen to fail.
pub(super) fn refusal_if_tests_changed(
    state: &SpecState,
    command: &TestCommand,
    files: &[FileChange],
) -> Result<Option<StepResult>> {
    let was_verified = state
        .verification
        .as_ref()
        .is_some_and(|stored| stored.record.passes(&state.spec.document));
    let Some(red) = &state.tests else {
        return Ok(None);
    };
    if was_verified {
        return Ok(None);
    }
    let again = format!(
        "or run `crucible-gate spec tests {} -- COMMAND` to see them fail again",
        state.name()
    );
    if red.run.command.sha256 != command.invocation().sha256 {
        return Ok(Some(StepResult::refused(
            "this is not the command that was seen to fail",
            format!("use {}, {again}", red.run.command.shown),
        )));
    }
    let edited = edited_since_red(&state.subject, &red.tests, files)?;
    if edited.is_empty() {
        return Ok(None);
    }
    let cause = format!(
        "the tests changed since they were seen to fail: {}",
        name_some(&edited)
    );
    Ok(Some(StepResult::refused(
        cause,
        format!("restore them, {again}"),
    )))
}
