//! A reviewer's test is run, and keeps its finding open until it passes. These use Node's own runner.

use serde_json::{Value, json};

use crate::project::*;
use crate::support::{APPROVAL, Sandbox};

const POLICY: &str = "[review]\nwitnesses = true\nconverge = 'judged'\n";
const SOURCE: &str = "src/add.js";
const WITNESS: &str = "test/witness.test.js";

fn adding(expression: &str) -> String {
    format!("exports.add = (a, b) => {{\n  return {expression};\n}};\n")
}

fn broken_by_the_change(policy: &str) -> Sandbox {
    let repo = Sandbox::with_policy(policy);
    repo.write("package.json", r#"{"scripts": {"test": "node --test"}}"#)
        .write(SOURCE, adding("a + b"))
        .commit_unchecked("base");
    repo.write(SOURCE, adding("a - b")).stage_all();
    repo
}

fn test_of(body: &str) -> String {
    format!(
        "const {{ add }} = require('../src/add.js');\nrequire('node:test')('adds', (t) => {{ {body} }});\n"
    )
}

fn expecting(sum: i32) -> String {
    test_of(&format!("require('node:assert').equal(add(2, 1), {sum});"))
}

fn attack_with(path: &str, content: &str) -> String {
    let witness = json!({"path": path, "content": content});
    findings(&[
        json!({"path": SOURCE, "line": 2, "quote": "return a - b;", "title": "It subtracts", "witness": witness}),
    ])
}

fn confirmed(repo: &Sandbox, witness: &str) -> String {
    repo.answer(ATTACKER, &attack_with(WITNESS, witness));
    repo.answer(JUDGE, &rulings(&["confirmed"]))
}

#[test]
fn a_token_edit_does_not_close_a_witnessed_finding() {
    let repo = broken_by_the_change(POLICY);
    let judged = confirmed(&repo, &expecting(3));
    assert!(
        judged.contains(r#""on_base":{"result":"passed"},"on_change":{"result":"failed""#),
        "{judged}"
    );

    repo.write(SOURCE, adding("a - b") + "// looked at\n")
        .stage_all();
    repo.submit(DEVELOPER, "fixed")
        .is_refused()
        .says("its witness does not pass");
    assert!(
        repo.check(&["--staged"])
            .blocking()
            .iter()
            .any(|found| found.contains("open-finding"))
    );
    // Nor does giving up and starting again.
    repo.gate(&["review", "abort"]).passes();
    repo.write(SOURCE, adding("a - b") + "// looked at again\n")
        .stage_all();
    let packet = repo.packet(&[]);
    assert_eq!(packet["role"], DEVELOPER);
    assert!(packet["prompt"].as_str().unwrap().contains("add(2, 1), 3"));

    repo.write(SOURCE, adding("b + a")).stage_all().approve(&[]);
    repo.check(&["--staged"]).passes();
    assert!(!repo.path(WITNESS).exists());
}

#[test]
fn the_verdict_names_the_results_and_holds_no_witness() {
    let repo = broken_by_the_change(POLICY);
    confirmed(&repo, &expecting(3));
    // The developer keeps it as a test, which needs no last resort.
    repo.write(SOURCE, adding("b + a"))
        .write(WITNESS, expecting(3))
        .stage_all();
    repo.submit(DEVELOPER, "fixed").passes();
    repo.approve(&[]);
    let story = "fixed: src/add.js:2: It subtracts (its witness passed on the base, failed on the change, passed after the fix)";
    repo.gate(&["review", "status"]).passes().says(story);
    let record = repo.read(&repo.records("verdicts")[0]);
    assert!(
        !record.contains("require(") && record.contains("after_fix"),
        "{record}"
    );
    repo.commit("fix").passes();
    repo.gate(&["journal", "show"]).passes().says(story);
}

#[test]
fn a_judge_can_rule_that_a_witness_asks_for_the_wrong_thing() {
    let repo = broken_by_the_change(POLICY);
    confirmed(&repo, &expecting(4));
    repo.write(SOURCE, adding("b + a")).stage_all();
    repo.submit(DEVELOPER, "fixed").is_refused();
    repo.submit(DEVELOPER, "DISPUTE: two and one make three")
        .passes();
    repo.answer(QA, APPROVAL);
    repo.answer(ATTACKER, APPROVAL);
    assert!(
        repo.packet(&[])["prompt"]
            .as_str()
            .unwrap()
            .contains("two and one make three")
    );
    repo.submit(JUDGE, APPROVAL)
        .is_refused()
        .says("must rule on every finding");
    repo.answer(JUDGE, &rulings(&["refuted"]));
    repo.answer(QA, APPROVAL);
    repo.check(&["--staged"]).passes();
}

#[test]
fn a_witness_that_shows_nothing_is_inconclusive() {
    let hangs = test_of("for (;;) {}");
    for (path, content, cause) in [
        (WITNESS, "this is not ( JavaScript", "did not build"),
        (WITNESS, &test_of("t.skip();"), "it was skipped"),
        (WITNESS, &hangs, "timed out"),
        ("src/other.js", &expecting(3), "not a test path"),
        ("test/old.test.js", &expecting(3), "exists already"),
        ("../test/a.test.js", &expecting(3), "inconclusive"),
    ] {
        let limit = if content == hangs { 1 } else { 60 };
        let repo = broken_by_the_change(&format!("{POLICY}[tests]\ntimeout = {limit}\n"));
        repo.write("test/old.test.js", test_of("")).stage_all();
        repo.answer(ATTACKER, &attack_with(path, content));
        let prompt = repo.answer(JUDGE, &rulings(&["confirmed"]));
        assert!(prompt.contains(cause), "{cause}: {prompt}");
        assert_eq!(
            repo.status()["findings"][0]["witness"]["on_change"]["result"],
            "inconclusive"
        );
        assert_eq!(repo.read("test/old.test.js"), test_of(""));
    }
}

#[test]
fn no_witness_runs_unless_the_base_allows_it() {
    let repo = broken_by_the_change("");
    let mark = repo.outside("ran");
    let writes = test_of(&format!(
        "require('node:fs').writeFileSync({:?}, '');",
        mark.display().to_string()
    ));
    repo.write("crucible.toml", POLICY).stage_all();
    confirmed(&repo, &writes);
    assert!(!mark.exists());
    assert_eq!(repo.status()["findings"][0]["witness"], Value::Null);
    repo.check(&["--staged"])
        .is_refused()
        .says("review.witnesses");
}

#[test]
fn the_judge_rules_on_changed_behaviour() {
    let repo = Sandbox::with_policy("[tests]\nrequire = ['src/**']\n");
    repo.write("package.json", r#"{"scripts": {"test": "node --test"}}"#)
        .write(SOURCE, adding("a + b"))
        .write("test/add.test.js", expecting(3))
        .commit_unchecked("base");
    repo.write(SOURCE, adding("a - b")).stage_all();
    let packet = repo.packet(&[]);
    assert_eq!(
        packet["role"], DEVELOPER,
        "a failing test goes straight to the fix"
    );

    repo.write("test/add.test.js", expecting(1)).stage_all();
    repo.answer(ATTACKER, APPROVAL);
    let prompt = repo.answer(JUDGE, &rulings(&["refuted"]));
    assert!(prompt.contains("Changed behaviour: `adds`"), "{prompt}");
    // It was not the attacker's, so the round converges under `both` too.
    repo.answer(QA, APPROVAL);
    repo.check(&["--staged"]).passes().says("changed-behaviour");
}
