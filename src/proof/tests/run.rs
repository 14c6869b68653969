//! Chooses a change's tests, runs them four ways, and decides whether the runs show anything.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::record::{Row, TestRun, binds, settings_hash};
use super::rows::rows_that_matter;
use super::runs::{FourRuns, Plan};
use super::tested::Tested;
use crate::error::fault;
use crate::evidence::Subject;
use crate::evidence::edge::Edge;
use crate::policy::tests::{Runner, Tests};
use crate::project::is_code;
use crate::running::{Outcome, Selection, Sides, Tree, settings_with_runner};
use crate::text::name_some;

const DEFAULT_TIMEOUT_SECONDS: u32 = 1800;

pub struct Options<'a> {
    /// Outranks the policy's and the detected one.
    pub runner: Option<Runner>,
    /// For one run. It outranks the policy's.
    pub timeout: Option<Duration>,
    /// Told of each run as it starts.
    pub progress: &'a dyn Fn(&str) -> Result<()>,
}

/// An error means that nothing could be decided.
pub fn run(subject: &Subject, options: &Options) -> Result<Tested> {
    let (repo, policy) = (subject.repo, &subject.policy);
    let (base, target) = (
        Tree::new(repo, &subject.change.base)?,
        Tree::new(repo, &subject.change.target)?,
    );
    let sides = Sides::of(repo, policy, &subject.files)?;
    let (settings, selection, hash) =
        choose_tests(&base, &target, &sides, &policy.tests, options.runner)?;
    let mut record = TestRun {
        files: Vec::new(),
        settings: hash,
        runners: Vec::from_iter(BTreeSet::from_iter(
            selection.suites.keys().map(|suite| suite.runner),
        )),
        passed: 0,
        has_tests_for_source: false,
        tests: Vec::new(),
    };
    for file in subject
        .files
        .iter()
        .filter(|file| binds(policy, &file.path))
    {
        record.files.push(Edge::with_patch(repo, file)?);
    }
    if selection.suites.is_empty() {
        if !selection.unrun.is_empty() {
            return Err(fault(
                format!(
                    "no test runner with tests was found for {}",
                    name_some(&selection.unrun)
                ),
                "add a test, or set `runner` and `command` under [tests] in crucible.toml; any command that writes JUnit XML will do",
            ));
        }
        return Tested::new(
            subject,
            record,
            vec!["the change touches no code and no test, so nothing was run".to_owned()],
        );
    }
    let pinned = Duration::from_secs(settings.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into());
    let plan = Plan {
        base: &base,
        target: &target,
        sides: &sides,
        selection: &selection,
        settings: &settings,
        timeout: options.timeout.unwrap_or(pinned),
        progress: options.progress,
    };
    let runs = plan.run()?;
    record.tests = rows_that_matter(&runs, &base, &target, &subject.files)?;
    record.passed = runs
        .after
        .0
        .values()
        .filter(|test| test.outcome == Outcome::Passed)
        .count();
    record.has_tests_for_source = sides.changes_tests()
        && record.tests.iter().any(Row::is_new_or_edited)
        && sides
            .source
            .iter()
            .any(|file| is_code(&file.path.to_str_lossy()));
    ensure_something_ran(&runs, &selection)?;
    let notes = notes(&runs, &selection, &record.tests);
    Tested::new(subject, record, notes)
}

/// The settings, the tests, and the hash that the record gets. `--runner` changes that hash only if it
/// changes what runs, so that a narrowed run meets no demand.
fn choose_tests<'a>(
    base: &'a Tree<'a>,
    target: &'a Tree<'a>,
    sides: &Sides,
    policy: &Tests,
    runner: Option<Runner>,
) -> Result<(Tests, Selection, String)> {
    let settings = settings_with_runner(policy);
    let selection = Selection::of(base, target, &settings, sides)?;
    if runner.is_none() || runner == settings.runner {
        return Ok((settings, selection, settings_hash(policy)));
    }
    let mut chosen = Tests {
        runner,
        ..policy.clone()
    };
    // That command starts another runner.
    if settings.runner.is_some() && runner != Some(Runner::Junit) {
        chosen.command.clear();
    }
    if runner == Some(Runner::Junit) && chosen.command.is_empty() {
        return Err(fault(
            "the junit runner needs a command that writes the XML",
            "set `command` under [tests] in crucible.toml",
        ));
    }
    let narrowed = Selection::of(base, target, &chosen, sides)?;
    let runs_the_same = narrowed.suites == selection.suites;
    let hash = settings_hash(if runs_the_same { policy } else { &chosen });
    Ok((chosen, narrowed, hash))
}

/// Runs in which no test ran on either version are no evidence, whatever the runner's exit status was.
fn ensure_something_ran(runs: &FourRuns, selection: &Selection) -> Result<()> {
    let mut results = runs.after.0.values().chain(runs.before.0.values());
    if results.any(|test| test.outcome.has_run()) {
        return Ok(());
    }
    let suites = name_some(&Vec::from_iter(selection.suites.keys()));
    let paths: Vec<String> = selection
        .suites
        .values()
        .flatten()
        .map(|path| path.as_argument())
        .collect();
    let broken = runs
        .after
        .0
        .iter()
        .find(|(_, test)| test.outcome == Outcome::DidNotBuild);
    match broken {
        // Tests that are new and broken are a plain failure.
        Some((key, _)) if runs.before.outcome(key) != Some(Outcome::DidNotBuild) => Ok(()),
        Some((_, test)) => Err(fault(
            format!(
                "{suites} cannot build the tests, before or after the change\n{}",
                test.detail
            ),
            "install the project's dependencies in the work tree; name generated files that git ignores in `borrow` under [tests]",
        )),
        None if runs.after.0.is_empty() => Err(fault(
            format!("{suites} collected no test in {}", name_some(&paths)),
            "check that the project's own test command runs these files, or set `runner` and `command` under [tests]",
        )),
        None => Err(fault(
            format!("{suites} skipped every test in {}", name_some(&paths)),
            "run this where the tests have what they need",
        )),
    }
}

fn notes(runs: &FourRuns, selection: &Selection, rows: &[Row]) -> Vec<String> {
    let mut notes = Vec::new();
    if selection.is_for_source_alone {
        notes.push(
            "the change touches no test, so all the tests of its packages were run".to_owned(),
        );
    }
    if !selection.unrun.is_empty() {
        notes.push(format!(
            "not run, since no runner was found: {}",
            name_some(&selection.unrun)
        ));
    }
    for (suite, paths) in &selection.suites {
        let mut silent = Vec::new();
        for path in paths {
            let mut results = runs.after.0.keys().chain(runs.before.0.keys());
            // Go and Cargo name a package or a target, not the file.
            let by_file = !matches!(suite.runner, Runner::Go | Runner::Cargo);
            if !results.any(|(found, _)| found.is_under(if by_file { path } else { &suite.folder }))
            {
                silent.push(path.as_argument());
            }
        }
        if !silent.is_empty() {
            notes.push(format!(
                "{suite} collected no test in {}",
                name_some(&silent)
            ));
        }
    }
    for row in rows {
        if row.outcomes().contains(&Some(Outcome::Flaky)) {
            notes.push(format!(
                "{row} is flaky: two runs of the same content disagreed, so it shows nothing"
            ));
        } else if row.name.is_empty()
            && row.before == Some(Outcome::DidNotBuild)
            && row.after != row.before
        {
            notes.push(format!(
                "{row} did not build in the base, so there is nothing to compare them with"
            ));
        }
    }
    notes.extend(runs.notes.iter().cloned());
    notes
}
