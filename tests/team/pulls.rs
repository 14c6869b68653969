//! `review pull`, and the job that runs it.

use super::*;

const AGENT: &str = "[agents.mine]\ncommand = ['approver']\n";

/// Pull request 7 comes from a fork, whose test leaves a mark if it is run.
fn with_pull_request(policy: &str) -> Sandbox {
    let repo = Sandbox::with_policy(&format!("{policy}\n{AGENT}"));
    repo.script(repo.outside("bin/approver"), APPROVER);
    repo.add_origin();
    push(&repo, "main").passes();
    let fork = clone_without_the_gate(&repo, "fork");
    fork.script("check.sh", "touch \"$HOME/ran\"")
        .write("app.py", "x = 1\n")
        .write("tests/test_app.py", "def test_x():\n    assert x == 1\n");
    fork.stage_all().commit("from a stranger").passes();
    push(&fork, "HEAD:refs/pull/7/head").passes();
    repo
}

fn pull(repo: &Sandbox, flags: &[&str]) -> Outcome {
    repo.gate(&[&["review", "pull", "7", "--agent", "mine"], flags].concat())
}

#[test]
fn a_stranger_s_code_is_reviewed_and_never_run() {
    let repo = with_pull_request(
        "[review]\nwitnesses = true\n[tests]\nrunner = 'junit'\ncommand = ['./check.sh']",
    );
    repo.write("mine.txt", "unfinished").stage_all();
    pull(&repo, &["--push", "reviewed"])
        .passes()
        .says("APPROVE");
    assert!(!repo.outside("home/ran").exists());
    assert_eq!(repo.git(&["status", "--short"]).stdout, "A  mine.txt\n");
    pull_request(&repo, "refs/pull/7/head", "main").is_refused();
    pull_request(&repo, "reviewed", "main").passes();
}

#[test]
fn records_that_are_written_here_during_the_review_stay_here() {
    let repo = with_pull_request("");
    let note = "cd \"$HOME/../repo\"; crucible-gate journal log mine >&2";
    repo.script(repo.outside("bin/approver"), &format!("{note}\n{APPROVER}"));
    pull(&repo, &[]).passes();
    assert_eq!(repo.records("notes").len(), 3);
    repo.git(&["ls-tree", "-r", "refs/crucible/pulls/7"])
        .says("verdicts")
        .never_says("notes");
}

#[test]
fn a_fault_in_the_pull_request_is_not_the_maintainer_s_work() {
    let repo = with_pull_request("");
    let replies = "case $CRUCIBLE_ROLE in
        extreme*) printf 'FINDING: app.py:1 - x is wrong\\nQUOTE: x = 1\\n';;
        *) echo 'F1: CONFIRMED - it is';;
        esac; echo 'VERDICT: REJECT - 1 ISSUES FOUND'";
    repo.script(
        repo.outside("bin/approver"),
        &format!("cat > /dev/null; {replies}"),
    );
    repo.write("mine.py", "y = 1\n").stage_all();
    repo.gate(&["review", "next"]).passes();
    pull(&repo, &[])
        .is_refused()
        .says("x is wrong")
        .says("tell its author");
    assert_eq!(waiting(&repo).len(), 0);
    repo.gate_with_stdin(
        &["review", "submit", "--role", "extreme_adversary", "-"],
        support::APPROVAL,
    )
    .passes();
    // Asking a kinder reviewer does not clear the finding.
    repo.script(repo.outside("bin/approver"), APPROVER);
    pull(&repo, &[]).is_refused().says("x is wrong");
}

#[test]
fn checks_that_a_verdict_needs_run_only_when_asked_for() {
    let repo = with_pull_request("[[qa]]\nname = 'check'\ncommand = ['./check.sh']");
    pull(&repo, &[]).is_undecided().says("--run-checks");
    assert!(!repo.outside("home/ran").exists());
    pull(&repo, &["--run-checks"])
        .passes()
        .says("refs/crucible/pulls/7");
    assert!(repo.outside("home/ran").exists());
    repo.check(&["--range", "main..refs/crucible/pulls/7"])
        .passes();
    repo.gate(&["review", "pull", "8"])
        .is_undecided()
        .says("no pull request 8");
}

#[test]
fn a_required_run_of_the_tests_is_committed_with_the_verdict() {
    let repo =
        with_pull_request("[tests]\nrunner = 'junit'\ncommand = ['suite']\nrequire = ['*.py']");
    let report = "<testsuite><testcase name='a'/></testsuite>";
    repo.script(
        repo.outside("bin/suite"),
        &format!("echo \"{report}\" > $CRUCIBLE_REPORT"),
    );
    repo.write("mine.py", "y = 1\n").stage_all();
    repo.gate(&["proof", "tests"]).passes();
    let mine = repo.git(&["status", "--short"]).stdout;
    pull(&repo, &["--run-checks"]).passes();
    repo.check(&["--range", "main..refs/crucible/pulls/7"])
        .passes();
    assert_eq!(repo.git(&["status", "--short"]).stdout, mine);
}

#[test]
fn the_job_s_own_script_turns_a_pull_request_green_and_then_rests() {
    let repo = with_pull_request("");
    repo.gate(&["init", "--ci", "github", "--review-job", "--no-hooks"])
        .passes();
    let workflow = repo.read(".github/workflows/crucible-review.yml");
    assert!(
        workflow.contains("head.repo.full_name == github.repository")
            && !workflow.contains("pull_request_target")
    );
    let job = repo
        .with_env("NUMBER", "7")
        .with_env("BASE", "main")
        .with_env("BRANCH", "deps")
        .with_env("AGENT", "mine");
    let script = workflow.rsplit_once("run: |").unwrap().1;
    job.sh(script).passes();
    pull_request(&repo, "deps", "main").passes();
    assert_eq!(take_calls(&repo), 3);
    push(&repo, "refs/crucible/pulls/7:refs/pull/7/head").passes();
    job.sh(script).passes();
    assert_eq!(take_calls(&repo), 0);
    repo.gate(&["uninstall", "--ci"]).passes();
    assert!(!repo.path(".github/workflows/crucible-review.yml").exists());
}
