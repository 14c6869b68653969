//! All the passes of a work tree, and what they share: the results of checks, and the limit on calls.

use serde::{Deserialize, Serialize};

use super::facts::{CheckResult, Facts, Remark};
use super::pass::{Pass, Usage};
use crate::git::FileChange;
use crate::review::rounds::{Round, Turn};
use crate::review::selection::Selection;

const KEPT_CHECK_RESULTS: usize = 24;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    /// What the last `next` or `run` was about; `submit` goes on with it.
    pub selection: Selection,
    /// The passes of the selected change, in order.
    pub passes: Vec<Pass>,
    /// Passes of other changes, newest first. Leaving a change and coming back resets nothing.
    pub(super) shelved: Vec<Pass>,
    /// The whole change when it was last looked at, to tell what a fix touched.
    pub(super) seen: Vec<FileChange>,
    pub(super) seen_in: String,
    /// Newest first.
    #[serde(default)]
    check_results: Vec<CheckResult>,
}

impl Session {
    pub fn all_rounds(&self) -> impl Iterator<Item = &Round> {
        self.passes
            .iter()
            .chain(&self.shelved)
            .flat_map(|pass| &pass.rounds)
    }

    pub fn current(&self) -> Option<usize> {
        self.passes.iter().position(|pass| pass.is_current)
    }

    /// The pass whose fix is being made: the one last shown, if a fix is due there or was just made.
    pub fn fixing(&self) -> Option<usize> {
        let passes = self.passes.iter().enumerate();
        let fixing = passes.filter(|(_, pass)| pass.repair.is_some() || pass.fixed_unasked);
        fixing
            .min_by_key(|(_, pass)| !pass.is_current)
            .map(|(position, _)| position)
    }

    pub fn make_current(&mut self, position: usize) {
        for (index, pass) in self.passes.iter_mut().enumerate() {
            pass.is_current = index == position;
        }
    }

    pub fn is_unfinished(&self) -> bool {
        self.passes.iter().any(|pass| !pass.approved)
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        for pass in &self.passes {
            total.add(pass.usage);
        }
        total
    }

    /// Under `max_calls`, which counts all the passes together.
    pub fn calls_left(&self, facts: &Facts) -> usize {
        let Some(limit) = facts.policy.review.max_calls else {
            return usize::MAX;
        };
        let granted = self.passes.iter().map(|pass| pass.granted_calls);
        granted
            .fold(limit, usize::saturating_add)
            .saturating_sub(self.usage().calls)
    }

    pub fn turn(&self, pass: &Pass, facts: &Facts) -> Turn {
        match pass.turn(facts) {
            Turn::Ask(_) if self.calls_left(facts) == 0 => Turn::NeedsPerson,
            turn => turn,
        }
    }

    /// The next turn of each pass that is not approved, with the pass's position.
    pub fn turns(&self, facts: &Facts) -> Vec<(usize, Turn)> {
        let unfinished = self
            .passes
            .iter()
            .enumerate()
            .filter(|(_, pass)| !pass.approved);
        unfinished
            .map(|(position, pass)| (position, self.turn(pass, facts)))
            .collect()
    }

    pub fn settle(&mut self, facts: &Facts) {
        for pass in &mut self.passes {
            pass.settle(facts);
        }
    }

    pub fn check_result(&self, key: &str) -> Option<&CheckResult> {
        self.check_results.iter().find(|result| result.key == key)
    }

    pub fn keep_check_result(&mut self, result: CheckResult) {
        self.check_results.insert(0, result);
        self.check_results.truncate(KEPT_CHECK_RESULTS);
    }

    /// A failed check may have been the machine's fault, or have been waived since.
    pub fn forget_failed_checks(&mut self) {
        self.check_results.retain(CheckResult::passed);
        for pass in &mut self.passes {
            pass.forget_checks_if(|checks| !checks.passed());
        }
    }

    /// The changed behaviour that this pass's judge rules on: that in its own files, and in those of no pass.
    pub fn changed_behaviour(&self, position: usize, facts: &Facts) -> Vec<Remark> {
        let mut remarks = Vec::new();
        for remark in facts
            .check_results()
            .iter()
            .flat_map(|result| &result.changed_behaviour)
        {
            let holder = self
                .passes
                .iter()
                .position(|pass| !pass.approved && pass.is_concerned_by(remark));
            if holder.is_none_or(|holder| holder == position) {
                remarks.push(remark.clone());
            }
        }
        remarks
    }

    /// Gives up the unfinished passes. Their rounds still count if the very same content comes back.
    pub fn abort(&mut self) {
        for pass in self.passes.iter_mut().filter(|pass| !pass.approved) {
            if let Some(round) = pass.rounds.last_mut() {
                let has_confirmed = round.confirmed().next().is_some();
                round.voided |= !has_confirmed;
            }
            (pass.repair, pass.shown) = (None, None);
            (pass.is_current, pass.awaits_developer, pass.fixed_unasked) = (false, false, false);
            pass.is_aborted = true;
        }
        self.shelved.splice(..0, self.passes.drain(..));
        self.selection = Selection::default();
        self.seen_in.clear();
    }
}
