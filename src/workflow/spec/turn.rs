//! A role's turn: its packet and folder go out, and its reply comes back. An agent run is both at once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::local::{Packet, Turn};
use super::options::Options;
use super::reply::{self, VerifierReply};
use super::role::{Role, holds_tests};
use super::state::SpecState;
use super::{examine, prompt, span, stage, verify, writing};
use crate::agents::{Agent, Question, Sandbox};
use crate::error::fault;
use crate::text::{name_some, sha256_hex};
use crate::workflow::StepResult;
use crate::workflow::layout::is_code;

/// The packet for someone else to carry out. Asked again, it names the same folder, which may hold work.
pub fn hand_out(
    state: &mut SpecState,
    role: Role,
    options: &Options,
) -> Result<Result<Packet, StepResult>> {
    let is_repeat = state.awaited() == Some(role)
        && role != Role::Verifier
        && options.request.is_empty()
        && options.command.is_none();
    if is_repeat
        && let Some(turn) = &state.note.turn
        && turn.packet.folder.is_dir()
    {
        return Ok(Ok(turn.packet.clone()));
    }
    Ok(match prepare(state, role, options)? {
        Ok((turn, sandbox)) => Ok(open_turn(state, turn, sandbox)?),
        Err(refusal) => Err(refusal),
    })
}

/// Has an agent take the turn.
pub fn ask(
    state: &mut SpecState,
    role: Role,
    agent: &Agent,
    options: &Options,
) -> Result<StepResult> {
    let (turn, sandbox) = match prepare(state, role, options)? {
        Ok(prepared) => prepared,
        Err(refusal) => return Ok(refusal),
    };
    (options.progress)(&format!("{}: asking {}", role.name(), agent.name()))?;
    let schema = match role {
        Role::Verifier => Some(schemars::schema_for!(VerifierReply).to_value()),
        _ => None,
    };
    let question = Question {
        role: role.name(),
        prompt: &turn.packet.prompt,
        schema: schema.as_ref(),
    };
    let ((), answer) = agent.ask_parsed(&question, &sandbox, |text| match role {
        Role::Refiner => Ok(()),
        Role::TestWriter | Role::Implementer => reply::writer(text).map(drop),
        Role::Verifier => reply::rulings(text, &state.spec.document).map(drop),
    })?;
    open_turn(state, turn, sandbox)?;
    state.sync()?;
    submit(state, role, &answer.text, Some(agent.name()), options)
}

pub fn submit(
    state: &mut SpecState,
    role: Role,
    reply: &str,
    agent: Option<&str>,
    options: &Options,
) -> Result<StepResult> {
    let next = format!(
        "run `crucible-gate spec next {}` for a new packet",
        state.name()
    );
    let turn = match state.note.turn.clone() {
        Some(turn) if turn.packet.role != role => {
            return Err(fault(
                format!("the open packet is for the {}", turn.packet.role.name()),
                next,
            ));
        }
        Some(turn) => turn,
        None => return Err(fault("no packet is waiting for a reply", next)),
    };
    if turn.spec_sha256 != state.spec.pin.sha256 {
        state.close_turn()?;
        return Ok(StepResult::refused(
            format!(
                "the spec was edited while the {} worked, so its reply is void",
                role.name()
            ),
            next,
        ));
    }
    let mut result = match &turn.examined {
        Some(examined) => verify::conclude(state, examined, reply, agent, options)?,
        None => writing::take_work(state, &turn, reply, options)?,
    };
    result.message.extend(
        turn.packet
            .warnings
            .iter()
            .map(|warning| format!("\nwarning: {warning}")),
    );
    state.sync()?;
    Ok(result)
}

fn prepare(
    state: &mut SpecState,
    role: Role,
    options: &Options,
) -> Result<Result<(Turn, Sandbox), StepResult>> {
    if role != Role::Refiner && options.audit.is_none() {
        if let Some(refusal) = stage::refusal_if_unapproved(state)? {
            return Ok(Err(refusal));
        }
        state.note.command = options.command.clone().or(state.note.command.take());
    }
    if matches!(role, Role::TestWriter | Role::Implementer) {
        span::begin(state)?;
    }
    match role {
        Role::Verifier => verifier_turn(state, options),
        _ => writer_turn(state, role, options).map(Ok),
    }
}

fn verifier_turn(
    state: &SpecState,
    options: &Options,
) -> Result<Result<(Turn, Sandbox), StepResult>> {
    let (examined, prompt) = match examine::examine(state, options)? {
        Ok(shown) => shown,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let mut turn = new_turn(state, Role::Verifier, prompt);
    if state.tests.is_none() && examined.audit.is_none() {
        let warning = "no test was seen to fail without this code";
        turn.packet.warnings.push(warning.to_owned());
    }
    turn.examined = Some(examined);
    let (repo, target) = (state.subject.repo, &state.subject.change.target);
    let sandbox = Sandbox::for_reading(repo, target, |path| {
        Role::Verifier.sees(&state.role_scope(), path)
    })?;
    Ok(Ok((turn, sandbox)))
}

fn writer_turn(state: &SpecState, role: Role, options: &Options) -> Result<(Turn, Sandbox)> {
    let (repo, target) = (state.subject.repo, &state.subject.change.target);
    let (mut given, mut with_tests) = (BTreeMap::new(), Vec::new());
    for (path, entry) in repo.list(target, &[])? {
        if !role.sees(&state.role_scope(), &path) {
            continue;
        }
        let content = repo.content(&entry)?;
        if role == Role::Implementer && is_code(&path) && holds_tests(&content) {
            with_tests.push(path.clone());
        }
        given.insert(path, sha256_hex(&content));
    }
    let request = match role {
        Role::Refiner => options.request.as_str(),
        _ => "",
    };
    let prompt = prompt::for_writer(state, role, &given.keys().collect::<Vec<_>>(), request)?;
    let mut turn = new_turn(state, role, prompt);
    turn.given = Vec::from_iter(given);
    if !with_tests.is_empty() {
        let files = name_some(&with_tests);
        turn.packet.warnings.push(format!(
            "the implementer is not blind to the tests inside {files}"
        ));
    }
    let sandbox = Sandbox::for_writing(repo, target, |path| role.sees(&state.role_scope(), path))?;
    Ok((turn, sandbox))
}

fn new_turn(state: &SpecState, role: Role, prompt: String) -> Turn {
    Turn {
        packet: Packet {
            role,
            prompt,
            folder: PathBuf::new(),
            warnings: Vec::new(),
        },
        spec_sha256: state.spec.pin.sha256.clone(),
        given: Vec::new(),
        examined: None,
    }
}

fn open_turn(state: &mut SpecState, mut turn: Turn, sandbox: Sandbox) -> Result<Packet> {
    state.close_turn()?;
    turn.packet.folder = sandbox.keep();
    let packet = turn.packet.clone();
    state.note.turn = Some(turn);
    state.save_note()?;
    Ok(packet)
}
