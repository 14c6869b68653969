//! `init`: the policy, the hook managers' files, CI, and the hooks themselves.

use anyhow::Result;

use super::edit::Edit;
use super::hook_file::{LEGACY, make_executable, with_suffix};
use super::site::{Author, Folder, PROGRAM_SETTING, Site};
use super::starter::{Starter, has_policy};
use super::step::{Action, Step, Steps};
use super::{doctor, lfs, shim, work_trees};
use crate::error::fault;
use crate::git::hooks::Event;
use crate::git::{POLICY_FILE, Repo};
use crate::integration::document::Syntax;
use crate::integration::hosts::{self, Host};
use crate::integration::pipeline::{self, Service};
use crate::integration::{Integration, IntegrationKind, attributes, lefthook};
use crate::policy::InForce;

const CI_NOTE: &str = "the CI job needs CRUCIBLE_GATE_ARCHIVE and CRUCIBLE_GATE_SHA256 (a release archive), or \
    CRUCIBLE_GATE_GIT and CRUCIBLE_GATE_REV (a commit to build): under `env` in GitHub's workflow, or as GitLab's CI variables";

pub struct Setup {
    pub starter: Starter,
    pub hooks: bool,
    pub services: Vec<Service>,
    pub review_job: bool,
    pub source: Option<pipeline::Source>,
    pub hosts: Vec<Host>,
}

/// Every edit is worked out before the first is made, so that bad input changes nothing.
pub fn init(repo: &Repo, setup: &Setup) -> Result<Steps> {
    let site = Site::survey(repo)?;
    let _lock = site.lock()?;
    let mut done = Steps::default();
    let managed = if setup.hooks {
        manager_edits(&site)?
    } else {
        Vec::new()
    };
    let is_managed = !managed.is_empty() || matches!(site.folder, Folder::Committed(_));
    for edit in requested_edits(&site, setup, &mut done)?
        .into_iter()
        .chain(managed)
    {
        done.steps.push(site.apply(edit)?);
    }
    if !setup.hooks {
        return Ok(done);
    }
    if is_managed {
        repo.set_config(PROGRAM_SETTING, Some(&shim::this_program()?))?;
    }
    if site.folder != Folder::Shared {
        for event in site.events() {
            make_live(&site, *event, &mut done)?;
        }
    }
    work_trees::fill_husky_folder(&site, &mut done)?;
    for other in work_trees::others(&site)? {
        work_trees::fill_husky_folder(&Site::survey(&other)?, &mut Steps::default())?;
    }
    lfs::install_missing_hooks(&site)?;
    done.notes.extend(doctor::remarks_on_hooks(&site));
    done.notes.dedup();
    Ok(done)
}

/// The policy, and what the options ask for.
fn requested_edits(site: &Site, setup: &Setup, done: &mut Steps) -> Result<Vec<Edit>> {
    let Some(root) = &site.root else {
        if setup.starter.is_default() && setup.services.is_empty() && setup.hosts.is_empty() {
            return Ok(Vec::new());
        }
        return Err(fault(
            "a bare repository takes only the pre-receive hook",
            "run `init` with these options in a checkout",
        ));
    };
    let mut edits = Vec::from_iter(policy(site, setup.starter, done)?);
    if !edits.is_empty() {
        edits.push(plan(
            site,
            &Integration::new(attributes::PATH, IntegrationKind::Attributes),
        )?);
    }
    for service in &setup.services {
        edits.push(plan_job(
            site,
            setup,
            &Integration::new(service.path(), IntegrationKind::Pipeline(*service)),
        )?);
        if setup.source.is_none() || *service == Service::Gitlab {
            done.notes.push(CI_NOTE.to_owned());
        } else if root.join(service.path()).exists() {
            done.notes.push(format!(
                "{} was there already, so `--ci-source` had no effect: set the variables under its `env`, or delete it and run this again",
                service.path()
            ));
        }
    }
    if setup.review_job {
        edits.push(plan_job(
            site,
            setup,
            &Integration::new(pipeline::REVIEW_PATH, IntegrationKind::ReviewJob),
        )?);
        done.notes.push(format!(
            "the top of {} lists the secrets that it needs",
            pipeline::REVIEW_PATH
        ));
    }
    for host in &setup.hosts {
        site.plan_files(hosts::install(root, *host)?, &mut edits)?;
        done.notes
            .extend(hosts::after_install(*host).map(str::to_owned));
    }
    Ok(edits)
}

