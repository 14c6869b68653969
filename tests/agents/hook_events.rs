//! After an edit, on stop and at start.

use serde_json::{Value, json};

use crate::hook_guard::{claude, hook};
use crate::support::{NO_REVIEW, Sandbox};

const SWALLOWED: &str =
    "def load():\n    try:\n        run()\n    except Exception:\n        pass\n";

fn after_edit(repo: &Sandbox, path: &str) -> Value {
    hook(
        repo,
        "claude",
        &claude(
            "PostToolUse",
            "Write",
            json!({"file_path": repo.path(path)}),
        ),
    )
    .passes()
    .json()
}

fn stop(repo: &Sandbox, repeated: bool, said: &str) -> Value {
    let payload = json!({"hook_event_name": "Stop", "session_id": "s", "stop_hook_active": repeated, "last_assistant_message": said});
    hook(repo, "claude", &payload).passes().json()
}

#[test]
fn an_edit_gets_back_the_new_findings_of_that_file_alone() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SWALLOWED)
        .write("b.py", SWALLOWED)
        .write("clean.py", "x = 1\n");
    let said = after_edit(&repo, "a.py")["hookSpecificOutput"]["additionalContext"].to_string();
    assert!(
        said.contains("a.py:4") && said.contains("swallowed-error") && !said.contains("b.py"),
        "{said}"
    );
    assert_eq!(after_edit(&repo, "clean.py"), json!({}));
}

#[test]
fn old_moved_and_ignored_debt_is_not_handed_back() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("old.py", SWALLOWED)
        .write(".gitignore", "scratch.py\n")
        .commit_unchecked("debt");
    repo.write("old.py", format!("import os\n{SWALLOWED}"))
        .write("scratch.py", SWALLOWED);
    assert_eq!(
        [after_edit(&repo, "old.py"), after_edit(&repo, "scratch.py")],
        [json!({}), json!({})]
    );
    repo.sh("mv old.py new.py").passes();
    assert_eq!(after_edit(&repo, "new.py"), json!({}));
}

#[test]
fn feedback_and_refusals_come_in_each_hosts_shape() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SWALLOWED);
    let patch = json!({"command": "*** Begin Patch\n*** Add File: a.py\n*** End Patch"});
    let file = json!({"file_path": "a.py"});
    for (host, payload, field) in [
        (
            "codex",
            claude("PostToolUse", "apply_patch", patch),
            "/hookSpecificOutput/additionalContext",
        ),
        (
            "gemini",
            claude("AfterTool", "replace", file.clone()),
            "/hookSpecificOutput/additionalContext",
        ),
        (
            "cursor",
            claude("postToolUse", "Write", file),
            "/additional_context",
        ),
        (
            "copilot",
            json!({"toolName": "create", "toolArgs": {"path": "a.py"}, "toolResult": {}}),
            "/additionalContext",
        ),
        (
            "opencode",
            claude("tool.execute.after", "edit", json!({"filePath": "a.py"})),
            "/additionalContext",
        ),
        (
            "gemini",
            json!({"hook_event_name": "AfterAgent", "stop_hook_active": false}),
            "/reason",
        ),
        (
            "cursor",
            json!({"hook_event_name": "stop", "status": "completed", "loop_count": 0}),
            "/followup_message",
        ),
        (
            "copilot",
            json!({"sessionId": "c", "stopReason": "end_turn"}),
            "/reason",
        ),
        (
            "opencode",
            json!({"hook_event_name": "session.idle", "session_id": "o"}),
            "/reason",
        ),
    ] {
        let reply = hook(&repo, host, &payload).passes().json();
        assert!(
            reply
                .pointer(field)
                .is_some_and(|text| text.to_string().contains("swallowed-error")),
            "{host}: {reply}"
        );
    }
}

#[test]
fn done_is_refused_until_the_scan_passes_and_needs_no_verdict() {
    let repo = Sandbox::with_policy("version = 1\n");
    repo.write("a.py", SWALLOWED);
    assert_eq!(stop(&repo, false, "Done.")["decision"], "block");
    repo.write("a.py", "x = 1\n");
    assert_eq!(stop(&repo, true, "Done."), json!({}));
}

#[test]
fn done_is_refused_without_a_required_proof() {
    let repo = Sandbox::with_policy(
        "[[proof]]\nname = \"tests\"\npaths = [\"*.py\"]\ncommand = \"true\"\n",
    );
    repo.write("a.py", "x = 1\n");
    assert!(
        stop(&repo, false, "Done.")["reason"]
            .to_string()
            .contains("missing-proof")
    );
}

#[test]
fn the_loop_ends_when_nothing_changes_or_after_three_refusals() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SWALLOWED);
    assert_eq!(stop(&repo, false, "")["decision"], "block");
    assert!(
        stop(&repo, true, "")["systemMessage"]
            .to_string()
            .contains("needs a person")
    );

    let refused = |turn: usize| {
        repo.write(format!("more{turn}.py"), SWALLOWED);
        stop(&repo, turn > 0, "")["decision"] == "block"
    };
    assert_eq!([0, 1, 2, 3].map(refused), [true, true, true, false]);
}

#[test]
fn a_host_with_no_loop_flag_is_let_go_the_second_time() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SWALLOWED);
    let idle = || {
        hook(
            &repo,
            "opencode",
            &json!({"hook_event_name": "session.idle"}),
        )
        .json()["decision"]
            == "block"
    };
    assert_eq!([idle(), idle()], [true, false]);
}

#[test]
fn an_agent_may_ask_for_a_person() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("a.py", SWALLOWED);
    let reply = stop(
        &repo,
        false,
        "I tried.\n**NEEDS A PERSON:** the handler is deliberate.",
    );
    assert!(reply["decision"].is_null() && reply["systemMessage"].to_string().contains("a.py:4"));
}

#[test]
fn a_check_that_cannot_decide_is_not_a_pass() {
    let repo = Sandbox::with_policy("verison = 1\n");
    repo.write("a.py", "x = 1\n");
    assert!(
        stop(&repo, false, "")["reason"]
            .to_string()
            .contains("could not decide")
    );
    assert!(
        after_edit(&repo, "a.py")
            .to_string()
            .contains("could not decide")
    );
}

#[test]
fn outside_a_repository_there_is_nothing_to_say() {
    let folder = Sandbox::plain();
    folder.write("a.py", SWALLOWED);
    assert_eq!(
        [stop(&folder, false, ""), after_edit(&folder, "a.py")],
        [json!({}), json!({})]
    );
}

#[test]
fn a_session_starts_with_the_open_checkpoint_and_its_stale_line() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.gate(&["init"]).passes();
    let start = || {
        hook(
            &repo,
            "claude",
            &json!({"hook_event_name": "SessionStart", "source": "startup"}),
        )
        .passes()
    };
    assert_eq!(start().json(), json!({}));
    repo.gate(&["relay", "offer", "cart", "--note", "totals are left"])
        .passes();
    start().says("totals are left").never_says("STALE");
    repo.write("a.py", "x = 1\n");
    start().says("STALE: workspace changed since checkpoint, verify before acting");
}
