//! `next`, `submit`, `reopen` and `abort`: a review in which someone else brings the replies.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::fixes::{record_fix, settle_witnesses};
use super::own_turns;
use super::packet::{Reader, prompt};
use super::replies::record;
use super::session_file::SessionFile;
use super::state::Review;
use super::validate::validate;
use crate::error::{Advise, Problem, fault};
use crate::evidence::edge::differences;
use crate::evidence::person;
use crate::git::Repo;
use crate::review::Role;
use crate::review::reply::{parse_fix, schema_for};
use crate::review::rounds::Turn;
use crate::review::session::Usage;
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

/// `None` if nobody has a turn: all is approved, or what is left needs a person. `only` is a pass's number.
pub fn next(review: &mut Review, only: Option<usize>, reader: Reader) -> Result<Option<Asking>> {
    let only = only.map(|number| position_of(review, number)).transpose()?;
    review.retry_failed_checks();
    let asked = loop {
        let is_due = |(position, turn): &(usize, Turn)| {
            *turn != Turn::NeedsPerson && only.is_none_or(|only| only == *position)
        };
        match review.turns().into_iter().find(is_due) {
            Some((position, Turn::Ask(role))) => break Some((position, role)),
            Some((position, turn)) => own_turns::take(review, position, turn)?,
            None => break None,
        };
    };
    let asking = asked
        .map(|(position, role)| show(review, position, role, reader))
        .transpose()?;
    review.save()?;
    Ok(asking)
}

fn show(review: &mut Review, position: usize, role: Role, reader: Reader) -> Result<Asking> {
    ensure_reply_counts(review, role)?;
    let prompt = prompt(review, position, role, reader)?;
    review.session.make_current(position);
    let pass = &mut review.session.passes[position];
    pass.shown = Some(pass.files.clone());
    pass.shown_tokens = Usage::tokens_in(&prompt);
    pass.awaits_developer = role == Role::Developer;
    Ok(Asking {
        role,
        pass: position + 1,
        round: pass.round_number(role),
        prompt,
        reply_schema: schema_for(role),
    })
}

pub fn submit(
    review: &mut Review,
    role: Role,
    text: &str,
    number: Option<usize>,
) -> Result<Submitted> {
    ensure_reply_counts(review, role)?;
    let position = match number {
        Some(number) => Some(position_of(review, number)?),
        // A fix by hand may follow `run`, which shows no packet.
        None if role == Role::Developer => {
            review.session.fixing().or_else(|| review.session.current())
        }
        None => review.session.current(),
    };
    let position = position
        .filter(|position| !review.pass(*position).approved)
        .ok_or_else(|| {
            fault(
                "no review of this content is waiting for a reply",
                "run `crucible-gate review next` for the packet",
            )
        })?;
    let submitted = match role {
        Role::Developer => submit_fix(review, position, text)?,
        _ => submit_review(review, position, role, text)?,
    };
    review.save()?;
    Ok(submitted)
}

fn submit_fix(review: &mut Review, position: usize, text: &str) -> Result<Submitted> {
    let pass = review.pass(position);
    if !pass.fixed_unasked && !pass.awaits_developer {
        ensure_turn(review, position, Role::Developer)?;
    }
    let fix = match parse_fix(text).advise("say what was changed, and submit again") {
        Ok(fix) => fix,
        Err(error) => return Ok(Submitted::Refused(Problem::from(&error))),
    };
    settle_witnesses(review, position, fix.dispute.as_deref())?;
    if let Err(error) = record_fix(review, position, fix, None) {
        return Ok(Submitted::Refused(Problem::from(&error)));
    }
    let cost = cost_of_a_reply(review, position);
    review.session.passes[position].usage.add(cost);
    Ok(Submitted::Accepted {
        outcome: "the fix is in".to_owned(),
        discarded: Vec::new(),
    })
}

fn cost_of_a_reply(review: &Review, position: usize) -> Usage {
    Usage {
        calls: 1,
        estimated_prompt_tokens: review.pass(position).shown_tokens,
        ..Usage::default()
    }
}

fn submit_review(
    review: &mut Review,
    position: usize,
    role: Role,
    text: &str,
) -> Result<Submitted> {
    let pass = &mut review.session.passes[position];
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
    own_turns::take_while(
        review,
        position,
        &[Turn::RunWitnesses, Turn::RunChecks, Turn::RecordChecks],
    )?;
    ensure_turn(review, position, role)?;
    let reply = match validate(review, position, role, text)
        .advise("reply in the form that the packet's last section gives, and submit again")
    {
        Ok(reply) => reply,
        Err(error) => return Ok(Submitted::Refused(Problem::from(&error))),
    };
    let accepted = Submitted::Accepted {
        outcome: reply.describe(role),
        discarded: reply.discarded.clone(),
    };
    record(
        review,
        position,
        role,
        reply,
        None,
        cost_of_a_reply(review, position),
    )?;
    own_turns::take_while(
        review,
        position,
        &[Turn::RunWitnesses, Turn::RecordChecks, Turn::Verdict],
    )?;
    Ok(accepted)
}

fn ensure_turn(review: &Review, position: usize, role: Role) -> Result<()> {
    let cause = match review.turn(position) {
        Turn::Ask(due) if due == role => return Ok(()),
        Turn::Ask(due) => format!("it is the turn of {due}, not of {role}"),
        Turn::NeedsPerson => "the review has stopped at its limit, and needs a person".to_owned(),
        _ => format!("it is not the turn of {role}"),
    };
    Err(fault(
        cause,
        "run `crucible-gate review next` to see what is due",
    ))
}

fn ensure_reply_counts(review: &Review, role: Role) -> Result<()> {
    if review.subject.policy.review.require_run && role != Role::Developer {
        return Err(fault(
            "the policy's `require_run` accepts no submitted review",
            "run `crucible-gate review run --agent NAME`",
        ));
    }
    Ok(())
}

fn position_of(review: &Review, number: usize) -> Result<usize> {
    let passes = review.session.passes.len();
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

/// Lets a person give each stopped pass as many rounds again, and the review as many calls. It closes no finding. `false` if they decline.
pub fn reopen(review: &mut Review, yes: bool) -> Result<bool> {
    let stopped: Vec<usize> = review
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
    let more = review.subject.policy.review.max_rounds;
    if person::confirm(
        &review.subject.policy,
        yes,
        &format!("Allow this review {}?", count(more, "more round")),
    )?
    .is_none()
    {
        return Ok(false);
    }
    if review.session.calls_left(&review.facts) == 0 {
        review.session.passes[stopped[0]].granted_calls +=
            review.subject.policy.review.max_calls.unwrap_or(0);
    }
    for position in stopped {
        let pass = &mut review.session.passes[position];
        pass.granted_rounds = pass.granted_rounds.saturating_add(more);
    }
    review.save()?;
    Ok(true)
}

/// Gives up the unfinished review, and says whether there was one. Findings stay bound to their content.
pub fn abort(repo: &Repo) -> Result<bool> {
    let file = SessionFile::for_turn(repo)?;
    let mut session = file.read()?;
    let was_unfinished = session.is_unfinished();
    session.abort();
    file.write(&session)?;
    Ok(was_unfinished)
}
