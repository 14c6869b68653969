//! One pass: the files that are reviewed together, their rounds, and whose turn it is.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::facts::{Facts, Remark};
use super::footprint::Footprint;
use crate::evidence::edge::digest;
use crate::git::{Entry, FileChange, ObjectId, RepoPath};
use crate::project::is_test_path;
use crate::review::finding::Finding;
use crate::review::open::OpenFinding;
use crate::review::passes::module_of;
use crate::review::role::Role;
use crate::review::rounds::{Checks, Fix, Progress, Qa, Round, Stage, Turn, rounds_used};

/// Where in history a review takes place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Location {
    pub is_audit: bool,
    pub head: Option<ObjectId>,
    pub base: Option<ObjectId>,
    pub branch: Option<String>,
}

impl Location {
    /// A detached HEAD, as during a rebase, may belong to any branch.
    pub fn is_on(&self, branch: Option<&str>) -> bool {
        self.branch.is_none() || branch.is_none() || self.branch.as_deref() == branch
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pass {
    #[serde(rename = "place")]
    pub location: Location,
    /// Sorted by path. In a merge a path has an edge from each parent too.
    pub files: Vec<FileChange>,
    pub(super) footprint: Footprint,
    pub rounds: Vec<Round>,
    /// What the last judge saw, to show the next round what the fix was.
    pub judged_files: Vec<FileChange>,
    /// What a person granted beyond `max_rounds` and `max_calls`.
    pub granted_rounds: usize,
    pub granted_calls: usize,
    pub usage: Usage,
    /// The content that `next` last showed. A reply counts only for that.
    pub shown: Option<Vec<FileChange>>,
    /// An estimate for the packet that `next` last showed.
    pub shown_tokens: u64,
    /// `next` showed this pass last.
    pub is_current: bool,
    /// The last packet was the developer's.
    pub awaits_developer: bool,
    pub(super) repair: Option<Repair>,
    /// The edit was taken as the fix, and the developer's reply may still arrive.
    pub fixed_unasked: bool,
    /// The developer's turns for checks that failed before any reviewer was asked.
    pub(super) early_fixes: usize,
    /// A declared last resort that the next judge has to rule on.
    pub widening: Option<Widening>,
    pub witnessed: Vec<Witnessed>,
    /// It was given up, so it goes on only with the very same content.
    pub(super) is_aborted: bool,
    pub approved: bool,
    pub verdict: Option<RepoPath>,
}

/// What the calls of a review cost.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub calls: usize,
    /// Of the agents that report them.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// From the length of the prompts, so also for replies that were submitted.
    pub estimated_prompt_tokens: u64,
}

/// A fix that is due.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Repair {
    pub content: String,
    pub modules: BTreeSet<RepoPath>,
    /// Files added or changed outside the modules, each with what the change held there before.
    pub strays: Vec<(RepoPath, Option<Option<Entry>>)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Widening {
    pub paths: Vec<RepoPath>,
    pub reason: String,
}

/// A confirmed finding whose witness failed. The witness runs on each new content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witnessed {
    pub finding: Finding,
    /// Why the judge confirmed it.
    pub reason: String,
    /// The content that it last ran on.
    pub ran_on: String,
    /// Why the developer holds that the witness asks for the wrong thing. The next judge rules on that.
    pub dispute: Option<String>,
}

impl Witnessed {
    pub fn is_due(&self, facts: &Facts) -> bool {
        self.ran_on != facts.content
            && self.dispute.is_none()
            && facts.rules().blocks(&self.finding)
    }
}

impl Usage {
    /// A rough figure, for source code.
    pub fn tokens_in(prompt: &str) -> u64 {
        prompt.len() as u64 / 3
    }

