//! What a runner reported, test by test.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::git::RepoPath;

const DETAIL_LINES: usize = 6;
const WIDEST_LINE: usize = 200;

/// Listed so that, of two tests with one name, the greater stands for both.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Skipped,
    Passed,
    /// It failed in one run and passed in another of the same content. No runner reports this.
    Flaky,
    Failed,
    DidNotBuild,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::DidNotBuild)
    }

    pub fn has_run(self) -> bool {
        matches!(self, Self::Passed | Self::Flaky | Self::Failed)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Skipped => "skipped",
            Self::Passed => "passed",
            Self::Flaky => "flaky",
            Self::Failed => "failed",
            Self::DidNotBuild => "did not build",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestResult {
    /// The test's file; a package's folder in Go, and a target's first file in Cargo.
    pub path: RepoPath,
    /// Empty when the result is of everything at `path`, as when that did not build.
    pub name: String,
    /// The name as the source has it: `test_fee` for `TestShip::test_fee[50]`.
    pub function: String,
    pub outcome: Outcome,
    /// The first lines of a failure.
    pub detail: String,
}

impl TestResult {
    pub fn of_all(path: &RepoPath, outcome: Outcome, output: &str) -> Self {
        Self {
            path: path.clone(),
            name: String::new(),
            function: String::new(),
            outcome,
            detail: first_lines(output),
        }
    }
}

#[derive(Clone, Debug)]
pub enum SuiteRun {
    Reported(Vec<TestResult>),
    TimedOut,
    /// The runner is missing, or ended without a report, for this reason.
    NoReport(String),
}

/// Without colours and blank lines.
pub fn first_lines(output: &str) -> String {
    let plain = anstream::adapter::strip_str(output).to_string();
    let lines: Vec<String> = plain
        .lines()
        .filter(|line| !line.trim().is_empty())
        .take(DETAIL_LINES)
        .map(|line| line.trim().chars().take(WIDEST_LINE).collect())
        .collect();
    lines.join("\n")
}
