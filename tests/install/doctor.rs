//! `doctor` agrees with what git really does, and its cure works.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{SHORTCUT, assert_gate_guards_commits, gated, picture};

#[test]
fn what_is_optional_is_only_advice() {
    let repo = gated();
    repo.gate(&["doctor"]).passes().says("advice  ci:");
    repo.gate(&["init", "--ci", "github"]).passes();
    let report = repo.gate(&["doctor", "--format", "json"]).passes().json();
    let ci = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|check| check["name"] == "ci")
        .unwrap();
    assert_eq!(
        (&report["status"], &ci["status"]),
        (&"pass".into(), &"ok".into())
    );
}

#[test]
fn a_dead_hook_is_a_problem_that_init_mends() {
    for damage in [
        "rm $h",
        "chmod -x $h",
        "printf '#!/bin/sh\\n# crucible-gate hook pre-commit\\n' > $h",
        "{ echo '#!/bin/sh'; echo 'exit 0'; cat $h; } > ../new; cat ../new > $h",
        "sed 's/^exec /# exec /' $h > ../new; cat ../new > $h",
        "sed 's|^gate=[^ ]* |gate=$(echo /usr/bin/true) |' $h > ../new; cat ../new > $h",
        "sed 's|^gate=[^ ]* |gate=/usr/bin/true |' $h > ../new; cat ../new > $h",
        "printf '#!/bin/sh\\ncrucible-gate hook pre-commit\\necho done\\n' > $h",
        "printf '#!/bin/sh\\ncrucible-gate hook pre-commit | cat\\n' > $h",
        "git config core.hooksPath .githooks",
        "git config core.hooksPath .husky/_",
    ] {
        let repo = gated();
        repo.sh(&format!("h=.git/hooks/pre-commit; {damage}"))
            .passes();
        repo.write("hidden.py", SHORTCUT)
            .stage_all()
            .commit("the hook is really dead")
            .passes();
        let report = repo.gate(&["doctor"]);
        assert_eq!(report.code, 1, "{damage}: {}", report.text());
        report.says("PROBLEM pre-commit").says("crucible-gate init");
        repo.gate(&["init"]).passes();
        repo.gate(&["doctor"]).passes();
        assert_gate_guards_commits(&repo);
    }
}

#[test]
fn a_step_after_the_gate_is_a_problem_that_init_mends() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.sh("git config core.hooksPath .githooks; crucible-gate init; echo 'echo format' >> .githooks/pre-commit").passes();
    repo.gate(&["doctor"]).is_refused().says("not last");
    repo.gate(&["init"]).passes();
    repo.gate(&["doctor"]).passes();
    assert!(
        repo.read(".githooks/pre-commit")
            .starts_with("#!/bin/sh\necho format\n")
    );
}

#[test]
fn a_broken_policy_is_a_problem_and_hides_no_other() {
    let repo = gated();
    repo.write("crucible.toml", "exlcude = []\n")
        .sh("rm .git/hooks/pre-push")
        .passes();
    repo.gate(&["doctor"])
        .is_refused()
        .says("PROBLEM policy")
        .says("exclude")
        .says("PROBLEM pre-push");
}

#[test]
fn a_commented_out_job_does_not_count() {
    let repo = gated();
    repo.write(".github/workflows/a.yml", "# - run: crucible-gate check\n");
    repo.gate(&["doctor"]).passes().says("no CI job");
    repo.write(".github/workflows/a.yml", "- run: crucible-gate check\n");
    repo.gate(&["doctor"]).passes().says("fetch-depth: 0");
    repo.write(
        ".github/workflows/a.yml",
        "- run: crucible-gate check\n  continue-on-error: true\n",
    );
    repo.gate(&["doctor"])
        .passes()
        .says("does not fail the job");
}

#[test]
fn a_named_agent_must_be_there() {
    let repo = gated();
    repo.write(
        "crucible.toml",
        format!("{NO_REVIEW}[agents.mine]\ncommand = ['my-reviewer']\n"),
    );
    repo.gate(&["doctor"]).is_refused().says("my-reviewer");
    repo.script("../bin/my-reviewer", "touch ../started")
        .gate(&["doctor"])
        .passes()
        .says("`mine` is there");
    assert!(!repo.outside("started").exists());
}

#[test]
fn firing_follows_a_wrapper_and_finds_what_reading_misses() {
    for (wrapper, code) in [
        (r#"exec "$(dirname "$0")/inner" "$@""#, 0),
        ("lint && ./tools/hooks.sh", 0),
        (r#""$(dirname "$0")/inner"; true"#, 1),
        ("if false; then\n  crucible-gate hook pre-commit\nfi", 1),
        ("trap 'exit 0' EXIT\ncrucible-gate hook pre-commit", 1),
    ] {
        let repo = gated();
        repo.sh("mv .git/hooks/pre-commit .git/hooks/inner")
            .passes();
        repo.script("../bin/lint", "")
            .script("tools/hooks.sh", "crucible-gate hook pre-commit");
        repo.script(".git/hooks/pre-commit", wrapper)
            .gate(&["doctor"])
            .exits(code);
        repo.write("app.py", SHORTCUT)
            .stage_all()
            .commit("shortcut")
            .exits(1 - code);
    }
}

#[test]
fn firing_runs_none_of_the_user_s_steps() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let harm = r#"echo ran >> "$HOME/log"; exit 1"#;
    repo.script("../bin/deploy", harm)
        .script("tools/format.sh", harm);
    let steps = r#"set -e; deploy; ./tools/format.sh; echo x > made; cd "$(dirname "$0")/../.."; git add -A"#;
    repo.script(".git/hooks/pre-commit", steps)
        .script(".git/hooks/pre-push", steps);
    repo.gate(&["init"]).passes();
    let before = picture(&repo);
    repo.gate(&["doctor"]).passes().never_says("only read");
    assert_eq!(picture(&repo), before);
    assert_eq!(repo.git(&["diff", "--cached", "--name-only"]).stdout, "");
    assert!(!repo.outside("home/log").exists());
}

#[test]
fn a_step_that_stops_the_firing_is_no_problem_and_no_proof() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.script(".git/hooks/pre-commit", "test -d src")
        .gate(&["init"])
        .passes();
    repo.gate(&["doctor"]).passes().says("only read");
}

#[test]
fn reviewers_without_people_are_a_problem() {
    let key =
        "'ci ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA'";
    let policy = format!("{NO_REVIEW}[trust]\nreviewers = [{key}]\n");
    let repo = gated();
    repo.write("crucible.toml", &policy)
        .gate(&["doctor"])
        .is_refused()
        .says("trust.people");
    repo.write("crucible.toml", format!("{policy}people = [{key}]\n"))
        .gate(&["doctor"])
        .passes();
}

#[test]
fn init_doctor_and_the_start_hook_say_where_the_gate_is_off() {
    let start = |repo: &Sandbox| {
        repo.gate_with_stdin(
            &["agent-hook", "claude"],
            r#"{"hook_event_name": "SessionStart"}"#,
        )
        .passes()
    };
    let repo = gated();
    start(&repo).never_says("Tell the user");
    repo.sh("rm .git/hooks/pre-push").passes();
    start(&repo).says("pre-push does not run the gate");

    repo.write(".jj/.gitignore", "/*\n")
        .gate(&["init"])
        .passes()
        .says("jj runs no git hooks");
    repo.gate(&["doctor"]).is_refused().says("PROBLEM jj");
    repo.gate(&["init", "--ci", "github"]).passes();
    repo.gate(&["doctor"]).passes().says("advice  jj");
    start(&repo).says("jj runs no git hooks");
}
