//! Chooses the base and the policy for each pushed ref.

use anyhow::Result;

use super::branch::Candidate;
use super::range::merge_of;
use super::upstream::USUAL_NAMES;
use super::{Change, ObjectId, Push, RefUpdate, Repo, ScopeKind, Selected, Upstream};
use crate::error::fault;
use crate::text::shell_quote;

impl Repo {
    /// The default branch's tip, if a pushed branch or tag is measured against it.
    pub fn default_tip_beside(&self, push: &Push) -> Result<Option<ObjectId>> {
        for update in &push.updates {
            if update.new.is_some()
                && !update.name.starts_with("refs/notes/")
                && let Some(default) = self.default_beside(push, update)?
            {
                return Ok(Some(default.tip));
            }
        }
        Ok(None)
    }

    /// `drafts` are the short names of the draft branches.
    pub fn pushed(&self, push: &Push, drafts: &[String]) -> Result<Selected> {
        let mut all = Selected::default();
        for update in &push.updates {
            let one = self.pushed_ref(push, update, drafts)?;
            all.changes.extend(one.changes);
            all.latest = all.latest.or(one.latest);
            all.not_judged.extend(one.not_judged);
        }
        Ok(all)
    }

    fn pushed_ref(&self, push: &Push, update: &RefUpdate, drafts: &[String]) -> Result<Selected> {
        let name = update.branch().unwrap_or(&update.name);
        let Some(new) = &update.new else {
            return Ok(not_judged(name, "it is deleted"));
        };
        if update.name.starts_with("refs/notes/") {
            return Ok(not_judged(name, "it holds notes"));
        }
        let Some(tip) = self.find_commit(new.as_str())? else {
            if self.git(["cat-file", "-e", new.as_str()]).ask()?.is_some() {
                return Ok(not_judged(name, "it names no commit"));
            }
            return Err(fault(
                format!(
                    "{} points to {}, which is no commit in this clone",
                    update.name,
                    new.short()
                ),
                "fetch it first",
            ));
        };
        let what = format!("push of {name}");
        let Some(default) = self.default_beside(push, update)? else {
            return Ok(self.default_branch_change(push, update, &what, tip)?.into());
        };
        let old = match &update.old {
            Some(old) => self.find_commit(old.as_str())?,
            None => None,
        };
        let candidate = Candidate {
            kind: ScopeKind::Push,
            what: &what,
            branch: update.branch(),
            tip,
            old,
            default: &default,
            drafts,
        };
        if push.default_branch.is_some() {
            return self.whole_branch(&candidate, push.is_protected);
        }
        let mut accepted = self.on_the_remote(push, &candidate)?;
        accepted.extend(candidate.old.clone());
        let change =
            self.change_since(&candidate, &accepted, self.moved_forward_from(&candidate)?)?;
        if change.scope.bases == [candidate.tip] {
            return Ok(not_judged(name, "it brings no new commit"));
        }
        Ok(change.into())
    }

    /// The default branch, for a ref that is measured against it. `None` if the ref is that branch, or none is known.
    fn default_beside(&self, push: &Push, update: &RefUpdate) -> Result<Option<Upstream>> {
        let known = match &push.default_branch {
            Some(name) if update.branch() == Some(name) => return Ok(None),
            Some(name) => Some(self.upstream_in_ci(name)?),
            None if push.on_server => self.own_default_branch()?,
            None => self.upstream(push.remote.as_deref())?,
        };
        let Some(default) = known else {
            let arriving = self.arriving_default_branch(push)?;
            return Ok(arriving.filter(|default| update.branch() != Some(&default.branch)));
        };
        // A default branch that is new on a fork starts from the original's. On its own remote it has no base,
        // whatever a stale remote-tracking ref says.
        let is_new_on_a_fork = update.old.is_none() && default.remote() != push.remote.as_deref();
        if update.branch() == Some(&default.branch) && !is_new_on_a_fork {
            return Ok(None);
        }
        Ok(Some(default))
    }

