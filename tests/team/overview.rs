//! `replay`, `status --since`, and the presets.

use super::*;

fn history() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("README", "x").commit_unchecked("start");
    repo.write("app.py", DIRECTIVE).commit_unchecked("one");
    repo.write("clean.py", "x = 1\n").commit_unchecked("two");
    repo.write("tax.py", DIRECTIVE.replace("rate", "tax"))
        .write("api/gen/client.py", "x = 1  # noqa\n")
        .commit_unchecked("three");
    repo
}

#[test]
fn replay_needs_no_set_up_and_writes_nothing() {
    let repo = history();
    let files = || repo.sh("find . -type f | sort | xargs cksum").stdout;
    let before = files();
    let replay = repo.gate(&["replay", "--format", "json"]).passes().json();
    assert_eq!(
        (&replay["commits"], &replay["blocked"]),
        (&json!(3), &json!(2))
    );
    assert_eq!(
        replay["rules"]["suppression"],
        json!({"commits": 2, "errors": 3, "warnings": 0})
    );
    repo.gate(&["replay", "-n", "1", "HEAD~1"])
        .passes()
        .says("blocked 0 of 1 commit.");
    repo.gate(&["replay", "nowhere"]).is_undecided();
    repo.gate(&["replay", "HEAD~3"])
        .is_undecided()
        .says("no commit with a parent");
    assert_eq!(files(), before);
}

#[test]
fn the_lines_that_replay_suggests_are_a_policy_that_works() {
    let repo = history();
    let text = repo.gate(&["replay"]).passes().says("legacy.rate()").stdout;
    let lines = text
        .split_once("crucible.toml:\n")
        .unwrap()
        .1
        .split("\n\n")
        .next();
    repo.write("crucible.toml", lines.unwrap());
    repo.gate(&["replay"]).passes().says("blocked 0 of 3");
}

#[test]
fn debt_is_plotted_as_it_stood_at_each_date() {
    let repo = Sandbox::repo();
    let days_ago = |days: i64| {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
        repo.with_env(
            "GIT_COMMITTER_DATE",
            format!("{} +0000", now - days * 86_400),
        )
    };
    days_ago(70)
        .write("a.py", DIRECTIVE)
        .commit_unchecked("one");
    days_ago(35)
        .write("b.py", DIRECTIVE)
        .write("c.py", DIRECTIVE)
        .commit_unchecked("three");
    days_ago(5).write("a.py", "").commit_unchecked("two");
    let status = repo
        .gate(&["status", "--since", "60d", "--format", "json"])
        .passes()
        .json();
    let debt: Vec<&Value> = status["history"]["debt"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| &point["findings"])
        .collect();
    assert_eq!(debt, [1, 1, 1, 3, 3, 3, 2]);
    repo.gate(&["status", "--since", "2020-01-31"])
        .passes()
        .says("Nothing waits")
        .says("2 ██");
    repo.gate(&["status", "--since", "soon"])
        .is_undecided()
        .says("30d");
}

#[test]
fn status_lists_a_stopped_review_its_finding_and_a_spec() {
    let repo = Sandbox::with_policy("[review]\nmax_calls = 2\n");
    repo.write("calc.py", "def add(a, b):\n    return a - b\n")
        .stage_all();
    let finding = json!({"findings": [{"path": "calc.py", "line": 2, "quote": "return a - b", "title": "add subtracts", "detail": "add(1, 1) is 0"}]});
    let ruling = json!({"rulings": [{"id": "F1", "ruling": "confirmed", "reason": "it does"}], "findings": []});
    for (role, reply) in [
        ("extreme_adversary", finding),
        ("measured_adversary", ruling),
    ] {
        repo.gate(&["review", "next"]).passes();
        repo.gate_with_stdin(
            &["review", "submit", "--role", role, "-"],
            reply.to_string(),
        )
        .never_says("reply is refused");
    }
    repo.gate(&["spec", "new", "export"]).passes();
    repo.write("specs/export.md", "# export\n## Goal\nExport orders.\n## Acceptance criteria\n- AC-1: `export` writes one row for each order.\n\
## Corner cases\n- CC-1: no order gives no row.\n## Dependencies\nNone\n## Constraints\nNone\n## Out of scope\nNone\n");
    let text = repo.gate(&["status"]).passes();
    text.says("crucible-gate review reopen")
        .says("add subtracts")
        .says("spec approve export");
}

#[test]
fn the_team_preset_explains_each_line_and_finds_the_runner() {
    let repo = Sandbox::repo();
    repo.write("go.mod", "module shop\n")
        .write("cart/cart_test.go", "package cart\n");
    repo.gate(&["init", "--preset", "team"]).passes();
    let policy = repo.read("crucible.toml");
    for setting in [
        "require = \"push\"",
        "converge = \"judged\"",
        "blocking = \"major\"",
        "requests = \"defer\"",
        "runner = \"go\"",
        "**/go.sum",
    ] {
        assert!(policy.contains(setting), "{setting} in {policy}");
    }
    let lines: Vec<&str> = policy.lines().collect();
    for pair in lines.windows(2).filter(|pair| pair[1].contains(" = ")) {
        assert!(pair[0].starts_with('#'), "{pair:?}");
    }
    repo.stage_all().commit("adopt").passes();
    repo.git(&[
        "check-attr",
        "linguist-generated",
        ".crucible/verdicts/a.json",
    ])
    .says(": set");
}

#[cfg(unix)]
#[test]
fn a_project_with_two_runners_keeps_both() {
    let repo = Sandbox::repo();
    repo.write("go.mod", "module shop\n")
        .write("cart_test.go", "package cart\n")
        .write("tests/test_a.py", "def test_a(): ...\n");
    repo.gate_at_terminal(&["init"], "team\n")
        .passes()
        .says("3 model calls")
        .says("before your next push");
    let policy = repo.read("crucible.toml");
    assert!(
        policy.contains("[tests]") && !policy.contains("runner ="),
        "{policy}"
    );
}

#[test]
fn doctor_says_when_qa_can_never_run() {
    let repo = team("[review]\nrequire = 'off'\n[[qa]]\nname = 'tests'\ncommand = ['true']\n");
    repo.gate(&["doctor"])
        .says("`[[qa]]` runs only in a review");
}
