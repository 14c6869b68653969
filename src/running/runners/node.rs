//! `node --test`, with a reporter of our own: Node's JUnit report names no file.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::adapter::{Adapter, Call, Launch, words};
use super::script::command_like_the_script;
use crate::git::RepoPath;
use crate::process::Finished;
use crate::running::results::{Outcome, TestResult, first_lines};
use crate::running::test_files::{Language, is_data, is_named_as_test, language_of};

const REPORTER: &str = include_str!("node_reporter.mjs");

pub struct Node;

#[derive(Deserialize)]
struct Line {
    file: String,
    name: String,
    title: String,
    outcome: Outcome,
    detail: String,
}

impl Adapter for Node {
    fn command(&self, launch: &Launch) -> Result<Vec<String>> {
        command_like_the_script(launch, "node", words(&["node", "--test"]))
    }

    fn ask_for_report(&self, launch: &mut Launch) -> Result<Vec<String>> {
        Ok(vec![
            format!(
                "--test-reporter={}",
                launch.provide("reporter.mjs", REPORTER)?
            ),
            format!("--test-reporter-destination={}", launch.report_file()),
        ])
    }

    /// Versions of Node disagree on what a folder means, so every file is named.
    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>> {
        let mut files = Vec::new();
        for path in selected {
            let walk = walkdir::WalkDir::new(launch.on_disk(path)).into_iter();
            for entry in walk.filter_entry(|entry| entry.file_name() != "node_modules") {
                let entry = entry?;
                let found = launch.path_of(&entry.path().to_string_lossy());
                if entry.file_type().is_file() && holds_tests(&found, entry.path())? {
                    files.push(launch.argument(&found));
                }
            }
        }
        files.sort();
        files.dedup();
        if files.is_empty() {
            return Ok(Vec::new());
        }
        Ok(launch.one_call(files))
    }

    fn read(&self, launch: &Launch, _: &Finished, _: &RepoPath) -> Result<Option<Vec<TestResult>>> {
        let Some(report) = launch.report()? else {
            return Ok(None);
        };
        let mut results = Vec::new();
        for line in report.lines() {
            let line: Line = serde_json::from_str(line).context("cannot read Node's report")?;
            results.push(TestResult {
                path: launch.path_of(&line.file),
                name: line.name,
                function: line.title,
                outcome: line.outcome,
                detail: first_lines(&line.detail),
            });
        }
        Ok(Some(results))
    }
}

fn holds_tests(path: &RepoPath, file: &Path) -> Result<bool> {
    if language_of(path) != Some(Language::JavaScript) || is_data(path) {
        return Ok(false);
    }
    if is_named_as_test(path) {
        return Ok(true);
    }
    Ok(crate::project::is_test_path(&path.to_str_lossy())
        && String::from_utf8_lossy(&std::fs::read(file)?).contains("node:test"))
}
