//! A change that is made of commits: its base, its policy, and the flags that name it again.

use anyhow::Result;
use bstr::ByteSlice;

use super::change::{Destination, Scope};
use super::{Change, Merge, ObjectId, POLICY_FILE, Repo, ScopeKind, Snapshot, Walk};

impl Repo {
    /// From `bases` to `target`. Several bases stand for git's merge of them, so that only what the commits
    /// add to that is new.
    pub(super) fn committed_change(
        &self,
        kind: ScopeKind,
        description: String,
        bases: Vec<ObjectId>,
        target: ObjectId,
        policy_commit: Option<ObjectId>,
    ) -> Result<Change> {
        let (base_commit, base_merges) = self.merged(&bases)?;
        let base = Snapshot::from(base_commit.as_ref());
        let from = self.range_start(&bases, &target, policy_commit.as_ref())?;
        let scope = Scope {
            kind,
            destination: Destination::Final,
            description,
            flags: self.range_flags(&from, &target),
            base_commit,
            bases,
            fork_commit: None,
            target_commit: Some(target.clone()),
            policy_commit,
            notes: Vec::new(),
        };
        let target = Snapshot::Tree(target);
        Ok(Change {
            scope,
            files: self.diff(&base, &target)?,
            base,
            target,
            merge: None,
            base_merges,
        })
    }

    /// The commits that a change is made of, oldest first, each with its parents.
    pub fn commits_of(&self, change: &Change) -> Result<Vec<(ObjectId, Vec<ObjectId>)>> {
        let Some(target) = &change.scope.target_commit else {
            return Ok(Vec::new());
        };
        let git = self.git([
            "rev-list",
            "--reverse",
            "--topo-order",
            "--parents",
            target.as_str(),
            "--not",
        ]);
        let listing = git
            .args(change.scope.bases.iter().map(ObjectId::as_str))
            .run()?;
        let mut commits = Vec::new();
        for line in listing.lines() {
            let ids: Vec<ObjectId> = line.fields().map(ObjectId::parse).collect::<Result<_>>()?;
            if let Some((commit, parents)) = ids.split_first() {
                commits.push((commit.clone(), parents.to_vec()));
            }
        }
        Ok(commits)
    }

    /// Some of a change's commits, from `bases` to `target`, under the policy of the whole.
    pub fn part_of(
        &self,
        whole: &Change,
        bases: Vec<ObjectId>,
        target: ObjectId,
    ) -> Result<Change> {
        let description = format!("commit {}", target.short());
        let mut part = self.committed_change(whole.scope.kind, description, bases, target, None)?;
        part.scope.policy_commit = whole.scope.policy_commit.clone();
        Ok(part)
    }

    /// The accepted commits nearest to `tip`: itself if it is accepted, and none if it shares no history.
    pub(super) fn bases_among(
        &self,
        tip: &ObjectId,
        accepted: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        let bases = self.nearest_accepted(tip, accepted)?;
        if bases.is_empty() && self.is_shallow() {
            let cause = format!("the commit that {} builds on is missing", tip.short());
            return Err(self.missing_history(cause));
        }
        Ok(bases)
    }

    fn merged(&self, bases: &[ObjectId]) -> Result<(Option<ObjectId>, Vec<Merge>)> {
        // Sorted, so that a conflict's markers are the same however the bases were found.
        let mut sorted: Vec<&ObjectId> = bases.iter().collect();
        sorted.sort_by_key(|base| base.as_str());
        let Some((first, others)) = sorted.split_first() else {
            return Ok((None, Vec::new()));
        };
        let (mut commit, mut merges) = ((*first).clone(), Vec::new());
        for other in others {
            let merge = self.automatic_merge(&commit, other)?;
            commit = self.commit_in_scratch(&merge)?;
            merges.push(merge);
        }
        Ok((Some(commit), merges))
    }

    /// The left side of a range with these bases and this policy: `A`, or `A+B` where one commit cannot say it.
    fn range_start(
        &self,
        bases: &[ObjectId],
        target: &ObjectId,
        policy: Option<&ObjectId>,
    ) -> Result<String> {
        if bases.is_empty() {
            return Ok(self.write_tree(&Snapshot::Empty)?.to_string());
        }
        let implied = match policy {
            Some(policy) if bases.contains(policy) => vec![policy.clone()],
            Some(policy) => self.merge_bases(target, std::slice::from_ref(policy))?,
            None => Vec::new(),
        };
        let others = bases.iter().filter(|base| !implied.contains(base));
        let parts: Vec<&str> = policy
            .into_iter()
            .chain(others)
            .map(ObjectId::as_str)
            .collect();
        Ok(parts.join("+"))
    }

    /// A range that ends at HEAD says so, and then still holds after a fix is committed.
    pub(super) fn range_flags(&self, from: &str, to: &ObjectId) -> String {
        if self.head() == Some(to) {
            format!("--range {from}..HEAD")
        } else {
            format!("--range {from}..{to}")
        }
    }

    /// With nothing accepted before it, a history is judged from the commit that added the policy.
    pub(super) fn since_adoption(
        &self,
        kind: ScopeKind,
        what: &str,
        tip: ObjectId,
    ) -> Result<Change> {
        let Some(adoption) = self.adoption(&tip)? else {
            return self.committed_change(kind, format!("{what}, whole"), Vec::new(), tip, None);
        };
        let base = self.find_commit(&format!("{adoption}^"))?;
        if base.is_none() && self.is_shallow() {
            let cause = format!("the commit that added {POLICY_FILE} may be missing");
            return Err(self.missing_history(cause));
        }
        let description = format!(
            "{what} from {}, which added {POLICY_FILE}",
            adoption.short()
        );
        let mut change =
            self.committed_change(kind, description, base.into_iter().collect(), tip, None)?;
        change.scope.policy_commit = Some(adoption);
        Ok(change)
    }

    /// The first commit of the main line that has a policy.
    pub(super) fn adoption(&self, tip: &ObjectId) -> Result<Option<ObjectId>> {
        Ok(self
            .commits_touching(tip, &POLICY_FILE.into(), Walk::FirstParent)?
            .pop())
    }

    pub(super) fn has_policy(&self, commit: &ObjectId) -> Result<bool> {
        Ok(self.entry_in_tree(commit, &POLICY_FILE.into())?.is_some())
    }

    /// `commit`, or the default branch's tip where `commit` is from before the gate, with a note that says so.
    /// The default branch cannot serve where it is itself the `target`.
    pub fn policy_or_default(
        &self,
        commit: Option<ObjectId>,
        target: Option<&ObjectId>,
    ) -> Result<(Option<ObjectId>, Option<String>)> {
        if let Some(commit) = &commit
            && !self.has_policy(commit)?
            && let Some(default) = self.likely_default_branch()?
            && Some(&default.tip) != target
            && self.has_policy(&default.tip)?
        {
            return Ok((Some(default.tip), Some(borrowed_policy_note(&default.name))));
        }
        Ok((commit, None))
    }
}

pub(super) fn borrowed_policy_note(branch: &str) -> String {
    format!("the base has no {POLICY_FILE}, so that of {branch} is used")
}
