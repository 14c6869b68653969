//! What the policy changes about the scan.

use crate::support::{NO_REVIEW, Sandbox};

const STUB: &str = "def area():\n    raise NotImplementedError\n";
const PRINTS: &str = "try:\n    a()\nexcept OSError as error:\n    print(error)\n";

fn repo(policy: &str) -> Sandbox {
    Sandbox::with_policy(&NO_REVIEW.replace("[review]", &format!("{policy}\n[review]")))
}

#[test]
fn levels_apply_by_rule_and_by_path() {
    let repo = repo(
        "[rules]\nstub = 'warn'\n[[rules.override]]\npaths = ['core/**']\nstub = 'error'\nswallowed-error = 'strict'\n[[rules.override]]\npaths = ['core/old/**']\nstub = 'off'",
    );
    for folder in ["app", "core", "core/old"] {
        repo.write(format!("{folder}/stub.py"), STUB)
            .write(format!("{folder}/prints.py"), PRINTS);
    }
    let report = repo.stage_all().check(&["--staged"]).is_refused();
    assert_eq!(
        report.blocking(),
        [
            "stub core/stub.py",
            "swallowed-error core/old/prints.py",
            "swallowed-error core/prints.py"
        ]
    );
    assert_eq!(report.json()["findings"].as_array().unwrap().len(), 5);
}

#[test]
fn a_teams_own_directive_counts_in_comments_only() {
    let repo = repo("[scan]\ndirectives = ['housecheck:off']");
    repo.write("a.go", "package a\n\nvar a = 1 // housecheck:off\n")
        .write("b.go", "package a\n\nvar b = \"housecheck:off\"\n");
    repo.write("c.sql", "select 1; -- housecheck:off\n")
        .stage_all();
    assert_eq!(
        repo.check(&["--staged"]).blocking(),
        ["suppression a.go", "suppression c.sql"]
    );
}

#[test]
fn debt_that_leaves_an_excluded_path_is_new() {
    let repo = repo("exclude = ['vendor/**']");
    let report = repo
        .write("vendor/a.py", STUB)
        .write("logo.png", "x")
        .stage_all()
        .check(&["--staged"])
        .passes()
        .json();
    let skipped: Vec<_> = report["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|skip| format!("{} {}", skip["path"], skip["reason"]))
        .collect();
    assert_eq!(
        skipped,
        [
            r#""logo.png" "no rule reads this kind of file""#,
            r#""vendor/a.py" "excluded by the policy""#
        ]
    );
    repo.commit_unchecked("vendor it")
        .git(&["mv", "vendor/a.py", "a.py"])
        .passes();
    assert_eq!(repo.check(&["--staged"]).blocking(), ["stub a.py"]);
}

#[test]
fn a_move_is_followed_through_a_change_of_many_files() {
    let repo = repo("");
    for number in 0..100 {
        repo.write(
            format!("old/m{number}.py"),
            format!("import m{number}  # noqa\n"),
        );
    }
    repo.commit_unchecked("debt")
        .git(&["mv", "old", "new"])
        .passes();
    repo.write("new/extra.py", "import extra  # noqa\n")
        .stage_all();
    assert_eq!(
        repo.check(&["--staged"]).blocking(),
        ["suppression new/extra.py"]
    );
}

#[test]
fn an_allowed_code_passes_and_a_blanket_directive_never_does() {
    let repo = Sandbox::with_policy(&format!(
        "{NO_REVIEW}[scan]\nallow = ['E501', 'clippy::too_many_lines']\n"
    ));
    repo.write("a.py", "x = 1  # noqa: E501\n")
        .write("a.rs", "#[allow(clippy::too_many_lines)]\nfn a() {}\n")
        .write("b.py", "y = 1  # noqa: E501, F401\n")
        .write("c.py", "z = 1  # noqa\n")
        .stage_all();
    assert_eq!(
        repo.check(&[]).blocking(),
        ["suppression b.py", "suppression c.py"]
    );

    let wider = repo
        .read("crucible.toml")
        .replace("'E501'", "'E501', 'F401'");
    repo.write("crucible.toml", wider).stage_all();
    repo.check(&[])
        .is_refused()
        .says("`scan.allow` gains `F401`");
}

#[test]
fn debt_that_only_warned_blocks_once_it_moves_to_a_strict_path() {
    let repo = Sandbox::with_policy(&format!(
        "{NO_REVIEW}[[rules.override]]\npaths = ['old/**']\nsuppression = 'warn'\n"
    ));
    repo.write("old/a.py", "import os  # noqa\n")
        .commit_unchecked("base");
    repo.git(&["mv", "old/a.py", "a.py"]).passes();
    assert_eq!(repo.check(&[]).blocking(), ["suppression a.py"]);
}

#[test]
fn a_directive_that_grows_names_the_new_lint_at_its_line() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.rs", "#[allow(\n    dead_code,\n)]\nfn a() {}\n")
        .commit_unchecked("base");
    repo.write(
        "a.rs",
        "#[allow(\n    dead_code,\n    unsafe_code,\n)]\nfn a() {}\n",
    )
    .stage_all();
    repo.gate(&["check"])
        .is_refused()
        .says("now also silences `unsafe_code`")
        .says("a.rs:3:5");
}
