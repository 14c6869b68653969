//! Measures a proof again, because timings that were faked consistently pass any arithmetic.
//!
//! Every command comes from the base's policy. None is ever taken from a record.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::assess::Assessment;
use super::content::Tree;
use super::measure::{self, Effort, Progress, Workload};
use super::problem::Problem;
use super::record::Timed;
use super::scripts::paths_with_scripts;
use crate::error::fault;
use crate::git::{Change, ObjectId, Repo};
use crate::policy::proof::Proof as Demand;
use crate::policy::{Globs, Policy};
use crate::running::{Location, Place};

/// What is measured again.
#[derive(Clone, Copy)]
pub enum Candidate<'a> {
    Change(&'a Change),
    /// `base` is where the branch left the default one, if it has commits of its own.
    WorkTree {
        base: Option<&'a ObjectId>,
    },
}

/// Adds a new measurement for each proof that `base` pins, and says of the others that they got none.
pub fn rerun(
    repo: &Repo,
    assessments: &mut Vec<Assessment>,
    base: &Policy,
    candidate: Candidate,
    effort: Effort,
    progress: Progress,
) -> Result<()> {
    let (mut seen, mut measured) = (BTreeSet::new(), Vec::new());
    for assessment in assessments
        .iter_mut()
        .filter(|assessment| assessment.status != "superseded")
    {
        let demand = base
            .proof_named(&assessment.name)
            .filter(|demand| demand.command.is_some() || demand.baseline.is_some());
        match demand.filter(|_| assessment.method != Some("plain")) {
            None => assessment
                .notes
                .push("not measured again: the base policy pins no commands for it".to_owned()),
            Some(demand) if seen.insert(&demand.name) => {
                let again = Rerun {
                    repo,
                    demand,
                    candidate,
                    borrow: &base.tests.borrow,
                    effort: effort.under(Some(demand)),
                    progress,
                };
                measured.push(again.measure(assessment)?);
            }
            Some(_) => {}
        }
    }
    assessments.extend(measured);
    Ok(())
}

/// Fails unless every required proof was measured again. A refusal stands as it is: it is an answer.
pub fn ensure_measured(assessments: &[Assessment], required: &[String]) -> Result<()> {
    if !assessments.iter().all(Assessment::passes) {
        return Ok(());
    }
    for name in required {
        let own: Vec<&Assessment> = assessments
            .iter()
            .filter(|assessment| assessment.name == *name)
            .collect();
        if own.is_empty() {
            return Err(fault(
                format!("the required proof `{name}` was not measured again: it has no record"),
                "run `crucible-gate check`, which says how to make it",
            ));
        }
        if own
            .iter()
            .all(|assessment| assessment.method != Some("rerun"))
        {
            return Err(fault(
                format!(
                    "the required proof `{name}` was not measured again: the base policy pins no commands for it"
                ),
                "pin `command`, or `baseline` and `candidate`, in the base's [[proof]]; without `--rerun`, only its record is verified",
            ));
        }
    }
    Ok(())
}

struct Rerun<'a> {
    repo: &'a Repo,
    demand: &'a Demand,
    candidate: Candidate<'a>,
    borrow: &'a Globs,
    effort: Effort,
    progress: Progress<'a>,
}

impl Rerun<'_> {
    fn measure(&self, recorded: &Assessment) -> Result<Assessment> {
        let mut assessment = Assessment::named(&self.demand.name, "rerun");
        assessment.method = Some("rerun");
        let place = self.place_of_target()?;
        let root = &match &place {
            Some(place) => {
                let note =
                    "the work tree differs from the change, so this ran in a temporary checkout";
                assessment.notes.push(note.to_owned());
                assessment.notes.extend(place.notes());
                place.location().clone()
            }
            None => Location::plain(self.repo.root()?),
        };
        if let Err(error) = self.run_in(root, recorded, &mut assessment) {
            assessment.refuse(Problem::from_error(error)?);
        }
        Ok(assessment)
    }

    /// `None` where the work tree holds the content to measure.
    fn place_of_target(&self) -> Result<Option<Place<'_>>> {
        let Candidate::Change(change) = self.candidate else {
            return Ok(None);
        };
        if self.repo.root().is_err() {
            return Place::new(self.repo, &change.target, self.borrow).map(Some);
        }
        let paths = &paths_with_scripts(self.repo, &self.demand.paths, self.demand)?;
        let wanted = Tree::new(self.repo, change.target.clone()).hash(paths)?;
        if Tree::work_tree(self.repo)?.hash(paths)? == wanted {
            return Ok(None);
        }
        Place::new(self.repo, &change.target, self.borrow).map(Some)
    }

    fn run_in(
        &self,
        root: &Location,
        recorded: &Assessment,
        assessment: &mut Assessment,
    ) -> Result<()> {
        let demand = self.demand;
        if let Some(command) = &demand.command {
            assessment.add_run(&measure::run_once(command, root, self.effort)?);
        }
        if let Some((baseline, candidate)) = demand.baseline.clone().zip(demand.candidate.clone()) {
            let (prepare, build) = (demand.prepare.clone(), demand.build.clone());
            let workload = Workload {
                baseline,
                candidate,
                prepare,
                build,
                baseline_commit: self.baseline_commit(recorded)?,
                borrow: self.borrow.clone(),
            };
            let limit = demand.max_ratio.or(recorded.limit);
            let benchmark = measure::time(
                self.repo,
                &workload,
                (root, Path::new("")),
                self.effort,
                limit,
                self.progress,
            )?;
            assessment.notes.extend(
                workload
                    .baseline_commit
                    .map(|commit| format!("the baseline ran in commit {}", commit.short())),
            );
            assessment.add_timings(
                &Timed {
                    benchmarks: vec![benchmark],
                    ..Timed::default()
                },
                limit,
            );
        }
        Ok(())
    }

    /// A record could name any slow commit, so a change is measured against its own base, or the pinned revision.
    fn baseline_commit(&self, recorded: &Assessment) -> Result<Option<ObjectId>> {
        let claimed = recorded
            .proof
            .as_ref()
            .and_then(|proof| proof.evidence.timed()?.baseline_commit.as_ref());
        let base = match self.candidate {
            Candidate::Change(change) => change.scope.base_commit.as_ref(),
            Candidate::WorkTree { base } => base,
        };
        let sides_are_alike = self.demand.baseline == self.demand.candidate;
        let revision = match self.demand.baseline_ref.as_deref() {
            // Once the change is committed, HEAD is the candidate.
            Some("HEAD") => Some(base.or(claimed).map_or("HEAD", ObjectId::as_str)),
            Some(pinned) => Some(pinned),
            None if sides_are_alike => claimed.map(|claimed| base.unwrap_or(claimed).as_str()),
            None => None,
        };
        revision
            .map(|revision| self.repo.commit(revision))
            .transpose()
    }
}
