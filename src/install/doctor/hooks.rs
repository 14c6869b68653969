//! Whether each hook runs the gate: what reading it shows, put to the test by firing it.

use std::path::Path;

use anyhow::Result;

use super::check::Check;
use super::fire::{Fired, fire};
use super::trace::{REINSTALL, Trace, trace};
use crate::error::Problem;
use crate::git::hooks::Event;
use crate::install::hook_file::is_executable;
use crate::install::site::{Folder, PROGRAM_SETTING, Site};
use crate::install::work_trees;
use crate::integration::{Firing, lefthook, simple_git_hooks};

/// Firing takes a moment, so only `doctor` does it for a hook that reads well.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fire {
    Always,
    IfInDoubt,
}

pub fn check(site: &Site, event: Event, when: Fire) -> Result<Check> {
    let name = event.name();
    let trace = trace(site, event)?;
    let (file, cure) = (&trace.file, trace.cure.as_deref().unwrap_or(REINSTALL));
    let message = match &trace.firing {
        Firing::Absent => return absent(site, event, file),
        Firing::Dead(cause) => return Ok(Check::problem(name, format!("{file}: {cause}"), cure)),
        _ if !finds_program(site, &trace)? => {
            return Ok(Check::problem(
                name,
                format!("{file} cannot find the crucible-gate program"),
                REINSTALL,
            ));
        }
        Firing::NotLast if event == Event::Commit => {
            let cause = format!(
                "the gate is not last in {file}, so a later step can change what it judged"
            );
            return Ok(Check::problem(name, cause, cure));
        }
        Firing::NotLast => format!("runs the gate, through {file}"),
        Firing::Last => format!("runs the gate last, through {file}"),
    };
    if when == Fire::IfInDoubt {
        return Ok(Check::ok(name, message));
    }
    Ok(match fire(site, event)? {
        Fired::Refused => Check::ok(name, message),
        Fired::Unclear(cause) => Check::ok(
            name,
            format!("{message}; that is only read, because {cause}"),
        ),
        Fired::Passed(output) => Check::problem(
            name,
            format!(
                "{file} names the gate, but fired in a scratch repository, the hook let a shortcut through{output}"
            ),
            format!(
                "mend what ends {} early, or what ignores the gate's answer",
                site.shown(&site.hook(event))
            ),
        ),
    })
}

/// A wrapper may reach the gate by a way that reading does not follow.
fn absent(site: &Site, event: Event, file: &str) -> Result<Check> {
    let name = event.name();
    if fire(site, event)? == Fired::Refused {
        return Ok(Check::ok(
            name,
            format!("runs the gate, through {}", site.shown(&site.hook(event))),
        ));
    }
    if site.folder == Folder::Shared {
        let Problem { message, help } = (&site.shared_folder_fault()).into();
        return Ok(Check::problem(
            name,
            format!("{message}, and its hook does not run the gate"),
            help,
        ));
    }
    Ok(Check::problem(
        name,
        format!("{file} does not run the gate"),
        REINSTALL,
    ))
}

fn finds_program(site: &Site, trace: &Trace) -> Result<bool> {
    let mut named = trace
        .program
        .clone()
        .into_iter()
        .chain(site.repo.config(PROGRAM_SETTING)?);
    Ok(which::which("crucible-gate").is_ok() || named.any(|path| is_executable(Path::new(&path))))
}

/// What weakens a hook that does fire.
pub fn advice(site: &Site) -> Result<Vec<Check>> {
    let mut found = Vec::new();
    let push = trace(site, Event::Push)?;
    if push.fires() && push.is_through_framework() {
        found.push(Check::advice(
            "pre-push",
            "the hook manager shows the gate only the first pushed ref",
            REINSTALL,
        ));
    }
    if let Some((path, data)) = site.lefthook_settings()? {
        for event in Event::LOCAL {
            let advice =
                |(cause, cure)| Check::advice(event.name(), format!("{path}: {cause}"), cure);
            found.extend(lefthook::weakness(&data, event).map(advice));
        }
    }
    Ok(found)
}

/// Hooks that the next `npm install` will take away.
pub fn short_lived(site: &Site) -> Result<Vec<Check>> {
    let mut found = Vec::new();
    let Some(path) = &site.npm()?.simple_git_hooks else {
        return Ok(found);
    };
    let text = site.read(path)?.unwrap_or_default();
    for event in Event::LOCAL
        .into_iter()
        .filter(|event| !simple_git_hooks::calls_gate(&text, *event))
    {
        let name = event.name();
        let arguments = if event == Event::Push { r#" "$@""# } else { "" };
        found.push(Check::problem(
            name,
            format!("simple-git-hooks will remove the gate's {name} hook at the next install, because {path} does not call it"),
            format!("end the {name} command there with `crucible-gate hook {name}{arguments}`"),
        ));
    }
    Ok(found)
}

pub fn work_trees_without_hooks(site: &Site) -> Result<Vec<Check>> {
    let mut found = Vec::new();
    for other in work_trees::others(site)? {
        if !is_executable(&Site::survey(&other)?.hook(Event::Commit)) {
            let cause = format!("the work tree {} has no hooks", other.root()?.display());
            found.push(Check::problem("hooks", cause, REINSTALL));
        }
    }
    Ok(found)
}
