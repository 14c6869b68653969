//! Decides whether a shell command or an edit is a way round the gate. It does no I/O itself.

mod files;
mod git;
mod paths;
mod programs;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::writes::{self, FileWrite};
use crate::syntax::shell::{self, Invocation};

/// What the guard may need to know of the repository. Each answer is asked for only when needed.
pub(super) trait Surroundings {
    /// The top of the project.
    fn root(&self) -> &Path;
    /// What `core.hooksPath` names.
    fn hooks_folder(&self) -> Result<Option<PathBuf>>;
    fn git_alias(&self, name: &str) -> Result<Option<String>>;
    /// The path with symbolic links followed, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// Whether the file exists and names the gate.
    fn runs_the_gate(&self, path: &Path) -> bool;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Denial {
    pub(super) cause: String,
    pub(super) instead: &'static str,
}

const FIX_IT: &str = "Run `crucible-gate check`, fix what it reports, and let the hooks run. \
    If the gate is wrong, stop and ask a person.";
const ASK_A_PERSON: &str =
    "Only a person may do this: stop, and tell the user what you need and why.";

pub(super) struct Guard<'a> {
    pub(super) surroundings: &'a dyn Surroundings,
    /// Where the agent is working.
    pub(super) folder: &'a Path,
}

impl Guard<'_> {
    pub(super) fn command(&self, line: &str) -> Result<Option<Denial>> {
        self.script(
            line,
            &Invocation {
                folder: self.folder.to_owned(),
                ..Invocation::default()
            },
            0,
        )
    }

    pub(super) fn edits(&self, writes: &[FileWrite]) -> Result<Option<Denial>> {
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
            "git" => git::check(self, command, depth),
            "apply_patch" => self.edits(&writes::of_patch(
                command.arguments().first().unwrap_or(&command.input),
            )),
            _ => Ok(None),
        }
    }
}

fn first_denial<T>(
    items: impl IntoIterator<Item = T>,
    check: impl Fn(T) -> Result<Option<Denial>>,
) -> Result<Option<Denial>> {
    items
        .into_iter()
        .find_map(|item| check(item).transpose())
        .transpose()
}

#[cfg(any(test, fuzzing))]
pub mod fake_project;
#[cfg(test)]
mod tests;
