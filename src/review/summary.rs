//! Where a review stands, as `status` and the end of `run` report it.

use serde::Serialize;

use super::finding::{Finding, Witness};
use super::open::OpenFinding;
use super::role::Role;
use super::rounds::Rules;
use super::rounds::{Round, Turn};
use super::session::{Facts, Pass, Session, Usage};
use crate::git::FileChange;
use crate::policy::review::{Blocking, Converge};
use crate::text::mask_secrets;

/// Listed so that the greater of two passes' states is the whole review's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    NothingToReview,
    Approved,
    InProgress,
    NeedsFix,
    NeedsPerson,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub status: State,
    pub scope: String,
    /// In the change, whether they need a review or not.
    pub files: usize,
    /// Whose turn it is in the first pass that has one.
    pub role: Option<Role>,
    pub passes: Vec<PassSummary>,
    /// Confirmed, and still open.
    pub findings: Vec<Confirmed>,
    pub failed_checks: Vec<String>,
    /// Files that a fix added or changed outside its folders, with no last-resort reason yet.
    pub undeclared: Vec<String>,
    pub verdicts: Vec<String>,
    /// Confirmed findings that were fixed on the way.
    pub fixed: Vec<String>,
    /// Minor findings that the policy lets through.
    pub notes: Vec<String>,
    /// Of the whole review, over all its commands.
    pub totals: Usage,
    /// For a review that needs a person: the key of the policy at which it stopped.
    pub stopped_at: Option<&'static str>,
    /// Settings under which one of its rounds would have ended it.
    pub would_end_with: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct PassSummary {
    pub pass: usize,
    pub status: State,
    pub role: Option<Role>,
    pub files: Vec<String>,
    pub rounds: Vec<Tally>,
}

/// One round in numbers. `raised` and `confirmed` include what the judge and QA found themselves.
#[derive(Debug, Serialize)]
pub struct Tally {
    pub round: usize,
    pub raised: usize,
    /// By the judge, or by the gate for a quote that is not in the file.
    pub refuted: usize,
    pub confirmed: usize,
    /// Confirmed findings whose file has changed since.
    pub fixed: usize,
    pub failed_qa: usize,
    pub voided: bool,
}

#[derive(Debug, Serialize)]
pub struct Confirmed {
    pub path: String,
    pub line: usize,
    pub title: String,
    pub detail: String,
    pub reason: String,
    pub fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

pub fn tally(rounds: &[Round], files: &[FileChange]) -> Vec<Tally> {
    let row = |(position, round): (usize, &Round)| Tally {
        round: position + 1,
        raised: round
            .reports()
            .map(|report| report.findings.len().saturating_add(report.discarded))
            .fold(round.referred.len(), usize::saturating_add),
        refuted: round
            .ruled(false)
            .count()
            .saturating_add(round.attack.discarded),
        confirmed: round.confirmed().count(),
        fixed: round
            .confirmed()
            .filter(|finding| is_fixed(finding, round, files))
            .count(),
        failed_qa: round.qa_runs().filter(|qa| qa.failed()).count(),
        voided: round.voided,
    };
    rounds.iter().enumerate().map(row).collect()
}

fn is_fixed(finding: &Finding, round: &Round, files: &[FileChange]) -> bool {
    round.fixes().next().is_some() && !finding.is_against_any(files)
}

/// The least change of the policy under which a round of each stopped pass would have converged.
fn settings_that_would_end(stopped: &[&Pass], facts: &Facts) -> Vec<&'static str> {
    const JUDGED: &str = "converge = \"judged\"";
    const MAJOR: &str = "blocking = \"major\"";
    for settings in [&[][..], &[JUDGED], &[MAJOR], &[JUDGED, MAJOR]] {
        let mut policy = facts.policy.clone();
        if settings.contains(&JUDGED) {
            policy.review.converge = Converge::Judged;
        }
        if settings.contains(&MAJOR) {
            policy.review.blocking = Blocking::Major;
        }
        let rules = Rules {
            policy: &policy,
            waived: &facts.waived,
        };
        let converges = |round: &Round| {
            rules.has_converged(&Round {
                stages: Vec::new(),
                ..round.clone()
            })
        };
        if stopped.iter().all(|pass| pass.rounds.iter().any(converges)) {
            return settings.to_vec();
        }
    }
    Vec::new()
}

