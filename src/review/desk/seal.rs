//! Writes the verdict of a pass that has converged.

use anyhow::{Context, Result};

use super::Desk;
use crate::error::fault;
use crate::evidence;
use crate::evidence::edge::Edge;
use crate::git::{FileChange, RepoPath};
use crate::review::rounds::Claim;
use crate::review::session::Pass;
use crate::review::verdict::Verdict;

impl Desk<'_> {
    /// An audit approves no change, so it leaves no record.
    pub(super) fn seal(&mut self, position: usize) -> Result<()> {
        let is_audit = self.session.selection.is_audit();
        let verdict = (!is_audit)
            .then(|| self.write_verdict(self.pass(position)))
            .transpose()?;
        let pass = &mut self.session.passes[position];
        (pass.approved, pass.verdict, pass.shown) = (true, verdict.clone(), None);
        let Some(verdict) = verdict else {
            return Ok(());
        };
        // An approval is reported only once the gate's own reading of the record agrees.
        let files = pass.files.clone();
        self.save()?;
        self.refresh()?;
        if self
            .session
            .passes
            .iter()
            .any(|pass| pass.files == files && !pass.approved)
        {
            return Err(fault(
                format!("the verdict {verdict} was written, yet it does not count for this change"),
                "run `crucible-gate check` to see why",
            ));
        }
        Ok(())
    }

    fn write_verdict(&self, pass: &Pass) -> Result<RepoPath> {
        let (repo, policy) = (self.subject.repo, &self.subject.policy);
        let files: Vec<Edge> = pass
            .files
            .iter()
            .map(|file| Edge::with_patch(repo, file))
            .collect::<Result<_>>()?;
        let verdict = Verdict::new(files, self.carried_steps(&pass.files)?, &pass.rounds);
        let is_waived = |claim: &Claim| self.waived.contains(&claim.fingerprint);
        verdict
            .ensure_approves(policy, &is_waived)
            .context("the rounds do not amount to a verdict")?;
        evidence::save(repo, policy, &verdict)
    }

    /// The steps from the branch's base to HEAD that earlier verdicts cover only across a moved base.
    fn carried_steps(&self, files: &[FileChange]) -> Result<Vec<Edge>> {
        let (repo, change) = (self.subject.repo, &self.subject.change);
        let is_on_head =
            |head: &_| change.merge.is_none() && change.scope.base_commit.as_ref() == Some(head);
        let Some(head) = repo.head().filter(|head| is_on_head(*head)) else {
            return Ok(Vec::new());
        };
        let Some(base) = repo.branch_base()?.filter(|base| base != head) else {
            return Ok(Vec::new());
        };
        let mut steps = Vec::new();
        for file in files {
            let old = repo.entry_in_tree(&base, &file.path)?;
            steps.extend((old != file.old).then(|| FileChange {
                path: file.path.clone(),
                old,
                new: file.old.clone(),
            }));
        }
        if steps.is_empty() {
            return Ok(Vec::new());
        }
        let mut dossier = self.dossier()?;
        dossier.admit(self.subject.all_about(&steps)?, &steps)?;
        let reviewed = dossier.reviewed();
        let missing = reviewed.uncovered_since(repo, Some(&base), head, &steps)?;
        let covered = steps.iter().filter(|step| !missing.contains(&step.path));
        let mut edges: Vec<Edge> = covered
            .map(|step| Edge::of(repo, step))
            .collect::<Result<_>>()?;
        edges.retain(|edge| !reviewed.chains(edge));
        Ok(edges)
    }
}