    pub fn add(&mut self, other: Usage) {
        self.calls += other.calls;
        self.estimated_prompt_tokens += other.estimated_prompt_tokens;
        for (total, more) in [
            (&mut self.input_tokens, other.input_tokens),
            (&mut self.output_tokens, other.output_tokens),
        ] {
            if let Some(more) = more {
                *total = Some(total.unwrap_or(0).saturating_add(more));
            }
        }
    }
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

    pub fn is_concerned_by(&self, remark: &Remark) -> bool {
        remark.path.as_ref().is_none_or(|path| self.holds(path))
    }

    pub fn paths(&self) -> Vec<&RepoPath> {
        let mut paths: Vec<&RepoPath> = self.files.iter().map(|file| &file.path).collect();
        paths.dedup();
        paths
    }

    /// Those of the findings that keep one of its files from passing.
    pub fn own<'a>(&self, findings: &'a [OpenFinding]) -> Vec<&'a OpenFinding> {
        findings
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
        let repair = Repair {
            content: self.content(),
            modules: BTreeSet::new(),
            strays: Vec::new(),
        };
        let new = paths.iter().filter(|path| !known.contains(path));
        self.repair
            .get_or_insert(repair)
            .strays
            .extend(new.map(|path| (path.clone(), None)));
    }

    /// Whether a fix needs a last-resort reason to do this to a file. Before a round has called for one, anything goes.
    ///
    /// No: an edit beside the finding, or a new test. Yes: a new module, or a test that is deleted elsewhere.
    pub fn is_out_of_scope(&self, path: &RepoPath, is_added: bool, is_deleted: bool) -> bool {
        let Some(repair) = &self.repair else {
            return false;
        };
        if !is_deleted && is_test_path(&path.to_str_lossy()) {
            return false;
        }
        is_added || !repair.modules.contains(&module_of(path))
    }

    /// What the rounds call for, leaving aside the checks and witnesses that must run first.
    pub fn turn_in_round(&self, facts: &Facts) -> Turn {
        let progress = Progress {
            rounds: &self.rounds,
            content: &self.content(),
            rules: facts.rules(),
            max_rounds: self.max_rounds(facts),
            is_light: facts.rules().is_light(&self.files),
            owes_fix: !self.own(&facts.open).is_empty() || !self.strays().is_empty(),
        };
        progress.turn()
    }

    /// No reviewer is asked about content that fails the gate's own checks.
    pub fn turn(&self, facts: &Facts) -> Turn {
        if self.has_witness_to_run(facts) {
            return Turn::RunWitnesses;
        }
        let turn = self.turn_in_round(facts);
        match turn {
            Turn::Ask(Role::Developer) | Turn::NeedsPerson | Turn::Verdict => turn,
            _ if facts.checks.is_none() => Turn::RunChecks,
            Turn::RecordChecks => turn,
            _ if self.checks(facts).passed() => turn,
            _ if self.early_fixes >= self.max_rounds(facts) => Turn::NeedsPerson,
            _ => Turn::Ask(Role::Developer),
        }
    }

    fn has_witness_to_run(&self, facts: &Facts) -> bool {
        let mut raised = self.round().into_iter().flat_map(Round::findings);
        facts.policy.review.witnesses
            && (raised.any(Finding::has_witness_to_run)
                || self.witnessed.iter().any(|known| known.is_due(facts)))
    }

    pub fn max_rounds(&self, facts: &Facts) -> usize {
        facts
            .policy
            .review
            .max_rounds
            .saturating_add(self.granted_rounds)
    }

    /// The number of the round that `role`'s turn belongs to.
    pub fn round_number(&self, role: Role) -> usize {
        (rounds_used(&self.rounds) + usize::from(role == Role::ExtremeAdversary)).max(1)
    }

    /// The round that is under way, or the last that ended.
    pub fn round(&self) -> Option<&Round> {
        self.rounds.last().filter(|round| !round.voided)
    }

    /// This pass's share of what the gate's own checks gave for the current content.
    pub fn checks(&self, facts: &Facts) -> Checks {
        let mut checks = Checks::default();
        for result in facts.check_results() {
            for error in result
                .errors
                .iter()
                .filter(|error| self.is_concerned_by(error))
            {
                checks.scan_errors += 1;
                checks.failures.push(error.text.clone());
            }
            checks.commands.extend_from_slice(&result.commands);
            checks.failures.extend_from_slice(&result.failed_commands);
        }
        checks
    }

    /// What failed in the gate's own checks, in words.
    pub fn failures(&self, facts: &Facts) -> Vec<String> {
        match self.recorded_failures() {
            [] => self.checks(facts).failures,
            recorded => recorded.to_vec(),
        }
    }

    fn recorded_failures(&self) -> &[String] {
        let qa = self.round().and_then(Round::last_qa);
        qa.filter(|qa| qa.content == self.content())
            .map_or(&[], |qa| &qa.checks.failures)
    }

    /// Starts to follow the witness of each of these findings that is confirmed and fails.
    pub fn follow_witnesses(&mut self, fingerprints: &[String], facts: &Facts) {
        let Some(round) = self.rounds.last() else {
            return;
        };
        for finding in round
            .confirmed()
            .filter(|finding| fingerprints.contains(&finding.fingerprint))
        {
            if finding.has_failing_witness() && facts.rules().blocks(finding) {
                self.witnessed
                    .retain(|known| known.finding.fingerprint != finding.fingerprint);
                self.witnessed.push(Witnessed {
                    finding: finding.clone(),
                    reason: round.reason_for(finding).to_owned(),
                    ran_on: facts.content.clone(),
                    dispute: None,
                });
            }
        }
    }

    pub fn record_checks(&mut self, facts: &Facts) {
        let qa = Qa {
            content: self.content(),
            checks: self.checks(facts),
            audit: None,
        };
        if let Some(round) = self.rounds.last_mut() {
            round.stages.push(Stage::Qa(qa));
        }
    }

    /// Makes the checks run again. Unlike a reviewer's finding, their result can be recomputed.
    pub(super) fn forget_checks_if(&mut self, is_stale: impl Fn(&Checks) -> bool) {
        let content = self.content();
        if let Some(round) = self.rounds.last_mut()
            && round
                .last_qa()
                .is_some_and(|qa| qa.content == content && is_stale(&qa.checks))
        {
            round.stages.pop();
        }
    }

    pub fn record_fix(&mut self, agent: Option<String>, last_resort: Option<String>) {
        let strays = self.strays();
        if self.repair.is_none() && !self.fixed_unasked {
            self.early_fixes += 1;
        } else if let Some(round) = self
            .rounds
            .last_mut()
            .filter(|round| round.judgement.is_some())
        {
            if self.fixed_unasked {
                round.stages.pop_if(|stage| matches!(stage, Stage::Fix(_)));
            }
            let widened = strays.iter().map(ToString::to_string).collect();
            round.stages.push(Stage::Fix(Fix { agent, widened }));
        }
        if let Some(reason) = last_resort
            && !strays.is_empty()
        {
            let widening = self.widening.get_or_insert_default();
            widening.paths.extend(strays);
            widening.reason = format!("{}\n{reason}", widening.reason).trim().to_owned();
        }
        self.repair = None;
        self.fixed_unasked = false;
    }

    /// Takes on edited content. An edit is the fix where one is due, and voids a round that is under way.
    pub(super) fn change_to(&mut self, files: Vec<FileChange>, footprint: Footprint) {
        if files == self.files {
            return;
        }
        (self.files, self.footprint) = (files, footprint);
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
        if facts.policy.review.require_run
            && let Some(round) = self.rounds.last_mut()
        {
            let was_submitted = round.reports().any(|report| report.agent.is_none());
            round.voided |= was_submitted;
        }
        let open = self.own(&facts.open);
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
        if open.is_empty() && self.strays().is_empty() && self.recorded_failures().is_empty() {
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
