//! Takes a spec as far as it can go without a person. Every stage is read from disk, so it resumes.

use anyhow::Result;

use super::options::Options;
use super::role::Role;
use super::stage::Stage;
use super::state::SpecState;
use super::{approve, red, stage, turn};
use crate::agents::Roster;
use crate::workflow::StepResult;

/// How often the implementer may try before a person is asked to look.
const ATTEMPTS: usize = 3;

/// Passes when the spec is verified. With `may_ask`, a person is at hand to approve it.
pub fn advance(
    state: &mut SpecState,
    roster: &Roster,
    options: &Options,
    may_ask: bool,
    yes: bool,
) -> Result<StepResult> {
    let (mut refined, mut attempts) = (false, 0);
    loop {
        let stage = stage::of(state)?;
        tracing::debug!(
            "spec `{}` is {}, after {attempts} of {ATTEMPTS} attempts",
            state.name(),
            stage.name()
        );
        let result = match stage.role() {
            None if stage == Stage::Verified => {
                return Ok(StepResult::passed(format!(
                    "spec `{}` is verified",
                    state.name()
                )));
            }
            None if may_ask && matches!(stage, Stage::Unapproved | Stage::Changed) => {
                approve::approve(state, yes, false)?
            }
            None => return stage::needs_a_person(state, stage),
            Some(Role::Refiner) if refined => {
                return Ok(StepResult::refused(
                    "needs a person: the refined spec is not complete",
                    stage::next_step(state)?,
                ));
            }
            Some(Role::TestWriter)
                if state.has_finished(Role::TestWriter) && red::has_new_tests(state)? =>
            {
                red::record_failing_tests(state, options)?
            }
            Some(Role::Implementer) if attempts == ATTEMPTS => {
                let help = format!(
                    "read `crucible-gate spec status {}`, mend the code, the tests or the spec, and run this again",
                    state.name()
                );
                return Ok(StepResult::refused(
                    format!("needs a person: the spec is still unmet after {ATTEMPTS} attempts"),
                    help,
                ));
            }
            Some(role) => {
                refined |= role == Role::Refiner;
                attempts += usize::from(role == Role::Implementer);
                turn::ask(state, role, &roster.agent_for(role.name())?, options)?
            }
        };
        let after = stage::of(state)?;
        let gets_another_attempt = stage == Stage::Implemented && after == Stage::Unmet;
        if !result.passed && !gets_another_attempt {
            return Ok(result);
        }
        (options.progress)(&result.message)?;
        if stage == Stage::Implemented && after == stage {
            let cause = "the test run left new files, which the verifier did not see";
            return Ok(StepResult::refused(
                cause,
                "have git ignore them, then run this again",
            ));
        }
    }
}
