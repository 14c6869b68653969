//! Bare `waive`: a person answers requests wherever they are.

use super::*;

fn pushed_request() -> Sandbox {
    let repo = team(DEFER);
    request(&repo);
    repo.stage_all().commit("rate").passes();
    push(&repo, "topic").passes();
    repo
}

#[test]
fn a_fetched_branch_is_settled_with_no_checkout_and_no_harm_to_the_work_here() {
    let repo = pushed_request();
    let lead = clone_as(&repo, "lead");
    lead.write("mine.txt", "unfinished").stage_all();
    lead.gate(&["waive"]).is_undecided().says("no terminal");
    let granted = lead
        .gate_at_terminal(&["waive"], "g\n")
        .passes()
        .says("legacy.rate()")
        .says(REASON)
        .says("origin/topic");
    assert_eq!(
        lead.git(&["status", "--short", "--branch"]).stdout,
        "## main...origin/main\nA  mine.txt\n"
    );
    assert_eq!(waiting(&lead).len(), 0);
    follow(&lead, &granted);
    let report = pull_request(&repo, "topic", "main").passes().json();
    assert_eq!(report["waived"][0]["by"], "lead");
}

#[test]
fn a_stale_local_copy_is_left_alone_and_the_request_follows_a_later_edit() {
    let repo = pushed_request();
    let lead = clone_as(&repo, "lead");
    lead.git(&["switch", "-q", "topic"]).passes();
    let before = lead.rev("HEAD");
    repo.write("app.py", DIRECTIVE.replace("rate =", "price ="))
        .stage_all()
        .commit("rename")
        .passes();
    push(&repo, "topic").passes();
    lead.git(&["fetch", "-q"]).passes();
    let granted = lead
        .gate_at_terminal(&["waive"], "g\n")
        .passes()
        .says("price =")
        .says("answered 1 request");
    assert_eq!(lead.rev("HEAD"), before);
    follow(&lead, &granted);
    pull_request(&repo, "topic", "main").passes();
}

#[test]
fn a_refusal_reaches_the_agent_with_its_reason() {
    let repo = pushed_request();
    let lead = clone_as(&repo, "lead");
    // An empty reason is asked for again.
    let refused = lead
        .gate_at_terminal(&["waive"], "r\n\nr\nwrite the stub\n")
        .passes()
        .says("the reason is empty");
    follow(&lead, &refused);
    repo.git(&["pull", "-q", "origin", "topic"]).passes();
    repo.check(&[])
        .is_refused()
        .says("lead refused the request to waive it: write the stub");
    assert_eq!(waiting(&repo)[0]["for"], "agent");
    agent_hook(&repo, json!({"hook_event_name": "SessionStart"})).says("write the stub");
    let stop = || {
        agent_hook(
            &repo,
            json!({"hook_event_name": "Stop", "stop_hook_active": false}),
        )
    };
    stop().says("not done").says("write the stub");
    repo.write("app.py", "rate = 1\n");
    stop().passes().never_says("not done");
    repo.stage_all().commit("stub").passes();
    assert_eq!(waiting(&repo).len(), 0);
}

#[test]
fn a_grant_of_the_staged_change_holds_beside_other_work() {
    let repo = team("");
    repo.write("app.py", "x = 1\n")
        .stage_all()
        .write("later.py", "y = 1\n");
    repo.gate(&["waive", "--change", "--request", "--reason", REASON])
        .passes();
    repo.gate_at_terminal(&["waive"], "g\n").passes();
    assert_eq!(waiting(&repo).len(), 0);
}

#[test]
fn an_answer_keeps_a_fresh_checkpoint_fresh_and_a_stale_one_stale() {
    let repo = pushed_request();
    repo.sh("crucible-gate relay offer old --note n; echo x > later.txt; crucible-gate relay offer new --note n")
        .passes();
    repo.gate_at_terminal(&["waive"], "g\n").passes();
    repo.gate(&["relay", "read", "new"]).passes();
    repo.gate(&["relay", "read", "old"]).is_refused();
}

