//! Where each host keeps its hooks, and the entries that call the gate.

use serde_json::{Value, json};

use super::host::Host;

const TIMEOUT_SECONDS: u64 = 60;

pub(super) fn settings_path(host: Host) -> &'static str {
    match host {
        Host::Claude => ".claude/settings.json",
        Host::Codex => ".codex/hooks.json",
        Host::Gemini => ".gemini/settings.json",
        Host::Cursor => ".cursor/hooks.json",
        Host::Copilot => ".github/hooks/crucible-gate.json",
        Host::Opencode => ".opencode/plugins/crucible-gate.js",
    }
}

/// Whether the file needs `"version": 1`.
pub(super) fn is_versioned(host: Host) -> bool {
    matches!(host, Host::Cursor | Host::Copilot)
}

/// Each event, with the tools that it is wanted for.
fn events(host: Host) -> &'static [(&'static str, Option<&'static str>)] {
    match host {
        Host::Claude => &[
            (
                "PreToolUse",
                Some("Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit"),
            ),
            ("PostToolUse", Some("Edit|MultiEdit|Write")),
            ("Stop", None),
            ("SessionStart", None),
        ],
        Host::Codex => &[
            ("PreToolUse", Some("Bash|apply_patch")),
            ("PostToolUse", Some("apply_patch")),
            ("Stop", None),
            ("SessionStart", None),
        ],
        Host::Gemini => &[
            ("BeforeTool", Some("run_shell_command|write_file|replace")),
            ("AfterTool", Some("write_file|replace")),
            ("AfterAgent", None),
            ("SessionStart", None),
        ],
        Host::Cursor => &[
            ("beforeShellExecution", None),
            ("preToolUse", Some("Write|Edit|StrReplace|Delete")),
            ("postToolUse", Some("Write|Edit|StrReplace")),
            ("stop", None),
            ("sessionStart", None),
        ],
        Host::Copilot => &[
            ("preToolUse", None),
            ("postToolUse", None),
            ("agentStop", None),
            ("sessionStart", None),
        ],
        Host::Opencode => &[],
    }
}

/// Each event, with the element that goes into its list.
pub(super) fn entries(host: Host) -> impl Iterator<Item = (&'static str, Value)> {
    events(host).iter().map(move |(event, matcher)| {
        // On Windows these two start hooks through PowerShell.
        let flag = if matches!(host, Host::Codex | Host::Gemini) { " --exit-zero" } else { "" };
        let command = format!("crucible-gate agent-hook {host}{flag}");
        let nested = |timeout: u64| json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
        let mut entry = match host {
            Host::Cursor => json!({"command": command, "timeout": TIMEOUT_SECONDS}),
            Host::Copilot => copilot_entry(event, &command),
            Host::Gemini => nested(TIMEOUT_SECONDS * 1000),
            _ => nested(TIMEOUT_SECONDS),
        };
        if let (Some(matcher), Some(fields)) = (matcher, entry.as_object_mut()) {
            fields.shift_insert(0, "matcher".to_owned(), json!(matcher));
        }
        (*event, entry)
    })
}

/// Copilot's cloud agent loads this file where the program may be missing, and a hook that fails denies every call.
fn copilot_entry(event: &str, command: &str) -> Value {
    let notice = "crucible-gate is not installed here, so nothing checks this work before CI. Tell the user.";
    let answer = if event == "sessionStart" {
        json!({"additionalContext": notice})
    } else {
        json!({})
    };
    let bash = format!(
        "if command -v crucible-gate >/dev/null; then {command}; else echo '{notice}' >&2; echo '{answer}'; fi"
    );
    let powershell = format!(
        "if (Get-Command crucible-gate -ErrorAction Ignore) {{ {command} }} else {{ '{answer}' }}"
    );
    json!({"type": "command", "bash": bash, "powershell": powershell, "timeoutSec": TIMEOUT_SECONDS})
}
