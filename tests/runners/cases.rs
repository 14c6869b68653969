//! The labelled changes of `fixtures/running/runs.jsonl`. Each says how its four runs end.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::fixture;
use crate::{project, prove, rules};

#[derive(Deserialize)]
struct Case {
    name: String,
    before: BTreeMap<String, String>,
    after: BTreeMap<String, String>,
    runs: BTreeMap<String, String>,
}

fn implied(case: &Case) -> Vec<&'static str> {
    let changes_source = case
        .after
        .iter()
        .any(|(path, text)| !path.contains("test") && case.before.get(path) != Some(text));
    let mut rules = Vec::new();
    if case.runs["old_tests_new_source"] == "fail" {
        rules.push("changed-behaviour");
    }
    if changes_source && case.runs["new_tests_old_source"] == "pass" {
        rules.push("idle-test");
    }
    rules
}

#[test]
fn each_case_gives_the_findings_that_its_runs_imply() {
    let written = std::fs::read_to_string(fixture("running/runs.jsonl")).unwrap();
    let mut wrong = Vec::new();
    for line in written.lines() {
        let (case, repo): (Case, _) = (serde_json::from_str(line).unwrap(), project());
        for (path, text) in &case.before {
            repo.write(path, text);
        }
        repo.commit_unchecked("before");
        for (path, text) in &case.after {
            repo.write(path, text);
        }
        let outcome = prove(&repo);
        if outcome.code != 0 || rules(&outcome) != implied(&case) {
            wrong.push(format!("{}: {}", case.name, outcome.text()));
        }
    }
    assert_eq!(written.lines().count(), 12);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
