//! Answers the hooks of agent tools. It is a guard rail, not a sandbox.

mod feedback;
mod guard;
mod host;
mod payload;
mod place;
mod reply;
mod shell;
mod stop;
mod writes;

use anyhow::Result;

#[cfg(any(test, fuzzing))]
pub use self::guard::imagined::guard_alone;
use self::guard::{Denial, Guard};
pub use self::host::Host;
use self::payload::{Event, Payload};
use self::place::Place;
use self::reply::Decision;
pub use self::reply::Reply;
use crate::error::Problem;
use crate::git::Repo;
use crate::report::{Gate, Report};

/// What the answers need from the layers above this one.
pub struct Gates {
    pub check_worktree: fn(&Repo, &[Gate]) -> Report,
    /// The text of the work tree's open checkpoints; empty when it has none.
    pub checkpoints: fn(&Repo) -> Result<String>,
}

/// A fault is an answer too, since a hook that merely fails lets the action through.
pub fn answer(host: Host, input: Result<Vec<u8>>, gates: &Gates) -> Reply {
    let payload = match input.and_then(|input| Payload::parse(&input)) {
        Ok(payload) => payload,
        Err(error) => {
            let reason = undecided(&error);
            return Reply {
                refusal: Some(reason.clone()),
                ..Decision::Deny(reason).reply(host)
            };
        }
    };
    let decision = decide(&payload, gates).unwrap_or_else(|error| match &payload.event {
        Event::BeforeCommand(..) | Event::BeforeEdit(_) => Decision::Deny(undecided(&error)),
        Event::AfterEdit(_) => Decision::Feedback(undecided(&error)),
        Event::Start => Decision::Brief(undecided(&error)),
        Event::Stop(stop) if stop.repeated == Some(false) => {
            Decision::KeepWorking(undecided(&error))
        }
        Event::Stop(_) | Event::Other => Decision::HandOver(undecided(&error)),
    });
    decision.reply(if payload.from_cursor {
        Host::Cursor
    } else {
        host
    })
}

fn decide(payload: &Payload, gates: &Gates) -> Result<Decision> {
    let place = Place::new(payload.folder.as_deref())?;
    let in_repo = |decide: &dyn Fn(&Repo) -> Result<Decision>| {
        Place::repo_at(&place.folder)?
            .as_ref()
            .map_or(Ok(Decision::Nothing), decide)
    };
    match &payload.event {
        Event::BeforeCommand(line, folder) => {
            let folder = place.folder.join(folder.clone().unwrap_or_default());
            Ok(verdict(
                Guard {
                    surroundings: &place,
                    folder: &folder,
                }
                .command(line)?,
            ))
        }
        Event::BeforeEdit(writes) => Ok(verdict(
            Guard {
                surroundings: &place,
                folder: &place.folder,
            }
            .edits(writes)?,
        )),
        Event::AfterEdit(writes) => feedback::after_edit(&place, writes, gates),
        Event::Stop(stop) => in_repo(&|repo| stop::on_stop(repo, &payload.session, stop, gates)),
        Event::Start => in_repo(&|repo| (gates.checkpoints)(repo).map(Decision::Brief)),
        Event::Other => Ok(Decision::Nothing),
    }
}

fn verdict(denial: Option<Denial>) -> Decision {
    denial.map_or(Decision::Pass, |Denial { cause, instead }| {
        Decision::Deny(format!("crucible-gate denied this: {cause}. {instead}"))
    })
}

fn undecided(error: &anyhow::Error) -> String {
    let Problem { message, help } = error.into();
    crate::text::printable_block(&format!(
        "crucible-gate could not decide: {message}. To go on, {help}."
    ))
    .into_owned()
}
