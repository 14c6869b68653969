//! Takes a hook's input to the part that decides on its event.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::guard::{Denial, Guard};
use super::payload::{Event, Payload, Stop};
use super::reply::{Decision, Reply};
use super::workplace::Workplace;
use super::{feedback, start, stop};
use crate::error::Problem;
use crate::git::POLICY_FILE;
use crate::integration::hosts::Host;

/// A fault is an answer too, since a hook that merely fails lets the action through.
pub fn answer(host: Host, input: Result<Vec<u8>>) -> Reply {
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
    let decision = decide(&payload).unwrap_or_else(|error| match &payload.event {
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

fn decide(payload: &Payload) -> Result<Decision> {
    let place = Workplace::new(payload.folder.as_deref())?;
    let mut guard = Guard {
        surroundings: &place,
        folder: &place.folder,
    };
    match &payload.event {
        Event::BeforeCommand(line, folder) => {
            let folder = place.folder.join(folder.clone().unwrap_or_default());
            guard.folder = &folder;
            Ok(pass_unless(guard.command(line)?))
        }
        Event::BeforeEdit(writes) => Ok(pass_unless(guard.edits(writes)?)),
        Event::AfterEdit(writes) => feedback::after_edit(&place, writes),
        Event::Stop(stop) => stop_in_each(&place.folder, payload, stop),
        Event::Start => start::briefing(&place.folder).map(Decision::Brief),
        Event::Other => Ok(Decision::Nothing),
    }
}

/// The first refusal among the workspace's repositories, else the first notice.
fn stop_in_each(folder: &Path, payload: &Payload, stop: &Stop) -> Result<Decision> {
    let more = payload
        .more_folders
        .iter()
        .filter(|other| Some(*other) != payload.folder.as_ref() && other.is_dir())
        .map(PathBuf::as_path);
    let (mut decision, mut seen) = (Decision::Nothing, Vec::new());
    for folder in [folder].into_iter().chain(more) {
        let Some(repo) =
            Workplace::repo_at(folder)?.filter(|repo| !seen.contains(&repo.git_dir().to_owned()))
        else {
            continue;
        };
        // Another root that has no policy did not ask for the gate.
        if !seen.is_empty() && !repo.root()?.join(POLICY_FILE).exists() {
            continue;
        }
        seen.push(repo.git_dir().to_owned());
        match stop::on_stop(&repo, &payload.session, stop)? {
            Decision::KeepWorking(text) if seen.len() > 1 => {
                return Ok(Decision::KeepWorking(format!(
                    "In {}, {text}",
                    repo.root()?.display()
                )));
            }
            refusal @ Decision::KeepWorking(_) => return Ok(refusal),
            notice if decision == Decision::Nothing => decision = notice,
            _ => {}
        }
    }
    Ok(decision)
}

fn pass_unless(denial: Option<Denial>) -> Decision {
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