    /// Where the default branch arrives in this very push, it is judged too, so the other refs can start from it.
    fn arriving_default_branch(&self, push: &Push) -> Result<Option<Upstream>> {
        let current = self.branch()?;
        let mut names = USUAL_NAMES.into_iter().chain(current.as_deref());
        Ok(names.find_map(|name| {
            let update = push
                .updates
                .iter()
                .find(|update| update.branch() == Some(name))?;
            Some(Upstream::local(name, update.new.clone()?))
        }))
    }

    /// The tips whose commits are not new to the remote. Drafts and notes have not passed, so they do not count.
    fn on_the_remote(&self, push: &Push, candidate: &Candidate) -> Result<Vec<ObjectId>> {
        let default = candidate.default;
        let mut folders = if push.on_server {
            vec!["refs/heads/".to_owned(), "refs/tags/".to_owned()]
        } else {
            let remotes = push
                .remote
                .clone()
                .into_iter()
                .chain([self.followed_remote()?]);
            remotes
                .map(|remote| format!("refs/remotes/{remote}/"))
                .collect()
        };
        folders.dedup();
        let mut tips = vec![default.tip.clone()];
        for folder in folders {
            for branch in self.branches(&folder)? {
                if !candidate.is_draft(branch.name.strip_prefix(&folder).unwrap_or_default()) {
                    tips.push(branch.tip);
                }
            }
        }
        for update in push.updates.iter().filter(|update| {
            update
                .branch()
                .is_some_and(|branch| !candidate.is_draft(branch))
        }) {
            tips.extend(update.old.clone());
            // The default branch is judged whole, and its refusal stops the whole push.
            if update.branch() == Some(&default.branch)
                && self.default_beside(push, update)?.is_none()
            {
                tips.extend(update.new.clone());
            }
        }
        Ok(tips)
    }

    /// All that arrives on the default branch is judged, also what another branch has already.
    fn default_branch_change(
        &self,
        push: &Push,
        update: &RefUpdate,
        what: &str,
        tip: ObjectId,
    ) -> Result<Change> {
        let Some(old) = &update.old else {
            return self.since_adoption(ScopeKind::Push, what, tip);
        };
        let old = self.old_tip(push, update, old)?;
        let is_forced = !self.is_ancestor(&old, &tip)?;
        let mut bases = vec![old.clone()];
        // A fork that catches up with the original brings that project's commits, not the pusher's.
        if !is_forced
            && !push.on_server
            && push.default_branch.is_none()
            && let Some(branch) = update.branch()
            && let Some(followed) = self.followed_tip(branch, push.remote.as_deref())?
        {
            bases = self.merge_bases(&tip, &[old.clone(), followed])?;
        }
        let description = match &bases[..] {
            [base] if *base == old => format!("{what} against its old tip {}", old.short()),
            [base] => format!("{what} since {}, which the upstream has", base.short()),
            several => format!("{what} against {}", merge_of(several)),
        };
        let exact_flags = self.range_flags(&format!("{old}:"), &tip);
        let mut change =
            self.committed_change(ScopeKind::Push, description, bases, tip, Some(old))?;
        if is_forced {
            change.scope.flags = exact_flags;
        }
        Ok(change)
    }

    fn old_tip(&self, push: &Push, update: &RefUpdate, old: &ObjectId) -> Result<ObjectId> {
        if let Some(commit) = self.find_commit(old.as_str())? {
            return Ok(commit);
        }
        let cause = format!("the old tip {} of {} is missing", old.short(), update.name);
        if self.is_shallow() {
            return Err(self.missing_history(cause));
        }
        let remote = shell_quote(push.remote.as_deref().unwrap_or("origin"));
        Err(fault(
            cause,
            format!(
                "the remote has commits that this clone lacks: run `git fetch {remote} {old}`, or pull them, then try again"
            ),
        ))
    }
}

fn not_judged(name: &str, reason: &str) -> Selected {
    Selected {
        not_judged: vec![format!("{name} is not judged: {reason}")],
        ..Selected::default()
    }
}
