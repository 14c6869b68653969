//! `uninstall`: takes out what `init` put in, and nothing else.

use anyhow::Result;

use super::edit::Edit;
use super::site::{Folder, PROGRAM_SETTING, Site};
use super::starter::has_policy;
use super::step::Steps;
use super::{doctor, lfs, shim, work_trees};
use crate::git::{POLICY_FILE, Repo};
use crate::integration::hosts::{self, Host, Status};
use crate::integration::pipeline::{REVIEW_PATH, Service};
use crate::integration::{Integration, IntegrationKind};

pub struct Removal {
    pub ci: bool,
    /// If any are named, only their files go.
    pub hosts: Vec<Host>,
}

pub fn uninstall(repo: &Repo, removal: &Removal) -> Result<Steps> {
    let site = Site::survey(repo)?;
    let _lock = site.lock()?;
    let mut done = Steps::default();
    let takes_hooks = removal.hosts.is_empty();
    let mut integrations = if takes_hooks {
        site.integrations()?
    } else {
        Vec::new()
    };
    if removal.ci {
        integrations.push(Integration::new(REVIEW_PATH, IntegrationKind::ReviewJob));
        for service in Service::ALL {
            integrations.push(Integration::new(
                service.path(),
                IntegrationKind::Pipeline(service),
            ));
        }
    }
    let plan =
        |it: &Integration| site.plan(&it.path, |old| old.map_or(Ok(None), |text| it.remove(text)));
    let mut edits = integrations.iter().map(plan).collect::<Result<Vec<_>>>()?;
    edits.extend(host_edits(&site, &removal.hosts)?);
    for edit in edits.into_iter().filter(|edit| edit.old != edit.new) {
        done.steps.push(site.apply(edit)?);
    }
    if takes_hooks {
        remove_shims(&site, &mut done)?;
        repo.set_config(PROGRAM_SETTING, None)?;
        done.notes.extend(leftovers(&site, removal)?);
    }
    Ok(done)
}

/// A file that a remaining tool uses too stays.
fn host_edits(site: &Site, named: &[Host]) -> Result<Vec<Edit>> {
    let Some(root) = &site.root else {
        return Ok(Vec::new());
    };
    let (mut going, mut staying) = (Vec::new(), Vec::new());
    for host in Host::ALL {
        if named.contains(&host) || hosts::status(root, host)? != Status::Absent {
            let goes = named.is_empty() || named.contains(&host);
            let files = hosts::uninstall(root, host)?;
            if goes {
                going.extend(files);
            } else {
                staying.extend(files);
            }
        }
    }
    going.retain(|file| staying.iter().all(|kept| kept.path != file.path));
    let mut edits = Vec::new();
    site.plan_files(going, &mut edits)?;
    Ok(edits)
}

/// The git directory's own folder is cleared too, since `core.hooksPath` may have been set after `init`.
fn remove_shims(site: &Site, done: &mut Steps) -> Result<()> {
    // Or the next push would leave the objects of Git LFS behind.
    lfs::install_missing_hooks(site)?;
    let own = site.in_git_directory();
    if site.folder != Folder::Shared && site.hooks != own.hooks {
        remove_shims_of(site, done)?;
    }
    if !own.hooks.is_symlink() {
        remove_shims_of(&own, done)?;
    }
    for other in work_trees::others(site)? {
        remove_shims_of(&Site::survey(&other)?, &mut Steps::default())?;
    }
    Ok(())
}

fn remove_shims_of(site: &Site, done: &mut Steps) -> Result<()> {
    for event in site.events() {
        shim::remove_all(site, *event, done)?;
    }
    Ok(())
}

fn leftovers(site: &Site, removal: &Removal) -> Result<Vec<String>> {
    let mut notes = doctor::remaining_calls(site)?;
    if site.root.is_some() && has_policy(site.repo)? {
        notes.push(format!("{POLICY_FILE} and the records in .crucible stay"));
    }
    if let Some(path) = doctor::ci_file(site)? {
        let cure = if removal.ci {
            "it was edited, so take the job out by hand"
        } else {
            "`uninstall --ci` removes the job"
        };
        notes.push(format!("{path} still runs the gate: {cure}"));
    }
    Ok(notes)
}
