//! `cargo test`, one target at a time, so that one that does not build hides no other.
//!
//! Stable Rust has no report for programs. Its lines for people are read, and held against its own totals.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;

use super::adapter::{Adapter, Call, Launch, words};
use crate::git::RepoPath;
use crate::process::Finished;
use crate::running::results::{Outcome, TestResult, first_lines};

static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^running \d+ tests?\r?$"));
static TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\btest (.+?)(?: - should panic)? \.\.\. (\w*)"));
static TOTALS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is tested")
}

pub struct Cargo;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    test: bool,
    #[serde(default, rename = "required-features")]
    required_features: Vec<String>,
}

impl Adapter for Cargo {
    fn command(&self, _: &Launch) -> Result<Vec<String>> {
        Ok(words(&["cargo", "test"]))
    }

    fn ask_for_report(&self, launch: &mut Launch) -> Result<Vec<String>> {
        launch.location.set("RUST_TEST_NOCAPTURE", "0");
        Ok(Vec::new())
    }

    fn calls(&self, launch: &Launch, selected: &[RepoPath]) -> Result<Vec<Call>> {
        let manifest = launch.on_disk(&launch.folder).join("Cargo.toml");
        if !manifest.is_file() {
            return Ok(Vec::new());
        }
        let listing = launch
            .job(&words(&[
                "cargo",
                "metadata",
                "--no-deps",
                "--format-version=1",
            ]))
            .run()?;
        if !listing.succeeded() {
            // `cargo test` fails in the same way, and that is then the result.
            return Ok(launch.one_call(Vec::new()));
        }
        let metadata: Metadata = serde_json::from_slice(&listing.stdout.bytes)
            .context("cannot read `cargo metadata`")?;
        let own = metadata
            .packages
            .iter()
            .filter(|package| package.manifest_path == manifest);
        let targets: Vec<&Target> = own
            .flat_map(|package| &package.targets)
            .filter(|target| target.test)
            .collect();
        let mut calls = Vec::new();
        for target in &targets {
            if selected
                .iter()
                .any(|path| is_touched(target, &launch.on_disk(path), &targets))
            {
                calls.push(Call {
                    arguments: target.arguments(),
                    about: launch.path_of(&target.src_path.to_string_lossy()),
                });
            }
        }
        Ok(calls)
    }

    fn read(
        &self,
        _: &Launch,
        finished: &Finished,
        about: &RepoPath,
    ) -> Result<Option<Vec<TestResult>>> {
        let (printed, errors) = (finished.stdout.text(), finished.stderr.text());
        let printed = anstream::adapter::strip_str(&printed).to_string();
        if !START.is_match(&printed) {
            if finished.succeeded() {
                tracing::debug!("{about} has a harness of its own, whose results cannot be read");
                return Ok(Some(Vec::new()));
            }
            if !errors.contains("could not compile") {
                return Ok(None);
            }
            let cause = &errors[errors.find("error").unwrap_or(0)..];
            return Ok(Some(vec![TestResult::of_all(
                about,
                Outcome::DidNotBuild,
                cause,
            )]));
        }
        let programs: Option<Vec<_>> = START
            .split(&printed)
            .skip(1)
            .map(|output| read_program(output, about))
            .collect();
        Ok(programs.map(|results| results.concat()))
    }
}

impl Target {
    fn arguments(&self) -> Vec<String> {
        let mut arguments = match self.kind.first().map(String::as_str) {
            Some(kind @ ("bin" | "test" | "example" | "bench")) => {
                vec![format!("--{kind}={}", self.name)]
            }
            _ => words(&["--lib"]),
        };
        if !self.required_features.is_empty() {
            arguments.push(format!("--features={}", self.required_features.join(",")));
        }
        arguments.extend(words(&["--", "--format=pretty"]));
        arguments
    }
}

/// `tests/a.rs` touches its own target, and `src/cart/mod.rs` those that start in `src`.
/// `tests/common/mod.rs` touches every target that starts in `tests`.
fn is_touched(target: &Target, path: &Path, all: &[&Target]) -> bool {
    if path.is_file() && all.iter().any(|other| other.src_path == path) {
        return target.src_path == path;
    }
    let nearest = path
        .ancestors()
        .find(|folder| all.iter().any(|other| other.src_path.starts_with(folder)));
    nearest.is_some_and(|folder| target.src_path.starts_with(folder))
}

/// What one test program printed after `running N tests`. `None` if it disagrees with its own totals.
fn read_program(output: &str, about: &RepoPath) -> Option<Vec<TestResult>> {
    let (lines, failures) = output.split_once("\nfailures:").unwrap_or((output, ""));
    // What a test's child process prints can land between a name and its result, but not in this list.
    let failed: Vec<&str> = failures
        .rsplit("\nfailures:")
        .next()?
        .lines()
        .map(str::trim)
        .collect();
    let totals = TOTALS.captures_iter(output).last();
    let mut results = Vec::new();
    for found in TEST.captures_iter(lines) {
        let name = &found[1];
        let outcome = match &found[2] {
            "ignored" => Outcome::Skipped,
            _ if failed.contains(&name) => Outcome::Failed,
            word if word == "ok" || totals.is_some() => Outcome::Passed,
            _ => Outcome::Failed,
        };
        let printed = failures
            .split_once(&format!("---- {name} stdout ----"))
            .unwrap_or_default()
            .1;
        let printed = printed
            .split("\n---- ")
            .next()?
            .split("\nnote: run with")
            .next()?;
        results.push(TestResult {
            path: about.clone(),
            name: name.to_owned(),
            function: name.rsplit("::").next()?.to_owned(),
            outcome,
            detail: first_lines(printed.split("\nfailures:").next()?),
        });
    }
    let Some(totals) = totals else {
        let cause = "the test program ended before its tests did";
        results.push(TestResult::of_all(about, Outcome::Failed, cause));
        return Some(results);
    };
    for (outcome, stated) in [(Outcome::Passed, &totals[1]), (Outcome::Failed, &totals[2])] {
        if results
            .iter()
            .filter(|result| result.outcome == outcome)
            .count()
            .to_string()
            != stated
        {
            return None;
        }
    }
    Some(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &str = "\ntest a::one ... from a child\nok\ntest two - should panic ... FAILED\ntest three ... ignored, slow\n\n\
        failures:\n\n---- two stdout ----\nno panic\n\nfailures:\n    two\n\ntest result: FAILED. 1 passed; 1 failed; 1 ignored\n";

    fn outcomes(output: &str) -> Option<Vec<String>> {
        let results = read_program(output, &"src/lib.rs".into())?;
        Some(
            results
                .iter()
                .map(|test| format!("{} {} {}", test.name, test.outcome, test.detail))
                .collect(),
        )
    }

    #[test]
    fn results_are_read_through_a_child_s_output() {
        assert_eq!(
            outcomes(OUTPUT).unwrap(),
            ["a::one passed ", "two failed no panic", "three skipped "]
        );
    }

    #[test]
    fn a_line_that_a_test_prints_is_no_result() {
        assert_eq!(outcomes(&format!("test made_up ... ok{OUTPUT}")), None);
    }

    #[test]
    fn a_program_that_exits_early_has_failed() {
        assert!(outcomes("\ntest one ... ok\n").unwrap()[1].starts_with(" failed"));
    }
}
