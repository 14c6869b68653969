//! Finds the upstream default branch, without asking the network.

use anyhow::Result;
use bstr::ByteSlice;

use super::{ObjectId, Repo};
use crate::error::fault;

const SETTING: &str = "crucible.upstream";
pub(super) const USUAL_NAMES: [&str; 4] = ["main", "master", "trunk", "develop"];

#[derive(Clone, Debug)]
pub struct Upstream {
    /// As users write it here: `origin/main`.
    pub name: String,
    /// As its own repository names it: `main`.
    pub branch: String,
    pub tip: ObjectId,
}

impl Upstream {
    pub(super) fn local(name: &str, tip: ObjectId) -> Self {
        Self {
            name: name.to_owned(),
            branch: name.to_owned(),
            tip,
        }
    }

    /// `None` for a branch of this repository itself.
    pub(super) fn remote(&self) -> Option<&str> {
        self.name.strip_suffix(&self.branch)?.strip_suffix('/')
    }
}

pub(super) struct Branch {
    /// The full name of the ref.
    pub name: String,
    pub tip: ObjectId,
    points_to: String,
}

impl Repo {
    /// The default branch of `remote`, else of the usual remotes. `None` if no remote branch is known.
    pub fn upstream(&self, remote: Option<&str>) -> Result<Option<Upstream>> {
        if let Some(name) = self.config(SETTING)? {
            return self.named_upstream(&name, remote).map(Some);
        }
        let branches = self.branches("refs/remotes/")?;
        let known = branches
            .iter()
            .filter_map(|branch| branch.name.split('/').nth(2));
        let mut remotes: Vec<&str> = remote
            .into_iter()
            .chain(["origin", "upstream"])
            .chain(known)
            .collect();
        remotes.dedup();
        let on = |remote: &str, branch: &str| {
            let name = format!("{remote}/{branch}");
            let found = branches
                .iter()
                .find(|found| found.name == format!("refs/remotes/{name}"))?;
            let target = found
                .points_to
                .strip_prefix(&format!("refs/remotes/{remote}/"))
                .unwrap_or(branch);
            Some(Upstream {
                name: format!("{remote}/{target}"),
                branch: target.to_owned(),
                tip: found.tip.clone(),
            })
        };
        let names = || std::iter::once("HEAD").chain(USUAL_NAMES);
        if let Some(found) = remotes
            .iter()
            .find_map(|remote| names().find_map(|name| on(remote, name)))
        {
            return Ok(Some(found));
        }
        if let Some(name) = self.config("init.defaultBranch")?
            && let Some(found) = remotes.iter().find_map(|remote| on(remote, &name))
        {
            return Ok(Some(found));
        }
        match &branches[..] {
            [] => Ok(None),
            [only] => Ok(only
                .name
                .strip_prefix("refs/remotes/")
                .and_then(|name| name.split_once('/'))
                .and_then(|(remote, name)| on(remote, name))),
            _ => Err(fault(
                "cannot tell which remote branch is the default one",
                format!(
                    "run `git remote set-head origin --auto`, or `git config {SETTING} origin/BRANCH`"
                ),
            )),
        }
    }

    /// The default branch as far as it can be told: upstream's, else this clone's own. One that cannot be told
    /// must not stop a commit; the push, which needs it, says so.
    pub fn likely_default_branch(&self) -> Result<Option<Upstream>> {
        match self.upstream(None) {
            Ok(Some(upstream)) => return Ok(Some(upstream)),
            Ok(None) => tracing::debug!("this clone has no remote branch"),
            Err(error) => tracing::debug!("no upstream default branch: {error:#}"),
        }
        self.usual_branch()
    }

    /// The remote that this clone follows, which for a fork is not the one that it pushes to.
    pub(super) fn followed_remote(&self) -> Result<String> {
        if let Some(name) = self.config(SETTING)?
            && let Some(remote) = self.named_upstream(&name, None)?.remote()
        {
            return Ok(remote.to_owned());
        }
        let is_fork = !self.branches("refs/remotes/upstream/")?.is_empty();
        Ok(if is_fork { "upstream" } else { "origin" }.to_owned())
    }

