//! The range and the policy for each GitHub Actions event.

use serde_json::{Value, json};

use crate::support::{NO_REVIEW, Outcome, Sandbox};
use crate::{REFUSAL, ZERO, checkout, project};

fn run(runner: &Sandbox, name: &str, mut event: Value) -> Outcome {
    event["repository"] = json!({"default_branch": "main"});
    job(runner, name, &event.to_string())
}

fn job(runner: &Sandbox, name: &str, event: &str) -> Outcome {
    let runner = runner
        .write("../event.json", event)
        .with_env("GITHUB_ACTIONS", "true")
        .with_env("GITHUB_EVENT_NAME", name);
    runner
        .with_env("GITHUB_EVENT_PATH", runner.outside("event.json"))
        .check(&[])
}

fn pull_request(project: &Sandbox) -> Value {
    json!({"pull_request": {"base": {"sha": project.rev("main")}, "head": {"sha": project.rev("topic")}}})
}

fn push(branch: &str, before: &str, after: &str) -> Value {
    json!({"ref": format!("refs/heads/{branch}"), "before": before, "after": after})
}

#[test]
fn a_pull_request_is_judged_from_its_merge_base_whatever_is_checked_out() {
    let project = project();
    let runner = checkout(&project, "main", "");
    assert_eq!(
        run(&runner, "pull_request_target", pull_request(&project)).blocking(),
        REFUSAL
    );
    runner
        .git(&["merge", "-q", "--no-edit", "origin/topic"])
        .passes();
    assert_eq!(
        run(&runner, "pull_request", pull_request(&project))
            .is_refused()
            .blocking(),
        REFUSAL
    );
    let group =
        json!({"merge_group": {"base_sha": project.rev("main"), "head_sha": runner.rev("HEAD")}});
    assert_eq!(run(&runner, "merge_group", group).blocking(), REFUSAL);
}

#[test]
fn the_policy_is_the_target_branchs_newest() {
    let project = project();
    project
        .write(
            "crucible.toml",
            format!("exclude = ['app.py']\n{NO_REVIEW}"),
        )
        .commit_unchecked("exclude");
    let report = run(
        &checkout(&project, "topic", ""),
        "pull_request",
        pull_request(&project),
    )
    .passes()
    .json();
    assert_eq!(report["scope"]["policy"], project.rev("main"));
}

#[test]
fn a_harmless_second_push_is_still_refused() {
    let project = project();
    let runner = checkout(&project, "topic", "");
    for before in [ZERO.to_owned(), project.rev("topic^"), "1".repeat(40)] {
        assert_eq!(
            run(
                &runner,
                "push",
                push("topic", &before, &project.rev("topic"))
            )
            .blocking(),
            REFUSAL
        );
    }
    assert_eq!(
        run(&runner, "workflow_dispatch", json!({})).blocking(),
        REFUSAL
    );
    run(&runner, "push", push("topic", &project.rev("topic"), ZERO)).passes();
}

#[test]
fn the_default_branch_is_judged_from_its_old_tip() {
    let project = project();
    let runner = checkout(&project, "main", "");
    let (old, new) = (project.rev("main^"), project.rev("main"));
    assert_eq!(
        run(&runner, "push", push("main", &old, &new)).blocking(),
        ["swallowed-error later.py"]
    );
    assert_eq!(
        run(&runner, "push", push("main", ZERO, &new))
            .blocking()
            .len(),
        2
    );
    run(&runner, "push", push("main", &"1".repeat(40), &new))
        .is_undecided()
        .says("git fetch");
}

#[test]
fn a_shallow_clone_is_undecided_with_the_setting_that_mends_it() {
    let project = project();
    let runner = checkout(&project, "topic", "--depth 1");
    let (old, new) = (project.rev("topic^"), project.rev("topic"));
    run(&runner, "pull_request", pull_request(&project))
        .is_undecided()
        .says("fetch-depth: 0");
    run(&runner, "push", push("topic", &old, &new))
        .is_undecided()
        .says("fetch-depth: 0");
    run(&runner, "schedule", json!({}))
        .is_undecided()
        .says("fetch-depth: 0");
    runner
        .git(&["fetch", "-q", "--depth", "1", "origin", "main"])
        .passes();
    run(&runner, "pull_request", pull_request(&project))
        .is_undecided()
        .says("fetch-depth: 0");
    run(&runner, "push", push("topic", ZERO, &new))
        .is_undecided()
        .says("fetch-depth: 0");
}

