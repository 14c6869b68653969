//! Files that would hurt a parser. None passes in silence, and none takes the process down.

use crate::support::{NO_REVIEW, Outcome, Sandbox};

fn check(path: &str, text: &str) -> Outcome {
    Sandbox::with_policy(NO_REVIEW)
        .write(path, text)
        .write("plain.py", "import os  # noqa\n")
        .stage_all()
        .check(&["--staged"])
}

fn is_named(path: &str, text: &str, way_out: &str) {
    let report = check(path, text)
        .is_undecided()
        .says(&format!("{path} was not scanned"))
        .says(way_out)
        .says("exclude");
    assert!(
        report
            .blocking()
            .contains(&"suppression plain.py".to_owned()),
        "the other file is still scanned"
    );
}

#[test]
fn a_file_past_a_limit_is_named_with_the_way_out() {
    is_named("big.js", &"a();\n".repeat(1 << 20), "file_bytes");
    is_named(
        "big",
        &format!("#!/bin/sh\n{}", "make\n".repeat(1 << 20)),
        "file_bytes",
    );
    is_named(
        "wide.js",
        &format!("{}try {{}} catch {{}}\n", "a();".repeat(300_000)),
        "line_bytes",
    );
    is_named(
        "deep.js",
        &format!(
            "x = {}{}; try {{}} catch {{}}\n",
            "[".repeat(50_000),
            "]".repeat(50_000)
        ),
        "nesting",
    );
    is_named("many.py", &"a  # noqa\n".repeat(30_000), "findings");
}

#[test]
fn indentation_that_would_abort_the_python_grammar_is_refused_first() {
    let nested: String = (0..600)
        .map(|depth| format!("{}if a:\n", " ".repeat(depth)))
        .collect();
    is_named(
        "deep.py",
        &format!("{nested}{}b = 'c'  # noqa\n", " ".repeat(600)),
        "indentation",
    );
}

#[test]
fn a_kotlin_file_cut_short_is_scanned() {
    let report = check(
        "cut.kt",
        "fun a(): Int = TODO()\n\nclass B {\n    @Suppress",
    )
    .is_refused();
    assert!(report.blocking().contains(&"stub cut.kt".to_owned()));
}

#[test]
fn a_raised_limit_lets_the_file_be_scanned() {
    let repo = Sandbox::with_policy(&format!("{NO_REVIEW}[limits]\nnesting = 60000\n"));
    repo.write(
        "deep.js",
        format!(
            "x = {}{}; try {{ save(); }} catch {{}}\n",
            "[".repeat(50_000),
            "]".repeat(50_000)
        ),
    )
    .stage_all();
    assert_eq!(
        repo.check(&["--staged"]).is_refused().blocking(),
        ["swallowed-error deep.js"]
    );
}

#[test]
fn large_data_is_listed_and_is_no_error() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let data = "0123456789\n".repeat(1 << 19);
    repo.write("photo.png", &data)
        .write("dump.sql", &data)
        .write("weights", &data)
        .stage_all();
    assert_eq!(
        repo.check(&["--staged"]).passes().json()["skipped"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}
