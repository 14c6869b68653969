//! The range and the policy for each kind of GitLab pipeline.

use crate::support::{NO_REVIEW, Outcome, Sandbox};
use crate::{REFUSAL, ZERO, checkout, project};

fn run(runner: &Sandbox, source: &str, more: &[(&str, &str)]) -> Outcome {
    let head = runner.rev("HEAD");
    let usual = [
        ("GITLAB_CI", "true"),
        ("CI_PIPELINE_SOURCE", source),
        ("CI_COMMIT_SHA", &head),
        ("CI_COMMIT_BEFORE_SHA", ZERO),
        ("CI_DEFAULT_BRANCH", "main"),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
    ];
    usual
        .iter()
        .chain(more)
        .fold(runner.clone(), |runner, (name, value)| {
            runner.with_env(name, value)
        })
        .check(&[])
}

#[test]
fn a_merge_request_is_judged_under_its_targets_policy() {
    let project = project();
    let runner = checkout(&project, "topic", "");
    let (base, tip) = (project.rev("main^"), project.rev("main"));
    let request = [
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", base.as_str()),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
    ];
    let outcome = run(&runner, "merge_request_event", &request).is_refused();
    assert_eq!(outcome.blocking(), REFUSAL);
    assert_eq!(outcome.json()["scope"]["policy"], tip);
    assert_eq!(
        run(&runner, "merge_request_event", &request[..1]).blocking(),
        REFUSAL
    );

    runner
        .git(&["merge", "-q", "--no-edit", "origin/main"])
        .passes();
    let merged = [request[0], ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &tip)];
    assert_eq!(
        run(&runner, "merge_request_event", &merged).blocking(),
        REFUSAL
    );
    run(&runner, "merge_request_event", &[]).is_undecided();
}

#[test]
fn a_branch_is_judged_whole_in_every_pipeline() {
    let project = project();
    let runner = checkout(&project, "topic", "");
    let second_push = [
        ("CI_COMMIT_BRANCH", "topic"),
        ("CI_COMMIT_BEFORE_SHA", &project.rev("topic^")),
    ];
    assert_eq!(run(&runner, "push", &second_push).blocking(), REFUSAL);
    assert_eq!(run(&runner, "push", &second_push[..1]).blocking(), REFUSAL);
    assert_eq!(
        run(
            &runner,
            "push",
            &[("CI_COMMIT_TAG", "main"), ("CI_COMMIT_REF_NAME", "main")]
        )
        .blocking(),
        REFUSAL
    );
    assert_eq!(run(&runner, "web", &second_push[..1]).blocking(), REFUSAL);
}

#[test]
fn the_default_branch_is_judged_from_its_old_tip() {
    let project = project();
    let push = [
        ("CI_COMMIT_BRANCH", "main"),
        ("CI_COMMIT_BEFORE_SHA", &project.rev("main^")),
    ];
    assert_eq!(
        run(&checkout(&project, "main", ""), "push", &push).blocking(),
        ["swallowed-error later.py"]
    );
}

#[test]
fn a_shallow_clone_is_undecided_with_the_setting_that_mends_it() {
    let project = project();
    let runner = checkout(&project, "topic", "--depth 1");
    run(&runner, "push", &[("CI_COMMIT_BRANCH", "topic")])
        .is_undecided()
        .says("GIT_DEPTH");
    let request = [("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*project.rev("main^"))];
    run(&runner, "merge_request_event", &request)
        .is_undecided()
        .says("GIT_DEPTH");
}

#[test]
fn the_job_fits_the_pipeline_that_is_there() {
    let own =
        "# mine\nstages: [build, ship]\nmake:\n  script: [!reference [.setup, script], make]\n";
    let for_requests = format!("{own}  only: [merge_requests]\n");
    for (text, has_rules) in [(own, false), (&for_requests, true)] {
        let repo = Sandbox::with_policy(NO_REVIEW);
        repo.write(".gitlab-ci.yml", text)
            .gate(&["init", "--ci", "gitlab"])
            .passes();
        let edited = repo.read(".gitlab-ci.yml");
        let job = edited.strip_prefix(text).unwrap();
        assert!(
            job.contains("stage: build") && job.contains("GIT_DEPTH: \"0\""),
            "{job}"
        );
        assert_eq!(job.contains("rules:"), has_rules);
        repo.gate(&["uninstall", "--ci"]).passes();
        assert_eq!(repo.read(".gitlab-ci.yml"), text);
    }
}

#[test]
fn a_child_pipeline_judges_its_parent_s_push_and_included_stages_are_not_guessed() {
    let repo = project();
    let before = repo.rev("main~1");
    let variables = [
        ("CI_COMMIT_BRANCH", "main"),
        ("CI_COMMIT_BEFORE_SHA", &before),
    ];
    let report = run(&checkout(&repo, "main", ""), "parent_pipeline", &variables);
    assert_eq!(report.blocking(), ["swallowed-error later.py"]);
    repo.write(".gitlab-ci.yml", "include: ci/all.yml\n");
    repo.gate(&["init", "--ci", "gitlab"]).passes();
    assert!(repo.read(".gitlab-ci.yml").contains(".pre"));
}
