//! Weights, light paths, the limit on calls, and giving up.

use serde_json::json;

use crate::project::*;
use crate::support::{APPROVAL, Sandbox};

fn ruled(weight: &str) -> String {
    json!({"rulings": [{"id": "F1", "ruling": "confirmed", "weight": weight, "reason": "traced"}]})
        .to_string()
}

fn weighing(weight: &str) -> String {
    let mut finding = real();
    finding["weight"] = weight.into();
    findings(&[finding])
}

#[test]
fn a_minor_finding_is_a_note_only_under_major_and_by_the_judge_s_weight() {
    for (blocking, attacker, judge, next) in [
        ("major", "major", "minor", QA),
        ("major", "minor", "major", DEVELOPER),
        ("major", "minor", "slight", DEVELOPER),
        ("all", "minor", "minor", DEVELOPER),
    ] {
        let repo = with_fault(&format!("[review]\nblocking = '{blocking}'\n"));
        repo.answer(ATTACKER, &weighing(attacker));
        repo.answer(JUDGE, &ruled(judge));
        assert_eq!(repo.status()["role"], next, "{blocking} {attacker} {judge}");
        if next == QA {
            repo.packet(&[]);
            repo.submit(QA, APPROVAL)
                .passes()
                .says("note: src/calc.py:2: It subtracts");
            repo.commit("with a note").passes();
            repo.check(&["--range", "HEAD~..HEAD"]).passes();
        }
    }
}

#[test]
fn a_light_path_takes_one_call_unless_other_files_come_with_it() {
    let repo = Sandbox::with_policy("[review]\nlight = ['*.md']\n");
    repo.write("README.md", "A typo.\n").stage_all();
    repo.answer(JUDGE, APPROVAL);
    assert_eq!(repo.status()["totals"]["calls"], 1);
    repo.check(&["--staged"]).passes();
    repo.commit("typo").passes();

    repo.write("README.md", "No typo.\n")
        .write(FILE, FAULTY)
        .stage_all();
    assert_eq!(repo.packet(&[])["role"], ATTACKER);
}

#[test]
fn a_review_stops_at_max_calls_and_names_what_would_have_ended_it() {
    let repo = with_fault("waivers = 'anywhere'\n[review]\nmax_calls = 2\n");
    repo.answer(ATTACKER, &findings(&[invented()]));
    repo.packet(&[]);
    repo.submit(JUDGE, &rulings(&["refuted"]))
        .is_refused()
        .says("stopped at `max_calls`")
        .says("`converge = \"judged\"` would have let it end");
    repo.gate(&["review", "abort"]).passes();
    repo.gate(&["review", "next"])
        .is_refused()
        .says("needs a person");
    repo.gate(&["review", "reopen", "--yes"]).passes();
    assert_eq!(repo.packet(&[])["role"], ATTACKER);
}

#[test]
fn loosening_a_setting_is_a_policy_change() {
    for (old, new, key) in [
        ("", "blocking = 'major'", "blocking"),
        ("", "light = ['*.py']", "light"),
        ("max_calls = 9", "max_calls = 10", "max_calls"),
        ("max_calls = 9", "", "max_calls"),
        ("witnesses = true", "", "witnesses"),
    ] {
        let repo = Sandbox::with_policy(&format!("[review]\n{old}\n"));
        repo.write("crucible.toml", format!("[review]\n{new}\n"))
            .stage_all();
        repo.check(&["--only", "policy"])
            .is_refused()
            .says(&format!("review.{key}"));
    }
}

#[test]
fn giving_up_keeps_what_was_confirmed_and_what_no_judge_has_seen() {
    let repo = with_fault("");
    repo.answer(ATTACKER, &findings(&[real()]));
    repo.gate(&["review", "abort"]).passes().says("given up");
    repo.gate(&["review", "abort"])
        .passes()
        .says("no review is under way");
    repo.answer(ATTACKER, APPROVAL);
    assert!(
        repo.answer(JUDGE, &rulings(&["confirmed"]))
            .contains("It subtracts")
    );
    repo.gate(&["review", "abort"]).passes();
    repo.check(&["--staged"])
        .is_refused()
        .says("a review confirmed");
}

#[test]
fn an_edit_of_another_file_does_not_keep_a_finding_from_the_judge() {
    let repo = with_fault("");
    repo.write("src/other.py", "x = 1\n").stage_all();
    repo.answer(ATTACKER, &findings(&[real()]));
    repo.write("src/other.py", "x = 2\n").stage_all();
    repo.answer(ATTACKER, APPROVAL);
    repo.packet(&[]);
    repo.submit(JUDGE, APPROVAL)
        .is_refused()
        .says("must rule on every finding");
}

#[test]
fn an_abandoned_review_does_not_follow_its_author_to_other_work() {
    let repo = Sandbox::with_policy("[review]\nmax_rounds = 1\n");
    repo.write(FILE, stanzas(&[])).commit_unchecked("base");
    repo.write(FILE, stanzas(&[(1, "first")])).stage_all();
    repo.answer(
        ATTACKER,
        &findings(&[finding("value1 = first", "It is wrong")]),
    );
    repo.packet(&[]);
    repo.submit(JUDGE, &rulings(&["confirmed"]))
        .is_refused()
        .says("needs a person");
    repo.write(FILE, stanzas(&[(9, "second")])).stage_all();
    assert_eq!(repo.packet(&[])["role"], ATTACKER);
}

#[test]
fn a_superseded_verdict_leaves_the_commit() {
    let repo = with_fault("");
    let first = repo.approve(&[]).records("verdicts");
    let second = repo
        .write(FILE, MENDED)
        .stage_all()
        .approve(&[])
        .records("verdicts");
    assert!(second.len() == 1 && second != first, "{second:?}");
    repo.git(&["status", "--short"]).never_says(&first[0]);
    repo.check(&["--staged"]).passes();
}

#[test]
fn the_advice_under_commit_all_works() {
    let repo = Sandbox::with_policy("");
    repo.gate(&["init"]).passes();
    repo.write(FILE, FAULTY).commit_unchecked("base");
    repo.write(FILE, MENDED);
    repo.git(&["commit", "-am", "mend"])
        .is_refused()
        .says("review next --worktree");
    repo.approve(&["--worktree"])
        .git(&["commit", "-am", "mend"])
        .passes();
}