    /// This clone's own `main` or the like, for where no remote says which branch is the default.
    pub fn usual_branch(&self) -> Result<Option<Upstream>> {
        let branches = self.branches("refs/heads/")?;
        Ok(USUAL_NAMES.into_iter().find_map(|name| {
            let full_name = format!("refs/heads/{name}");
            let found = branches.iter().find(|found| found.name == full_name)?;
            Some(Upstream::local(name, found.tip.clone()))
        }))
    }

    /// On a server, the default branch is the repository's own HEAD.
    pub(super) fn own_default_branch(&self) -> Result<Option<Upstream>> {
        let branches = self.branches("refs/heads/")?;
        let configured = [self.config(SETTING)?, self.branch()?];
        let mut names = configured
            .iter()
            .flatten()
            .map(String::as_str)
            .chain(USUAL_NAMES);
        Ok(names.find_map(|name| {
            let found = branches
                .iter()
                .find(|found| found.name == format!("refs/heads/{name}"))?;
            Some(Upstream::local(name, found.tip.clone()))
        }))
    }

    /// The default branch's name for a CI job that does not state it. The only branch that a runner has fetched is
    /// the pushed one, so that is no sign here.
    pub(super) fn default_branch_in_ci(&self, pushed: &str) -> Result<String> {
        if let Some(name) = self.config(SETTING)? {
            return Ok(self.named_upstream(&name, None)?.branch);
        }
        let mut branches = self.branches("refs/remotes/origin/")?;
        if let Some(name) = branches
            .iter()
            .find_map(|branch| branch.points_to.strip_prefix("refs/remotes/origin/"))
        {
            return Ok(name.to_owned());
        }
        branches.extend(self.branches("refs/heads/")?);
        let is_known = |name: &&str| {
            let names = [
                format!("refs/remotes/origin/{name}"),
                format!("refs/heads/{name}"),
            ];
            names.iter().any(|name| name == pushed)
                || branches.iter().any(|branch| names.contains(&branch.name))
        };
        let name = USUAL_NAMES.into_iter().find(is_known);
        name.map(str::to_owned)
            .ok_or_else(|| self.not_fetched("the default branch is not known".to_owned()))
    }

    /// As `named_upstream`, but a runner's checkout may hold the branch as one of its own.
    pub(super) fn upstream_in_ci(&self, name: &str) -> Result<Upstream> {
        if self
            .find_commit(&format!("refs/remotes/origin/{name}"))?
            .is_none()
            && let Some(own) = self
                .branches("refs/heads/")?
                .into_iter()
                .find(|own| own.name == format!("refs/heads/{name}"))
        {
            return Ok(Upstream::local(name, own.tip));
        }
        self.named_upstream(name, None)
    }

    /// `name` is `origin/main`, or `main` on `remote`.
    pub(super) fn named_upstream(&self, name: &str, remote: Option<&str>) -> Result<Upstream> {
        let remote = remote.unwrap_or("origin");
        for name in [
            name.to_owned(),
            format!("{remote}/{name}"),
            format!("origin/{name}"),
        ] {
            if let Some((_, branch)) = name.split_once('/')
                && let Some(tip) = self.find_commit(&format!("refs/remotes/{name}"))?
            {
                return Ok(Upstream {
                    branch: branch.to_owned(),
                    name,
                    tip,
                });
            }
        }
        Err(self.not_fetched(format!("the default branch `{name}` has not been fetched")))
    }

    fn not_fetched(&self, cause: String) -> anyhow::Error {
        if self.is_shallow() {
            return self.missing_history(cause);
        }
        fault(
            cause,
            format!("run `git fetch`, or name it with `git config {SETTING} origin/BRANCH`"),
        )
    }

    pub(super) fn branches(&self, prefix: &str) -> Result<Vec<Branch>> {
        let output = self
            .git([
                "for-each-ref",
                "--format=%(objectname) %(refname) %(symref)",
                prefix,
            ])
            .run()?;
        let branch = |line: &[u8]| {
            let mut words = line
                .split_str(" ")
                .map(|word| word.to_str_lossy().into_owned());
            let mut next = || words.next().unwrap_or_default();
            Ok(Branch {
                tip: ObjectId::parse(next())?,
                name: next(),
                points_to: next(),
            })
        };
        output.lines().map(branch).collect()
    }
}
