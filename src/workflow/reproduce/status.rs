//! Where a bug stands, and what comes next.

use anyhow::Result;
use serde::Serialize;

use super::bug::{Bug, Stage};
use super::pins;

#[derive(Debug, Serialize)]
pub struct BugStatus {
    pub name: String,
    pub stage: Stage,
    pub command: Option<String>,
    pub next: String,
}

impl BugStatus {
    pub fn of(bug: &Bug) -> Result<Self> {
        let (name, mut stage) = (bug.name.clone(), bug.stage());
        let record = bug.record.as_ref().map(|stored| &stored.record);
        if stage == Stage::Red
            && let Some(record) = record
        {
            let files = pins::changed_since_red(bug, record)?;
            if !pins::edited_tests(bug, record, &files)?.is_empty() {
                stage = Stage::Started;
            }
        }
        let next = match stage {
            Stage::Started => format!(
                "write a test that fails, then run `crucible-gate reproduce red {name} -- COMMAND`"
            ),
            Stage::Red => format!(
                "fix the code and leave the test alone, then run `crucible-gate reproduce green {name}`"
            ),
            Stage::Green => "commit the test, the fix and the staged records".to_owned(),
        };
        Ok(Self {
            name,
            stage,
            command: record.map(|record| record.command.shown.clone()),
            next,
        })
    }
}
