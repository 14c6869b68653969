//! What `check` prints.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{CLEAN, SUPPRESSES};

#[test]
fn a_pass_is_one_line() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let outcome = repo
        .write("a.py", CLEAN)
        .stage_all()
        .gate(&["check"])
        .passes();
    assert_eq!(
        outcome.text(),
        "crucible-gate: passed: staged changes against HEAD (1 file)\n"
    );
}

#[test]
fn json_has_the_published_fields() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let report = repo
        .write("a.py", SUPPRESSES)
        .stage_all()
        .check(&[])
        .is_refused()
        .json();
    assert_eq!(
        (&report["schema"], &report["status"]),
        (&1.into(), &"fail".into())
    );
    let gates: Vec<&String> = report["gates"].as_object().unwrap().keys().collect();
    assert_eq!(
        gates,
        [
            "policy",
            "scan",
            "review",
            "proof",
            "checkpoint",
            "workflow"
        ]
    );
    let finding = &report["findings"][0];
    for (field, value) in [
        ("gate", "scan"),
        ("rule", "suppression"),
        ("severity", "error"),
        ("path", "a.py"),
    ] {
        assert_eq!(finding[field], value);
    }
    assert_eq!(
        (&finding["line"], &finding["column"]),
        (&1.into(), &12.into())
    );
    assert!(
        ["message", "help", "fingerprint"]
            .iter()
            .all(|field| finding[field].is_string())
    );
    assert!(report["waived"].is_array() && report["skipped"].is_array());
}

#[test]
#[cfg(unix)]
fn colour_only_at_a_terminal_and_not_under_no_color() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SUPPRESSES)
        .stage_all()
        .gate(&["check"])
        .says("import os  # noqa")
        .never_says("\x1b");
    repo.gate_at_terminal(&["check"], "").says("\x1b[");
    repo.with_env("NO_COLOR", "1")
        .gate_at_terminal(&["check"], "")
        .is_refused()
        .never_says("\x1b");
}

#[test]
#[cfg(unix)]
fn source_and_names_cannot_drive_the_terminal() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("\x1b[2J.py", "x = '\x1b]0;title\x07 ##[error]'  # noqa\n")
        .stage_all();
    repo.with_env("NO_COLOR", "1")
        .gate_at_terminal(&["check"], "")
        .is_refused()
        .never_says("\x1b")
        .never_says("##[");
    repo.gate_at_terminal(&["check"], "")
        .never_says("\x1b[2J")
        .never_says("\x07");
}

#[test]
fn a_closed_stdout_keeps_the_exit_status() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SUPPRESSES).stage_all();
    for (args, code) in [
        (&["check"][..], 1),
        (&["check", "--format", "json"], 1),
        (&["rules"], 0),
        (&["completions", "bash"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = repo
            .command(crate::support::BINARY)
            .args(args)
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(code), &b""[..]),
            "{args:?}"
        );
    }
}

#[test]
fn a_file_that_two_gates_leave_unread_counts_once() {
    let repo = Sandbox::with_policy("exclude = ['vendor']\n[review]\nexempt = ['vendor']\n");
    repo.write("vendor/a.py", CLEAN).stage_all();
    repo.gate(&["check"])
        .passes()
        .says("(1 file, 1 not read: vendor/a.py)");
}
