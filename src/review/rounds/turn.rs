//! The state machine: whose turn the rounds of a pass call for.

use super::approval::Rules;
use super::round::{Qa, Round, Stage};
use crate::review::role::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Ask(Role),
    /// The gate runs the scan, the `[[qa]]` commands and `proof tests`.
    RunChecks,
    /// The gate enters their results in the round.
    RecordChecks,
    RunWitnesses,
    /// The gate opens a round that has no attack.
    StartLightRound,
    /// The review has converged; the gate writes the verdict.
    Verdict,
    NeedsPerson,
}

/// How far one pass has come.
pub struct Progress<'a> {
    pub rounds: &'a [Round],
    /// The digest of the edges as they are now.
    pub content: &'a str,
    pub rules: Rules<'a>,
    pub max_rounds: usize,
    pub is_light: bool,
    /// A confirmed finding is open, or a fix that left its scope has given no reason yet.
    pub owes_fix: bool,
}

/// A round that an edit voided is free, unless that would be a way to shake off an attack.
pub fn rounds_used(rounds: &[Round]) -> usize {
    rounds
        .iter()
        .filter(|round| !round.voided || !round.attack.findings.is_empty())
        .count()
}

impl Progress<'_> {
    pub fn turn(&self) -> Turn {
        if self.owes_fix {
            return self.fix();
        }
        let Some(round) = self.rounds.last().filter(|round| !round.voided) else {
            return self.new_round();
        };
        if round.light && !self.is_light {
            return self.new_round();
        }
        if round.judgement.is_none() {
            return Turn::Ask(Role::MeasuredAdversary);
        }
        let converged = round.content == self.content && self.rules.has_converged(round);
        match round.stages.last() {
            None if converged => Turn::RecordChecks,
            None => self.new_round(),
            Some(Stage::Fix(_)) => Turn::RecordChecks,
            Some(Stage::Qa(qa)) => self.after_qa(qa, converged, round.light),
        }
    }

    fn after_qa(&self, qa: &Qa, converged: bool, is_light: bool) -> Turn {
        let is_current = qa.content == self.content;
        match &qa.audit {
            None if !is_current => Turn::RecordChecks,
            None if !qa.checks.passed() => self.fix(),
            None if !is_light => Turn::Ask(Role::SecurityQa),
            None if converged => Turn::Verdict,
            Some(audit) if converged && is_current && self.rules.none_blocks(&audit.findings) => {
                Turn::Verdict
            }
            None | Some(_) => self.new_round(),
        }
    }

    fn new_round(&self) -> Turn {
        if rounds_used(self.rounds) >= self.max_rounds {
            Turn::NeedsPerson
        } else if self.is_light {
            Turn::StartLightRound
        } else {
            Turn::Ask(Role::ExtremeAdversary)
        }
    }

    /// A fix must be attacked, so it is pointless without a round left. The QA loop has the same bound.
    fn fix(&self) -> Turn {
        let last = self.rounds.last();
        let failed_qa = last.map_or(0, |round| round.qa_runs().filter(|qa| qa.failed()).count());
        let repeated_fixes = last.map_or(0, |round| round.fixes().count().saturating_sub(1));
        if rounds_used(self.rounds).max(failed_qa).max(repeated_fixes) >= self.max_rounds {
            Turn::NeedsPerson
        } else {
            Turn::Ask(Role::Developer)
        }
    }
}
