//! `[tests]`: how the project's tests are run, and where a change needs that as evidence.

use std::fmt;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Globs, Loosening};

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
pub enum Runner {
    Pytest,
    Go,
    Cargo,
    Vitest,
    Jest,
    Node,
    Junit,
}

impl fmt::Display for Runner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// The test runner; `junit` is any command that writes JUnit XML. It is detected when absent.
    pub runner: Option<Runner>,
    /// How to start the runner, where the usual way does not serve.
    pub command: Vec<String>,
    /// A change to these paths needs the record of `proof tests`.
    pub require: Globs,
    /// Ignored files of the work tree that the tests need, such as generated code.
    pub borrow: Globs,
    /// The limit on one run, in seconds.
    pub timeout: Option<u32>,
}

impl Tests {
    pub fn is_set(&self) -> bool {
        *self != Self::default()
    }

    pub(super) fn loosenings(&self, new: &Self) -> Vec<Loosening> {
        let mut found = Vec::new();
        // With nothing set, nothing was run or demanded.
        if !self.is_set() {
            return found;
        }
        for glob in self.require.added_since(&new.require) {
            found.push(Loosening::new("tests.require", format!("loses `{glob}`")));
        }
        for glob in new.borrow.added_since(&self.borrow) {
            found.push(Loosening::new("tests.borrow", format!("gains `{glob}`")));
        }
        if new.runner != self.runner {
            let what = match new.runner {
                Some(runner) => format!("becomes {runner}"),
                None => "is removed".to_owned(),
            };
            found.push(Loosening::new("tests.runner", what));
        }
        if new.command != self.command {
            let what = format!("becomes {:?}", new.command);
            found.push(Loosening::new("tests.command", what));
        }
        if found.is_empty() && !new.is_set() {
            found.push(Loosening::new("tests", "is removed"));
        }
        found
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(
            self.runner != Some(Runner::Junit) || !self.command.is_empty(),
            "`tests.runner` is junit, which needs a `tests.command` that writes the XML"
        );
        ensure!(
            self.command
                .first()
                .is_none_or(|word| !word.trim().is_empty()),
            "`tests.command` starts with an empty word"
        );
        ensure!(
            self.timeout != Some(0),
            "`tests.timeout` is 0, which no run would meet"
        );
        Ok(())
    }
}
