//! The scan, the `[[qa]]` commands and the audit.

use crate::project::*;
use crate::support::APPROVAL;

fn qa(script: &str) -> String {
    format!("[[qa]]\nname = \"tests\"\ncommand = [\"sh\", \"-c\", {script:?}]\ntimeout = 60\n")
}

#[test]
fn commands_run_on_the_reviewed_content_and_not_on_the_work_tree() {
    let repo = with_fault(&qa(
        "grep -q 'a + b' src/calc.py || { echo wrong sign; exit 3; }",
    ));
    repo.write(FILE, MENDED);
    let packet = repo.packet(&[]);
    assert_eq!(packet["role"], DEVELOPER);
    assert!(packet["prompt"].to_string().contains("wrong sign"));
    repo.submit(QA, APPROVAL).is_undecided();

    repo.stage_all().write(FILE, FAULTY);
    repo.answer(ATTACKER, APPROVAL);
    assert!(repo.records("verdicts").is_empty());
    repo.approve(&[]).check(&[]).passes();
}

#[test]
fn a_command_that_failed_by_accident_is_run_again() {
    let repo = with_fault(&qa("test -e \"$HOME/ready\""));
    assert_eq!(repo.packet(&[])["role"], DEVELOPER);
    repo.write(repo.outside("home/ready"), "");
    pass_the_adversaries(&repo);
    repo.answer(QA, APPROVAL);
    repo.check(&[]).passes();
}

#[test]
fn a_command_that_edits_the_code_has_not_passed() {
    let repo = with_fault(&qa("echo '# formatted' >> src/calc.py"));
    assert!(
        repo.packet(&[])["failed_checks"]
            .to_string()
            .contains("changed src/calc.py")
    );
}

#[test]
fn a_command_that_hangs_or_is_missing_approves_nothing() {
    let repo = with_fault(&qa("sleep 600").replace("timeout = 60", "timeout = 1"));
    assert_eq!(repo.packet(&[])["role"], DEVELOPER);

    let repo = with_fault("[[qa]]\nname = \"tests\"\ncommand = [\"no-such-program\"]\n");
    repo.gate(&["review", "next"])
        .is_undecided()
        .says("no-such-program");
}

#[test]
fn a_scan_error_goes_to_the_developer() {
    let repo = with_fault("");
    repo.write(FILE, "import os  # noqa\n").stage_all();
    let packet = repo.packet(&[]);
    assert_eq!(packet["role"], DEVELOPER);
    assert!(
        packet["prompt"]
            .to_string()
            .contains("suppression at src/calc.py:1")
    );
}

#[test]
fn a_finding_of_the_audit_stays_open_too() {
    let repo = with_fault("");
    repo.answer(ATTACKER, APPROVAL);
    repo.answer(JUDGE, APPROVAL);
    repo.answer(QA, &findings(&[real()]));
    repo.submit(QA, APPROVAL).is_undecided();
    assert_eq!(repo.packet(&["--worktree"])["role"], DEVELOPER);
}
