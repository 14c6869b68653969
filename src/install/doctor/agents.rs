//! Whether the agents that a policy names can start, and whether the agent tools' hooks are sound.

use std::collections::BTreeMap;

use anyhow::Result;

use super::check::Check;
use crate::agents::Roster;
use crate::git::Snapshot;
use crate::install::site::Site;
use crate::integration::hosts::{self, Host, Status};
use crate::policy::{InForce, Origin};

/// Asked of the policy in force and of the work tree's, which will be next.
pub fn named(site: &Site) -> Result<Vec<Check>> {
    let repo = site.repo;
    let mut policies = vec![(
        InForce::in_folder(repo.root()?)?.policy,
        repo.snapshot_worktree()?,
    )];
    if let InForce {
        policy,
        origin: Origin::Commit(commit),
    } = InForce::at_head(repo)?
    {
        policies.push((policy, Snapshot::Tree(commit)));
    }
    let mut checks = BTreeMap::new();
    for (policy, snapshot) in &policies {
        for (name, health) in Roster::load(repo, policy, snapshot, &[])?.health() {
            let found = Check::ok("agent", format!("`{name}` is there"));
            let check = checks.entry(name).or_insert(found);
            if let Err(error) = health {
                *check = Check::failed("agent", &error);
            }
        }
    }
    Ok(checks.into_values().collect())
}

pub fn tools(site: &Site) -> Result<Vec<Check>> {
    let root = site.repo.root()?;
    let check = |host: Host| {
        let name = host.to_string();
        match hosts::status(root, host) {
            Ok(Status::Absent) => None,
            Ok(Status::Installed) if which::which("crucible-gate").is_err() => {
                Some(Check::problem(
                    &name,
                    "its hooks cannot find crucible-gate on PATH",
                    "add the program's folder to PATH",
                ))
            }
            Ok(Status::Installed) => Some(Check::ok(&name, "its hooks call the gate")),
            Ok(Status::Broken(cause)) => Some(Check::problem(
                &name,
                cause,
                format!("mend that, or run `crucible-gate init --agent {host}`"),
            )),
            Err(error) => Some(Check::failed(&name, &error)),
        }
    };
    Ok(Host::ALL.into_iter().filter_map(check).collect())
}
