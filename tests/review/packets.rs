//! What the gate does before it asks a model, and what it tells one.

use crate::project::*;
use crate::support::{APPROVAL, Sandbox};

fn prompt(repo: &Sandbox, flags: &[&str]) -> String {
    repo.packet(flags)["prompt"].as_str().unwrap().to_owned()
}

#[test]
fn a_failed_check_costs_no_call_and_a_passed_one_runs_once() {
    let repo = Sandbox::repo();
    let log = repo.outside("log");
    let policy = format!(
        "[[qa]]\nname = 'sums'\ncommand = ['sh', '-c', 'echo >> {}; grep -q + {FILE}']\n",
        log.display()
    );
    repo.write("crucible.toml", policy)
        .commit_unchecked("policy");
    repo.write(FILE, FAULTY).stage_all();
    assert_eq!(repo.packet(&[])["role"], DEVELOPER);
    repo.write(FILE, MENDED).stage_all();
    repo.submit(DEVELOPER, "it adds now").passes();
    assert!(
        repo.answer(ATTACKER, APPROVAL)
            .contains("The QA command `sums` passed.")
    );
    repo.approve(&[]).check(&["--staged"]).passes();
    assert_eq!(repo.read(&log), "\n\n");
}

#[test]
fn reviewers_get_warnings_and_waivers_and_no_commit_message() {
    let repo = Sandbox::with_policy("waivers = 'anywhere'\n[rules]\nstub = 'warn'\n");
    repo.write(
        FILE,
        "import os  # noqa: F401\n\ndef later():\n    raise NotImplementedError('TODO')\n",
    )
    .stage_all();
    let fingerprint = repo.check(&["--only", "scan"]).fingerprint("suppression");
    repo.gate(&[
        "waive",
        &fingerprint,
        "--reason",
        "a plugin needs it",
        "--yes",
    ])
    .passes();
    repo.commit_unchecked("trust me");
    let prompt = prompt(&repo, &["--range", "HEAD~..HEAD"]);
    assert!(
        prompt.contains("The scan warns of stub") && prompt.contains("a plugin needs it"),
        "{prompt}"
    );
    assert!(!prompt.contains("trust me"));
}

#[test]
fn a_reviewer_without_tools_gets_callers_and_definitions() {
    let repo = Sandbox::with_policy("");
    repo.write(FILE, MENDED)
        .write("src/cart.py", "total = add(price, tax)\n")
        .write(
            "src/money.py",
            "def rounded(value):\n    return round(value, 2)\n",
        )
        .write("src/apart.py", "address = 1\n")
        .commit_unchecked("base");
    repo.write(FILE, "def add(a, b):\n    return rounded(a + b)\n")
        .stage_all();
    let bare = prompt(&repo, &["--no-tools"]);
    assert!(
        bare.contains("add(price, tax)") && bare.contains("round(value, 2)"),
        "{bare}"
    );
    assert!(!bare.contains("address") && !prompt(&repo, &[]).contains("price"));
}

#[test]
fn a_lock_file_is_shown_as_its_packages() {
    let lock = |version: &str| -> String {
        let package = |n| {
            format!(
                "[[package]]\nname = \"p{n}\"\nversion = \"{version}\"\nchecksum = \"{}\"\n\n",
                version.repeat(40)
            )
        };
        (0..300).map(package).collect()
    };
    let repo = Sandbox::with_policy("");
    repo.write("Cargo.lock", lock("1.0"))
        .commit_unchecked("base");
    repo.write("Cargo.lock", lock("1.1")).stage_all();
    let prompt = prompt(&repo, &[]);
    assert!(
        prompt.contains("p299: 1.0 -> 1.1") && prompt.contains("Left out are"),
        "{prompt}"
    );
    assert!(prompt.len() < 15_000);
    let finding = serde_json::json!({"path": "Cargo.lock", "quote": "p299: 1.0 -> 1.1", "title": "It was withdrawn"});
    repo.submit(ATTACKER, &findings(&[finding]))
        .passes()
        .says("1 finding");
}

#[test]
fn a_later_round_is_shown_the_fix() {
    let repo = with_fault("");
    repo.confirm_the_fault();
    repo.write(FILE, MENDED)
        .write(
            "tests/test_calc.py",
            "def test_add():\n    assert add(1, 1) == 2\n",
        )
        .stage_all();
    repo.submit(DEVELOPER, "fixed, with a test").passes();
    repo.answer(QA, APPROVAL);
    let prompt = prompt(&repo, &[]);
    let fix = prompt.split_once("## The fix").unwrap().1;
    assert!(
        fix.contains("-     return a - b") && fix.contains("test_add"),
        "{fix}"
    );
}
