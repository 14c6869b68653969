//! A spec's three records: a person's approval, the tests seen to fail, and the verification.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::{Document, Item, id_key};
use crate::evidence::edge::Edge;
use crate::evidence::person::Confirmed;
use crate::evidence::{Record, Signers};
use crate::files::check_name;
use crate::git::RepoPath;
use crate::workflow::command::Invocation;

/// One version of one spec.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pin {
    pub name: String,
    #[schemars(with = "serde_json::Value")]
    pub path: RepoPath,
    /// Of its text, with Unix line ends.
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub spec: Pin,
    pub by: String,
    #[schemars(with = "String")]
    pub confirmed: Confirmed,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestRun {
    pub command: Invocation,
    /// Null for a run that shows nothing, such as one that timed out.
    pub exit_status: Option<i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailingTests {
    pub spec: Pin,
    pub run: TestRun,
    pub tests: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Verification {
    pub spec: Pin,
    /// The agent that the gate started; null for a reply that was submitted.
    pub agent: Option<String>,
    pub rulings: Vec<ItemRuling>,
    pub run: TestRun,
    /// The source and the tests, as the verifier saw them.
    pub files: Vec<Edge>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ItemRuling {
    pub id: String,
    pub met: bool,
    /// Where the verifier saw its evidence.
    pub path: Option<String>,
    pub line: Option<u32>,
}

impl Verification {
    /// The spec's own items that no ruling finds met, or that one finds unmet.
    pub fn unmet<'a>(&self, document: &'a Document) -> Vec<&'a Item> {
        let is_met = |item: &Item| {
            let mut own = self
                .rulings
                .iter()
                .filter(|ruling| id_key(&ruling.id) == id_key(&item.id))
                .peekable();
            own.peek().is_some() && own.all(|ruling| ruling.met)
        };
        document.items().filter(|item| !is_met(item)).collect()
    }

    pub fn passes(&self, document: &Document) -> bool {
        self.run.exit_status == Some(0) && self.unmet(document).is_empty()
    }
}

impl Record for Approval {
    const KIND: &'static str = "approval";
    const SIGNED_BY: Signers = Signers::People;
    const OUTLIVES_ITS_CHANGE: bool = true;

    fn summary(&self) -> String {
        format!("{} approved spec {}", self.by, self.spec.name)
    }

    fn validate(&self) -> Result<()> {
        check_name(&self.spec.name)
    }
}

impl Record for FailingTests {
    const KIND: &'static str = "failing-test";

    fn summary(&self) -> String {
        format!(
            "spec {}: saw `{}` fail without the code",
            self.spec.name, self.run.command.shown
        )
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            self.run.exit_status.is_some_and(|status| status != 0),
            "its run did not fail"
        );
        check_name(&self.spec.name)
    }
}

impl Record for Verification {
    const KIND: &'static str = "verification";
    /// `spec status` counts a phase's progress from them.
    const OUTLIVES_ITS_CHANGE: bool = true;

    fn summary(&self) -> String {
        let met = self.rulings.iter().filter(|ruling| ruling.met).count();
        let tests = if self.run.exit_status == Some(0) {
            "pass"
        } else {
            "fail"
        };
        format!(
            "spec {}: {met} of {} items met, and the tests {tests}",
            self.spec.name,
            self.rulings.len()
        )
    }

    fn validate(&self) -> Result<()> {
        check_name(&self.spec.name)
    }
}
