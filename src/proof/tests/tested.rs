//! The result of `proof tests`: saving it, and showing it.

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::findings::findings;
use super::record::{Row, TestRun};
use crate::evidence::{self, Record, Subject, folder_of};
use crate::git::Snapshot;
use crate::report::{Finding, Status, render_findings};
use crate::running::Outcome;
use crate::text::{count, printable};

/// JSON has them all.
const MAX_ROWS_SHOWN: usize = 20;
const WIDEST_NAME: usize = 60;
const HEADINGS: [&str; 5] = [
    "test",
    "before",
    "old test, new source",
    "new test, old source",
    "after",
];

#[derive(Debug)]
pub struct Tested {
    pub status: Status,
    /// What was compared.
    pub scope: String,
    pub record: TestRun,
    /// Without those that a person has waived.
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
    saved_as: Option<String>,
}

impl Tested {
    pub(super) fn new(subject: &Subject, record: TestRun, mut notes: Vec<String>) -> Result<Self> {
        let found = findings(&record, &subject.policy.rules);
        let mut findings: Vec<Finding> = found.into_iter().map(|(_, finding)| finding).collect();
        if !findings.is_empty() {
            for waiver in subject.waivers()? {
                let is_waived = |finding: &mut Finding| {
                    let mut waived = waiver.record.findings.iter();
                    evidence::is_waivable(finding, &subject.policy)
                        && waived.any(|one| one.fingerprint == finding.fingerprint)
                };
                for finding in findings.extract_if(.., is_waived) {
                    notes.push(format!(
                        "{} at {} is waived: {}",
                        finding.rule,
                        finding.place(),
                        waiver.record.reason
                    ));
                }
            }
        }
        Ok(Self {
            status: if findings.iter().any(Finding::blocks) {
                Status::Fail
            } else {
                Status::Pass
            },
            scope: subject.change.scope.description.clone(),
            record,
            findings,
            notes,
            saved_as: None,
        })
    }

    /// Stages the record in place of the uncommitted ones before it, if it can be committed here.
    pub fn save(&mut self, subject: &Subject) -> Result<()> {
        let repo = subject.repo;
        let target = subject.change.scope.target_commit.as_ref();
        if repo.root().is_err() || target.is_some_and(|commit| Some(commit) != repo.head()) {
            self.notes.push(
                "nothing was recorded, since the change does not end at this work tree's HEAD"
                    .to_owned(),
            );
            return Ok(());
        }
        let mut replaced = Vec::new();
        for (path, _) in repo.list(&repo.snapshot_index(), &[folder_of(TestRun::KIND)])? {
            if evidence::has_record_path(&path)
                && repo.entry(&Snapshot::from(repo.head()), &path)?.is_none()
            {
                replaced.push(path);
            }
        }
        for (path, _) in evidence::on_disk::<TestRun>(repo, |path| {
            Ok(!replaced.contains(path)
                && repo.entry(&Snapshot::from(repo.head()), path)?.is_none())
        })? {
            replaced.push(path);
        }
        if !self.record.files.is_empty() {
            self.saved_as = Some(evidence::save(repo, &subject.policy, &self.record)?.to_string());
        }
        if replaced.is_empty() {
            return Ok(());
        }
        evidence::remove(repo, &replaced)
    }

    pub fn to_text(&self) -> String {
        let word = if self.status == Status::Fail {
            "refused"
        } else {
            "passed"
        };
        let mut lines = table(&self.record.tests);
        if !self.record.runners.is_empty() {
            let runners: Vec<String> = self
                .record
                .runners
                .iter()
                .map(ToString::to_string)
                .collect();
            lines.push(format!(
                "{} passed on the change, with {}",
                count(self.record.passed, "test"),
                runners.join(" and ")
            ));
        }
        lines.extend(self.saved_as.iter().map(|path| format!("record: {path}")));
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        let body: String = lines
            .iter()
            .map(|line| format!("  {}\n", printable(line)))
            .collect();
        let text = format!(
            "proof tests: {word}: {}\n{body}\n{}",
            printable(&self.scope),
            render_findings(&self.findings)
        );
        text.trim_end().to_owned()
    }
}

impl Serialize for Tested {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({
            "status": self.status,
            "scope": self.scope,
            "runners": self.record.runners,
            "passed": self.record.passed,
            "tests": self.record.tests,
            "findings": self.findings,
            "notes": self.notes,
            "record": self.saved_as,
        })
        .serialize(serializer)
    }
}

fn table(rows: &[Row]) -> Vec<String> {
    if rows.is_empty() {
        return Vec::new();
    }
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by_key(|row| {
        (
            row.after == Some(Outcome::Passed),
            row.old_tests_new_source != Some(Outcome::Failed),
        )
    });
    let mut cells = vec![HEADINGS.map(str::to_owned).to_vec()];
    for row in rows.iter().take(MAX_ROWS_SHOWN) {
        let name = if row.name.is_empty() {
            format!("(all in {})", row.path.as_argument())
        } else {
            row.name.clone()
        };
        let mut line = vec![printable(&name).chars().take(WIDEST_NAME).collect()];
        line.extend(
            row.outcomes()
                .map(|outcome| outcome.map_or("-".to_owned(), |outcome| outcome.to_string())),
        );
        cells.push(line);
    }
    let mut lines = vec![String::new(); cells.len()];
    for column in 0..HEADINGS.len() {
        let width = cells
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0);
        for (line, cells) in lines.iter_mut().zip(&cells) {
            *line += &format!("{:width$}  ", cells[column]);
        }
    }
    if rows.len() > MAX_ROWS_SHOWN {
        lines.push(format!(
            "... and {} more; `--format json` lists them all",
            rows.len() - MAX_ROWS_SHOWN
        ));
    }
    lines
        .iter()
        .map(|line| line.trim_end().to_owned())
        .collect()
}
