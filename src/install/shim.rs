//! The scripts from `hooks/`, and the earlier hook that each one keeps and runs first.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::hook_file::{
    KEPT, LEGACY, SHIM_MARK, is_executable, is_present, make_executable, read_hook, with_suffix,
};
use super::links;
use super::shim_text::{added_lines, program_in, with_settings};
use super::site::{Author, Folder, Site};
use super::step::{Action, Steps};
use crate::error::Advise;
use crate::files::{remove_if_present, write_atomic_via};
use crate::git::hooks::Event;
use crate::integration::{Firing, script};
use crate::text::shell_quote;

/// Where lefthook moves a hook, and never runs it.
const DISPLACED: &str = ".old";

/// The path by which hooks start this program: its name on PATH if that is it, which outlives upgrades.
pub fn this_program() -> Result<String> {
    let own = std::env::current_exe().context("cannot tell where this program is")?;
    let is_own = |path: &PathBuf| matches!((path.canonicalize(), own.canonicalize()), (Ok(a), Ok(b)) if a == b);
    let named = which::which("crucible-gate").ok().filter(is_own);
    Ok(named.unwrap_or(own).to_string_lossy().into_owned())
}

pub fn firing(text: &str, event: Event) -> Firing {
    if text.contains(SHIM_MARK)
        && let Some(program) = program_in(text)
        && !may_be_the_gate(&program)
    {
        return Firing::Dead(format!("it starts `{program}` in place of the gate"));
    }
    match added_lines(text, event) {
        Some(_) => Firing::Last,
        None => script::firing(text, event),
    }
}

fn may_be_the_gate(program: &str) -> bool {
    let name = Path::new(program)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    program.is_empty()
        || name.starts_with("crucible-gate")
        || this_program().is_ok_and(|own| own == program)
}

/// Puts the shim at `slot`. What is there becomes the earlier hook.
pub fn install(site: &Site, event: Event, slot: &Path, done: &mut Steps) -> Result<()> {
    let (author, old) = (site.author(slot)?, read_hook(slot)?.unwrap_or_default());
    let added = added_lines(&old, event);
    let is_edited = author == Author::Gate && added.is_none();
    let calls_gate = firing(&old, event) == Firing::Last;
    if calls_gate && (is_edited || author == Author::Other) {
        done.steps.push(site.step(Action::Unchanged, slot));
        return make_executable(slot);
    }
    let kept = with_suffix(&site.hook(event), KEPT);
    let displaces = !matches!(author, Author::Nobody | Author::Gate);
    let new = text(site, event, displaces || kept.exists())? + added.unwrap_or_default();
    if new == old && is_executable(slot) {
        done.steps.push(site.step(Action::Unchanged, slot));
        return links::update(site);
    }
    // Written first, so that a full disk leaves the earlier hook in place.
    let pending = with_suffix(slot, ".crucible-new");
    write_atomic_via(&site.repo.state_dir("install"), &pending, new.as_bytes())?;
    make_executable(&pending)?;
    if is_edited {
        set_aside(site, slot, done)?;
    } else if displaces {
        set_aside(site, &kept, done)?;
        rename(slot, &kept)?;
        done.steps.push(site.step(Action::Moved, &kept));
    }
    links::update(site)?;
    rename(&pending, slot)?;
    done.steps.push(site.step(
        if author == Author::Gate {
            Action::Updated
        } else {
            Action::Created
        },
        slot,
    ));
    Ok(())
}

/// Takes the shim out of every place that it or a hook manager may have put it.
pub fn remove_all(site: &Site, event: Event, done: &mut Steps) -> Result<()> {
    let (hook, kept) = (site.hook(event), with_suffix(&site.hook(event), KEPT));
    for suffix in ["", LEGACY, DISPLACED] {
        remove(site, event, &with_suffix(&hook, suffix), done)?;
    }
    if is_present(&kept) && !is_present(&hook) {
        restore(site, event, &hook, done)?;
    } else if is_present(&kept) {
        done.notes.push(format!(
            "{} stays, because another hook has taken its place",
            site.shown(&kept)
        ));
    }
    links::update(site)
}

/// Takes the shim out of `slot`, if it is there, and puts the earlier hook in its place.
pub fn remove(site: &Site, event: Event, slot: &Path, done: &mut Steps) -> Result<()> {
    if site.author(slot)? != Author::Gate {
        return Ok(());
    }
    let text = read_hook(slot)?.unwrap_or_default();
    let has_earlier = is_present(&with_suffix(&site.hook(event), KEPT));
    match added_lines(&text, event) {
        Some(added) if added.trim().is_empty() => {}
        Some(added) if !has_earlier => {
            write_atomic_via(
                &site.repo.state_dir("install"),
                slot,
                format!("#!/bin/sh\n{added}").as_bytes(),
            )?;
            done.steps.push(site.step(Action::Updated, slot));
            return Ok(());
        }
        _ => set_aside(site, slot, done)?,
    }
    if has_earlier {
        return restore(site, event, slot, done);
    }
    remove_if_present(slot)?;
    done.steps.push(site.step(Action::Removed, slot));
    Ok(())
}

fn restore(site: &Site, event: Event, slot: &Path, done: &mut Steps) -> Result<()> {
    rename(&with_suffix(&site.hook(event), KEPT), slot)?;
    done.steps.push(site.step(Action::Restored, slot));
    Ok(())
}

fn text(site: &Site, event: Event, has_earlier: bool) -> Result<String> {
    // A committed script must hold no path of this machine.
    let program = if matches!(site.folder, Folder::Committed(_)) {
        String::new()
    } else {
        this_program()?
    };
    let earlier = match links::folder(site).as_deref().and_then(Path::file_name) {
        Some(folder) if has_earlier => {
            format!(
                "\"${{0%/*}}\"/../{}/{}",
                shell_quote(&folder.to_string_lossy()),
                event.name()
            )
        }
        _ => format!("\"${{0%/*}}/{}{KEPT}\"", event.name()),
    };
    Ok(with_settings(event, &shell_quote(&program), &earlier))
}

/// Gives a file that is in the way a name that nothing runs.
fn set_aside(site: &Site, path: &Path, done: &mut Steps) -> Result<()> {
    if !is_present(path) {
        return Ok(());
    }
    let mut names = (1..=u16::MAX).map(|number| with_suffix(path, &format!(".saved-{number}")));
    let free = names
        .find(|name| !is_present(name))
        .context("the hooks folder is full of saved copies")?;
    done.notes.push(format!(
        "{} was in the way; it is saved as {}, where git does not run it",
        site.shown(path),
        site.shown(&free)
    ));
    rename(path, &free)
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    let moved = fs::rename(from, to)
        .with_context(|| format!("cannot move {} to {}", from.display(), to.display()));
    moved.advise("check the hooks folder's permissions, then run the command again")
}
