//! One pass: the files that are reviewed together, and their rounds.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::evidence::edge::digest;
use crate::git::{Entry, FileChange, ObjectId, RepoPath};
use crate::policy::Policy;
use crate::review::open::OpenFinding;
use crate::review::passes::module_of;
use crate::review::rounds::{Checks, Claim, Fix, Qa, Round, Stage, Standing, Turn, rounds_used};

/// What decides a turn, beside the pass itself.
pub struct Facts<'a> {
    pub policy: &'a Policy,
    /// Confirmed findings on the current content that nobody has waived.
    pub open: &'a [OpenFinding],
    pub waived: &'a HashSet<String>,
}

/// Where in history a review takes place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub is_audit: bool,
    pub head: Option<ObjectId>,
    pub base: Option<ObjectId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pass {
    pub place: Place,
    /// Sorted by path. In a merge a path has an edge from each parent too.
    pub files: Vec<FileChange>,
    pub rounds: Vec<Round>,
    /// Rounds that a person granted beyond `max_rounds`.
    pub granted_rounds: usize,
    /// The content that `next` last showed. A reply counts only for that.
    pub shown: Option<Vec<FileChange>>,
    /// `next` showed this pass last.
    pub is_current: bool,
    pub(super) repair: Option<Repair>,
    /// The edit was taken as the fix, and the developer's reply may still arrive.
    pub fixed_unasked: bool,
    /// A declared last resort that the next judge has to rule on.
    pub widening: Option<Widening>,
    pub approved: bool,
    pub verdict: Option<RepoPath>,
}

