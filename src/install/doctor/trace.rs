//! Follows each hook from git, through its manager, to the gate. Nothing is run.

use std::path::Path;

use anyhow::Result;

use crate::git::hooks::Event;
use crate::install::hook_file::{LEGACY, is_executable, read_hook, with_suffix};
use crate::install::shim;
use crate::install::shim_text::program_in;
use crate::install::site::{Author, Site, about};
use crate::integration::{Firing, framework, lefthook, script};

pub const REINSTALL: &str = "run `crucible-gate init`";

/// The file that decides whether the gate runs, and what it decides.
pub struct Trace {
    pub file: String,
    pub firing: Firing,
    /// What mends it, if `init` does not.
    pub cure: Option<String>,
    /// The program that a shim names.
    pub program: Option<String>,
}

impl Trace {
    fn new(file: impl Into<String>, firing: Firing) -> Self {
        Self {
            file: file.into(),
            firing,
            cure: None,
            program: None,
        }
    }

    fn dead(file: impl Into<String>, cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self {
            cure: Some(cure.into()),
            ..Self::new(file, Firing::Dead(cause.into()))
        }
    }

    /// For a file of the user's own, which `init` would leave as it is.
    fn mended_by_hand(self) -> Self {
        if !matches!(self.firing, Firing::Dead(_) | Firing::NotLast) {
            return self;
        }
        let cure = format!(
            "take the gate's lines out of {}, then {REINSTALL}",
            self.file
        );
        Self {
            cure: Some(cure),
            ..self
        }
    }

    pub fn is_through_framework(&self) -> bool {
        framework::CONFIGS.contains(&self.file.as_str())
    }

    pub fn fires(&self) -> bool {
        matches!(self.firing, Firing::Last | Firing::NotLast)
    }
}

pub fn trace(site: &Site, event: Event) -> Result<Trace> {
    let hook = site.hook(event);
    let direct = trace_file(site, event, &hook)?;
    if !is_executable(&hook) {
        return Ok(direct);
    }
    match site.author(&hook)? {
        Author::Framework => {
            let legacy = trace_file(site, event, &with_suffix(&hook, LEGACY))?;
            let listed = trace_framework(site, event, direct)?;
            Ok(match (legacy.fires(), event) {
                (true, Event::Push) => legacy,
                (true, _) if !listed.fires() => Trace {
                    firing: Firing::NotLast,
                    ..legacy
                },
                _ => listed,
            })
        }
        Author::Lefthook => trace_lefthook(site, event, direct),
        Author::Husky => trace_husky(site, event, direct),
        Author::Other => Ok(if site.script_for(event)?.is_some() {
            direct.mended_by_hand()
        } else {
            direct
        }),
        Author::Nobody | Author::Gate => Ok(direct),
    }
}

fn trace_file(site: &Site, event: Event, hook: &Path) -> Result<Trace> {
    let file = site.shown(hook);
    let Some(text) = read_hook(hook)? else {
        return Ok(Trace::new(file, Firing::Absent));
    };
    let firing = if !is_executable(hook) {
        Firing::Dead("it is not executable, so git skips it".to_owned())
    } else if text
        .lines()
        .next()
        .is_some_and(|first| first.starts_with("#!"))
        && text.contains("\r\n")
        && cfg!(unix)
    {
        Firing::Dead("it has Windows line ends, so it cannot start".to_owned())
    } else {
        shim::firing(&text, event)
    };
    Ok(Trace {
        program: program_in(&text),
        ..Trace::new(file, firing)
    })
}

fn trace_framework(site: &Site, event: Event, otherwise: Trace) -> Result<Trace> {
    let Some((path, text)) = site.framework_config()? else {
        return Ok(otherwise);
    };
    let skips = |name: &&str| {
        variable(name)
            .split(',')
            .any(|id| id.trim() == framework::id(event))
    };
    if let Some(name) = ["SKIP", "PREK_SKIP"].into_iter().find(skips) {
        return Ok(Trace::dead(
            path,
            format!("{name} names the gate"),
            format!("unset {name}"),
        ));
    }
    let firing = about(&path, framework::firing(&path, &text, event))?;
    Ok(Trace::new(path, firing))
}

fn trace_lefthook(site: &Site, event: Event, otherwise: Trace) -> Result<Trace> {
    let Some((path, data)) = site.lefthook_settings()? else {
        return Ok(otherwise);
    };
    if matches!(variable("LEFTHOOK").as_str(), "0" | "false") {
        return Ok(Trace::dead(
            path,
            "LEFTHOOK turns all hooks off",
            "unset LEFTHOOK",
        ));
    }
    if variable("LEFTHOOK_EXCLUDE").contains("crucible-gate") {
        return Ok(Trace::dead(
            path,
            "LEFTHOOK_EXCLUDE names the gate",
            "unset LEFTHOOK_EXCLUDE",
        ));
    }
    let own = site.lefthook_file("lefthook-local")?;
    let mut layers = own
        .iter()
        .map(|(path, data)| (path, data))
        .chain([(&path, &data)]);
    if let Some((path, _)) = layers.find(|(_, data)| lefthook::is_skipped(data, event)) {
        return Ok(Trace::dead(
            path,
            "the hook or the gate is skipped",
            "take out the `skip` or `exclude_tags` line",
        ));
    }
    let listed = Trace::new(&path, lefthook::firing(&data, event)).mended_by_hand();
    let script = lefthook::script_path(&data, event)
        .map(|path| trace_script(site, event, path))
        .transpose()?;
    Ok(script
        .filter(|script| script.firing != Firing::Last)
        .unwrap_or(listed))
}

fn trace_husky(site: &Site, event: Event, otherwise: Trace) -> Result<Trace> {
    match site.script_for(event)? {
        Some(path) if variable("HUSKY") == "0" => Ok(Trace::dead(
            path,
            "HUSKY=0 turns all hooks off",
            "unset HUSKY",
        )),
        Some(path) => trace_script(site, event, path),
        None => Ok(otherwise),
    }
}

fn trace_script(site: &Site, event: Event, path: String) -> Result<Trace> {
    let firing = script::firing(&site.read(&path)?.unwrap_or_default(), event);
    Ok(Trace::new(path, firing).mended_by_hand())
}

fn variable(name: &str) -> String {
    std::env::var_os(name)
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
