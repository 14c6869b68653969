//! The result of a check, as JSON gives it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Finding, Gate, GateOutcome, GateReport, Skipped, Status};
use crate::error::Problem;
use crate::git::ScopeKind;

pub const SCHEMA: u32 = 1;

/// What `crucible-gate check --format json` prints.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    pub schema: u32,
    pub status: Status,
    pub scope: Compared,
    pub gates: BTreeMap<Gate, GateReport>,
    pub findings: Vec<Finding>,
    pub waived: Vec<Waived>,
    /// What was not read, and why.
    pub skipped: Vec<Skipped>,
    /// Why the check could not decide. Not empty exactly when the status is `error`.
    pub errors: Vec<Problem>,
}

/// What was compared, and under which policy.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Compared {
    /// Null if the check stopped before it knew.
    pub kind: Option<ScopeKind>,
    pub description: String,
    pub base: Option<String>,
    /// A commit id, `index` or `worktree`.
    pub target: Option<String>,
    /// A commit id, `change` or `defaults`.
    pub policy: Option<String>,
    /// How many files differ, records aside.
    pub files: usize,
    /// The gates that `--only` named.
    pub only: Vec<Gate>,
    /// The paths that narrowed the check.
    pub paths: Vec<String>,
    pub notes: Vec<String>,
    /// For several changes, such as the refs of a push, each one's scope.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refs: Vec<Compared>,
}

/// A finding that a person set aside.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Waived {
    #[serde(flatten)]
    pub finding: Finding,
    pub reason: String,
    /// The signer, else the name that the waiver states.
    pub by: String,
    /// The waiver's path.
    pub record: String,
}

/// What a renderer says about a rule, apart from its findings.
#[derive(Clone, Debug)]
pub struct RuleSummary {
    pub id: &'static str,
    pub summary: &'static str,
}

impl Report {
    pub fn new(scope: Compared) -> Self {
        let (findings, waived, skipped, errors) = Default::default();
        Self {
            schema: SCHEMA,
            status: Status::Pass,
            scope,
            gates: BTreeMap::new(),
            findings,
            waived,
            skipped,
            errors,
        }
    }

    /// A check that stopped before any gate ran.
    pub fn undecided(scope: Compared, error: &anyhow::Error) -> Self {
        Self {
            status: Status::Error,
            errors: vec![error.into()],
            ..Self::new(scope)
        }
    }

    pub fn add(&mut self, gate: Gate, outcome: GateOutcome) {
        let summary = GateReport::of(&outcome);
        self.status = self.status.max(summary.status);
        self.gates.insert(gate, summary);
        self.findings.extend(outcome.findings);
        self.skipped.extend(outcome.skipped);
        self.errors.extend(outcome.errors);
    }

    /// One report for any number of changes, such as the refs of a push.
    pub fn joined(reports: Vec<Self>) -> Self {
        let reports = match <[Self; 1]>::try_from(reports) {
            Ok([only]) => return only,
            Err(reports) => reports,
        };
        let descriptions: Vec<&str> = reports
            .iter()
            .map(|report| report.scope.description.as_str())
            .collect();
        let description = if reports.is_empty() {
            "a push with no new commits".to_owned()
        } else {
            descriptions.join("; ")
        };
        let mut whole = Self::new(Compared {
            kind: Some(ScopeKind::Push),
            description,
            ..Compared::default()
        });
        // The refs of a push are equals. Otherwise the first change is the one asked for, and the rest add to it.
        if let Some((first, others)) = reports.split_first() {
            let is_another_ref = |other: &Self| {
                other.scope.kind == Some(ScopeKind::Push)
                    && other.scope.target != first.scope.target
            };
            whole.scope.kind = first.scope.kind;
            if !others.iter().any(is_another_ref) {
                whole.scope.base.clone_from(&first.scope.base);
                whole.scope.target.clone_from(&first.scope.target);
                whole.scope.policy.clone_from(&first.scope.policy);
            }
        }
        for report in reports {
            whole.status = whole.status.max(report.status);
            for (gate, summary) in report.gates {
                let known = whole.gates.entry(gate).or_insert_with(|| summary.clone());
                if summary.status > known.status {
                    *known = summary;
                }
            }
            let place = |finding: Finding| Finding {
                scope: Some(report.scope.description.clone()),
                ..finding
            };
            whole
                .findings
                .extend(report.findings.into_iter().map(place));
            whole.waived.extend(report.waived);
            whole.skipped.extend(report.skipped);
            whole.errors.extend(report.errors);
            whole.scope.files += report.scope.files;
            for note in &report.scope.notes {
                whole
                    .scope
                    .notes
                    .push(format!("{}: {note}", report.scope.description));
            }
            whole.scope.refs.push(report.scope);
        }
        whole
    }
}
