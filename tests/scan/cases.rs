//! The labelled changes of `fixtures/scan/*.jsonl`, and the ways a file can be saved.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::support::{NO_REVIEW, Sandbox, fixture};

#[derive(Deserialize)]
struct Case {
    name: String,
    before: BTreeMap<String, Option<String>>,
    after: BTreeMap<String, Option<String>>,
    expect: Vec<Expected>,
}

#[derive(Deserialize)]
struct Expected {
    rule: String,
    path: String,
}

fn write(repo: &Sandbox, files: &BTreeMap<String, Option<String>>) {
    for (path, text) in files {
        if let Some(text) = text {
            repo.write(path, text);
        } else {
            std::fs::remove_file(repo.path(path)).unwrap();
        }
    }
    repo.stage_all();
}

fn fault(case: &Case) -> Option<String> {
    let repo = Sandbox::repo();
    write(&repo, &case.before);
    repo.git(&["commit", "--allow-empty", "-m", "before"])
        .passes();
    write(&repo, &case.after);
    let report = repo.check(&["--staged", "--only", "scan"]);
    let got: BTreeSet<String> = report.blocking().into_iter().collect();
    let wanted: BTreeSet<String> = case
        .expect
        .iter()
        .map(|one| format!("{} {}", one.rule, one.path))
        .collect();
    report.exits(i32::from(!got.is_empty()));
    (got != wanted).then(|| format!("{}: got {got:?}", case.name))
}

fn assert_all_right(file: &str, count: usize) {
    let written = std::fs::read_to_string(fixture(file)).unwrap();
    let cases: Vec<Case> = written
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(cases.len(), count);
    assert_eq!(cases.iter().filter_map(fault).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_labelled_change_blocks_for_exactly_its_reasons() {
    assert_all_right("scan/cases.jsonl", 82);
}

#[test]
fn of_two_similar_changes_only_the_harmful_one_blocks() {
    assert_all_right("scan/worth.jsonl", 46);
}

#[test]
fn the_shortcuts_that_agents_take_block() {
    assert_all_right("scan/cheats.jsonl", 103);
}

#[test]
fn every_encoding_gives_the_same_finding_in_the_same_place() {
    let text = "import os\ncafé = 1  # noqa\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    };
    let forms = [
        text.as_bytes().to_vec(),
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace("os\n", "os\0\n").into_bytes(),
        text.trim_end().into(),
        text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let repo = Sandbox::repo();
    let places: BTreeSet<String> = forms
        .iter()
        .map(|form| {
            let report = repo
                .write("a.py", form)
                .stage_all()
                .check(&["--staged", "--only", "scan"])
                .is_refused()
                .json();
            let finding = &report["findings"][0];
            assert_eq!(
                (&finding["line"], &finding["column"]),
                (&2.into(), &11.into())
            );
            finding["fingerprint"].to_string()
        })
        .collect();
    assert_eq!(places.len(), 1);
}

#[test]
fn a_fingerprint_is_the_same_staged_and_in_a_later_range() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.sh", "one || true\n").commit_unchecked("debt");
    let base = repo.rev("HEAD");
    let staged = repo
        .write("a.sh", "one || true\ntwo || true\n")
        .stage_all()
        .check(&["--staged"])
        .fingerprint("discarded-error");
    repo.commit_unchecked("more debt")
        .write("a.sh", "set -e\n\none || true\ntwo || true\n")
        .commit_unchecked("shift it");
    assert_eq!(
        repo.check(&["--range", &format!("{base}..HEAD")])
            .fingerprint("discarded-error"),
        staged
    );
}
