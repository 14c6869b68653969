//! Jest and Vitest, which write the same JSON report.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::adapter::{Adapter, Call, Launch, words};
use super::script::{command_like_the_script, installed_program};
use crate::git::RepoPath;
use crate::process::Finished;
use crate::running::results::{Outcome, TestResult, first_lines};

pub struct Jest;
pub struct Vitest;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<FileReport>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FileReport {
    name: String,
    status: String,
    message: Option<String>,
    assertion_results: Vec<TestReport>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TestReport {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

impl Adapter for Jest {
    fn command(&self, launch: &Launch) -> Result<Vec<String>> {
        command_like_the_script(launch, "jest", vec![installed_program(launch, "jest")])
    }

    fn ask_for_report(&self, launch: &mut Launch) -> Result<Vec<String>> {
        Ok(words(&[
            "--json",
            &format!("--outputFile={}", launch.report_file()),
        ]))
    }

    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>> {
        let mut arguments = words(&[
            "--passWithNoTests",
            "--bail=0",
            "--coverage=false",
            "--watchman=false",
        ]);
        for path in selected {
            arguments.push(regex::escape(&launch.on_disk(path).to_string_lossy()));
        }
        Ok(launch.one_call(arguments))
    }

    fn read(&self, launch: &Launch, _: &Finished, _: &RepoPath) -> Result<Option<Vec<TestResult>>> {
        read_report(launch)
    }
}

impl Adapter for Vitest {
    fn command(&self, launch: &Launch) -> Result<Vec<String>> {
        command_like_the_script(
            launch,
            "vitest",
            words(&[&installed_program(launch, "vitest"), "run"]),
        )
    }

    fn ask_for_report(&self, launch: &mut Launch) -> Result<Vec<String>> {
        let file = format!("--outputFile.json={}", launch.report_file());
        Ok(words(&["--reporter=json", "--reporter=dot", &file]))
    }

    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>> {
        let mut arguments = words(&[
            "--watch=false",
            "--passWithNoTests=true",
            "--bail=0",
            "--coverage.enabled=false",
        ]);
        if !selected.contains(&launch.folder) {
            arguments.extend(
                selected
                    .iter()
                    .map(|path| launch.on_disk(path).to_string_lossy().into_owned()),
            );
        }
        Ok(launch.one_call(arguments))
    }

    fn read(&self, launch: &Launch, _: &Finished, _: &RepoPath) -> Result<Option<Vec<TestResult>>> {
        read_report(launch)
    }
}

fn read_report(launch: &Launch) -> Result<Option<Vec<TestResult>>> {
    let Some(report) = launch.report()? else {
        return Ok(None);
    };
    let report: Report =
        serde_json::from_str(&report).context("cannot read the runner's report")?;
    let mut results = Vec::new();
    for file in report.test_results {
        let path = launch.path_of(&file.name);
        let message = file.message.unwrap_or_default();
        let is_empty = ["must contain at least one test", "No test suite found"]
            .iter()
            .any(|phrase| message.contains(phrase));
        let tests: Vec<_> = file
            .assertion_results
            .into_iter()
            .map(|test| test_result(&path, test))
            .collect();
        if file.status == "failed"
            && !is_empty
            && !tests.iter().any(|test| test.outcome.is_failure())
        {
            // With tests in it, the file was loaded, and one of its hooks failed.
            let outcome = if tests.is_empty() {
                Outcome::DidNotBuild
            } else {
                Outcome::Failed
            };
            results.push(TestResult::of_all(&path, outcome, &message));
        }
        results.extend(tests);
    }
    Ok(Some(results))
}

fn test_result(path: &RepoPath, test: TestReport) -> TestResult {
    let mut titles = test.ancestor_titles;
    titles.retain(|title| !title.is_empty());
    titles.push(test.title.clone());
    let messages = test.failure_messages.unwrap_or_default().join("\n");
    TestResult {
        path: path.clone(),
        name: titles.join(" > "),
        function: test.title,
        outcome: match test.status.as_str() {
            "passed" => Outcome::Passed,
            "failed" => Outcome::Failed,
            _ => Outcome::Skipped,
        },
        detail: first_lines(messages.split("\n    at ").next().unwrap_or_default()),
    }
}
