//! The record of a test that was seen to fail, and then perhaps to pass.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::Record;
use crate::evidence::edge::Edge;
use crate::files::check_name;
use crate::git::RepoPath;
use crate::workflow::command::Invocation;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reproduction {
    pub name: String,
    pub command: Invocation,
    /// The test files as they failed.
    pub tests: Vec<Edge>,
    pub inline_tests: Vec<InlineTests>,
    /// How many runs green needs.
    pub runs: u32,
    /// The exit status of each run on the unfixed code, up to the first failure.
    pub red: Vec<i32>,
    /// The exit status of each run on the fix; empty until then.
    pub green: Vec<i32>,
    /// The source files as they passed.
    pub fix: Vec<Edge>,
}

/// The test modules inside a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InlineTests {
    #[schemars(with = "serde_json::Value")]
    pub path: RepoPath,
    pub sha256: String,
}

impl Reproduction {
    pub fn has_test(&self, path: &RepoPath) -> bool {
        self.tests.iter().any(|test| test.path == *path)
    }

    /// Whether its author added or edited a test. A command alone, such as `grep` of the source, is none.
    pub fn has_own_test(&self) -> bool {
        let mut tests = self.tests.iter();
        !self.inline_tests.is_empty()
            || tests.any(|test| test.new.is_some() && test.new != test.old)
    }

    pub fn is_green(&self) -> bool {
        self.green.len() >= self.runs.max(1) as usize
            && self.green.iter().all(|status| *status == 0)
    }
}

impl Record for Reproduction {
    const KIND: &'static str = "reproduction";

    fn summary(&self) -> String {
        let seen = if self.is_green() {
            "fail, then pass"
        } else {
            "fail"
        };
        format!("bug {}: saw `{}` {seen}", self.name, self.command.shown)
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            self.red.iter().any(|status| *status != 0),
            "no run in it failed"
        );
        check_name(&self.name)
    }
}