#[test]
fn an_event_that_cannot_be_read_never_passes() {
    let runner = checkout(&project(), "topic", "");
    let option = r#"{"merge_group": {"base_sha": "--all", "head_sha": "HEAD"}}"#;
    for (name, event) in [
        ("push", "{"),
        ("push", "{}"),
        ("pull_request", "[]"),
        ("merge_group", option),
        ("issue_comment", "{}"),
    ] {
        job(&runner, name, event).is_undecided().says("--range");
    }
    let no_event = runner.with_env("GITHUB_ACTIONS", "true");
    no_event.check(&[]).is_undecided().says("GITHUB_EVENT_PATH");
    assert_eq!(
        no_event.check(&["--range", "origin/main..HEAD"]).blocking(),
        REFUSAL
    );
}

#[test]
fn the_workflow_is_ours_to_write_and_remove_only_while_unedited() {
    const PATH: &str = ".github/workflows/crucible-gate.yml";
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.gate(&["init", "--ci", "github"]).passes();
    repo.gate(&["uninstall"]).passes().says("--ci");
    let edited = repo.read(PATH).replace("ubuntu-latest", "self-hosted");
    repo.gate(&["uninstall", "--ci"]).passes();
    assert!(!repo.path(".github").exists());

    repo.write(PATH, &edited)
        .gate(&["init", "--ci", "github"])
        .passes();
    repo.gate(&["uninstall", "--ci"]).passes().says("by hand");
    assert_eq!(repo.read(PATH), edited);
    repo.write(PATH, "name: other\n")
        .gate(&["init", "--ci", "github"])
        .is_undecided();
}

#[test]
fn a_second_push_is_not_cleared_where_the_event_names_no_default_branch() {
    let project = project();
    let event = push("topic", &project.rev("topic~"), &project.rev("topic")).to_string();
    assert_eq!(job(&project, "push", &event).blocking(), REFUSAL);
    let only_topic = checkout(&project, "topic", "--no-tags");
    job(&only_topic, "push", &event)
        .is_undecided()
        .says("the default branch is not known");
}

#[test]
fn a_stale_base_in_the_event_does_not_blame_the_author_for_what_they_merged() {
    let project = project();
    let opened = project.rev("main^");
    project
        .sh("git switch -q topic; git merge -q --no-edit main")
        .passes();
    let runner = checkout(&project, "main", "");
    runner
        .sh("git merge -q --no-ff --no-edit origin/topic")
        .passes();
    let mut event =
        json!({"pull_request": {"base": {"sha": opened}, "head": {"sha": project.rev("topic")}}});
    let at_the_merge = runner.with_env("GITHUB_SHA", runner.rev("HEAD"));
    assert_eq!(
        run(&at_the_merge, "pull_request", event.clone()).blocking(),
        REFUSAL
    );
    event["pull_request"]["base"]["ref"] = "main".into();
    assert_eq!(
        run(&runner, "pull_request", event.clone()).blocking(),
        REFUSAL
    );

    // A job that is run again after the merge still has the pull request to judge.
    runner
        .sh("git update-ref refs/remotes/origin/main HEAD")
        .passes();
    run(&runner, "pull_request", event).is_refused();
}

