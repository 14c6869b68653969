//! Lines the four runs up, test by test, and adds what only the source can tell.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::definitions::{Definition, Definitions};
use super::record::{Row, is_failure};
use super::runs::{FourRuns, Run, TestKey};
use crate::git::{FileChange, RepoPath};
use crate::project::{is_code, is_test_path};
use crate::running::test_files::{Language, language_of};
use crate::running::{Outcome, TestResult, Tree, test_text};

struct Sources<'a> {
    target: &'a Tree<'a>,
    files: &'a [FileChange],
    /// In the changed files, before and after.
    old: Definitions,
    new: Definitions,
    /// In the files that did not change, for each path of a runner that was asked about.
    unchanged: HashMap<RepoPath, Definitions>,
}

/// The tests that are new, edited or gone, or that did anything but pass.
pub fn rows_that_matter<'a>(
    runs: &FourRuns,
    base: &Tree,
    target: &'a Tree<'a>,
    files: &'a [FileChange],
) -> Result<Vec<Row>> {
    let mut sources = Sources::read(base, target, files)?;
    // A test that only a mixed content has is neither version's. A failure of a whole file is still news.
    let mixed = [&runs.old_tests_new_source, &runs.new_tests_old_source];
    let whole_files = mixed
        .into_iter()
        .flat_map(|run| &run.0)
        .filter(|(_, test)| test.name.is_empty());
    let tests: BTreeMap<&TestKey, &TestResult> = whole_files
        .chain(&runs.before.0)
        .chain(&runs.after.0)
        .collect();
    let mut rows = Vec::new();
    for (key, test) in tests {
        let mut row = Row {
            path: test.path.clone(),
            name: test.name.clone(),
            before: runs.before.outcome(key),
            old_tests_new_source: runs.old_tests_new_source.outcome(key),
            new_tests_old_source: runs.new_tests_old_source.outcome(key),
            after: runs.after.outcome(key),
            edited: sources.is_edited(test),
            ..Row::default()
        };
        if !matters(&row) {
            continue;
        }
        row.lost = stopped_running(&row, runs)
            && (row.after.is_some() || sources.is_hidden(test, runs)?);
        row.defined_at = sources
            .definition(test)?
            .map(|found| found.position.clone());
        let failed = [&runs.after, &runs.old_tests_new_source].map(|run| detail_in(run, key));
        row.detail = failed.into_iter().flatten().next().unwrap_or_default();
        rows.push(row);
    }
    Ok(rows)
}

fn detail_in(run: &Run, key: &TestKey) -> Option<String> {
    let result = run
        .0
        .get(key)
        .filter(|result| result.outcome.is_failure())?;
    Some(result.detail.clone())
}

/// The row of a file that did not build stands for its tests.
fn matters(row: &Row) -> bool {
    let outcomes = row.outcomes();
    let has_failed =
        outcomes.contains(&Some(Outcome::Failed)) || outcomes.contains(&Some(Outcome::Flaky));
    if row.name.is_empty() {
        return has_failed
            || row.before != row.after
            || outcomes.contains(&Some(Outcome::DidNotBuild));
    }
    if row.after == Some(Outcome::DidNotBuild) {
        return false;
    }
    has_failed || row.edited || row.before != row.after
}

/// A new failure, such as a panic, can keep the tests after it from running. That failure is the finding.
fn stopped_running(row: &Row, runs: &FourRuns) -> bool {
    if row.name.is_empty()
        || !row.before.is_some_and(Outcome::has_run)
        || !matches!(row.after, None | Some(Outcome::Skipped))
    {
        return false;
    }
    !runs.after.0.iter().any(|(key, result)| {
        result.path == row.path
            && result.outcome.is_failure()
            && !is_failure(runs.before.outcome(key))
    })
}

