//! A reviewer's finding, once the gate has found its quote in the file.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::edge::digest_of_file;
use crate::git::FileChange;
use crate::report::fingerprint;

/// The rule under which `check` reports a confirmed finding.
pub const OPEN_FINDING: &str = "open-finding";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Claim")]
pub struct Finding {
    pub id: String,
    pub path: String,
    pub line: usize,
    pub title: String,
    /// The digest of the file that it was raised against. A confirmed finding is open until that changes.
    pub against: String,
    pub fingerprint: String,
    /// As the judge gave it, or QA for its own finding. None means major.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<Weight>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub quote: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    Major,
    Minor,
}

/// A test that a reviewer wrote to show a fault. A record keeps only its results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Witness {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub path: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub content: String,
    /// Null until it has run.
    pub on_base: Option<WitnessRun>,
    pub on_change: Option<WitnessRun>,
    /// Its last run on edited content.
    pub after_fix: Option<WitnessRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WitnessRun {
    pub result: WitnessResult,
    /// How it failed, or why it is inconclusive.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WitnessResult {
    Passed,
    Failed,
    /// It did not build, was skipped, timed out, or could not be run.
    Inconclusive,
}

impl Finding {
    pub fn in_file(file: &FileChange, id: String, line: usize, title: String) -> Self {
        let against = digest_of_file(&file.path, file.new.as_ref());
        Self {
            id,
            ..Self::bound_to(against, file.path.to_string(), line, title)
        }
    }

    /// `against` is a digest of the content that it is about.
    pub fn bound_to(against: String, path: String, line: usize, title: String) -> Self {
        let parts = [&against, &line.to_string(), &title];
        Self {
            fingerprint: fingerprint(OPEN_FINDING, &parts.map(String::as_bytes)),
            path,
            line,
            title,
            against,
            ..Self::default()
        }
    }

    /// Whether the file's new content is what this finding was raised against.
    pub fn is_against(&self, file: &FileChange) -> bool {
        self.against == digest_of_file(&file.path, file.new.as_ref())
    }

    pub fn is_against_any(&self, files: &[FileChange]) -> bool {
        files.iter().any(|file| self.is_against(file))
    }

    pub fn is_minor(&self) -> bool {
        self.weight == Some(Weight::Minor)
    }

    pub fn has_failing_witness(&self) -> bool {
        let run = self
            .witness
            .as_ref()
            .and_then(|witness| witness.on_change.as_ref());
        run.is_some_and(|run| run.result == WitnessResult::Failed)
    }

    /// It was confirmed on earlier content, and is open again because its witness does not pass.
    pub fn is_reopened(&self) -> bool {
        self.witness
            .as_ref()
            .is_some_and(|witness| witness.after_fix.is_some())
    }

    pub fn has_witness_to_run(&self) -> bool {
        self.witness
            .as_ref()
            .is_some_and(|witness| witness.on_change.is_none())
    }

    /// "a.py:2: add subtracts (its witness passed on the base, failed on the change)"
    pub fn describe(&self) -> String {
        let place = format!("{}:{}: {}", self.path, self.line, self.title);
        match &self.witness {
            Some(witness) => format!("{place} (its witness {witness})"),
            None => place,
        }
    }

    /// Drops all that could be source or a command's output.
    pub fn redact(&mut self) {
        self.quote.clear();
        self.detail.clear();
        if let Some(witness) = &mut self.witness {
            witness.path.clear();
            witness.content.clear();
            for run in [
                &mut witness.on_base,
                &mut witness.on_change,
                &mut witness.after_fix,
            ]
            .into_iter()
            .flatten()
            {
                run.output.clear();
            }
        }
    }
}

impl Weight {
    /// Any other word is major, so that no misreading lets a fault through.
    pub fn named(word: &str) -> Self {
        if word.trim().eq_ignore_ascii_case("minor") {
            Self::Minor
        } else {
            Self::Major
        }
    }
}

impl Witness {
    /// Each run that has been made, with where.
    pub fn runs(&self) -> impl Iterator<Item = (&'static str, &WitnessRun)> {
        let runs = [
            ("on the base", &self.on_base),
            ("on the change", &self.on_change),
            ("after the fix", &self.after_fix),
        ];
        runs.into_iter()
            .filter_map(|(place, run)| Some((place, run.as_ref()?)))
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs: Vec<String> = self
            .runs()
            .map(|(place, run)| format!("{} {place}", run.result))
            .collect();
        if runs.is_empty() {
            return formatter.write_str("has not run");
        }
        formatter.write_str(&runs.join(", "))
    }
}

impl fmt::Display for WitnessResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "was inconclusive",
        })
    }
}
