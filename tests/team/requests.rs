//! What a request does, and what it never does.

use super::*;

#[test]
fn a_finding_offers_the_fix_first_and_a_request_that_works_second() {
    let repo = team(DEFER);
    repo.write("app.py", DIRECTIVE).stage_all();
    let report = repo.check(&[]).is_refused().json();
    let help: Vec<&str> = report["findings"][0]["help"]
        .as_str()
        .unwrap()
        .lines()
        .collect();
    assert!(!help[0].contains("waive"), "{help:?}");
    repo.sh(help[1].split('`').nth(1).unwrap()).passes();
    repo.stage_all()
        .commit("rate")
        .passes()
        .says("1 waiting for a person");
}

#[test]
fn a_deferred_request_reaches_a_branch_and_nothing_final() {
    let repo = team(DEFER);
    request(&repo);
    repo.stage_all().commit("rate").passes();
    repo.git(&["tag", "v1"]).passes();
    push(&repo, "v1").is_refused().says("suppression");
    push(&repo, "topic").passes().says("warning[suppression]");
    repo.check(&[]).passes();
    repo.check(&["--range", "main..topic"])
        .is_refused()
        .says(REASON);
    pull_request(&repo, "topic", "main").is_refused();
    push(&repo, "topic:main").is_refused();
    repo.git(&["push", "--no-verify", "origin", "topic:main"])
        .is_refused()
        .says("pre-receive");
}

#[test]
fn a_branch_pipeline_that_decides_a_merge_request_stays_red() {
    let repo = team(DEFER);
    request(&repo);
    repo.stage_all().commit("rate").passes();
    let pipeline = repo
        .with_env("GITLAB_CI", "true")
        .with_env("CI_DEFAULT_BRANCH", "main")
        .with_env("CI_COMMIT_BRANCH", "topic")
        .with_env("CI_COMMIT_SHA", repo.rev("HEAD"))
        .with_env("CI_COMMIT_BEFORE_SHA", "0".repeat(40));
    pipeline.check(&[]).passes();
    pipeline
        .with_env("CI_OPEN_MERGE_REQUESTS", "group/project!3")
        .check(&[])
        .is_refused();
}

#[test]
fn a_request_defers_one_finding_and_not_its_neighbour() {
    let repo = team(DEFER);
    request(&repo);
    repo.write(
        "app.py",
        format!("{DIRECTIVE}tax = legacy.tax()  # type: ignore[attr-defined]\n"),
    );
    let report = repo.stage_all().check(&[]).is_refused();
    assert_eq!(report.blocking(), ["suppression app.py"]);
}

#[test]
fn a_held_request_is_only_listed() {
    let repo = team(support::NO_REVIEW);
    let fingerprint = request(&repo);
    repo.stage_all().commit("rate").is_refused().says(REASON);
    let waiting = waiting(&repo);
    assert_eq!(waiting.len(), 1);
    assert_eq!(
        (&waiting[0]["fingerprint"], &waiting[0]["reason"]),
        (&json!(fingerprint), &json!(REASON))
    );
}

#[test]
fn with_waivers_off_nothing_can_be_requested() {
    let repo = team(&format!("waivers = 'off'\n{DEFER}"));
    repo.write("app.py", DIRECTIVE)
        .write("crucible.toml", DEFER)
        .stage_all();
    let report = repo.check(&[]).is_refused().never_says("--request");
    for what in [
        &report.fingerprint("suppression"),
        &report.fingerprint("policy-change"),
        "--change",
    ] {
        repo.gate(&["waive", what, "--request", "--reason", "x"])
            .is_undecided()
            .says("waivers = \"off\"");
    }
}

#[test]
fn deferring_and_drafts_loosen_the_policy() {
    let repo = team(support::NO_REVIEW);
    repo.write("crucible.toml", DEFER);
    repo.check(&[])
        .is_refused()
        .says("`requests` goes from hold to defer")
        .says("`drafts` gains `wip/*`");
}

#[test]
fn the_guard_lets_an_agent_ask_and_not_grant() {
    let repo = team(DEFER);
    let run = |command: &str| {
        agent_hook(
            &repo,
            json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}),
        )
    };
    run("crucible-gate waive 3f9a1c --request --reason 'no stubs'")
        .passes()
        .never_says("deny");
    for command in [
        "crucible-gate waive",
        "crucible-gate waive 3f9a1c --reason --request",
        "crucible-gate waive --reason x -- --request",
    ] {
        run(command)
            .says("Only a person")
            .says("--request --reason");
    }
}

#[cfg(unix)]
#[test]
fn an_agent_may_stop_on_a_request_and_its_call_for_a_person_is_kept() {
    let repo = team(support::NO_REVIEW);
    let stop = |message: &str| {
        agent_hook(
            &repo,
            json!({"hook_event_name": "Stop", "stop_hook_active": false, "last_assistant_message": message}),
        )
    };
    stop("Done.\n**NEEDS A PERSON:** the staging key\nhas expired").passes();
    assert_eq!(waiting(&repo)[0]["reason"], "the staging key has expired");
    repo.gate_at_terminal(&["waive"], "y\n")
        .passes()
        .says("has expired");
    assert_eq!(waiting(&repo).len(), 0);
    request(&repo);
    stop("Done.")
        .passes()
        .says("asks a person to waive 1 finding")
        .never_says("not done");
}

#[test]
fn an_exact_revert_is_one_finding_with_a_way_through() {
    let repo = Sandbox::with_policy("requests = 'defer'\n");
    repo.write("app.py", DIRECTIVE)
        .write("pay.py", "try:\n    pay()\nexcept Exception:\n    pass\n")
        .commit_unchecked("debt");
    repo.write("app.py", "rate = 1\n")
        .write("pay.py", "pay()\n")
        .commit_unchecked("mend");
    repo.write("other.py", "x = 1\n").commit_unchecked("later");
    repo.git(&["revert", "--no-commit", "HEAD~1"]).passes();
    let report = repo
        .check(&[])
        .is_refused()
        .says("exact revert of commit")
        .says("waive --change --staged");
    assert_eq!(report.blocking(), ["missing-verdict app.py"]);
    repo.write("other.py", "x = 2\n").stage_all();
    assert_eq!(
        repo.check(&[]).never_says("exact revert").blocking().len(),
        5
    );
}

#[test]
fn explain_knows_the_findings_of_the_other_gates() {
    let repo = Sandbox::plain();
    for rule in [
        "policy-change",
        "invalid-policy",
        "invalid-evidence",
        "untrusted-evidence",
        "missing-verdict",
        "open-finding",
        "missing-proof",
        "stale-proof",
        "failed-proof",
        "forged-ratio",
        "over-limit",
        "inconclusive",
        "missing-benchmark",
        "invalid-timings",
        "lost-test",
        "changed-behaviour",
        "idle-test",
        "stale-checkpoint",
        "spec-changed",
        "unmet-criterion",
        "unreproduced-fix",
    ] {
        repo.gate(&["explain", rule])
            .passes()
            .says(&format!("{rule}: "))
            .says("Fix: ");
    }
    repo.gate(&["explain", "missing-verdikt"])
        .is_undecided()
        .says("did you mean `missing-verdict`");
}
