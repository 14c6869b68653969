//! `crucible-gate spec`

mod args;
mod lint;
mod status;

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use serde_json::json;

pub use args::Args;

use super::output::{Exit, Output, tell};
use super::workflow::{CommandArgs, lock, progress, report, work_tree};
use crate::agents::Roster;
use crate::error::fault;
use crate::files::read_input;
use crate::git::{Repo, Snapshot};
use crate::text::{decode, printable, printable_block};
use crate::workflow::StepResult;
use crate::workflow::Workflow;
use crate::workflow::command::{DEFAULT_TIMEOUT_SECONDS, TestCommand};
use crate::workflow::spec::{
    self, Options, Packet, Role, SpecState, Stage, file, red, reply, stage, turn,
};
use args::{Agents, Command, Named, Request};

struct SpecCommand<'a> {
    repo: &'a Repo,
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    let output = args.output;
    if let Command::Lint { specs } = &args.command {
        return lint::run(specs, output);
    }
    let repo = &Repo::discover()?;
    // Read first: a slow writer must not keep other commands waiting for the lock.
    let reply = match &args.command {
        Command::Submit { operands, .. } => operands
            .last()
            .map(|file| read_input(Path::new(file), reply::MAX_BYTES))
            .transpose()?,
        _ => None,
    };
    let _lock = match args.command {
        Command::Status(_) => None,
        _ => Some(lock(repo, Workflow::Spec)?),
    };
    SpecCommand { repo, output }.carry_out(args.command, &decode(&reply.unwrap_or_default())?)
}

impl<'a> SpecCommand<'a> {
    fn carry_out(&self, command: Command, reply: &str) -> Result<Exit> {
        match command {
            Command::Lint { specs } => lint::run(&specs, self.output),
            Command::Status(spec) => {
                status::run(work_tree(self.repo)?, spec.name.as_deref(), self.output)
            }
            Command::New(request) => self.create(&request),
            Command::Abort(spec) => self.step(&spec, spec::abort),
            Command::Approve { spec, yes, later } => {
                self.step(&spec, |work| spec::approve(work, yes, later))
            }
            Command::Refine { request, agents } => {
                let (work, options) = self.find_or_create(&request, None)?;
                self.role(work, Role::Refiner, &agents, &options)
            }
            Command::Tests {
                spec,
                agents,
                command,
            } => self.tests(self.find(&spec)?, &agents, &self.options(Some(command))?),
            Command::Implement { spec, agents } => self.role(
                self.find(&spec)?,
                Role::Implementer,
                &agents,
                &self.options(None)?,
            ),
            Command::Verify {
                spec,
                all,
                base,
                agents,
                command,
            } => {
                let paths = all
                    .iter()
                    .map(|path| self.repo.path_from_argument(path))
                    .collect::<Result<Vec<_>>>()?;
                let options = Options {
                    base,
                    audit: (!paths.is_empty()).then_some(paths),
                    ..self.options(Some(command))?
                };
                self.role(self.find(&spec)?, Role::Verifier, &agents, &options)
            }
            Command::Run {
                request,
                agents,
                yes,
                command,
            } => {
                let (work, options) = self.find_or_create(&request, Some(command))?;
                self.advance(work, &agents, yes, &options)
            }
            Command::Next {
                spec,
                role,
                command,
            } => self.next(self.find(&spec)?, role, &self.options(Some(command))?),
            Command::Submit {
                operands,
                role,
                command,
            } => {
                let (spec, options) = (
                    Named {
                        name: operands.into_iter().rev().nth(1),
                    },
                    self.options(Some(command))?,
                );
                self.step(&spec, |work| {
                    turn::submit(work, role, reply, None, &options)
                })
            }
        }
    }

