//! Starts test runners, and reads each test's result from their reports.

mod adapter;
mod cargo;
#[cfg(any(test, fuzzing))]
pub mod every_reader;
mod go;
mod jest;
mod junit;
mod node;
mod pytest;
mod script;

use std::time::Duration;

use anyhow::Result;

use super::location::Location;
use super::place::Place;
use super::results::{Outcome, SuiteRun, TestResult};
use super::suite::Suite;
use crate::files::remove_if_present;
use crate::git::RepoPath;
use crate::policy::tests::{Runner, Tests};
use crate::process::{Ending, Finished, NotStarted};
use crate::text::{mask_secrets, unversioned_name};
use adapter::{Adapter, Launch};

const TAIL_LINES: usize = 12;

/// `None` for JUnit XML, which is a format and no program.
fn adapter_of(runner: Runner) -> Option<&'static dyn Adapter> {
    match runner {
        Runner::Pytest => Some(&pytest::Pytest),
        Runner::Go => Some(&go::Go),
        Runner::Cargo => Some(&cargo::Cargo),
        Runner::Vitest => Some(&jest::Vitest),
        Runner::Jest => Some(&jest::Jest),
        Runner::Node => Some(&node::Node),
        Runner::Junit => None,
    }
}

/// Runs the tests in those of the `selected` files and folders that the place has.
pub fn run_suite(
    place: &Place,
    suite: &Suite,
    selected: &[RepoPath],
    timeout: Duration,
) -> Result<SuiteRun> {
    let launch = Launch::new(place.location(), &suite.folder, timeout)?;
    let mut present = selected.to_vec();
    present.retain(|path| launch.on_disk(path).exists());
    if present.is_empty() {
        return Ok(SuiteRun::Reported(Vec::new()));
    }
    let ran = match adapter_of(suite.runner) {
        Some(adapter) => run_calls(adapter, launch, suite, &present),
        None => run_for_junit(place, launch, suite),
    };
    match ran {
        Err(error) if error.is::<NotStarted>() => Ok(SuiteRun::NoReport(format!("{error:#}"))),
        other => other,
    }
}

fn run_calls(
    adapter: &dyn Adapter,
    mut launch: Launch,
    suite: &Suite,
    selected: &[RepoPath],
) -> Result<SuiteRun> {
    let mut command = suite.command.clone();
    if command.is_empty() {
        command = adapter.command(&launch)?;
    }
    command.extend(adapter.ask_for_report(&mut launch)?);
    let mut all = Vec::new();
    for call in adapter.calls(&launch, selected)? {
        let words = [command.clone(), call.arguments].concat();
        tracing::debug!("running {words:?} in `{}`", suite.folder.as_argument());
        remove_if_present(launch.report_file().as_ref())?;
        let finished = launch.job(&words).run()?;
        tracing::debug!(
            "the runner {} after {} ms",
            finished.ending,
            finished.elapsed.as_millis()
        );
        if finished.ending == Ending::TimedOut {
            return Ok(SuiteRun::TimedOut);
        }
        let results = adapter.read(&launch, &finished, &call.about)?;
        match conclude(&launch, suite.runner, &finished, results, &call.about) {
            SuiteRun::Reported(results) => all.extend(results),
            unreported => return Ok(unreported),
        }
    }
    Ok(SuiteRun::Reported(all))
}

fn run_for_junit(place: &Place, mut launch: Launch, suite: &Suite) -> Result<SuiteRun> {
    let words = junit::command(&mut launch, &suite.command);
    let finished = launch.job(&words).run()?;
    if finished.ending == Ending::TimedOut {
        return Ok(SuiteRun::TimedOut);
    }
    let results = junit::read(&launch, &place.leftovers()?)?;
    Ok(conclude(
        &launch,
        suite.runner,
        &finished,
        results,
        &suite.folder,
    ))
}

