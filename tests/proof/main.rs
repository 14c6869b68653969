//! Proofs, through the binary and real git.
#![cfg(unix)]

#[path = "../support/mod.rs"]
pub mod support;

mod gate;
mod import;
mod lists;
mod old_tests;
mod perf;
mod plain;
mod rerun;
mod run;

use serde_json::Value;
use sha2::{Digest, Sha256};
use support::{NO_REVIEW, Outcome, Sandbox};

/// A repository with hooks, `src/cart/a.txt`, and these lines in its policy.
fn project(policy: &str) -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox
        .write("crucible.toml", format!("{NO_REVIEW}{policy}"))
        .write("src/cart/a.txt", "one\n");
    sandbox.gate(&["init"]).passes();
    sandbox.commit_unchecked("start");
    sandbox
}

/// `crucible-gate proof` with arguments as a shell reads them.
fn proof(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.sh(&format!("crucible-gate proof {arguments}"))
}

/// Imports steady timings, kept outside the repository, with this ratio.
fn import_ratio(sandbox: &Sandbox, name: &str, ratio: f64, flags: &str) -> Outcome {
    sandbox
        .write("../old.txt", "100\n".repeat(10))
        .write("../new.txt", format!("{}\n", 100.0 * ratio).repeat(10));
    proof(
        sandbox,
        &format!("import {name} --baseline ../old.txt --candidate ../new.txt {flags}"),
    )
}

fn rules(outcome: &Outcome) -> Vec<String> {
    outcome
        .blocking()
        .iter()
        .map(|finding| finding.split(' ').next().unwrap().to_owned())
        .collect()
}

fn only_record(sandbox: &Sandbox) -> (String, Value) {
    let [path] = sandbox.records("proofs").try_into().unwrap();
    let record = serde_json::from_str(&sandbox.read(&path)).unwrap();
    (path, record)
}

/// Edits the only record as a careful forger would, renaming it to match, and stages it.
fn forge(sandbox: &Sandbox, edit: impl FnOnce(&mut Value)) {
    let (path, mut record) = only_record(sandbox);
    edit(&mut record);
    record.sort_all_objects();
    let name: String = Sha256::digest(record.to_string())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    std::fs::remove_file(sandbox.path(path)).unwrap();
    sandbox
        .write(format!(".crucible/proofs/{name}.json"), record.to_string())
        .stage_all();
}