impl Summary {
    pub fn of(scope: String, files: usize, session: &Session, facts: &Facts) -> Self {
        let passes: Vec<PassSummary> = session
            .passes
            .iter()
            .enumerate()
            .map(|(position, pass)| PassSummary::of(position, pass, session, facts))
            .collect();
        let mut failed_checks: Vec<String> = session
            .passes
            .iter()
            .filter(|pass| !pass.approved)
            .flat_map(|pass| pass.failures(facts))
            .collect();
        failed_checks.sort();
        failed_checks.dedup();
        let (mut fixed, mut notes, mut stopped) = (Vec::new(), Vec::new(), Vec::new());
        for pass in &session.passes {
            for round in &pass.rounds {
                for finding in round.confirmed() {
                    let is_open = facts
                        .open
                        .iter()
                        .any(|open| open.finding.fingerprint == finding.fingerprint);
                    if facts.rules().is_note(finding) {
                        notes.push(mask_secrets(&finding.describe()));
                    } else if !is_open && is_fixed(finding, round, &pass.files) {
                        fixed.push(mask_secrets(&finding.describe()));
                    }
                }
            }
            if !pass.approved && session.turn(pass, facts) == Turn::NeedsPerson {
                stopped.push(pass);
            }
        }
        let stopped_at = if stopped.is_empty() {
            None
        } else if session.calls_left(facts) == 0 {
            Some("max_calls")
        } else {
            Some("max_rounds")
        };
        let approved = session.passes.iter().filter(|pass| pass.approved);
        Self {
            status: passes
                .iter()
                .map(|pass| pass.status)
                .max()
                .unwrap_or(State::NothingToReview),
            scope,
            files,
            role: passes.iter().find_map(|pass| pass.role),
            passes,
            findings: facts.open.iter().map(Confirmed::of).collect(),
            failed_checks,
            fixed,
            notes,
            totals: session.usage(),
            stopped_at,
            would_end_with: settings_that_would_end(&stopped, facts),
            undeclared: session
                .passes
                .iter()
                .flat_map(Pass::strays)
                .map(|path| path.to_string())
                .collect(),
            verdicts: approved
                .filter_map(|pass| Some(pass.verdict.as_ref()?.to_string()))
                .collect(),
        }
    }

    /// Whether nothing is left to do.
    pub fn is_done(&self) -> bool {
        self.status <= State::Approved
    }
}

impl PassSummary {
    fn of(position: usize, pass: &Pass, session: &Session, facts: &Facts) -> Self {
        // The gate's own turns are named after the role that comes next.
        let turn = match session.turn(pass, facts) {
            Turn::RunChecks | Turn::RunWitnesses => pass.turn_in_round(facts),
            turn => turn,
        };
        let (status, role) = match turn {
            _ if pass.approved => (State::Approved, None),
            Turn::Ask(Role::Developer) => (State::NeedsFix, Some(Role::Developer)),
            Turn::Ask(role) => (State::InProgress, Some(role)),
            Turn::StartLightRound => (State::InProgress, Some(Role::MeasuredAdversary)),
            Turn::RecordChecks if !facts.rules().is_light(&pass.files) => {
                (State::InProgress, Some(Role::SecurityQa))
            }
            Turn::NeedsPerson => (State::NeedsPerson, None),
            _ => (State::InProgress, None),
        };
        let files = pass.paths().iter().map(ToString::to_string).collect();
        Self {
            pass: position + 1,
            status,
            role,
            files,
            rounds: tally(&pass.rounds, &pass.files),
        }
    }
}

impl Confirmed {
    fn of(open: &OpenFinding) -> Self {
        let finding = &open.finding;
        Self {
            path: finding.path.clone(),
            line: finding.line,
            title: finding.title.clone(),
            detail: mask_secrets(&finding.detail),
            reason: mask_secrets(&open.reason),
            fingerprint: finding.fingerprint.clone(),
            witness: finding.witness.clone(),
        }
    }
}
