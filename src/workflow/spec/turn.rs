//! A role's turn: its packet and folder go out, and its reply comes back. An agent run is both at once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::examine::Examined;
use super::reply::{self, VerifierReply};
use super::role::{Bounds, Role, holds_tests};
use super::work::Work;
use crate::agents::{Agent, Question, Sandbox};
use crate::error::fault;
use crate::git::RepoPath;
use crate::git::checkout::Checkout;
use crate::text::{name_some, sha256_hex};
use crate::workflow::Ruling;
use crate::workflow::layout::is_code;
use crate::workflow::trial::TestCommand;

/// What the command line adds to a step.
pub struct Options<'a> {
    pub request: String,
    pub command: Option<TestCommand>,
    pub timeout_seconds: u64,
    /// The revision to verify against.
    pub base: Option<String>,
    /// The paths to audit.
    pub audit: Option<Vec<RepoPath>>,
    pub progress: &'a dyn Fn(&str) -> Result<()>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub packet: Packet,
    pub spec_sha256: String,
    /// For a writer: each file that it was given, with its SHA-256.
    pub given: Vec<(RepoPath, String)>,
    pub examined: Option<Examined>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Packet {
    pub role: Role,
    pub prompt: String,
    pub folder: PathBuf,
    /// Where the role can see what it should not.
    pub warnings: Vec<String>,
}

impl Work<'_> {
    pub(super) fn bounds(&self) -> Bounds<'_> {
        Bounds {
            policy: &self.subject.policy,
            spec: &self.spec.pin.path,
        }
    }

    /// The role whose reply is awaited.
    pub fn awaited(&self) -> Option<Role> {
        self.note
            .turn
            .as_ref()
            .filter(|turn| turn.spec_sha256 == self.spec.pin.sha256)
            .map(|turn| turn.packet.role)
    }

    /// The packet for someone else to carry out. Asked again, it names the same folder, which may hold work.
    pub fn hand_out(&mut self, role: Role, options: &Options) -> Result<Result<Packet, Ruling>> {
        let is_repeat = self.awaited() == Some(role)
            && role != Role::Verifier
            && options.request.is_empty()
            && options.command.is_none();
        if let Some(turn) = self
            .note
            .turn
            .as_ref()
            .filter(|turn| is_repeat && turn.packet.folder.is_dir())
        {
            return Ok(Ok(turn.packet.clone()));
        }
        Ok(match self.prepare(role, options)? {
            Ok((turn, sandbox)) => Ok(self.open_turn(turn, sandbox)?),
            Err(refusal) => Err(refusal),
        })
    }

    pub fn ask(&mut self, role: Role, agent: &Agent, options: &Options) -> Result<Ruling> {
        let (turn, sandbox) = match self.prepare(role, options)? {
            Ok(prepared) => prepared,
            Err(refusal) => return Ok(refusal),
        };
        (options.progress)(&format!("{}: asking {}", role.name(), agent.name()))?;
        let schema =
            (role == Role::Verifier).then(|| schemars::schema_for!(VerifierReply).to_value());
        let question = Question {
            role: role.name(),
            prompt: &turn.packet.prompt,
            schema: schema.as_ref(),
        };
        let ((), answer) = agent.ask_parsed(&question, &sandbox, |text| match role {
            Role::Refiner => Ok(()),
            Role::TestWriter | Role::Implementer => reply::writer(text).map(drop),
            Role::Verifier => reply::rulings(text, &self.spec.document).map(drop),
        })?;
        self.open_turn(turn, sandbox)?;
        self.sync()?;
        self.submit(role, &answer.text, Some(agent.name()), options)
    }

    pub fn submit(
        &mut self,
        role: Role,
        reply: &str,
        agent: Option<&str>,
        options: &Options,
    ) -> Result<Ruling> {
        let next = format!(
            "run `crucible-gate spec next {}` for a new packet",
            self.name()
        );
        let turn = match self.note.turn.clone() {
            Some(turn) if turn.packet.role != role => {
                return Err(fault(
                    format!("the open packet is for the {}", turn.packet.role.name()),
                    next,
                ));
            }
            Some(turn) => turn,
            None => return Err(fault("no packet is waiting for a reply", next)),
        };
        if turn.spec_sha256 != self.spec.pin.sha256 {
            self.close_turn()?;
            return Ok(Ruling::refused(
                format!(
                    "the spec was edited while the {} worked, so its reply is void",
                    role.name()
                ),
                next,
            ));
        }
        let mut ruling = match &turn.examined {
            Some(examined) => self.conclude(examined, reply, agent, options)?,
            None => self.take_work(&turn, reply, options)?,
        };
        ruling.message.extend(
            turn.packet
                .warnings
                .iter()
                .map(|warning| format!("\nwarning: {warning}")),
        );
        self.sync()?;
        Ok(ruling)
    }

    fn prepare(
        &mut self,
        role: Role,
        options: &Options,
    ) -> Result<Result<(Turn, Sandbox), Ruling>> {
        if role != Role::Refiner && options.audit.is_none() {
            if let Some(refusal) = self.unless_approved()? {
                return Ok(Err(refusal));
            }
            self.note.command = options.command.clone().or(self.note.command.take());
        }
        if matches!(role, Role::TestWriter | Role::Implementer) {
            self.begin()?;
        }
        let (repo, target) = (self.subject.repo, &self.subject.change.target);
        let sees = |path: &RepoPath| role.sees(&self.bounds(), path);
        let turn = |prompt, warnings, given, examined| Turn {
            packet: Packet {
                role,
                prompt,
                folder: PathBuf::new(),
                warnings,
            },
            spec_sha256: self.spec.pin.sha256.clone(),
            given,
            examined,
        };
        if role == Role::Verifier {
            return Ok(match self.examine(options)? {
                Ok((examined, prompt)) => Ok((
                    turn(
                        prompt,
                        self.unseen_red(&examined),
                        Vec::new(),
                        Some(examined),
                    ),
                    Sandbox::for_reading(repo, target, sees)?,
                )),
                Err(refusal) => Err(refusal),
            });
        }
        let (mut given, mut exposed) = (BTreeMap::new(), Vec::new());
        for (path, entry) in repo
            .list(target, &[])?
            .into_iter()
            .filter(|(path, _)| sees(path))
        {
            let content = repo.content(&entry)?;
            if role == Role::Implementer && is_code(&path) && holds_tests(&content) {
                exposed.push(path.clone());
            }
            given.insert(path, sha256_hex(&content));
        }
        let not_blind = (!exposed.is_empty()).then(|| {
            format!(
                "the implementer is not blind to the tests inside {}",
                name_some(&exposed)
            )
        });
        let request = if role == Role::Refiner {
            options.request.as_str()
        } else {
            ""
        };
        let prompt = self.writer_prompt(role, &given.keys().collect::<Vec<_>>(), request)?;
        Ok(Ok((
            turn(
                prompt,
                Vec::from_iter(not_blind),
                Vec::from_iter(given),
                None,
            ),
            Sandbox::for_writing(repo, target, sees)?,
        )))
    }

    fn open_turn(&mut self, mut turn: Turn, sandbox: Sandbox) -> Result<Packet> {
        self.close_turn()?;
        turn.packet.folder = sandbox.keep();
        let packet = turn.packet.clone();
        self.note.turn = Some(turn);
        self.save_note()?;
        Ok(packet)
    }

    pub(super) fn close_turn(&mut self) -> Result<()> {
        let Some(turn) = self.note.turn.take() else {
            return Ok(());
        };
        self.save_note()?;
        Checkout::discard(&turn.packet.folder)
    }
}
