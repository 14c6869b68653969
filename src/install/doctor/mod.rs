//! `doctor`: will the gate really run here?

mod agents;
mod check;
mod hooks;

use anyhow::Result;

pub use check::{Check, Health};

use super::site::Site;
use super::starter::has_policy;
use crate::git::hooks::Event;
use crate::git::{POLICY_FILE, Repo};
use crate::integration::pipeline;
use crate::policy::{InForce, Origin};

pub fn diagnose(repo: &Repo) -> Result<Vec<Check>> {
    let site = Site::survey(repo)?;
    let mut checks = hook_checks(&site);
    let policy = policy(&site).unwrap_or_else(|error| Check::failed("policy", &error));
    let has_valid_policy = policy.status != Health::Problem;
    checks.push(policy);
    if site.root.is_some() {
        if has_valid_policy {
            checks.extend(
                agents::named(&site).unwrap_or_else(|error| vec![Check::failed("agent", &error)]),
            );
        }
        checks.extend(agents::tools(&site)?);
        checks.push(ci(&site).unwrap_or_else(|error| Check::failed("ci", &error)));
    }
    Ok(checks)
}

fn hook_checks(site: &Site) -> Vec<Check> {
    let check = |event: &_| {
        hooks::check(site, *event).unwrap_or_else(|error| Check::failed(event.name(), &error))
    };
    let advice = hooks::advice(site).unwrap_or_else(|error| vec![Check::failed("hooks", &error)]);
    site.events().iter().map(check).chain(advice).collect()
}

/// Whether a push reaches the gate with git's own list of refs.
pub fn sees_every_pushed_ref(repo: &Repo) -> Result<bool> {
    let trace = hooks::trace(&Site::survey(repo)?, Event::Push)?;
    Ok(trace.fires() && !trace.is_through_framework())
}

/// What `init` could not mend.
pub(super) fn remarks_on_hooks(site: &Site) -> Vec<String> {
    let remark = |check: Check| Some(format!("{}: {}", check.message, check.help?));
    hook_checks(site).into_iter().filter_map(remark).collect()
}

pub(super) fn hooks_fire(site: &Site) -> Result<bool> {
    Ok(firing_files(site)?.len() == site.events().len())
}

/// Calls of the gate that `uninstall` did not write, and so left.
pub(super) fn remaining_calls(site: &Site) -> Result<Vec<String>> {
    let mut files = firing_files(site)?;
    files.dedup();
    Ok(files
        .iter()
        .map(|file| format!("{file} still runs the gate: take that out by hand"))
        .collect())
}

fn firing_files(site: &Site) -> Result<Vec<String>> {
    let traces = site
        .events()
        .iter()
        .map(|event| hooks::trace(site, *event))
        .collect::<Result<Vec<_>>>()?;
    Ok(traces
        .into_iter()
        .filter(hooks::Trace::fires)
        .map(|trace| trace.file)
        .collect())
}

fn policy(site: &Site) -> Result<Check> {
    let in_force = InForce::at_head(site.repo)?;
    if site.root.is_some() && has_policy(site.repo)? {
        InForce::in_folder(site.repo.root()?)?;
    }
    Ok(match in_force.origin {
        Origin::Commit(_) => Check::ok("policy", format!("{POLICY_FILE} is valid")),
        Origin::Defaults => Check::advice(
            "policy",
            format!("there is no {POLICY_FILE}, so the defaults apply"),
            "run `crucible-gate init` in a checkout, and commit the file",
        ),
        Origin::Adopted | Origin::Repaired => Check::advice(
            "policy",
            format!("{POLICY_FILE} is valid, but not committed"),
            "commit it",
        ),
    })
}

fn ci(site: &Site) -> Result<Check> {
    let Some(path) = ci_file(site)? else {
        return Ok(Check::advice(
            "ci",
            "no CI job runs the gate, and a local hook can be skipped",
            "run `crucible-gate init --ci github` or `--ci gitlab`",
        ));
    };
    let text = site.read(&path)?.unwrap_or_default();
    Ok(match pipeline::weakness(&text) {
        Some((cause, cure)) => {
            Check::advice("ci", format!("{path} runs the gate, but {cause}"), cure)
        }
        None => Check::ok("ci", format!("{path} runs the gate")),
    })
}

/// The first CI file that runs the gate.
pub(super) fn ci_file(site: &Site) -> Result<Option<String>> {
    let Some(root) = &site.root else {
        return Ok(None);
    };
    for place in [".github/workflows", ".gitlab-ci.yml", ".gitlab"].map(|place| root.join(place)) {
        let files = place
            .exists()
            .then(|| walkdir::WalkDir::new(&place).sort_by_file_name());
        for file in files.into_iter().flatten() {
            let path = site.shown(file?.path());
            let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
            if is_yaml
                && site
                    .read(&path)?
                    .is_some_and(|text| pipeline::runs_gate(&text))
            {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
