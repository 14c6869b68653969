//! Chooses the command that runs a spec's tests.

use anyhow::Result;

use super::options::Options;
use super::state::SpecState;
use crate::error::fault;
use crate::workflow::command::TestCommand;

/// The policy's, else the one typed now or earlier, else a `[[qa]]` command with "test" in its name.
pub(super) fn known(state: &SpecState, typed: Option<&TestCommand>) -> Option<TestCommand> {
    let policy = &state.subject.policy;
    if let Some(pinned) = TestCommand::at_top(&policy.workflow.test_command) {
        return Some(pinned);
    }
    if let Some(typed) = typed.or(state.note.command.as_ref()) {
        return Some(typed.clone());
    }
    let qa = policy
        .qa
        .iter()
        .find(|qa| qa.name.to_lowercase().contains("test"))?;
    tracing::debug!(
        "no test command was given, so the QA command `{}` serves",
        qa.name
    );
    TestCommand::at_top(&qa.command)
}

/// As [`known`], where a step cannot go on without one.
pub(super) fn needed(state: &SpecState, options: &Options) -> Result<TestCommand> {
    let typed = options.command.as_ref();
    let Some(command) = known(state, typed) else {
        return Err(fault(
            "the command that runs the tests is not known",
            "add `-- COMMAND`, or set `test_command` under [workflow] in crucible.toml",
        ));
    };
    if typed.is_some_and(|typed| typed.words != command.words) {
        let pinned = command.invocation().shown;
        return Err(fault(
            format!("the policy's `test_command` is {pinned}, and no other counts"),
            "leave out `-- COMMAND`",
        ));
    }
    Ok(command)
}
