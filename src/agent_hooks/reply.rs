//! Puts a decision into each host's own shape. Exit 1 is never used: most hosts take it for a pass.

use serde_json::{Value, json};

use crate::integration::hosts::Host;
use crate::text::printable_block;

/// Claude Code keeps 10,000 characters of added context.
const LONGEST_TEXT: usize = 9_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Decision {
    /// No objection to a call. It never grants what the user would have been asked for.
    Pass,
    Deny(String),
    /// Text for the agent, after an edit.
    Feedback(String),
    /// Text for the agent, as a session starts.
    Brief(String),
    KeepWorking(String),
    /// The agent may stop, and the user is told this.
    HandOver(String),
    Nothing,
}

#[derive(Debug)]
pub struct Reply {
    pub stdout: Value,
    /// With this, the hook prints it on stderr and exits 2.
    pub refusal: Option<String>,
}

impl Decision {
    pub(super) fn reply(&self, host: Host) -> Reply {
        let stdout = match self {
            Self::Pass if host == Host::Cursor => json!({"permission": "allow"}),
            Self::Pass | Self::Nothing => json!({}),
            Self::Brief(text) if text.is_empty() => json!({}),
            Self::Deny(reason) => return denial(host, fit(reason)),
            Self::Feedback(text) => context(
                host,
                if host == Host::Gemini {
                    "AfterTool"
                } else {
                    "PostToolUse"
                },
                text,
            ),
            Self::Brief(text) => context(host, "SessionStart", text),
            Self::KeepWorking(reason) => match host {
                Host::Cursor => json!({"followup_message": fit(reason)}),
                Host::Gemini => json!({"decision": "deny", "reason": fit(reason)}),
                Host::Copilot => {
                    json!({"decision": "block", "reason": fit(reason), "hookSpecificOutput": {
                        "hookEventName": "Stop", "decision": "block", "reason": fit(reason),
                    }})
                }
                _ => json!({"decision": "block", "reason": fit(reason)}),
            },
            Self::HandOver(_) if matches!(host, Host::Cursor | Host::Copilot) => json!({}),
            Self::HandOver(notice) => json!({"systemMessage": fit(notice)}),
        };
        Reply {
            stdout,
            refusal: None,
        }
    }
}

fn denial(host: Host, reason: String) -> Reply {
    let stdout = match host {
        Host::Claude | Host::Codex => json!({"hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }}),
        Host::Gemini | Host::Opencode => json!({"decision": "deny", "reason": reason}),
        Host::Cursor => {
            json!({"permission": "deny", "agent_message": reason, "user_message": reason})
        }
        // Copilot's own program reads the outer fields, and VS Code the inner ones.
        Host::Copilot => {
            json!({"permissionDecision": "deny", "permissionDecisionReason": reason, "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }})
        }
    };
    // These two document the reason as reaching the agent only with exit 0.
    Reply {
        stdout,
        refusal: (!matches!(host, Host::Cursor | Host::Copilot)).then_some(reason),
    }
}

fn context(host: Host, event: &str, text: &str) -> Value {
    match host {
        Host::Cursor => json!({"additional_context": fit(text)}),
        Host::Opencode => json!({"additionalContext": fit(text)}),
        Host::Copilot => json!({"additionalContext": fit(text), "hookSpecificOutput": {
            "hookEventName": event, "additionalContext": fit(text),
        }}),
        _ => {
            json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": fit(text)}})
        }
    }
}

fn fit(text: &str) -> String {
    let text = printable_block(text);
    match text
        .char_indices()
        .nth(LONGEST_TEXT)
        .and_then(|(end, _)| text.get(..end))
    {
        Some(start) => format!("{start}\n[The rest was cut to fit.]"),
        None => text.into_owned(),
    }
}
