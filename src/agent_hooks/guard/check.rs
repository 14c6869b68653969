//! Takes a command line apart, and hands each program in it to the check that knows it.

use anyhow::Result;

use super::denial::{Denial, first_denial};
use super::git::{self, Effect};
use super::surroundings::Guard;
use super::{files, programs};
use crate::agent_hooks::writes::{self, FileWrite};
use crate::syntax::shell::{self, Invocation};

const DEEPEST_ALIAS: usize = 5;

impl Guard<'_> {
    pub(in crate::agent_hooks) fn command(&self, line: &str) -> Result<Option<Denial>> {
        self.script(
            line,
            &Invocation {
                folder: self.folder.to_owned(),
                ..Invocation::default()
            },
            0,
        )
    }

    pub(in crate::agent_hooks) fn edits(&self, writes: &[FileWrite]) -> Result<Option<Denial>> {
        first_denial(writes, |write| files::edit(self, write))
    }

    /// `depth` counts the git aliases and `--exec` options that led here.
    fn script(&self, line: &str, caller: &Invocation, depth: usize) -> Result<Option<Denial>> {
        match shell::read(line, caller) {
            Ok(commands) => first_denial(&commands, |command| self.invocation(command, depth)),
            Err(error) => Ok(Some(Denial {
                cause: format!("the command cannot be checked: {error:#}"),
                instead: "Split it into simpler commands.",
            })),
        }
    }

    fn invocation(&self, command: &Invocation, depth: usize) -> Result<Option<Denial>> {
        if let Some(denial) = programs::check(command).or(files::command(self, command)?) {
            return Ok(Some(denial));
        }
        match command.program() {
            "git" => match git::check(self, command)? {
                Effect::Decided(denial) => Ok(denial),
                Effect::Runs { .. } if depth >= DEEPEST_ALIAS => Ok(Some(Denial {
                    cause: "the git aliases nest too deeply to check".into(),
                    instead: "Spell the command out.",
                })),
                Effect::Runs { script, caller } => self.script(&script, &caller, depth + 1),
            },
            "apply_patch" => self.edits(&writes::of_patch(
                command.arguments().first().unwrap_or(&command.input),
            )),
            _ => Ok(None),
        }
    }
}