#[test]
fn the_work_of_an_agent_in_the_job_is_judged_with_the_event() {
    let project = project();
    let runner = checkout(&project, "main", "");
    let runner = runner.with_env("GITHUB_SHA", runner.rev("HEAD"));
    runner.write("report.sarif", "{}");
    run(&runner, "workflow_dispatch", json!({}))
        .passes()
        .says("1 untracked file");
    run(&runner, "issue_comment", json!({})).is_undecided();

    let is_judged = || {
        assert_eq!(
            run(&runner, "issue_comment", json!({})).blocking(),
            ["suppression work.py"]
        );
        let both = run(&runner, "pull_request", pull_request(&project)).blocking();
        assert_eq!(both, ["suppression work.py", REFUSAL[0]]);
    };
    runner.write("work.py", "import os  # noqa\n");
    is_judged();
    runner.stage_all();
    is_judged();
    runner.commit_unchecked("work");
    is_judged();
}

#[test]
fn a_shared_or_protected_branch_is_judged_from_its_old_tip() {
    let project = project();
    project.sh("git branch develop topic").passes();
    let runner = checkout(&project, "topic", "");
    let (old, new) = (project.rev("topic^"), project.rev("topic"));
    run(&runner, "push", push("develop", &old, &new))
        .passes()
        .says("against its old tip");
    runner
        .sh("git update-ref -d refs/remotes/origin/develop")
        .passes();
    run(&runner, "push", push("topic", &old, &new)).is_refused();
    run(
        &runner.with_env("GITHUB_REF_PROTECTED", "true"),
        "push",
        push("topic", &old, &new),
    )
    .passes();
}

#[test]
fn a_push_that_undoes_the_branchs_own_work_is_refused() {
    let project = project();
    project.sh("git switch -qc stable main").passes();
    project
        .write("test_a.py", "def test_a():\n    assert a() == 2\n")
        .commit_unchecked("test");
    project.sh("git revert --no-edit HEAD").passes();
    let event = push("stable", &project.rev("stable^"), &project.rev("stable"));
    let outcome = run(&checkout(&project, "stable", ""), "push", event);
    assert_eq!(outcome.blocking(), ["weakened-test test_a.py"]);
    assert_eq!(outcome.json()["scope"]["base"], project.rev("main"));
}

#[test]
fn a_release_from_before_the_gate_keeps_its_debt() {
    let project = Sandbox::repo();
    project
        .write("a.txt", "a")
        .commit_unchecked("start")
        .sh("git switch -qc release")
        .passes();
    project
        .write("old.py", "import os  # noqa\n")
        .commit_unchecked("debt");
    project
        .write("new.py", "import re  # noqa\n")
        .commit_unchecked("fix")
        .sh("git switch -q main")
        .passes();
    project
        .write("crucible.toml", NO_REVIEW)
        .commit_unchecked("adopt");
    let runner = checkout(&project, "release", "");
    let (old, new) = (project.rev("release^"), project.rev("release"));
    assert_eq!(
        run(&runner, "push", push("release", &old, &new)).blocking(),
        ["suppression new.py"]
    );
    run(
        &runner,
        "push",
        json!({"ref": "refs/tags/v1", "before": ZERO, "after": old}),
    )
    .passes();
}

#[test]
fn the_workflow_holds_its_source_and_runs_for_pushes_of_the_default_branch_only() {
    let repo = Sandbox::repo();
    repo.git(&["switch", "-qc", "trunk"]).passes();
    let source = [
        "--ci-source",
        "https://example.invalid/gate.tar.gz",
        "--ci-pin",
        "0123abcd",
    ];
    repo.gate(&[&["init", "--ci", "github"], &source[..]].concat())
        .passes();
    repo.gate(&[&["init", "--ci", "github"], &source[..]].concat())
        .says("`--ci-source` had no effect");
    let workflow = repo.read(".github/workflows/crucible-gate.yml");
    for line in [
        "CRUCIBLE_GATE_SHA256: \"0123abcd\"",
        "gate.tar.gz\"\n",
        "branches: [\"trunk\"]",
    ] {
        assert!(workflow.contains(line), "{line} in {workflow}");
    }
    repo.stage_all().commit("adopt").passes();
    repo.gate(&["uninstall", "--ci"]).passes();
    assert!(!repo.path(".github/workflows/crucible-gate.yml").exists());
}