#[test]
fn a_waiver_on_top_of_its_change_outlasts_later_reviewed_work() {
    let repo = team("waivers = 'anywhere'");
    repo.write("urgent.py", "x = 1\n")
        .commit_unchecked("urgent");
    repo.sh("crucible-gate waive --change --reason night --yes; git commit -qm waiver")
        .passes();
    repo.write("later.py", "y = 1\n")
        .stage_all()
        .approve(&["--staged"]);
    repo.commit("later").passes();
    repo.check(&["--range", "main..HEAD"]).passes();
    repo.write("urgent.py", "x = 2\n").commit_unchecked("edit");
    assert_eq!(
        repo.check(&["--range", "main..HEAD"]).blocking(),
        ["missing-verdict urgent.py"]
    );
}

#[test]
fn skipping_writes_nothing() {
    let repo = pushed_request();
    let before = repo.rev("HEAD");
    repo.gate_at_terminal(&["waive"], "maybe\ns\n")
        .passes()
        .says("answered 0");
    assert_eq!((repo.rev("HEAD"), waiting(&repo).len()), (before, 1));
}

#[test]
fn a_grant_on_the_checked_out_branch_commits_nothing_else() {
    let repo = pushed_request();
    repo.write("mine.txt", "unfinished").stage_all();
    let granted = repo.gate_at_terminal(&["waive"], "g\n").passes();
    assert_eq!(repo.git(&["status", "--short"]).stdout, "A  mine.txt\n");
    follow(&repo, &granted);
    pull_request(&repo, "topic", "main").passes();
}

#[test]
fn a_held_request_in_another_work_tree_is_answered_there() {
    let repo = team(support::NO_REVIEW);
    repo.git(&["worktree", "add", "-q", "../agent"]).passes();
    let agent = repo.at("../agent");
    request(&agent);
    repo.gate_at_terminal(&["waive"], "g\n")
        .passes()
        .says("commit the staged answers");
    agent.stage_all().commit("rate").passes().says("1 waived");
}

#[test]
fn a_request_about_a_refused_push_is_found_while_it_is_only_staged() {
    let repo = team(support::NO_REVIEW);
    repo.write("app.py", DIRECTIVE).commit_unchecked("rate");
    let fingerprint = repo.check(&[]).fingerprint("suppression");
    repo.gate(&["waive", &fingerprint, "--request", "--reason", REASON])
        .passes();
    repo.gate_at_terminal(&["waive"], "g\n")
        .passes()
        .says("answered 1");
    assert_eq!(waiting(&repo).len(), 0);
    repo.stage_all().commit("waiver").passes();
    push(&repo, "topic").passes();
}

#[test]
fn a_request_that_was_granted_does_not_defer_the_same_shortcut_again() {
    let repo = pushed_request();
    repo.gate_at_terminal(&["waive"], "g\n").passes();
    repo.write("app.py", "")
        .stage_all()
        .commit("remove")
        .passes();
    repo.write("app.py", DIRECTIVE)
        .stage_all()
        .commit("again")
        .is_refused();
}

#[test]
fn a_reason_stays_text() {
    let repo = team(DEFER);
    repo.write("app.py", DIRECTIVE).stage_all();
    repo.gate(&[
        "waive",
        "--change",
        "--request",
        "--reason",
        "\u{1b}[2Jok\n::error::x <b>",
    ])
    .passes();
    repo.stage_all()
        .commit("rate")
        .passes()
        .never_says("\n::error");
    repo.gate_at_terminal(&["waive"], "s\n")
        .never_says("\u{1b}[2J");
    repo.gate_at_terminal(&["status"], "")
        .says("ok")
        .never_says("\u{1b}[2J");
    repo.gate(&["status", "--format", "markdown"])
        .says("&lt;b&gt;");
}