impl<'a> Sources<'a> {
    fn read(base: &Tree, target: &'a Tree<'a>, files: &'a [FileChange]) -> Result<Self> {
        let (mut old, mut new) = (Definitions::default(), Definitions::default());
        for file in files
            .iter()
            .filter(|file| is_code(&file.path.to_str_lossy()))
        {
            old.add_file(&file.path, &base.text(&file.path)?);
            new.add_file(&file.path, &target.text(&file.path)?);
        }
        Ok(Self {
            target,
            files,
            old,
            new,
            unchanged: HashMap::new(),
        })
    }

    fn is_edited(&self, test: &TestResult) -> bool {
        let (old, new) = (
            own_definitions(&self.old, test),
            own_definitions(&self.new, test),
        );
        !old.is_empty()
            && new
                .iter()
                .any(|now| old.iter().all(|was| was.body != now.body))
    }

    /// Whether a test that is absent from the change's run is still written down.
    ///
    /// `test_a` is, after `test_x.py` is renamed to `x_checks.py`. `test_a[3]` is not, while `test_a[4]` runs.
    fn is_hidden(&mut self, test: &TestResult, runs: &FourRuns) -> Result<bool> {
        let has_another_name = runs.after.0.iter().any(|(key, other)| {
            other.function == test.function
                && (other.path == test.path || !runs.before.0.contains_key(key))
        });
        if has_another_name {
            return Ok(false);
        }
        if !own_definitions(&self.old, test).is_empty() {
            return Ok(self.new.named(&test.function).len() >= self.old.named(&test.function).len());
        }
        Ok(self.unchanged_definition(test)?.is_some())
    }

    fn definition(&mut self, test: &TestResult) -> Result<Option<&Definition>> {
        if test.name.is_empty() {
            return Ok(None);
        }
        if own_definitions(&self.new, test).is_empty()
            && own_definitions(&self.old, test).is_empty()
        {
            return self.unchanged_definition(test);
        }
        // In Rust, a function and its test often share a name, and the test comes later.
        let own = own_definitions(&self.new, test).pop();
        Ok(own.or(self.new.named(&test.function).first()))
    }

    fn unchanged_definition(&mut self, test: &TestResult) -> Result<Option<&Definition>> {
        if !self.unchanged.contains_key(&test.path) {
            let found = self.read_unchanged(test)?;
            self.unchanged.insert(test.path.clone(), found);
        }
        Ok(self
            .unchanged
            .get(&test.path)
            .and_then(|found| found.named(&test.function).first()))
    }

    fn read_unchanged(&self, test: &TestResult) -> Result<Definitions> {
        let scope = scope_of(test);
        let paths = if self.target.has(&scope)? {
            vec![&scope]
        } else {
            self.target.files_under(&scope)?
        };
        let mut found = Definitions::default();
        for path in paths {
            let name = path.to_str_lossy();
            if !is_code(&name) || self.files.iter().any(|file| file.path == *path) {
                continue;
            }
            if is_test_path(&name) || *path == scope {
                found.add_file(path, &self.target.text(path)?);
            } else if language_of(path) == Some(Language::Rust) {
                found.add_file(path, &only_test_lines(&self.target.text(path)?));
            }
        }
        Ok(found)
    }
}

fn own_definitions<'a>(all: &'a Definitions, test: &TestResult) -> Vec<&'a Definition> {
    let scope = scope_of(test);
    let named = all.named(&test.function).iter();
    named
        .filter(|found| found.position.path.is_under(&scope))
        .collect()
}

/// The file or folder that holds a test. A Cargo target's tests lie in any file beside its first.
fn scope_of(test: &TestResult) -> RepoPath {
    if language_of(&test.path) != Some(Language::Rust) {
        return test.path.clone();
    }
    RepoPath::from_relative(&test.path.to_path_buf().with_file_name(""))
}

/// A Rust file with its other lines left blank, so that line numbers hold.
fn only_test_lines(source: &str) -> String {
    let tests = test_text(source);
    let kept: std::collections::HashSet<&str> = tests.lines().map(str::trim).collect();
    let lines: Vec<&str> = source
        .lines()
        .map(|line| if kept.contains(line.trim()) { line } else { "" })
        .collect();
    lines.join("\n")
}
