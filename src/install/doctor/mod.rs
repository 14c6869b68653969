//! `doctor`: will the gate really run here?

mod agents;
mod check;
mod fire;
mod hooks;
mod trace;

use anyhow::Result;

pub use check::{Check, Health};

use self::hooks::Fire;
use super::site::Site;
use super::starter::has_policy;
use crate::git::hooks::Event;
use crate::git::{POLICY_FILE, Repo};
use crate::integration::pipeline;
use crate::policy::review::Require;
use crate::policy::{InForce, Origin};

pub fn diagnose(repo: &Repo) -> Result<Vec<Check>> {
    let site = Site::survey(repo)?;
    let mut checks = hook_checks(&site, Fire::Always);
    checks.extend(work_tree_checks(&site));
    let policy = policy(&site).unwrap_or_else(|error| Check::failed("policy", &error));
    let has_valid_policy = policy.status != Health::Problem;
    checks.push(policy);
    if has_valid_policy {
        checks.extend(trust(&site)?);
        checks.extend(idle_qa(repo)?);
    }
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

fn hook_checks(site: &Site, when: Fire) -> Vec<Check> {
    let mut checks = Vec::new();
    for event in site.events() {
        checks.push(
            hooks::check(site, *event, when)
                .unwrap_or_else(|error| Check::failed(event.name(), &error)),
        );
    }
    for found in [hooks::advice(site), hooks::short_lived(site), jj(site)] {
        checks.extend(found.unwrap_or_else(|error| vec![Check::failed("hooks", &error)]));
    }
    checks
}

fn work_tree_checks(site: &Site) -> Vec<Check> {
    hooks::work_trees_without_hooks(site)
        .unwrap_or_else(|error| vec![Check::failed("hooks", &error)])
}

/// No hook can mend this, so it stops being a problem once CI runs the gate.
fn jj(site: &Site) -> Result<Vec<Check>> {
    if !site
        .root
        .as_ref()
        .is_some_and(|root| root.join(".jj").is_dir())
    {
        return Ok(Vec::new());
    }
    let cause = "jj runs no git hooks, so its commits and pushes never meet the gate";
    let by_hand = "run `crucible-gate check --worktree` before `jj commit`";
    Ok(vec![match ci_file(site)? {
        Some(_) => Check::advice("jj", format!("{cause} before CI"), by_hand),
        None => Check::problem(
            "jj",
            cause,
            format!("{by_hand}, and add a CI job with `crucible-gate init --ci`"),
        ),
    }])
}

/// Why a commit or a push here may not meet the gate, each with its cure. Empty if all is well, or there is no policy.
pub fn reasons_it_is_off(repo: &Repo) -> Result<Vec<String>> {
    if !has_policy(repo)? {
        return Ok(Vec::new());
    }
    let mut checks = hook_checks(&Site::survey(repo)?, Fire::IfInDoubt);
    checks.retain(|check| check.status == Health::Problem || check.name == "jj");
    Ok(checks.into_iter().filter_map(with_cure).collect())
}

fn with_cure(check: Check) -> Option<String> {
    Some(format!("{}: {}", check.message, check.help?))
}

/// Asked of the policy in force and of the work tree's, which will be next.
fn trust(site: &Site) -> Result<Option<Check>> {
    let mut policies = vec![InForce::at_head(site.repo)?.policy];
    if site.root.is_some() && has_policy(site.repo)? {
        policies.push(InForce::in_folder(site.repo.root()?)?.policy);
    }
    if policies
        .iter()
        .all(|policy| policy.trust.reviewers.is_empty() || !policy.trust.people.is_empty())
    {
        return Ok(None);
    }
    Ok(Some(Check::problem(
        "trust",
        "`trust.reviewers` is set and `trust.people` is not, so an unsigned waiver can stand in for a signed verdict",
        "list the keys that may sign waivers in `trust.people`, and commit that",
    )))
}

fn idle_qa(repo: &Repo) -> Result<Option<Check>> {
    let policy = InForce::at_head(repo)?.policy;
    let is_idle = !policy.qa.is_empty() && policy.review.require == Require::Off;
    Ok(is_idle.then(|| Check::advice("qa", "`[[qa]]` runs only in a review, and the policy requires none, so no commit or push runs it", "set `review.require` to \"push\", or demand the command with `[[proof]]`")))
}

/// Whether a push reaches the gate with git's own list of refs.
pub fn sees_every_pushed_ref(repo: &Repo) -> Result<bool> {
    let trace = trace::trace(&Site::survey(repo)?, Event::Push)?;
    Ok(trace.fires() && !trace.is_through_framework())
}

/// What `init` could not mend.
pub(super) fn remarks_on_hooks(site: &Site) -> Vec<String> {
    hook_checks(site, Fire::IfInDoubt)
        .into_iter()
        .filter_map(with_cure)
        .collect()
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
        .map(|event| trace::trace(site, *event))
        .collect::<Result<Vec<_>>>()?;
    Ok(traces
        .into_iter()
        .filter(trace::Trace::fires)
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
        if !place.exists() {
            continue;
        }
        for file in walkdir::WalkDir::new(&place).sort_by_file_name() {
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
