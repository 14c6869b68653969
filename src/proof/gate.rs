//! The proof gate: the proofs that the policy requires of a change, and every one that the change adds.

use std::collections::BTreeSet;

use anyhow::Result;

use super::assess::{Assessment, Verification};
use super::content::{Tree, covers};
use super::pins::{command_to_make, mismatch};
use super::problem::{Problem, Rule};
use super::record::{MAX_FILE_BYTES, Proof};
use crate::evidence::{Envelope, Record, Stored, Subject, folder_of};
use crate::git::{POLICY_FILE, RepoPath, ScopeKind, Snapshot, Walk};
use crate::policy::proof::Proof as Demand;
use crate::report::GateOutcome;

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let Verification {
        proofs, findings, ..
    } = assess_change(subject)?.into();
    if proofs.is_empty() {
        return Ok(GateOutcome::not_run("no proof is required or added"));
    }
    let mut outcome = GateOutcome::from(findings);
    outcome
        .details
        .insert("proofs".to_owned(), serde_json::to_value(proofs)?);
    Ok(outcome)
}

/// With nothing required and nothing added, this starts no process.
pub fn assess_change(subject: &Subject) -> Result<Vec<Assessment>> {
    let added = subject.added::<Proof>();
    let required: Vec<&Demand> = subject
        .policy
        .proof
        .iter()
        .filter(|demand| is_required(subject, demand))
        .collect();
    let names: BTreeSet<&str> = required
        .iter()
        .map(|demand| &demand.name)
        .chain(added.iter().map(|stored| &stored.record.name))
        .map(String::as_str)
        .collect();
    let mut judge = Judge {
        subject,
        target: Tree::new(subject.repo, subject.change.target.clone()),
        all: None,
    };
    let mut assessments = forgeries(subject)?;
    for name in names {
        let own: Vec<&Stored<Proof>> = added
            .iter()
            .filter(|stored| stored.record.name == name)
            .collect();
        assessments.extend(judge.assess_name(
            &own,
            required.iter().copied().find(|demand| demand.name == name),
        )?);
    }
    Ok(assessments)
}

/// An edited record is `invalid-evidence` whatever it says. Where the edit is to its ratio, that is named too.
fn forgeries(subject: &Subject) -> Result<Vec<Assessment>> {
    let mut forged = Vec::new();
    for (path, _) in &subject.broken_records {
        let entry = subject.change.file(path).and_then(|file| file.new.as_ref());
        let Some(entry) =
            entry.filter(|entry| entry.mode.is_file() && path.is_under(&folder_of(Proof::KIND)))
        else {
            continue;
        };
        if subject.repo.blob_size(&entry.id)? <= MAX_FILE_BYTES
            && let Ok(envelope) = Envelope::parse(&subject.repo.blob(&entry.id)?)
            && let Ok(proof) = envelope.body()
        {
            let mut assessment = Assessment::of(&proof, path, None, None);
            assessment.supersede();
            forged.extend((!assessment.passes()).then_some(assessment));
        }
    }
    Ok(forged)
}

/// The names of the proofs that the policy requires of a change.
pub fn required_names(subject: &Subject) -> Vec<String> {
    let demands = subject.policy.proof.iter();
    demands
        .filter(|demand| is_required(subject, demand))
        .map(|demand| demand.name.clone())
        .collect()
}

/// The commit that adopts the gate touches every whole-tree proof with its policy, and needs none for that.
fn is_required(subject: &Subject, demand: &Demand) -> bool {
    let is_adopted_policy =
        |path: &RepoPath| subject.adopts_the_gate() && *path == POLICY_FILE.into();
    subject
        .files
        .iter()
        .any(|file| covers(&demand.paths, &file.path) && !is_adopted_policy(&file.path))
}

struct Judge<'a> {
    subject: &'a Subject<'a>,
    target: Tree<'a>,
    /// Every proof in the target, read only when the change's own do not suffice.
    all: Option<Vec<Stored<Proof>>>,
}

