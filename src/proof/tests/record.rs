//! The record of `proof tests`: names and outcomes, and no output. Findings are recomputed from it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::Record;
use crate::evidence::edge::Edge;
use crate::git::RepoPath;
use crate::policy::Policy;
use crate::policy::tests::{Runner, Tests};
use crate::project::is_code;
use crate::running::Outcome;
use crate::running::test_files::{belongs_to_tests, is_manifest};
use crate::text::{count, hash_parts};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestRun {
    /// The changed files that can bear on a test.
    pub files: Vec<Edge>,
    /// A hash of the runner and the command that `[tests]` had.
    pub settings: String,
    pub runners: Vec<Runner>,
    /// How many of the change's tests passed on its source.
    pub passed: usize,
    /// The change has new or edited tests as well as other code, so some test should need that code.
    pub has_tests_for_source: bool,
    /// The tests that are new, edited or gone, or that did anything but pass.
    pub tests: Vec<Row>,
}

/// One test in the four runs. An outcome is null where the run did not have the test.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// As the runner has it: a file, a Go package's folder, or a Cargo target's first file.
    #[schemars(with = "serde_json::Value")]
    pub path: RepoPath,
    /// Empty for everything at `path`, as when that did not build.
    pub name: String,
    pub before: Option<Outcome>,
    pub old_tests_new_source: Option<Outcome>,
    pub new_tests_old_source: Option<Outcome>,
    pub after: Option<Outcome>,
    /// Its own lines differ between the base and the change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// It ran in the base and is still written down, but the change's run left it out or skipped it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
    /// Where the test is written, if that was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub defined_at: Option<Position>,
    /// The first lines of its failure on the change's source.
    #[serde(skip)]
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    #[schemars(with = "serde_json::Value")]
    pub path: RepoPath,
    pub line: usize,
}

pub fn is_failure(outcome: Option<Outcome>) -> bool {
    outcome.is_some_and(Outcome::is_failure)
}

impl Row {
    pub fn outcomes(&self) -> [Option<Outcome>; 4] {
        [
            self.before,
            self.old_tests_new_source,
            self.new_tests_old_source,
            self.after,
        ]
    }

    pub fn is_new_or_edited(&self) -> bool {
        self.after.is_some() && (self.before.is_none() || self.edited)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() {
            write!(formatter, "the tests in `{}`", self.path.as_argument())
        } else {
            write!(formatter, "`{}`", self.name)
        }
    }
}

impl Record for TestRun {
    const KIND: &'static str = "test-run";

    fn format(&self) -> u64 {
        2
    }

    fn summary(&self) -> String {
        format!("{} passed (proof tests)", count(self.passed, "test"))
    }
}

pub fn settings_hash(settings: &Tests) -> String {
    let runner = settings.runner.map(|runner| runner.to_string());
    hash_parts([runner.unwrap_or_default()].iter().chain(&settings.command))
}

/// Whether a record is bound to a changed file. An edit of the README leaves it fresh.
pub fn binds(policy: &Policy, path: &RepoPath) -> bool {
    policy.tests.require.matches(path)
        || belongs_to_tests(policy, path)
        || is_code(&path.to_str_lossy())
        || is_manifest(path)
}
