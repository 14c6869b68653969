//! The whole report of some typical changes, as a person reads it and as a program does.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{CLEAN, SUPPRESSES};

/// Commit ids and record names depend on the time.
fn without_hashes(text: &str) -> String {
    let hash = regex::Regex::new(r"\b[0-9a-f]{40,64}\b").unwrap();
    hash.replace_all(text, "[hash]").into_owned()
}

fn assert_reports(name: &str, repo: &Sandbox) {
    repo.stage_all();
    let (human, json) = (repo.gate(&["check", "--staged"]), repo.check(&["--staged"]));
    assert_eq!(human.code, json.code);
    let both = format!("exit {}\n\n{}\n{}", human.code, human.text(), json.text());
    insta::assert_snapshot!(name, without_hashes(&both));
}

#[test]
fn a_clean_change() {
    assert_reports(
        "clean",
        Sandbox::with_policy(NO_REVIEW).write("a.py", CLEAN),
    );
}

#[test]
fn an_error_a_warning_and_a_file_that_is_not_read() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SUPPRESSES)
        .write(
            "b.py",
            "try:\n    pay()\nexcept OSError as e:\n    print(e)\n",
        )
        .write("c.zig", "const x = 1;\n");
    assert_reports("findings", &repo);
}

#[test]
fn a_change_with_no_verdict() {
    assert_reports("unreviewed", Sandbox::with_policy("").write("a.py", CLEAN));
}

#[test]
fn a_change_that_loosens_the_policy() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let looser = repo.read("crucible.toml") + "\n[rules]\nsuppression = \"off\"\n";
    assert_reports("looser-policy", repo.write("crucible.toml", looser));
}

#[test]
fn a_file_that_cannot_be_read() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let unmarked: Vec<u8> = SUPPRESSES
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_reports("undecided", repo.write("a.py", unmarked));
}