/// Holds a report against the way its runner ended.
fn conclude(
    launch: &Launch,
    runner: Runner,
    finished: &Finished,
    results: Option<Vec<TestResult>>,
    about: &RepoPath,
) -> SuiteRun {
    let tail = publishable(launch, &finished.tail(TAIL_LINES));
    if finished.stdout.dropped > 0 {
        return SuiteRun::NoReport(format!(
            "it printed more than {} bytes",
            adapter::MAX_REPORT_BYTES
        ));
    }
    let Some(mut results) = results else {
        return SuiteRun::NoReport(format!(
            "it {} and wrote no report\n{tail}",
            finished.ending
        ));
    };
    // An error between tests is in no report. pytest also fails for the coverage of a part of its suite.
    let has_failure = results.iter().any(|result| result.outcome.is_failure());
    let has_run = results.iter().any(|result| result.outcome.has_run());
    if !finished.succeeded() && has_run && !has_failure && runner != Runner::Pytest {
        let cause = format!("no test failed, but the runner {}\n{tail}", finished.ending);
        results.push(TestResult::of_all(about, Outcome::Failed, &cause));
    }
    for result in &mut results {
        result.name = publishable(launch, &result.name);
        result.detail = publishable(launch, &result.detail);
    }
    SuiteRun::Reported(results)
}

fn publishable(launch: &Launch, text: &str) -> String {
    mask_secrets(&text.replace(&format!("{}/", launch.location.root.display()), ""))
}

/// The runner that a command starts, and the position after the words that name it.
///
/// `uv run pytest -x` starts pytest, and `go test ./...` Go; `make test` and `go vet` start none that is known.
fn runner_named_in(words: &[String]) -> Option<(Runner, usize)> {
    for (position, word) in words.iter().enumerate() {
        let next = words.get(position + 1).map(String::as_str);
        return match (unversioned_name(word), next) {
            ("pytest" | "py.test", _) => Some((Runner::Pytest, position + 1)),
            ("go", Some("test")) => Some((Runner::Go, position + 2)),
            ("cargo", Some("test")) => Some((Runner::Cargo, position + 2)),
            ("vitest", Some("run")) => Some((Runner::Vitest, position + 2)),
            ("vitest", _) => Some((Runner::Vitest, position + 1)),
            ("jest", _) => Some((Runner::Jest, position + 1)),
            ("node", _) if words.iter().any(|word| word == "--test") => {
                Some((Runner::Node, position + 1))
            }
            (program, _) if position == 0 && !LAUNCHERS.contains(&program) => None,
            _ => continue,
        };
    }
    None
}

/// Programs that start a later word as the runner, and pass the rest on to it.
const LAUNCHERS: [&str; 14] = [
    "python", "uv", "uvx", "poetry", "pdm", "hatch", "pipenv", "coverage", "npx", "pnpm", "yarn",
    "env", "nice", "timeout",
];

/// Runs a command as a person typed it, with its runner's report asked for too. `None` if it starts no
/// known runner, and was not run.
pub fn run_typed(
    location: &Location,
    folder: &RepoPath,
    words: &[String],
    timeout: Duration,
) -> Result<Option<(Finished, SuiteRun)>> {
    let Some((runner, position)) = runner_named_in(words) else {
        return Ok(None);
    };
    let Some(adapter) = adapter_of(runner) else {
        return Ok(None);
    };
    // A second reporter or report file would clash with the one that was typed.
    let typed_report = ["--test-reporter", "--outputFile"];
    if words
        .iter()
        .any(|word| typed_report.iter().any(|option| word.starts_with(option)))
    {
        return Ok(None);
    }
    let mut launch = Launch::new(location, folder, timeout)?;
    let mut words = words.to_vec();
    words.splice(position..position, adapter.ask_for_report(&mut launch)?);
    let finished = launch.job(&words).run()?;
    if finished.ending == Ending::TimedOut {
        return Ok(Some((finished, SuiteRun::TimedOut)));
    }
    let results = adapter.read(&launch, &finished, folder)?;
    let run = conclude(&launch, runner, &finished, results, folder);
    Ok(Some((finished, run)))
}

/// The settings, with the runner that their command names, if they name none themselves.
pub fn settings_with_runner(settings: &Tests) -> Tests {
    let named = runner_named_in(&settings.command).map(|(runner, _)| runner);
    Tests {
        runner: settings.runner.or(named),
        ..settings.clone()
    }
}
