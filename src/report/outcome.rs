//! What one gate found.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Finding;
use crate::error::Problem;
use crate::git::RepoPath;

/// Listed so that the greater of two is the one that a whole report takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// For a gate only: it did not apply, or `--only` left it out.
    Skipped,
    Pass,
    Fail,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    /// Prose, an image or data, which a passing report does not mention.
    #[serde(skip)]
    pub is_routine: bool,
}

impl Skipped {
    pub fn new(path: &RepoPath, reason: impl Into<String>) -> Self {
        Self {
            path: path.to_string(),
            reason: reason.into(),
            is_routine: false,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct GateOutcome {
    pub findings: Vec<Finding>,
    /// Files that were not read, for a reason that does not put the answer in doubt.
    pub skipped: Vec<Skipped>,
    /// What could not be decided. Any of these makes the check exit 2; the findings are still shown.
    pub errors: Vec<Problem>,
    /// More fields for this gate's entry in the JSON report.
    pub details: Map<String, Value>,
    /// Why the gate did not apply, if it did not.
    pub not_run: Option<String>,
}

impl GateOutcome {
    pub fn not_run(reason: impl Into<String>) -> Self {
        Self {
            not_run: Some(reason.into()),
            ..Self::default()
        }
    }

    pub fn undecided(error: &anyhow::Error) -> Self {
        Self {
            errors: vec![error.into()],
            ..Self::default()
        }
    }

    /// Joins two parts of one gate.
    pub fn and(mut self, other: Self) -> Self {
        self.findings.extend(other.findings);
        self.skipped.extend(other.skipped);
        self.errors.extend(other.errors);
        self.details.extend(other.details);
        self.not_run = self.not_run.filter(|_| other.not_run.is_some());
        self
    }
}

impl From<Vec<Finding>> for GateOutcome {
    fn from(findings: Vec<Finding>) -> Self {
        Self {
            findings,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GateReport {
    pub status: Status,
    /// Why the gate was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl GateReport {
    pub(super) fn of(outcome: &GateOutcome) -> Self {
        let status = if !outcome.errors.is_empty() {
            Status::Error
        } else if outcome.findings.iter().any(Finding::blocks) {
            Status::Fail
        } else if outcome.not_run.is_some() {
            Status::Skipped
        } else {
            Status::Pass
        };
        let reason = outcome
            .not_run
            .clone()
            .filter(|_| status == Status::Skipped);
        Self {
            status,
            reason,
            details: outcome.details.clone(),
        }
    }
}
