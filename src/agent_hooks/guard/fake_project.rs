//! The guard in a made-up project, with no I/O, for tests and fuzzing.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::surroundings::{Guard, Surroundings};
use crate::agent_hooks::payload::{Event, Payload};

struct Project;

impl Surroundings for Project {
    fn root(&self) -> &Path {
        Path::new("/p")
    }

    fn hooks_folder(&self) -> Result<Option<PathBuf>> {
        Ok(Some("/p/tools/hooks".into()))
    }

    fn git_alias(&self, name: &str) -> Result<Option<String>> {
        let aliases = [
            ("ci", "commit"),
            ("yolo", "!git add . && git commit -n"),
            ("loop", "loop"),
            ("l", "log"),
        ];
        Ok(aliases
            .iter()
            .find(|(alias, _)| *alias == name)
            .map(|(_, text)| (*text).to_owned()))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn is_gated(&self, folder: &Path) -> bool {
        ["/home/me", "/other"].map(Path::new).contains(&folder)
    }

    fn runs_the_gate(&self, path: &Path) -> bool {
        ["/p/lefthook.yml", "/p/.claude/settings.json"]
            .map(Path::new)
            .contains(&path)
    }
}

/// Whether a hook's input is denied.
pub fn guard_alone(input: &[u8]) -> Result<bool> {
    let guard = Guard {
        surroundings: &Project,
        folder: Path::new("/p"),
    };
    Ok(match Payload::parse(input)?.event {
        Event::BeforeCommand(line, _) => guard.command(&line)?.is_some(),
        Event::BeforeEdit(writes) => guard.edits(&writes)?.is_some(),
        _ => false,
    })
}
