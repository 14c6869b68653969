//! pytest, with a plug-in that selects and reports.
//!
//! Files are not named on the command line, since pytest would then run those that the project ignores.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::adapter::{Adapter, Call, Launch, words};
use crate::error::fault;
use crate::git::RepoPath;
use crate::process::{Ending, Finished};
use crate::running::results::{Outcome, TestResult, first_lines};

const PLUG_IN: &str = include_str!("crucible_pytest.py");
const INTERNAL_ERROR: Ending = Ending::Exited(3);

pub struct Pytest;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    file: String,
    name: String,
    outcome: String,
    detail: String,
}

impl Adapter for Pytest {
    fn command(&self, launch: &Launch) -> Result<Vec<String>> {
        let own = [
            ".venv/bin/python",
            "venv/bin/python",
            "env/bin/python",
            ".venv/Scripts/python.exe",
        ]
        .iter()
        .find_map(|python| launch.nearest(python));
        if let Some(python) = own {
            return Ok(words(&[&python.to_string_lossy(), "-m", "pytest"]));
        }
        let location = &launch.location;
        let python = location.find_program("python3");
        // A pytest of its own, as from pipx, is not importable by the Python on PATH.
        if let Some(pytest) = location.find_program("pytest")
            && location.variable("VIRTUAL_ENV").is_none()
            && python
                .as_ref()
                .is_none_or(|python| python.parent() != pytest.parent())
        {
            return Ok(words(&["pytest"]));
        }
        let name = if python.is_some() {
            "python3"
        } else {
            "python"
        };
        Ok(words(&[name, "-m", "pytest"]))
    }

    fn ask_for_report(&self, launch: &mut Launch) -> Result<Vec<String>> {
        launch.provide("crucible_pytest.py", PLUG_IN)?;
        launch.provide("selected.json", "[]")?;
        let folder = launch.scratch_folder().to_owned();
        launch.location.put_first("PYTHONPATH", &folder)?;
        Ok(words(&["-p", "crucible_pytest"]))
    }

    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>> {
        let paths: Vec<_> = selected.iter().map(|path| launch.on_disk(path)).collect();
        launch.provide("selected.json", &serde_json::to_string(&paths)?)?;
        Ok(launch.one_call(words(&["--continue-on-collection-errors", "--maxfail=0"])))
    }

    fn read(
        &self,
        launch: &Launch,
        finished: &Finished,
        about: &RepoPath,
    ) -> Result<Option<Vec<TestResult>>> {
        let Some(report) = launch.report()? else {
            return Ok(broken_conftest(finished, about));
        };
        if finished.ending == INTERNAL_ERROR {
            return Ok(None);
        }
        let mut results: BTreeMap<(String, String), TestResult> = BTreeMap::new();
        for line in report.lines() {
            let line: Line = serde_json::from_str(line).context("cannot read pytest's report")?;
            let (outcome, detail) = match line.outcome.as_str() {
                "finished" => continue,
                "foreign" => return Err(foreign_code(&line.file)),
                // One that is collected and never started was deselected.
                "collected" | "skipped" => (Outcome::Skipped, ""),
                "started" => (Outcome::Failed, UNFINISHED),
                "passed" => (Outcome::Passed, ""),
                "did-not-build" => (Outcome::DidNotBuild, line.detail.as_str()),
                _ => (Outcome::Failed, line.detail.as_str()),
            };
            let function = line.name.split('[').next().unwrap_or_default();
            let result = TestResult {
                path: launch.path_of(&line.file),
                function: function.rsplit("::").next().unwrap_or_default().to_owned(),
                name: line.name.clone(),
                outcome,
                detail: first_lines(detail),
            };
            // A failed subtest is reported before the test that holds it passes.
            let key = (line.file, line.name);
            if !results.get(&key).is_some_and(has_failed_by_itself) {
                results.insert(key, result);
            }
        }
        Ok(Some(results.into_values().collect()))
    }
}

const UNFINISHED: &str = "pytest ended while this test ran";

fn has_failed_by_itself(result: &TestResult) -> bool {
    result.outcome == Outcome::Failed && result.detail != UNFINISHED
}

/// pytest loads the first `conftest.py` before any plug-in can report.
fn broken_conftest(finished: &Finished, about: &RepoPath) -> Option<Vec<TestResult>> {
    let printed = finished.stderr.text();
    let (_, cause) = printed.split_once("while loading conftest")?;
    let error = cause.split_once("\nE ").map_or(cause, |(_, error)| error);
    Some(vec![TestResult::of_all(about, Outcome::DidNotBuild, error)])
}

fn foreign_code(file: &str) -> anyhow::Error {
    fault(
        format!("the tests loaded {file}, so they did not run the content asked for"),
        "install the project as editable (`pip install -e .`), and have no test name the work tree's own path",
    )
}
