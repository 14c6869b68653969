//! Takes a spec as far as it can go without a person. Every stage is read from disk, so it resumes.

use anyhow::Result;

use super::role::Role;
use super::stage::Stage;
use super::turn::Options;
use super::work::Work;
use crate::agents::Roster;
use crate::workflow::Ruling;

/// How often the implementer may try before a person is asked to look.
const ATTEMPTS: usize = 3;

impl Work<'_> {
    /// Passes when the spec is verified. With `may_ask`, a person is at hand to approve it.
    pub fn walk(
        &mut self,
        roster: &Roster,
        options: &Options,
        may_ask: bool,
        yes: bool,
    ) -> Result<Ruling> {
        let (mut refined, mut attempts) = (false, 0);
        loop {
            let stage = self.stage()?;
            let ruling = match stage.role() {
                None if stage == Stage::Verified => {
                    return Ok(Ruling::passed(format!(
                        "spec `{}` is verified",
                        self.name()
                    )));
                }
                None if may_ask && matches!(stage, Stage::Unapproved | Stage::Changed) => {
                    self.approve(yes, false)?
                }
                None => return self.needs_a_person(stage),
                Some(Role::Refiner) if refined => {
                    return Ok(Ruling::refused(
                        "needs a person: the refined spec is not complete",
                        self.next_step()?,
                    ));
                }
                Some(Role::TestWriter)
                    if self.has_finished(Role::TestWriter) && self.has_new_tests()? =>
                {
                    self.record_failing_tests(options)?
                }
                Some(Role::Implementer) if attempts == ATTEMPTS => {
                    let help = format!(
                        "read `crucible-gate spec status {}`, mend the code, the tests or the spec, and run this again",
                        self.name()
                    );
                    return Ok(Ruling::refused(
                        format!(
                            "needs a person: the spec is still unmet after {ATTEMPTS} attempts"
                        ),
                        help,
                    ));
                }
                Some(role) => {
                    refined |= role == Role::Refiner;
                    attempts += usize::from(role == Role::Implementer);
                    self.ask(role, &roster.agent_for(role.name())?, options)?
                }
            };
            let after = self.stage()?;
            let gets_another_attempt = stage == Stage::Implemented && after == Stage::Unmet;
            if !ruling.passed && !gets_another_attempt {
                return Ok(ruling);
            }
            (options.progress)(&ruling.message)?;
            if stage == Stage::Implemented && after == stage {
                let cause = "the test run left new files, which the verifier did not see";
                return Ok(Ruling::refused(
                    cause,
                    "have git ignore them, then run this again",
                ));
            }
        }
    }

    pub fn needs_a_person(&self, stage: Stage) -> Result<Ruling> {
        let why = match stage {
            Stage::OpenQuestions => {
                let questions: String = self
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
                self.flag().unwrap_or_default()
            ),
            Stage::Changed => "the spec was edited after its approval".to_owned(),
            _ => "the spec is not approved".to_owned(),
        };
        Ok(Ruling::refused(
            format!("needs a person: {why}"),
            self.next_step()?,
        ))
    }
}