impl Judge<'_> {
    fn assess(&self, stored: &Stored<Proof>) -> Assessment {
        Assessment::of(
            &stored.record,
            &stored.path,
            self.subject.policy.proof_named(&stored.record.name),
            None,
        )
    }

    /// `added` are the change's records of one name, oldest first.
    fn assess_name(
        &mut self,
        added: &[&Stored<Proof>],
        required: Option<&Demand>,
    ) -> Result<Vec<Assessment>> {
        let (mut fresh, mut stale) = (Vec::new(), Vec::new());
        for stored in added {
            if self.target.holds(&stored.record.content)? {
                &mut fresh
            } else {
                &mut stale
            }
            .push(*stored);
        }
        let mut assessments: Vec<Assessment> =
            fresh.iter().map(|stored| self.assess(stored)).collect();
        let mut unmet = required.filter(|demand| {
            fresh
                .iter()
                .all(|stored| mismatch(&stored.record, demand).is_some())
        });
        if let Some(earlier) = unmet
            .map(|demand| self.earlier_proof(demand, added))
            .transpose()?
            .flatten()
        {
            assessments.push(earlier);
            unmet = None;
        }
        for assessment in &mut assessments {
            assessment.check_pins(
                self.subject.policy.proof_named(&assessment.name),
                unmet.is_some(),
            );
        }
        if assessments.is_empty() {
            assessments.extend(match stale.pop() {
                Some(newest) => Some(self.stale(newest, unmet.is_some())?),
                None => unmet.map(|demand| self.missing(demand)).transpose()?,
            });
        }
        for stored in stale {
            let mut superseded = self.assess(stored);
            superseded.supersede();
            assessments.push(superseded);
        }
        Ok(assessments)
    }

    /// A proof from before the change that holds for its content, as after a revert.
    fn earlier_proof(
        &mut self,
        demand: &Demand,
        added: &[&Stored<Proof>],
    ) -> Result<Option<Assessment>> {
        if self.all.is_none() {
            self.all = Some(self.subject.all()?);
        }
        let mut failing = None;
        for stored in self
            .all
            .iter()
            .flatten()
            .rev()
            .filter(|stored| added.iter().all(|own| own.path != stored.path))
        {
            if stored.record.name == demand.name
                && mismatch(&stored.record, demand).is_none()
                && self.target.holds(&stored.record.content)?
            {
                let assessment = self.assess(stored);
                if assessment.passes() {
                    return Ok(Some(assessment));
                }
                failing = failing.or(Some(assessment));
            }
        }
        Ok(failing)
    }

    fn missing(&mut self, demand: &Demand) -> Result<Assessment> {
        let mut assessment = Assessment::named(&demand.name, &self.target.hash(&demand.paths)?);
        assessment.limit = demand.max_ratio;
        let touched = self
            .subject
            .files
            .iter()
            .find(|file| covers(&demand.paths, &file.path));
        let touched = touched
            .map(|file| file.path.to_string())
            .unwrap_or_default();
        let help = format!(
            "run `{}`, and commit its record with the change",
            command_to_make(&demand.name, Some(demand), None)
        );
        let has_older = self.all.iter().flatten().any(|stored| {
            stored.record.name == demand.name && mismatch(&stored.record, demand).is_none()
        });
        assessment.refuse(match has_older {
            true => Rule::Stale.because(
                format!("it measured earlier content, and the change touches {touched}"),
                help,
            ),
            false => Rule::Missing.because(
                format!("it is required, because the change touches {touched}"),
                help,
            ),
        });
        Ok(assessment)
    }

    /// The newest record of a name that has no fresh one.
    fn stale(&mut self, stored: &Stored<Proof>, is_required: bool) -> Result<Assessment> {
        let mut assessment = self.assess(stored);
        assessment.identity = self.target.hash(&stored.record.content.paths)?;
        let remake = format!(
            "run `{}`",
            command_to_make(
                &assessment.name,
                self.subject.policy.proof_named(&assessment.name),
                Some(&stored.record)
            )
        );
        let problem = match self.unstaged_paths(&stored.record)? {
            Some(paths) => Rule::Stale.because(
                format!("it measured the work tree, which differs from what is staged in {paths}"),
                format!("stage those paths; or set them aside (ignore, stash or delete them) and {remake}"),
            ),
            None => stale_problem(&if is_required { remake } else { assessment.advice(&remake) }),
        };
        if !is_required && self.held_at_its_commit(stored)? {
            assessment.warn(Problem {
                message: "it held at its own commit, and later ones changed the content".to_owned(),
                ..problem
            });
        } else {
            assessment.refuse(problem);
        }
        Ok(assessment)
    }

    /// The usual cause of a stale proof at a commit: not all that it measured is staged.
    fn unstaged_paths(&mut self, proof: &Proof) -> Result<Option<String>> {
        if self.subject.change.scope.kind != ScopeKind::Staged {
            return Ok(None);
        }
        let (mut work_tree, paths) = (Tree::work_tree(self.subject.repo)?, &proof.content.paths);
        if !work_tree.holds(&proof.content)? {
            return Ok(None);
        }
        Ok(work_tree
            .covered(paths)?
            .differences(&self.target.covered(paths)?))
    }

    fn held_at_its_commit(&self, stored: &Stored<Proof>) -> Result<bool> {
        let repo = self.subject.repo;
        let Some(target) = &self.subject.change.scope.target_commit else {
            return Ok(false);
        };
        let Some(commit) = repo
            .commits_touching(target, &stored.path, Walk::EveryParent)?
            .pop()
        else {
            return Ok(false);
        };
        Tree::new(repo, Snapshot::Tree(commit)).holds(&stored.record.content)
    }
}

pub fn stale_problem(help: &str) -> Problem {
    Rule::Stale.because(
        "it is stale: the content has changed since it was measured",
        help,
    )
}
