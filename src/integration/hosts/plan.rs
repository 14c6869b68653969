//! Works out the edits to an agent tool's files, and whether those that are there call the gate.

use std::path::Path;

use anyhow::{Context, Result};

use super::guides::{self, MARK};
use super::hook_table::settings_path;
use super::host::Host;
use super::settings;
use crate::error::Advise;
use crate::files::read_if_present;

const PLUGIN: &str = include_str!("opencode.js");
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileEdit {
    /// From the top of the repository.
    pub path: String,
    /// `None` deletes the file.
    pub content: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Absent,
    Installed,
    Broken(String),
}

pub fn install(root: &Path, host: Host) -> Result<Vec<FileEdit>> {
    plan(root, host, |path, old| installed(host, path, old))
}

pub fn uninstall(root: &Path, host: Host) -> Result<Vec<FileEdit>> {
    plan(root, host, |path, old| match old {
        Some(old) if is_shared(host, path) => settings::remove(host, old),
        old => Ok(old.filter(|old| !old.contains(MARK)).map(str::to_owned)),
    })
}

/// What the user must still do in the tool itself.
pub fn after_install(host: Host) -> Option<&'static str> {
    match host {
        Host::Codex => Some(
            "Codex skips new hooks until you trust the project, and then the hooks under /hooks",
        ),
        Host::Gemini => Some("Gemini CLI runs a project's hooks only in a trusted folder"),
        Host::Copilot => Some("Copilot CLI runs a project's hooks only in a trusted folder"),
        Host::Claude | Host::Cursor | Host::Opencode => None,
    }
}

pub fn status(root: &Path, host: Host) -> Result<Status> {
    let path = settings_path(host);
    let Some(text) = read(root, path)?
        .filter(|text| text.contains("crucible-gate") && text.contains("agent-hook"))
    else {
        return Ok(Status::Absent);
    };
    if !is_shared(host, path) {
        return Ok(Status::Installed);
    }
    let local = if host == Host::Claude {
        read(root, ".claude/settings.local.json")?
    } else {
        None
    };
    Ok(match settings::verify(host, &text, local.as_deref()) {
        Ok(()) => Status::Installed,
        Err(error) => Status::Broken(format!("{path}: {error:#}")),
    })
}

/// Whether `new` is what `init --agent` makes of `old`, for any host, with nothing of `old` lost.
pub fn is_as_init_writes(path: &str, old: Option<&[u8]>, new: &[u8]) -> bool {
    let Ok(old) = old.map(str::from_utf8).transpose() else {
        return false;
    };
    let mut hosts = Host::ALL
        .into_iter()
        .filter(|host| paths(*host).iter().any(|own| own == path));
    hosts.any(|host| {
        let only_adds = old.is_none() || is_shared(host, path);
        only_adds
            && installed(host, path, old)
                .is_ok_and(|made| made.is_some_and(|made| made.as_bytes() == new))
    })
}

fn paths(host: Host) -> Vec<String> {
    let guides = guides::files(host).into_iter().map(|(path, _)| path);
    [settings_path(host).to_owned()]
        .into_iter()
        .chain(guides)
        .collect()
}

/// Whether the file is a JSON one that may hold the user's settings too.
fn is_shared(host: Host, path: &str) -> bool {
    host != Host::Opencode && path == settings_path(host)
}

fn installed(host: Host, path: &str, old: Option<&str>) -> Result<Option<String>> {
    if is_shared(host, path) {
        return settings::add(host, old.unwrap_or_default()).map(Some);
    }
    let guide = guides::files(host).into_iter().find(|(own, _)| own == path);
    let ours = guide.map_or(PLUGIN.to_owned(), |(_, text)| text);
    // A checkout may have converted the line ends of a file that is up to date.
    let kept = old.filter(|old| !old.contains(MARK) || old.replace("\r\n", "\n") == ours);
    Ok(Some(kept.map_or(ours, str::to_owned)))
}

fn plan(
    root: &Path,
    host: Host,
    change: impl Fn(&str, Option<&str>) -> Result<Option<String>>,
) -> Result<Vec<FileEdit>> {
    let mut edits = Vec::new();
    for path in paths(host) {
        let old = read(root, &path)?;
        let content = change(&path, old.as_deref()).with_context(|| format!("cannot edit {path}"));
        let content = content.advise(format!("correct {path}, then run the command again"))?;
        if content != old {
            edits.push(FileEdit { path, content });
        }
    }
    Ok(edits)
}

fn read(root: &Path, path: &str) -> Result<Option<String>> {
    let text = read_if_present(&root.join(path), LARGEST_FILE)?
        .map(String::from_utf8)
        .transpose();
    text.with_context(|| format!("cannot read {path}"))
        .advise("save it as UTF-8")
}
