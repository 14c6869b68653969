//! Takes a command line apart, and hands each program in it to the check that knows it.

use anyhow::Result;

use super::denial::{Denial, first_denial};
use super::git::{self, Effect};
use super::surroundings::Guard;
use super::wrapped::{self, Wrapped};
use super::{files, programs};
use crate::agent_hooks::writes::{self, FileWrite};
use crate::syntax::shell::{self, Invocation, powershell};

const DEEPEST_ALIAS: usize = 5;

impl Guard<'_> {
    pub(in crate::agent_hooks) fn command(&self, line: &str) -> Result<Option<Denial>> {
        let caller = Invocation {
            folder: self.folder.to_owned(),
            ..Invocation::default()
        };
        // On Windows, hosts give PowerShell to tools of any name, so a line that may be either is read both ways.
        let mut readings = vec![line.to_owned()];
        if powershell::looks_like_powershell(line) {
            readings.push(powershell::as_sh(line));
        }
        first_denial(readings, |script| self.script(&script, &caller, 0))
    }

    pub(in crate::agent_hooks) fn edits(&self, writes: &[FileWrite]) -> Result<Option<Denial>> {
        first_denial(writes, |write| files::edit(self, write))
    }

    /// `depth` counts the git aliases and `--exec` options that led here.
    fn script(&self, line: &str, caller: &Invocation, depth: usize) -> Result<Option<Denial>> {
        if depth > DEEPEST_ALIAS {
            return Ok(Some(too_deep()));
        }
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
                Effect::Runs { script, caller } => self.script(&script, &caller, depth + 1),
            },
            "apply_patch" => self.edits(&writes::of_patch(
                command.arguments().first().unwrap_or(&command.input),
            )),

            _ => first_denial(wrapped::within(command), |inner| match inner {
                Wrapped::Command(inner) => self.invocation(&inner, depth + 1),
                Wrapped::Script(script) => self.script(&script, command, depth + 1),
            }),
        }
    }
}

fn too_deep() -> Denial {
    Denial {
        cause: "the git aliases or wrappers nest too deeply to check".into(),
        instead: "Spell the command out.",
    }
}
