//! `go test -json`. The unit is the package, so a result's path is a folder.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Deserialize;

use super::adapter::{Adapter, Call, Launch, words};
use crate::git::RepoPath;
use crate::process::Finished;
use crate::running::paths::parent;
use crate::running::results::{Outcome, TestResult, first_lines};

pub struct Go;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
}

/// What the events say of one test, or of a package itself.
#[derive(Default)]
struct Progress {
    ending: String,
    output: String,
}

impl Adapter for Go {
    fn command(&self, _: &Launch) -> Result<Vec<String>> {
        Ok(words(&["go", "test"]))
    }

    /// Without `-count`, Go would answer from its cache.
    fn ask_for_report(&self, _: &mut Launch) -> Result<Vec<String>> {
        Ok(words(&["-json", "-count=1"]))
    }

    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>> {
        let mut packages = Vec::new();
        for path in selected {
            if launch.on_disk(path).is_dir() {
                packages.push(format!(
                    "{}/...",
                    launch.argument(path).trim_end_matches('/')
                ));
            } else {
                packages.push(launch.argument(&parent(path).unwrap_or_default()));
            }
        }
        packages.sort();
        packages.dedup();
        Ok(launch.one_call(packages))
    }

    fn read(
        &self,
        launch: &Launch,
        finished: &Finished,
        _: &RepoPath,
    ) -> Result<Option<Vec<TestResult>>> {
        let mut progress: BTreeMap<(String, String), Progress> = BTreeMap::new();
        // Before Go 1.24, the compiler's messages are plain text.
        let mut build_output = finished.stderr.text().into_owned();
        for line in finished.stdout.text().lines() {
            let Ok(event) = serde_json::from_str::<Event>(line) else {
                progress.extend(plain_build_failure(line));
                continue;
            };
            if event.package.is_empty() {
                build_output += &event.output;
                continue;
            }
            let entry = progress.entry((event.package, event.test)).or_default();
            if ["pass", "fail", "skip"].contains(&event.action.as_str()) && entry.ending != "fail" {
                entry.ending = event.action;
            } else if !["=== ", "--- "]
                .iter()
                .any(|mark| event.output.trim_start().starts_with(mark))
            {
                entry.output += &event.output;
            }
        }
        if progress.is_empty() && !finished.succeeded() && !has_no_files(&build_output) {
            return Ok(None);
        }
        Ok(Some(results(launch, &progress, &build_output)?))
    }
}

fn plain_build_failure(line: &str) -> Option<((String, String), Progress)> {
    let package = line.strip_prefix("FAIL\t")?.split(' ').next()?;
    let progress = Progress {
        ending: "fail".to_owned(),
        output: line.to_owned(),
    };
    Some(((package.to_owned(), String::new()), progress))
}

fn has_no_files(build_output: &str) -> bool {
    [
        "build constraints exclude all Go files",
        "no Go files in",
        "matched no packages",
    ]
    .iter()
    .any(|phrase| build_output.contains(phrase))
}

fn results(
    launch: &Launch,
    progress: &BTreeMap<(String, String), Progress>,
    build_output: &str,
) -> Result<Vec<TestResult>> {
    let mut results: Vec<TestResult> = Vec::new();
    // A package's own entry sorts first, and is wanted after its tests.
    for ((package, test), Progress { ending, output }) in progress.iter().rev() {
        let path = folder_of(launch, package)?;
        if !test.is_empty() {
            results.push(TestResult {
                path,
                name: test.clone(),
                function: test.split('/').next().unwrap_or_default().to_owned(),
                outcome: match ending.as_str() {
                    "pass" => Outcome::Passed,
                    "skip" => Outcome::Skipped,
                    // Also one that started and never ended.
                    _ => Outcome::Failed,
                },
                detail: first_lines(output),
            });
        } else if output.contains("[setup failed]") && has_no_files(build_output) {
            tracing::debug!("{package} has no file for this system");
        } else if output.contains("[build failed]") || output.contains("[setup failed]") {
            results.push(TestResult::of_all(
                &path,
                Outcome::DidNotBuild,
                build_output,
            ));
        } else if ending == "fail"
            && !results
                .iter()
                .any(|result| result.path == path && result.outcome.is_failure())
        {
            results.push(TestResult::of_all(&path, Outcome::Failed, output));
        }
    }
    Ok(results)
}

/// In the module `example.org/shop`, the package `example.org/shop/cart` is the folder `cart`.
fn folder_of(launch: &Launch, package: &str) -> Result<RepoPath> {
    let Some(file) = launch.nearest("go.mod") else {
        return Ok(launch.folder.clone());
    };
    let text = std::fs::read_to_string(&file)?;
    let module = text
        .lines()
        .find_map(|line| line.trim().strip_prefix("module"));
    let module = module
        .and_then(|rest| rest.split_whitespace().next())
        .unwrap_or_default();
    let inside = package
        .strip_prefix(module.trim_matches('"'))
        .unwrap_or(package);
    Ok(launch.path_of(
        &file
            .with_file_name(inside.trim_start_matches('/'))
            .to_string_lossy(),
    ))
}
