//! The turns that the gate takes itself.

use anyhow::Result;

use super::seal::seal;
use super::state::Review;
use super::{checks, witnesses};
use crate::review::rounds::Turn;
use crate::review::session::start_light_round;

/// Takes `turn` if it is one of the gate's, and says whether it was.
pub fn take(review: &mut Review, position: usize, turn: Turn) -> Result<bool> {
    match turn {
        Turn::RunChecks => {
            let ran = checks::run(
                &review.subject,
                &mut review.session,
                &review.facts.content,
                review.progress,
            );
            // What has finished is kept, though a later check could not decide.
            review.save()?;
            ran?;
            review.facts.checks =
                checks::known_results(&review.subject, &review.session, &review.facts.content);
        }
        Turn::RecordChecks => review.session.passes[position].record_checks(&review.facts),
        Turn::RunWitnesses => witnesses::run(review, position)?,
        Turn::StartLightRound => {
            let behaviour = review.session.changed_behaviour(position, &review.facts);
            start_light_round(
                &mut review.session.passes[position],
                &review.facts,
                &behaviour,
            );
        }
        Turn::Verdict => seal(review, position)?,
        Turn::Ask(_) | Turn::NeedsPerson => return Ok(false),
    }
    review.session.settle(&review.facts);
    review.save()?;
    Ok(true)
}

/// Takes the turns of one pass for as long as they are among `wanted`.
pub fn take_while(review: &mut Review, position: usize, wanted: &[Turn]) -> Result<()> {
    while let Some(turn) = wanted
        .iter()
        .find(|turn| review.turns().contains(&(position, **turn)))
    {
        take(review, position, *turn)?;
    }
    Ok(())
}
