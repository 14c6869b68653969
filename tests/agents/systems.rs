//! Hosts as they behave on other systems, and in other editors.

use serde_json::{Value, json};

use crate::support::{NO_REVIEW, Outcome, Sandbox};

const SHORTCUT: &str = "import os  # noqa\n";

fn ask(repo: &Sandbox, host: &str, payload: &Value) -> Outcome {
    repo.gate_with_stdin(&["agent-hook", host], payload.to_string())
}

fn settings(repo: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}

fn run_hook(repo: &Sandbox, command: &Value, payload: &Value) -> Outcome {
    repo.write(repo.outside("payload"), payload.to_string());
    repo.sh(&format!(
        "{{ {}\n}} < ../payload",
        command.as_str().unwrap()
    ))
}

fn skipping() -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git commit -n"}})
}

#[test]
fn an_older_entry_is_renewed_to_deny_without_an_exit_status() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let older = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "crucible-gate agent-hook codex"}]}]}});
    repo.write(".codex/hooks.json", older.to_string());
    repo.gate(&["init", "--agent", "codex"]).passes();
    let hooks = &settings(&repo, ".codex/hooks.json")["hooks"]["PreToolUse"];
    assert_eq!(hooks.as_array().unwrap().len(), 1);
    let reply = run_hook(&repo, &hooks[0]["hooks"][0]["command"], &skipping())
        .passes()
        .json();
    assert_eq!(reply["hookSpecificOutput"]["permissionDecision"], "deny");
    ask(&repo, "codex", &skipping()).is_undecided();
}

#[test]
fn copilot_without_the_program_is_told_so_and_not_locked_out() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.gate(&["init", "--agent", "copilot"]).passes();
    let hooks = &settings(&repo, ".github/hooks/crucible-gate.json")["hooks"];
    let (before, start) = (
        &hooks["preToolUse"][0]["bash"],
        &hooks["sessionStart"][0]["bash"],
    );
    run_hook(&repo, before, &skipping()).passes().says("deny");
    let bare = repo.with_env("PATH", "/usr/bin:/bin");
    assert_eq!(
        run_hook(&bare, before, &skipping()).passes().json(),
        json!({})
    );
    assert!(
        run_hook(&bare, start, &json!({}))
            .passes()
            .stdout
            .contains("not installed")
    );
}

#[test]
fn vs_code_gets_its_own_shape_for_its_own_tools() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let edits = json!({"replacements": [
        {"filePath": "a.py", "oldString": "a", "newString": "b"},
        {"filePath": ".git/hooks/pre-commit", "oldString": "a", "newString": "b"},
    ]});
    let before = json!({"hookEventName": "PreToolUse", "tool_name": "multi_replace_string_in_file", "tool_input": edits});
    assert_eq!(
        ask(&repo, "copilot", &before).json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    repo.write("a.py", SHORTCUT);
    let after = json!({"hookEventName": "PostToolUse", "tool_name": "insert_edit_into_file", "tool_input": {"filePath": "a.py", "code": SHORTCUT}});
    let feedback = &ask(&repo, "copilot", &after).json()["hookSpecificOutput"]["additionalContext"];
    assert!(feedback.to_string().contains("suppression"), "{feedback}");
}

#[test]
fn cursor_may_send_two_marks_and_several_roots() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let list = json!({"hook_event_name": "beforeShellExecution", "command": "ls"});
    repo.gate_with_stdin(&["agent-hook", "cursor"], format!("\u{feff}\u{feff}{list}"))
        .passes()
        .says("allow");
    repo.git(&["clone", "-q", ".", "../second"]).passes();
    repo.write("../second/a.py", SHORTCUT);
    let stop = json!({"hook_event_name": "stop", "loop_count": 0, "workspace_roots": [repo.path(""), repo.outside("second")]});
    ask(&repo, "cursor", &stop)
        .says("second")
        .says("suppression");
}

#[test]
fn a_powershell_tool_is_read_as_powershell_alone() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let run = |command: &str| {
        ask(
            &repo,
            "claude",
            &json!({"tool_name": "PowerShell", "tool_input": {"command": command}}),
        )
    };
    run("git commit `\n  --no-verify").is_undecided();
    run("git commit -m @'\nIt's about\ngit commit -n\n'@").passes();
}
