//! What a record's outcomes mean. No I/O.

use super::record::{Row, TestRun, is_failure};
use crate::evidence::edge::{Edge, digest};
use crate::policy::scan::{Level, Rules};
use crate::report::{Finding, Gate};
use crate::running::Outcome;

pub const FAILED: &str = "failed-proof";
pub const LOST: &str = "lost-test";
pub const CHANGED_BEHAVIOUR: &str = "changed-behaviour";
const IDLE: &str = "idle-test";

/// Each finding, with the test that it is about.
pub fn findings<'a>(record: &'a TestRun, rules: &Rules) -> Vec<(&'a Row, Finding)> {
    let files: Vec<_> = record.files.iter().map(Edge::file).collect();
    let content = digest(&files);
    let mut found = Vec::new();
    for row in &record.tests {
        let about = About {
            row,
            content: &content,
        };
        if is_failure(row.after) && !has_subtest(record, row, |inner| is_failure(inner.after)) {
            found.push((row, about.failed()));
        }
        if row.lost && !has_lost_parent(record, row) {
            found.push((row, about.lost()));
        }
        if has_changed_behaviour(row) && !has_subtest(record, row, has_changed_behaviour) {
            found.extend(at_its_level(about.changed(), rules).map(|finding| (row, finding)));
        }
    }
    if let Some(row) = idle_test(record) {
        let about = About {
            row,
            content: &content,
        };
        found.extend(at_its_level(about.idle(), rules).map(|finding| (row, finding)));
    }
    found
}

/// The base's test fails on the new source, and the change's own tests do not show that.
fn has_changed_behaviour(row: &Row) -> bool {
    let is_known_to_fail = match row.old_tests_new_source {
        Some(Outcome::Failed) => row.before.is_some(),
        Some(Outcome::DidNotBuild) => row.name.is_empty() && row.before == Some(Outcome::Passed),
        _ => false,
    };
    let is_flaky = row.before == Some(Outcome::Flaky) || row.after == Some(Outcome::Flaky);
    is_known_to_fail && !is_failure(row.after) && !is_flaky
}

/// A test that cannot even be built without the new source needs it too.
fn idle_test(record: &TestRun) -> Option<&Row> {
    let needs_the_source = record.tests.iter().any(|row| {
        row.after.is_some_and(Outcome::has_run)
            && !matches!(
                row.new_tests_old_source,
                Some(Outcome::Passed | Outcome::Skipped)
            )
    });
    if !record.has_tests_for_source || needs_the_source {
        return None;
    }
    record
        .tests
        .iter()
        .find(|row| row.is_new_or_edited() && row.after == Some(Outcome::Passed))
}

/// Go and Node fail `TestA` when `TestA/b` fails. The inner one says more.
fn has_subtest(record: &TestRun, row: &Row, is_alike: fn(&Row) -> bool) -> bool {
    record
        .tests
        .iter()
        .any(|inner| is_inside(inner, row) && is_alike(inner))
}

fn has_lost_parent(record: &TestRun, row: &Row) -> bool {
    record
        .tests
        .iter()
        .any(|outer| outer.lost && is_inside(row, outer))
}

fn is_inside(inner: &Row, outer: &Row) -> bool {
    let rest = inner.name.strip_prefix(&outer.name);
    inner.path == outer.path
        && rest.is_some_and(|rest| rest.starts_with('/') || rest.starts_with(" > "))
}

fn at_its_level(finding: Finding, rules: &Rules) -> Option<Finding> {
    let level = match &finding.path {
        Some(path) => rules.level(finding.rule, path),
        None => rules.general(finding.rule),
    };
    match level {
        Level::Off => None,
        Level::Warn | Level::Error => Some(finding.into_warning()),
        Level::Strict => Some(finding),
    }
}

/// In plain words, what the base's version of a test does now, and what the change did about it.
pub fn what_changed(row: &Row) -> String {
    let now = match (row.before, row.old_tests_new_source) {
        (_, Some(Outcome::DidNotBuild)) => "the base's version does not build with the new source",
        (Some(Outcome::Failed), _) => "the base's version failed before and still fails",
        _ => "the base's version fails on the new source",
    };
    let remedy = match row.after {
        None if row.lost => "keeps it from running",
        None => "removes it",
        Some(Outcome::Skipped) => "skips it",
        Some(_) if row.edited || row.name.is_empty() => "edits it to pass",
        Some(_) => "edits its data, helpers or settings so that it passes",
    };
    format!("{now}, and the change {remedy}")
}

struct About<'a> {
    row: &'a Row,
    /// A waiver holds for this content alone.
    content: &'a str,
}

impl About<'_> {
    /// A failure that the base has too is old debt, unless the change edits that very test.
    fn failed(&self) -> Finding {
        let row = self.row;
        let verb = if row.after == Some(Outcome::DidNotBuild) {
            "did not build"
        } else {
            "failed"
        };
        if row.before == row.after && !row.edited {
            let message = format!("{row} {verb}, as before the change");
            return self
                .finding(
                    FAILED,
                    message,
                    "this does not block, but it shows nothing about the change",
                )
                .into_warning();
        }
        self.finding(
            FAILED,
            format!("{row} {verb} on the change's source"),
            "fix the code, then run `crucible-gate proof tests` again; if only an ignored file is missing, name it in `borrow` under [tests]",
        )
    }

    fn lost(&self) -> Finding {
        let now = if self.row.after.is_some() {
            "is skipped or deselected"
        } else {
            "the runner no longer finds it"
        };
        self.finding(
            LOST,
            format!("{} ran in the base and is still there, but {now}", self.row),
            "make it run again, or remove it together with what it tested",
        )
    }

    fn changed(&self) -> Finding {
        self.finding(
            CHANGED_BEHAVIOUR,
            format!("{}: {}", self.row, what_changed(self.row)),
            "if the new behaviour is not meant, restore the test and fix the code",
        )
    }

    fn idle(&self) -> Finding {
        self.finding(
            IDLE,
            format!(
                "no new or edited test, such as {}, fails on the old source",
                self.row
            ),
            "write a test that fails without the change, unless the change keeps all behaviour",
        )
    }

    fn finding(&self, rule: &'static str, mut message: String, help: &str) -> Finding {
        let row = self.row;
        if !row.detail.is_empty() && [FAILED, CHANGED_BEHAVIOUR].contains(&rule) {
            message = format!("{message}\n{}", row.detail);
        }
        let identity = [
            self.content.as_bytes(),
            row.path.as_bytes(),
            row.name.as_bytes(),
        ];
        let finding = Finding::error(Gate::Proof, rule, &identity, message, help);
        match &row.defined_at {
            Some(position) => finding.in_file(&position.path).at_line(position.line),
            None if row.path.as_bytes().is_empty() => finding,
            None => finding.in_file(&row.path),
        }
    }
}
