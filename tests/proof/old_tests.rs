//! `proof tests` as evidence, with a small runner that writes JUnit XML. `tests/runners/` has the real runners.

use crate::support::{NO_REVIEW, Sandbox};

/// Each `tests/NAME.txt` is a test, which passes if `fee.ini` holds the same.
const RUNNER: &str = r#"{
echo '<testsuite>'
for test in tests/*.txt; do
    echo "<testcase name='$(basename "$test" .txt)' file='$test'>"
    cmp -s "$test" fee.ini || echo '<failure message="secret output"/>'
    echo '</testcase>'
done
echo '</testsuite>'
} > "$CRUCIBLE_REPORT""#;

fn project(runner: &str, more: &str) -> Sandbox {
    let settings =
        "[tests]\nrunner = 'junit'\ncommand = ['run-tests']\nrequire = ['fee.ini', 'tests/**']\n";
    let repo = Sandbox::with_policy(&format!("{NO_REVIEW}{settings}{more}"));
    repo.script(repo.outside("bin/run-tests"), runner);
    repo.write("fee.ini", "5\n")
        .write("tests/charges.txt", "5\n")
        .commit_unchecked("base");
    repo
}

fn raise_the_fee(repo: &Sandbox) -> &Sandbox {
    repo.write("fee.ini", "7\n")
        .write("tests/charges.txt", "7\n")
        .stage_all()
}

const PROVE: [&str; 3] = ["proof", "tests", "--staged"];

#[test]
fn a_required_run_is_bound_to_its_content_and_keeps_no_output() {
    let repo = project(RUNNER, "");
    raise_the_fee(&repo)
        .check(&[])
        .is_refused()
        .says("missing-proof")
        .says("proof tests --staged");
    repo.gate(&PROVE)
        .passes()
        .says("changed-behaviour")
        .says("secret output");
    repo.check(&[]).passes().says("changed-behaviour");
    let record = repo.sh("cat .crucible/*/*.json").says("charges");
    record.never_says("secret output");

    repo.write("fee.ini", "8\n")
        .stage_all()
        .check(&[])
        .is_refused()
        .says("stale-proof");
    repo.gate(&PROVE).is_refused().says("failed-proof");
    repo.check(&[]).is_refused();
}

#[test]
fn the_record_serves_a_range_and_ci_can_run_it_again() {
    let repo = project(RUNNER, "");
    raise_the_fee(&repo).gate(&PROVE).passes();
    repo.commit("raise").passes();
    let range = ["--range", "HEAD~..HEAD"];
    let summary = repo
        .gate(&["check", range[0], range[1], "--format", "markdown"])
        .passes();
    summary.says("fails on the new source");
    repo.gate(&["proof", "verify", "--rerun", range[0], range[1]])
        .passes();

    repo.script(
        repo.outside("bin/run-tests"),
        &RUNNER.replace("cmp -s \"$test\" fee.ini", "grep -q 5 fee.ini"),
    );
    repo.gate(&["proof", "verify", "--rerun", range[0], range[1]])
        .is_refused();
}

#[test]
fn strict_makes_changed_behaviour_block() {
    let repo = project(RUNNER, "[rules]\nchanged-behaviour = 'strict'\n");
    raise_the_fee(&repo)
        .gate(&PROVE)
        .is_refused()
        .says("changed-behaviour");
    repo.check(&[]).is_refused();
}

#[test]
fn a_runner_that_shows_nothing_is_undecided() {
    let causes = [
        ("exit 0", "report"),
        (
            "echo '<testsuite></testsuite>' > \"$CRUCIBLE_REPORT\"",
            "collected no test",
        ),
        ("sleep 30", "timed out"),
    ];
    for (runner, cause) in causes {
        let repo = project(runner, "timeout = 1\n");
        raise_the_fee(&repo).gate(&PROVE).is_undecided().says(cause);
        repo.check(&[]).is_refused().says("missing-proof");
    }
    let repo = project(RUNNER, "");
    std::fs::remove_file(repo.outside("bin/run-tests")).unwrap();
    raise_the_fee(&repo)
        .gate(&PROVE)
        .is_undecided()
        .says("run-tests");
}

#[test]
fn a_test_that_fails_once_is_called_flaky() {
    let fails_once = RUNNER.replace("cmp -s \"$test\" fee.ini", "test -e \"$HOME/ran\"")
        + "\ntouch \"$HOME/ran\"";
    let repo = project(&fails_once, "");
    raise_the_fee(&repo)
        .gate(&PROVE)
        .says("flaky")
        .never_says("failed-proof");
}

#[test]
fn loosening_the_settings_is_a_policy_change() {
    let repo = project(RUNNER, "");
    let policy = repo.read("crucible.toml");
    for looser in [
        policy.replace("'fee.ini', ", ""),
        policy.replace("run-tests", "true"),
    ] {
        repo.write("crucible.toml", looser)
            .stage_all()
            .check(&[])
            .is_refused()
            .says("policy-change");
    }
}

#[test]
fn an_agent_is_asked_for_the_run_before_it_stops() {
    let repo = project(RUNNER, "");
    let stop = serde_json::json!({"hook_event_name": "Stop", "cwd": repo.dir, "session_id": "one"});
    raise_the_fee(&repo)
        .gate_with_stdin(&["agent-hook", "claude"], stop.to_string())
        .says("proof tests");
}
