//! The change of a branch other than the default one: what it adds to the commits that are accepted.

use anyhow::Result;

use super::committed::borrowed_policy_note;
use super::range::merge_of;
use super::upstream::USUAL_NAMES;
use super::{Change, Destination, ObjectId, Repo, ScopeKind, Selected, Upstream};

/// A branch or a tag that is to be judged.
pub(super) struct Candidate<'a> {
    pub kind: ScopeKind,
    /// For people: "push of topic".
    pub what: &'a str,
    /// The short name; `None` for a tag, or a detached HEAD.
    pub branch: Option<&'a str>,
    pub tip: ObjectId,
    /// What the remote had under this name, if this clone has that commit.
    pub old: Option<ObjectId>,
    pub default: &'a Upstream,
    pub drafts: &'a [String],
}

impl Candidate<'_> {
    pub fn is_draft(&self, branch: &str) -> bool {
        branch != self.default.branch && self.drafts.iter().any(|draft| draft == branch)
    }

    fn destination(&self) -> Destination {
        match self.branch {
            Some(branch) if self.is_draft(branch) => Destination::Draft,
            Some(branch) if branch != self.default.branch => Destination::Branch,
            _ => Destination::Final,
        }
    }
}

impl Repo {
    /// What the candidate adds to `accepted`. The policy is that of `policy`, else of the nearest accepted commit.
    pub(super) fn change_since(
        &self,
        candidate: &Candidate,
        accepted: &[ObjectId],
        policy: Option<&ObjectId>,
    ) -> Result<Change> {
        let Candidate {
            what, tip, default, ..
        } = candidate;
        let bases = self.bases_among(tip, accepted)?;
        let fork = self
            .merge_bases(tip, std::slice::from_ref(&default.tip))?
            .into_iter()
            .next();
        let description = match &bases[..] {
            [] => format!("{what}, which shares no history with {}", default.name),
            [base] if Some(base) == fork.as_ref() => {
                format!("{what} since it left {} at {}", default.name, base.short())
            }
            [base] if Some(base) == candidate.old.as_ref() => {
                format!("{what} against its old tip {}", base.short())
            }
            [base] => format!("{what} since {}, which the remote has", base.short()),
            several => format!("{what} against {}", merge_of(several)),
        };
        let mut policy = policy.or(bases.first()).unwrap_or(&default.tip).clone();
        let mut notes = Vec::new();
        if !self.has_policy(&policy)? && self.has_policy(&default.tip)? {
            policy = default.tip.clone();
            notes.push(borrowed_policy_note(&default.name));
        }
        let mut change = self.committed_change(
            candidate.kind,
            description,
            bases,
            tip.clone(),
            Some(policy),
        )?;
        change.scope.notes = notes;
        change.scope.destination = candidate.destination();
        if fork != change.scope.base_commit {
            change.scope.fork_commit = fork;
        }
        Ok(change)
    }

