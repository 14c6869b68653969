//! One thing that a gate objects to.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::git::RepoPath;
use crate::text::hash_parts;

const FINGERPRINT_DIGITS: usize = 20;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Policy,
    Scan,
    Review,
    Proof,
    Checkpoint,
    Workflow,
}

impl fmt::Display for Gate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// An error blocks; a warning is only shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    pub gate: Gate,
    pub rule: &'static str,
    pub severity: Severity,
    /// Null if the finding is about no one file.
    #[serde(serialize_with = "path_as_text")]
    #[schemars(with = "Option<String>")]
    pub path: Option<RepoPath>,
    /// From 1; null if the finding is about a whole file.
    pub line: Option<usize>,
    /// From 1, in Unicode code points.
    pub column: Option<usize>,
    /// The column after the finding's last one on that line.
    pub end_column: Option<usize>,
    pub message: String,
    /// What to do next.
    pub help: String,
    /// Names this one occurrence, for `crucible-gate waive`.
    pub fingerprint: String,
    /// In a push of several refs, the one that has this finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// The request to waive it, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Requested>,
    /// The codes that a directive silences.
    #[serde(skip)]
    pub codes: Vec<String>,
    /// The source line, for human output.
    #[serde(skip)]
    pub source_line: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Requested {
    /// The request's path.
    pub record: String,
    /// The name that the request states.
    pub by: String,
    pub reason: String,
    /// Null while the request waits.
    pub refused: Option<Refused>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Refused {
    pub by: String,
    pub reason: String,
}

impl Finding {
    /// A blocking finding. `identity` tells this occurrence from every other of its rule, and should hold
    /// the content that a waiver of it is bound to.
    pub fn error(
        gate: Gate,
        rule: &'static str,
        identity: &[&[u8]],
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            gate,
            rule,
            severity: Severity::Error,
            path: None,
            line: None,
            column: None,
            end_column: None,
            message: message.into(),
            help: help.into(),
            fingerprint: fingerprint(rule, identity),
            scope: None,
            request: None,
            codes: Vec::new(),
            source_line: None,
        }
    }

    pub fn into_warning(self) -> Self {
        Self {
            severity: Severity::Warning,
            ..self
        }
    }

    pub fn in_file(self, path: &RepoPath) -> Self {
        Self {
            path: Some(path.clone()),
            ..self
        }
    }

    pub fn at_line(self, line: usize) -> Self {
        Self {
            line: Some(line),
            column: Some(1),
            ..self
        }
    }

    /// `path:line`, as far as the finding has them.
    pub fn place(&self) -> String {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (Some(path), None) => path.to_string(),
            (None, _) => format!("the {} gate", self.gate),
        }
    }

    pub fn in_a_line(&self) -> String {
        format!("{} at {}: {}", self.rule, self.place(), self.message)
    }

    pub fn awaits_a_person(&self) -> bool {
        self.request
            .as_ref()
            .is_some_and(|request| request.refused.is_none())
    }

    pub fn blocks(&self) -> bool {
        self.severity == Severity::Error
    }
}

pub fn fingerprint(rule: &str, identity: &[&[u8]]) -> String {
    let mut hash = hash_parts(std::iter::once(rule.as_bytes()).chain(identity.iter().copied()));
    hash.truncate(FINGERPRINT_DIGITS);
    hash
}

fn path_as_text<S: Serializer>(path: &Option<RepoPath>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(RepoPath::to_string).serialize(serializer)
}