/// A fix that is due.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Repair {
    pub content: String,
    pub modules: BTreeSet<RepoPath>,
    /// Files added or changed outside the modules, each with what the change held there before.
    pub strays: Vec<(RepoPath, Option<Option<Entry>>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Widening {
    pub paths: Vec<RepoPath>,
    pub reason: String,
}

impl Pass {
    pub fn content(&self) -> String {
        digest(&self.files)
    }

    pub fn holds(&self, path: &RepoPath) -> bool {
        self.files
            .binary_search_by(|file| file.path.cmp(path))
            .is_ok()
    }

    pub fn paths(&self) -> Vec<&RepoPath> {
        let mut paths: Vec<&RepoPath> = self.files.iter().map(|file| &file.path).collect();
        paths.dedup();
        paths
    }

    pub fn open<'a>(&self, facts: &Facts<'a>) -> Vec<&'a OpenFinding> {
        facts
            .open
            .iter()
            .filter(|open| open.blocks.iter().any(|path| self.holds(path)))
            .collect()
    }

    pub fn strays(&self) -> Vec<RepoPath> {
        self.repair
            .iter()
            .flat_map(|repair| &repair.strays)
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// For strays that lie outside the selected paths, where `follow` does not look.
    pub fn add_strays(&mut self, paths: &[RepoPath]) {
        let known = self.strays();
        let new = paths
            .iter()
            .filter(|path| !known.contains(path))
            .map(|path| (path.clone(), None));
        let repair = Repair {
            content: self.content(),
            modules: BTreeSet::new(),
            strays: Vec::new(),
        };
        self.repair.get_or_insert(repair).strays.extend(new);
    }

    /// Whether a fix may change this file without a last-resort reason.
    pub fn may_edit(&self, path: &RepoPath) -> bool {
        self.repair
            .as_ref()
            .is_some_and(|repair| repair.modules.contains(&module_of(path)))
    }

    pub fn turn(&self, facts: &Facts) -> Turn {
        let is_waived = |claim: &Claim| facts.waived.contains(&claim.fingerprint);
        let standing = Standing {
            rounds: &self.rounds,
            content: &self.content(),
            converge: facts.policy.review.converge,
            max_rounds: facts
                .policy
                .review
                .max_rounds
                .saturating_add(self.granted_rounds),
            owes_fix: !self.open(facts).is_empty() || !self.strays().is_empty(),
            is_waived: &is_waived,
        };
        standing.turn()
    }

    /// The number of the round that `turn` belongs to.
    pub fn round_number(&self, turn: Turn) -> usize {
        let starts_one = turn == Turn::Ask(crate::review::Role::ExtremeAdversary);
        (rounds_used(&self.rounds) + usize::from(starts_one)).max(1)
    }

    pub fn last_qa(&self) -> Option<&Qa> {
        self.rounds.last().filter(|round| !round.voided)?.last_qa()
    }

    /// What failed in the gate's own checks of the current content.
    pub fn failures(&self) -> &[String] {
        self.last_qa()
            .filter(|qa| qa.content == self.content())
            .map_or(&[], |qa| &qa.checks.failures)
    }

    pub fn record_checks(&mut self, checks: Checks) {
        let qa = Qa {
            content: self.content(),
            checks,
            audit: None,
        };
        self.rounds
            .last_mut()
            .into_iter()
            .for_each(|round| round.stages.push(Stage::Qa(qa.clone())));
    }

    /// Makes the checks run again. Unlike a reviewer's finding, their result can be recomputed.
    pub fn forget_checks_if(&mut self, is_stale: impl Fn(&Checks) -> bool) {
        let content = self.content();
        let is_void = |qa: &Qa| qa.content == content && is_stale(&qa.checks);
        if let Some(round) = self.rounds.last_mut() {
            round
                .stages
                .pop_if(|stage| matches!(stage, Stage::Qa(qa) if is_void(qa)));
        }
    }

    pub fn record_fix(&mut self, agent: Option<String>, last_resort: Option<String>) {
        let strays = self.strays();
        let fix = Fix {
            agent,
            widened: strays.iter().map(ToString::to_string).collect(),
        };
        if let Some(round) = self
            .rounds
            .last_mut()
            .filter(|round| round.judgement.is_some())
        {
            if self.fixed_unasked {
                round.stages.pop_if(|stage| matches!(stage, Stage::Fix(_)));
            }
            round.stages.push(Stage::Fix(fix));
        }
        if let Some(reason) = last_resort.filter(|_| !strays.is_empty()) {
            let widening = self.widening.get_or_insert(Widening {
                paths: Vec::new(),
                reason: String::new(),
            });
            widening.paths.extend(strays);
            widening.reason = format!("{}\n{reason}", widening.reason).trim().to_owned();
        }
        self.repair = None;
        self.fixed_unasked = false;
    }

    /// Takes on edited content. An edit is the fix where one is due, and voids a round that is under way.
    pub(super) fn change_to(&mut self, files: Vec<FileChange>) {
        if files == self.files {
            return;
        }
        self.files = files;
        let is_repairing = self.repair.is_some();
        if let Some(round) = self.rounds.last_mut() {
            let is_heading_for_approval =
                round.ruled(false).next().is_none() || !round.stages.is_empty();
            let is_past_judgement =
                is_repairing || round.fixes().next().is_some() || !is_heading_for_approval;
            round.voided |= round.judgement.is_none() || !is_past_judgement;
        }
    }

    /// Notes that a fix is due, or that it has been made.
    pub fn settle(&mut self, facts: &Facts) {
        self.forget_checks_if(|checks| checks.missing(&facts.policy.qa).is_some());
        if let Some(round) = self
            .rounds
            .last_mut()
            .filter(|_| facts.policy.review.require_run)
        {
            let was_submitted = round
                .testimonies()
                .any(|testimony| testimony.agent.is_none());
            round.voided |= was_submitted;
        }
        let open = self.open(facts);
        self.approved &= open.is_empty();
        let content = self.content();
        let is_edited = self
            .repair
            .as_ref()
            .is_some_and(|repair| repair.content != content);
        if is_edited && open.is_empty() && self.strays().is_empty() {
            self.record_fix(None, None);
            self.fixed_unasked = true;
        }
        let checks_failed = !self.failures().is_empty();
        if open.is_empty() && self.strays().is_empty() && !checks_failed {
            self.repair = None;
            return;
        }
        let faulty: Vec<&RepoPath> = if open.is_empty() {
            self.paths()
        } else {
            open.iter().flat_map(|open| open.paths()).collect()
        };
        let modules = faulty.into_iter().map(module_of).collect();
        self.repair.get_or_insert(Repair {
            content,
            modules,
            strays: Vec::new(),
        });
    }
}
