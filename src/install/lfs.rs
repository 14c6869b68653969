//! Git LFS uploads its objects from a pre-push hook, and installs none of its hooks once it finds
//! another there. So where the gate's hook came first, the gate sees to both.

use std::ffi::OsString;

use anyhow::{Context, Result};
use tracing::debug;

use super::hook_file::{KEPT, is_present, make_executable, read_hook, with_suffix};
use super::site::{Author, Folder, Site};
use crate::error::{Advise, fault};
use crate::files::write_atomic;
use crate::git::Repo;
use crate::git::hooks::Event;

const HOOKS: [&str; 4] = ["pre-push", "post-checkout", "post-commit", "post-merge"];

/// Does what the pre-push hook of Git LFS would, unless some hook does. `arguments` and `input` are git's.
pub fn upload_lfs_objects(repo: &Repo, arguments: &[OsString], input: &[u8]) -> Result<()> {
    if !is_in_use(repo)? {
        return Ok(());
    }
    let site = Site::survey(repo)?;
    if is_run_by_a_hook(&site)? {
        debug!("another hook runs Git LFS");
        return Ok(());
    }
    if !is_installed() {
        return Err(fault(
            "this repository uses Git LFS, and git-lfs is not on PATH, so its objects cannot be pushed",
            "install git-lfs, and push again",
        ));
    }
    let uploaded = repo
        .git(["lfs", "pre-push"])
        .args(arguments)
        .stdin(input)
        .run();
    uploaded
        .context("Git LFS could not upload its objects")
        .advise("mend the cause above, and push again")?;
    install_missing_hooks(&site)
}

/// Gives Git LFS the hooks that it would have installed without the gate. Its pre-push hook becomes the earlier one.
pub fn install_missing_hooks(site: &Site) -> Result<()> {
    let push_hook = site.hook(Event::Push);
    if site.folder != Folder::Private
        || site.author(&push_hook)? != Author::Gate
        || !is_installed()
        || !is_in_use(site.repo)?
        || is_run_by_a_hook(site)?
    {
        return Ok(());
    }
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let setting = format!("core.hooksPath={}", scratch.path().display());
    site.repo.git(["-c", &setting, "lfs", "update"]).run()?;
    for name in HOOKS {
        let mut target = site.hooks.join(name);
        if target == push_hook {
            target = with_suffix(&target, KEPT);
        }
        if let Some(text) = read_hook(&scratch.path().join(name))?
            && !is_present(&target)
        {
            debug!(hook = name, "installed a hook of Git LFS");
            write_atomic(&target, text.as_bytes())?;
            make_executable(&target)?;
        }
    }
    Ok(())
}

fn is_installed() -> bool {
    which::which("git-lfs").is_ok()
}

/// Most repositories show that they do not use it without a process being started.
fn is_in_use(repo: &Repo) -> Result<bool> {
    let has_objects = repo.common_dir().join("lfs").is_dir();
    let Ok(root) = repo.root() else {
        return Ok(false);
    };
    let is_tracked =
        read_hook(&root.join(".gitattributes"))?.is_some_and(|text| text.contains("filter=lfs"));
    if !is_installed() {
        return Ok(has_objects && is_tracked);
    }
    Ok(has_objects || is_tracked || repo.config("lfs.storage")?.is_some())
}

/// Lefthook runs Git LFS itself.
fn is_run_by_a_hook(site: &Site) -> Result<bool> {
    let runs_it = |line: &str| !line.trim_start().starts_with('#') && line.contains("lfs pre-push");
    Ok(site.author(&site.hook(Event::Push))? == Author::Lefthook
        || site
            .scripts_at(Event::Push)?
            .iter()
            .any(|text| text.lines().any(runs_it)))
}