    fn find(&self, spec: &Named) -> Result<SpecState<'a>> {
        spec::find(work_tree(self.repo)?, spec.name.as_deref())
    }

    fn options(&self, command: Option<CommandArgs>) -> Result<Options<'static>> {
        let (words, timeout_seconds) = command
            .map_or((Vec::new(), DEFAULT_TIMEOUT_SECONDS), |command| {
                (command.words, command.timeout)
            });
        let command = TestCommand::typed(self.repo, words)?;
        Ok(Options {
            request: String::new(),
            command,
            timeout_seconds,
            base: None,
            audit: None,
            progress: &progress,
        })
    }

    fn create(&self, request: &Request) -> Result<Exit> {
        let name = request
            .spec
            .name
            .clone()
            .or(Some(request.text()).filter(|text| !text.is_empty()));
        let name = name
            .ok_or_else(|| fault("the spec needs a name", "run `crucible-gate spec new NAME`"))?;
        let path = file::locate(&work_tree(self.repo)?, &name)?;
        file::create(self.repo, &path, &request.seed())?;
        self.conclude(
            &SpecState::at(work_tree(self.repo)?, &path)?,
            &StepResult::passed(format!("wrote {path}")),
        )
    }

    /// A new spec holds its request; an existing one hands it to the refiner.
    fn find_or_create(
        &self,
        request: &Request,
        command: Option<CommandArgs>,
    ) -> Result<(SpecState<'a>, Options<'static>)> {
        let (mut options, seed) = (self.options(command)?, request.seed());
        let path = request
            .spec
            .name
            .as_deref()
            .map(|name| file::locate(&work_tree(self.repo)?, name))
            .transpose()?;
        match path {
            Some(path) if !seed.request.is_empty() && !file::exists(self.repo, &path)? => {
                file::create(self.repo, &path, &seed)?
            }
            _ => options.request = request.text(),
        }
        Ok((self.find(&request.spec)?, options))
    }

    fn step(
        &self,
        spec: &Named,
        step: impl FnOnce(&mut SpecState<'a>) -> Result<StepResult>,
    ) -> Result<Exit> {
        let mut work = self.find(spec)?;
        let result = step(&mut work)?;
        self.conclude(&work, &result)
    }

    fn conclude(&self, work: &SpecState, result: &StepResult) -> Result<Exit> {
        let status = status::SpecStatus::of(work)?;
        report(self.output, result, json!(status), Some(&status.next))
    }

    fn roster(&self, work: &SpecState, agents: &Agents) -> Result<Roster<'a>> {
        Roster::load(
            self.repo,
            &work.subject.policy,
            &Snapshot::from(self.repo.head()),
            &agents.agent,
        )
    }

    fn role(
        &self,
        mut work: SpecState,
        role: Role,
        agents: &Agents,
        options: &Options,
    ) -> Result<Exit> {
        let roster = self.roster(&work, agents)?;
        if !roster.has_agent_for(role.name()) {
            return self.next(work, Some(role), options);
        }
        let result = turn::ask(&mut work, role, &roster.agent_for(role.name())?, options)?;
        self.conclude(&work, &result)
    }

    /// Tests that are written already need no writer, unless one is asked for by name.
    fn tests(&self, mut work: SpecState, agents: &Agents, options: &Options) -> Result<Exit> {
        let has_no_writer = options.command.is_some()
            && !self
                .roster(&work, agents)?
                .has_agent_for(Role::TestWriter.name());
        if !agents.agent.is_empty() || !(has_no_writer || red::has_new_tests(&work)?) {
            return self.role(work, Role::TestWriter, agents, options);
        }
        let result = red::record_failing_tests(&mut work, options)?;
        self.conclude(&work, &result)
    }

    fn next(&self, mut work: SpecState, role: Option<Role>, options: &Options) -> Result<Exit> {
        let stage = stage::of(&work)?;
        let packet = match role
            .or(work.awaited().filter(|role| *role != Role::Verifier))
            .or(stage.role())
        {
            Some(role) => turn::hand_out(&mut work, role, options)?,
            None if stage == Stage::Verified => Err(StepResult::passed(format!(
                "spec `{}` is verified",
                work.name()
            ))),
            None => Err(stage::needs_a_person(&work, stage)?),
        };
        match packet {
            Ok(packet) => self.print_packet(&work, &packet),
            Err(mut result) => {
                result
                    .details
                    .extend(["role", "prompt"].map(|key| (key.to_owned(), json!(null))));
                self.conclude(&work, &result)
            }
        }
    }

    fn print_packet(&self, work: &SpecState, packet: &Packet) -> Result<Exit> {
        let (name, role, folder) = (
            work.name(),
            packet.role.name(),
            packet.folder.to_string_lossy(),
        );
        let submit = format!("crucible-gate spec submit {name} --role {role} FILE");
        let result = json!({
            "status": "waiting", "name": name, "role": role, "folder": folder, "submit": submit, "warnings": packet.warnings, "prompt": packet.prompt,
        });
        self.output
            .emit(&result, || printable_block(&packet.prompt).into_owned())?;
        let warnings: String = packet
            .warnings
            .iter()
            .map(|warning| format!("warning: {warning}\n"))
            .collect();
        tell(&format!(
            "{warnings}next: give this packet to a fresh {role} that works in {}\n  then: {submit}",
            printable(&folder)
        ))?;
        Ok(Exit::Passed)
    }

    fn advance(
        &self,
        mut work: SpecState,
        agents: &Agents,
        yes: bool,
        options: &Options,
    ) -> Result<Exit> {
        let roster = self.roster(&work, agents)?;
        let result = spec::advance(
            &mut work,
            &roster,
            options,
            yes || std::io::stdin().is_terminal(),
            yes,
        )?;
        if !result.passed
            || work.subject.policy.review.require == crate::policy::review::Require::Off
        {
            return self.conclude(&work, &result);
        }
        progress(&result.message)?;
        self.review(agents)
    }

    /// Without `--fix`: a developer would see the tests, and its edits would outdate the verification.
    fn review(&self, agents: &Agents) -> Result<Exit> {
        #[derive(Parser)]
        struct Review {
            #[command(flatten)]
            args: super::review::Args,
        }
        let format = self
            .output
            .format
            .to_possible_value()
            .map(|format| format!("--format={}", format.get_name()));
        let agents = agents.agent.iter().map(|agent| format!("--agent={agent}"));
        let words = ["review", "run", "--worktree"]
            .map(String::from)
            .into_iter()
            .chain(format)
            .chain(agents);
        super::review::run(Review::try_parse_from(words)?.args)
    }
}