    /// The old tip, if the candidate only adds commits to it.
    pub(super) fn moved_forward_from<'a>(
        &self,
        candidate: &'a Candidate,
    ) -> Result<Option<&'a ObjectId>> {
        match &candidate.old {
            Some(old) if candidate.branch.is_some() && self.is_ancestor(old, &candidate.tip)? => {
                Ok(Some(old))
            }
            _ => Ok(None),
        }
    }

    /// For CI and a bare `check`, where a commit's being on the remote does not show that it passed. Only the
    /// branches that a team shares count as accepted, so a harmless second push does not clear a refused first.
    pub(super) fn whole_branch(
        &self,
        candidate: &Candidate,
        is_protected: bool,
    ) -> Result<Selected> {
        let default = candidate.default;
        let fork = self.merge_bases(&candidate.tip, std::slice::from_ref(&default.tip))?;
        let left_before_the_gate = match fork.first() {
            Some(fork) => self.has_policy(&default.tip)? && !self.has_policy(fork)?,
            None => false,
        };
        let is_shared = |branch: &str, tip: &ObjectId| -> Result<bool> {
            Ok(USUAL_NAMES.contains(&branch) || (left_before_the_gate && !self.has_policy(tip)?))
        };
        let mut accepted = vec![default.tip.clone()];
        for (branch, tip) in self.branches_beside(default)? {
            if Some(branch.as_str()) != candidate.branch
                && !candidate.is_draft(&branch)
                && is_shared(&branch, &tip)?
            {
                tracing::debug!("{branch} is a shared branch, so its commits are not new");
                accepted.push(tip);
            }
        }
        let with_old_tip = [&accepted[..], candidate.old.as_slice()].concat();
        let moved_from = self.moved_forward_from(candidate)?;
        if let (Some(branch), Some(old)) = (candidate.branch, &candidate.old)
            && (is_protected || is_shared(branch, old)?)
        {
            return Ok(self
                .change_since(candidate, &with_old_tip, moved_from)?
                .into());
        }
        let whole = self.change_since(candidate, &accepted, Some(&default.tip))?;
        let latest = match moved_from {
            Some(old) if *old != candidate.tip && !whole.scope.bases.contains(old) => {
                Some(self.change_since(candidate, &with_old_tip, Some(old))?)
            }
            _ => None,
        };
        Ok(Selected {
            latest,
            ..whole.into()
        })
    }

    /// The short name and tip of each branch where `default` is, and on the remote that this clone follows.
    fn branches_beside(&self, default: &Upstream) -> Result<Vec<(String, ObjectId)>> {
        let mut folders = match default.remote() {
            Some(remote) => vec![
                format!("refs/remotes/{remote}/"),
                format!("refs/remotes/{}/", self.followed_remote()?),
            ],
            None => vec!["refs/heads/".to_owned()],
        };
        folders.dedup();
        let mut found = Vec::new();
        for folder in folders {
            for branch in self.branches(&folder)? {
                found.push((
                    branch.name.trim_start_matches(&folder).to_owned(),
                    branch.tip,
                ));
            }
        }
        Ok(found)
    }

    /// The commits that the default branch lacks.
    pub fn unpushed(&self) -> Result<Selected> {
        let Some(head) = self.head().cloned() else {
            return Ok(self.staged_change()?.into());
        };
        let Some(default) = self.upstream(None)? else {
            if self.adoption(&head)?.is_some() {
                return Ok(self.since_adoption(ScopeKind::Range, "HEAD", head)?.into());
            }
            let description =
                "no uncommitted work, and no remote branch or policy to judge commits from";
            let bases = vec![head.clone()];
            return Ok(self
                .committed_change(ScopeKind::Range, description.to_owned(), bases, head, None)?
                .into());
        };
        let branch = self.branch()?;
        let old = match (default.remote(), &branch) {
            (Some(remote), Some(branch)) => {
                self.find_commit(&format!("refs/remotes/{remote}/{branch}"))?
            }
            _ => None,
        };
        let candidate = Candidate {
            kind: ScopeKind::Range,
            what: "HEAD",
            branch: branch.as_deref(),
            tip: head,
            old,
            default: &default,
            drafts: &[],
        };
        if candidate.branch != Some(&default.branch) {
            return self.whole_branch(&candidate, false);
        }
        let mut accepted = vec![default.tip.clone()];
        accepted.extend(self.followed_tip(&default.branch, default.remote())?);
        Ok(self
            .change_since(&candidate, &accepted, Some(&default.tip))?
            .into())
    }

    /// The tip of `branch` on the remote that this clone follows, unless that is `remote` itself.
    pub(super) fn followed_tip(
        &self,
        branch: &str,
        remote: Option<&str>,
    ) -> Result<Option<ObjectId>> {
        let followed = self.followed_remote()?;
        if Some(followed.as_str()) == remote {
            return Ok(None);
        }
        self.find_commit(&format!("refs/remotes/{followed}/{branch}"))
    }

    pub fn unpushed_change(&self) -> Result<Change> {
        let change = self.unpushed()?.changes.pop();
        change.ok_or_else(|| anyhow::anyhow!("no change was chosen for HEAD"))
    }
}
