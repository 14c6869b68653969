//! `proof tests` with the real test runners and package managers. Run `tests/runners/install.sh` first.

mod cases;
mod kinds;
mod places;
#[path = "../support/mod.rs"]
pub mod support;

use std::path::{Path, PathBuf};

use support::{NO_REVIEW, Outcome, Sandbox};

fn tools() -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/runners");
    assert!(
        folder.join("installed-by").exists(),
        "run tests/runners/install.sh first"
    );
    folder
}

/// A repository whose PATH has every runner.
fn project() -> Sandbox {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let cargo = Path::new(env!("CARGO")).parent().unwrap().to_owned();
    let node = which::which("node").unwrap().parent().unwrap().to_owned();
    let installed =
        ["python/bin", "conda/bin", "node/node_modules/.bin"].map(|folder| tools().join(folder));
    let folders = [repo.outside("bin")].into_iter().chain(installed).chain([
        cargo,
        node,
        "/usr/bin".into(),
        "/bin".into(),
    ]);
    repo.with_env("PATH", std::env::join_paths(folders).unwrap())
        .with_env("GOCACHE", tools().join("go-cache"))
        .with_env("GOTOOLCHAIN", "local")
        .with_env("PIP_NO_INDEX", "1")
        .with_env("PIP_FIND_LINKS", tools().join("wheels"))
        .with_env("UV_OFFLINE", "1")
        .with_env("UV_FIND_LINKS", tools().join("wheels"))
}

fn prove(repo: &Sandbox) -> Outcome {
    repo.stage_all()
        .gate(&["proof", "tests", "--staged", "--format", "json"])
}

/// The rules of the findings, sorted and each once.
fn rules(outcome: &Outcome) -> Vec<String> {
    let report = outcome.json();
    let findings = report["findings"]
        .as_array()
        .unwrap_or_else(|| panic!("{}", outcome.text()));
    let mut rules: Vec<String> = findings
        .iter()
        .map(|found| found["rule"].as_str().unwrap().to_owned())
        .collect();
    rules.sort();
    rules.dedup();
    rules
}
