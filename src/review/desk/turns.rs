//! `next`, `submit` and `reopen`: a review in which someone else brings the replies.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::Desk;
use crate::error::{Advise, Problem, fault};
use crate::evidence::edge::differences;
use crate::evidence::person;
use crate::review::reply::{parse_fix, schema_for};
use crate::review::role::Role;
use crate::review::rounds::Turn;
use crate::text::count;

/// The packet for the role whose turn it is.
#[derive(Serialize)]
pub struct Asking {
    pub role: Role,
    /// From 1.
    pub pass: usize,
    pub round: usize,
    pub prompt: String,
    pub reply_schema: Value,
}

pub enum Submitted {
    /// What the reply came to, and why any of its findings were thrown out.
    Accepted {
        outcome: String,
        discarded: Vec<String>,
    },
    Refused(Problem),
}

impl Desk<'_> {
    /// `None` if nobody has a turn: all is approved, or what is left needs a person. `only` is a pass's number.
    pub fn next(&mut self, only: Option<usize>) -> Result<Option<Asking>> {
        let only = only.map(|number| self.position_of(number)).transpose()?;
        self.retry_failed_checks();
        let asked = loop {
            let is_due = |(position, turn): &(usize, Turn)| {
                *turn != Turn::NeedsPerson && only.is_none_or(|only| only == *position)
            };
            match self.turns().into_iter().find(is_due) {
                Some((position, Turn::Ask(role))) => break Some((position, role)),
                Some((position, turn)) => self.take_own_turn(position, turn)?,
                None => break None,
            };
        };
        let asking = asked
            .map(|(position, role)| self.show(position, role))
            .transpose()?;
        self.save()?;
        Ok(asking)
    }

    fn show(&mut self, position: usize, role: Role) -> Result<Asking> {
        self.ensure_reply_counts(role)?;
        let prompt = self.prompt(position, role)?;
        self.session.make_current(position);
        let pass = &mut self.session.passes[position];
        pass.shown = Some(pass.files.clone());
        Ok(Asking {
            role,
            pass: position + 1,
            round: pass.round_number(Turn::Ask(role)),
            prompt,
            reply_schema: schema_for(role),
        })
    }

    pub fn submit(&mut self, role: Role, text: &str, number: Option<usize>) -> Result<Submitted> {
        self.ensure_reply_counts(role)?;
        let position = match number {
            Some(number) => Some(self.position_of(number)?),
            // A fix by hand may follow `run`, which shows no packet.
            None if role == Role::Developer => {
                self.session.fixing().or_else(|| self.session.current())
            }
            None => self.session.current(),
        };
        let position = position
            .filter(|position| !self.pass(*position).approved)
            .ok_or_else(|| {
                fault(
                    "no review of this content is waiting for a reply",
                    "run `crucible-gate review next` for the packet",
                )
            })?;
        let submitted = match role {
            Role::Developer => self.submit_fix(position, text)?,
            _ => self.submit_review(position, role, text)?,
        };
        self.save()?;
        Ok(submitted)
    }

    fn submit_fix(&mut self, position: usize, text: &str) -> Result<Submitted> {
        if !self.pass(position).fixed_unasked {
            self.ensure_turn(position, Role::Developer)?;
        }
        let fix = parse_fix(text).advise("say what was changed, and submit again");
        Ok(
            match fix.and_then(|fix| self.record_fix(position, fix.last_resort, None)) {
                Ok(()) => Submitted::Accepted {
                    outcome: "the fix is in".to_owned(),
                    discarded: Vec::new(),
                },
                Err(error) => Submitted::Refused(Problem::from(&error)),
            },
        )
    }

    fn submit_review(&mut self, position: usize, role: Role, text: &str) -> Result<Submitted> {
        let pass = &mut self.session.passes[position];
        if pass.shown.as_ref() != Some(&pass.files) {
            let cause = match pass.shown.take() {
                Some(shown) => format!(
                    "an edit after the packet was made voids the round: {}",
                    differences(&shown, &pass.files)
                ),
                None => "no packet has been made for this content".to_owned(),
            };
            let error = fault(cause, "run `crucible-gate review next` for a new packet");
            return Ok(Submitted::Refused(Problem::from(&error)));
        }
        self.take_turn_if(position, Turn::Checks)?;
        self.ensure_turn(position, role)?;
        let heard = match self
            .hear(position, role, text)
            .advise("reply in the form that the packet's last section gives, and submit again")
        {
            Ok(heard) => heard,
            Err(error) => return Ok(Submitted::Refused(Problem::from(&error))),
        };
        let accepted = Submitted::Accepted {
            outcome: heard.describe(role),
            discarded: heard.discarded.clone(),
        };
        self.record(position, role, heard, None)?;
        self.take_turn_if(position, Turn::Verdict)?;
        Ok(accepted)
    }

    fn take_turn_if(&mut self, position: usize, turn: Turn) -> Result<()> {
        if self.turns().contains(&(position, turn)) {
            self.take_own_turn(position, turn)?;
        }
        Ok(())
    }

    fn ensure_turn(&self, position: usize, role: Role) -> Result<()> {
        let cause = match self.pass(position).turn(&self.facts()) {
            Turn::Ask(due) if due == role => return Ok(()),
            Turn::Ask(due) => format!("it is the turn of {due}, not of {role}"),
            Turn::Checks | Turn::Verdict => format!("it is not the turn of {role}"),
            Turn::NeedsPerson => {
                "the review has stopped at `max_rounds`, and needs a person".to_owned()
            }
        };
        Err(fault(
            cause,
            "run `crucible-gate review next` to see what is due",
        ))
    }

    fn ensure_reply_counts(&self, role: Role) -> Result<()> {
        match self.subject.policy.review.require_run && role != Role::Developer {
            true => Err(fault(
                "the policy's `require_run` accepts no submitted review",
                "run `crucible-gate review run --agent NAME`",
            )),
            false => Ok(()),
        }
    }

    fn position_of(&self, number: usize) -> Result<usize> {
        let passes = self.session.passes.len();
        number
            .checked_sub(1)
            .filter(|position| *position < passes)
            .ok_or_else(|| {
                fault(
                    format!("there is no pass {number}; this review has {passes}"),
                    "run `crucible-gate review status` for the list",
                )
            })
    }

    /// Lets a person give each stopped pass as many rounds again. It closes no finding. `false` if they decline.
    pub fn reopen(&mut self, yes: bool) -> Result<bool> {
        let stopped: Vec<usize> = self
            .turns()
            .into_iter()
            .filter(|(_, turn)| *turn == Turn::NeedsPerson)
            .map(|(position, _)| position)
            .collect();
        if stopped.is_empty() {
            return Err(fault(
                "no review of this change has stopped",
                "run `crucible-gate review status` to see where it stands",
            ));
        }
        let more = self.subject.policy.review.max_rounds;
        if person::confirm(
            &self.subject.policy,
            yes,
            &format!("Allow this review {}?", count(more, "more round")),
        )?
        .is_none()
        {
            return Ok(false);
        }
        for position in stopped {
            let pass = &mut self.session.passes[position];
            pass.granted_rounds = pass.granted_rounds.saturating_add(more);
        }
        self.save()?;
        Ok(true)
    }
}