fn plan_job(site: &Site, setup: &Setup, job: &Integration) -> Result<Edit> {
    let branch = match site.repo.likely_default_branch()? {
        Some(default) => Some(default.branch),
        None => site.repo.branch()?,
    };
    site.plan(&job.path, |old| {
        let text = job.add(old)?;
        Ok(Some(match old {
            None => pipeline::filled(
                &text,
                branch.as_deref().unwrap_or("main"),
                setup.source.as_ref(),
            ),
            Some(_) => text,
        }))
    })
}

fn policy(site: &Site, starter: Starter, done: &mut Steps) -> Result<Option<Edit>> {
    if !has_policy(site.repo)? {
        return site
            .plan(POLICY_FILE, |_| Ok(Some(starter.text(site.repo)?)))
            .map(Some);
    }
    InForce::in_folder(site.repo.root()?)?;
    done.steps.push(Step {
        action: Action::Unchanged,
        path: POLICY_FILE.to_owned(),
        in_work_tree: true,
    });
    if !starter.is_default() {
        done.notes.push(format!("{POLICY_FILE} was there already, so the review options had no effect: edit its [review] table"));
    }
    Ok(None)
}

fn manager_edits(site: &Site) -> Result<Vec<Edit>> {
    if site.folder == Folder::Shared && !doctor::hooks_fire(site)? {
        return Err(site.shared_folder_fault());
    }
    let mut edits: Vec<Edit> = Vec::new();
    for integration in site.integrations()? {
        let edit = plan(site, &integration)?;
        if let (IntegrationKind::Lefthook, Some(text)) = (integration.kind, &edit.new) {
            let data = Syntax::of(&edit.path).read(text)?;
            for event in Event::LOCAL {
                if let Some(path) = lefthook::script_path(&data, event)
                    && edits.iter().all(|edit| edit.path != path)
                {
                    edits.push(plan(
                        site,
                        &Integration::new(path, IntegrationKind::Script(event)),
                    )?);
                }
            }
        }
        edits.push(edit);
    }
    Ok(edits)
}

fn plan(site: &Site, integration: &Integration) -> Result<Edit> {
    let edit = site.plan(&integration.path, |old| integration.add(old).map(Some))?;
    Ok(Edit {
        is_script: matches!(
            integration.kind,
            IntegrationKind::Script(_) | IntegrationKind::HuskyPostCheckout
        ),
        ..edit
    })
}

/// A manager's file does nothing until the manager has installed its hook; until then, the shim stands in.
fn make_live(site: &Site, event: Event, done: &mut Steps) -> Result<()> {
    let hook = site.hook(event);
    let legacy = with_suffix(&hook, LEGACY);
    let integrations = site.integrations()?;
    let edits = |kind| integrations.iter().any(|file| file.kind == kind);
    match site.author(&hook)? {
        Author::Framework => {
            make_executable(&hook)?;
            // The framework tells its own hooks about one pushed ref only.
            if event == Event::Commit && edits(IntegrationKind::Framework) {
                shim::remove(site, event, &legacy, done)
            } else {
                shim::install(site, event, &legacy, done)
            }
        }
        Author::Lefthook if edits(IntegrationKind::Lefthook) => make_executable(&hook),
        Author::Husky => make_executable(&hook),
        _ => match site.folder {
            Folder::Committed(_) if site.script_for(event)?.is_some() => Ok(()),
            Folder::Husky(_) => Ok(()),
            _ => shim::install(site, event, &hook, done),
        },
    }
}
