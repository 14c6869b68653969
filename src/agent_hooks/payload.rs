//! Reads what any host sends into one kind of event. The payload alone says which event it is.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::fields::text;
use super::writes::{self, FileWrite};
use crate::syntax::shell::powershell;
use crate::text::decode;

const SHELL_TOOLS: [&str; 9] = [
    "bash",
    "shell",
    "powershell",
    "runshellcommand",
    "execcommand",
    "shellcommand",
    "localshell",
    "runinterminal",
    "monitor",
];
/// A tool edits files if its name starts or ends with one of these.
const EDIT_WORDS: [&str; 11] = [
    "multireplace",
    "insertedit",
    "write",
    "writefile",
    "edit",
    "editor",
    "replace",
    "create",
    "delete",
    "patch",
    "editfiles",
];

#[derive(Debug, PartialEq, Eq)]
pub struct Payload {
    pub(super) event: Event,
    pub(super) folder: Option<PathBuf>,
    /// Every folder of the workspace, where the host lists them.
    pub(super) more_folders: Vec<PathBuf>,
    pub(super) session: String,
    /// Cursor also runs the hooks in Claude Code's settings, and wants its own replies.
    pub(super) from_cursor: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Event {
    /// The command, and the folder that the call names for it.
    BeforeCommand(String, Option<PathBuf>),
    BeforeEdit(Vec<FileWrite>),
    AfterEdit(Vec<FileWrite>),
    Stop(Stop),
    Start,
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Stop {
    /// Whether a refusal of ours made the agent go on; `None` if the host does not say.
    pub(super) repeated: Option<bool>,
    pub(super) last_message: String,
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // Cursor on Windows may send two byte order marks.
        let payload: Value = serde_json::from_str(decode(bytes)?.trim_start_matches('\u{feff}'))
            .context("the hook's input is not JSON")?;
        ensure!(payload.is_object(), "the hook's input is not a JSON object");
        Ok(Self {
            event: event(&payload)?,
            folder: text(&payload, &["/cwd", "/workspace_roots/0", "/directory"])
                .map(PathBuf::from),
            more_folders: payload["workspace_roots"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(PathBuf::from)
                .collect(),
            session: text(&payload, &["/session_id", "/sessionId", "/conversation_id"])
                .unwrap_or_default()
                .to_owned(),
            from_cursor: payload.get("cursor_version").is_some(),
        })
    }
}

/// Hosts spell one name as `PreToolUse`, `preToolUse` or `pre_tool_use`.
fn plain(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_lowercase()
}

fn event(payload: &Value) -> Result<Event> {
    let name = text(payload, &["/hook_event_name", "/hookEventName", "/event"]).map(plain);
    let name = name
        .as_deref()
        .or_else(|| guess_name(payload))
        .context("the hook's input names no event")?;
    Ok(match name {
        "pretooluse" | "beforetool" | "toolexecutebefore" => tool_call(payload, Event::BeforeEdit)?,
        "posttooluse" | "aftertool" | "toolexecuteafter" => {
            match tool_call(payload, Event::AfterEdit)? {
                Event::BeforeCommand(..) => Event::Other,
                event => event,
            }
        }
        "beforeshellexecution" => Event::BeforeCommand(command(payload)?, None),
        "afterfileedit" => Event::AfterEdit(writes::of_tool(payload)),
        // A person who cancels a turn does not want it continued.
        "stop" if matches!(payload["status"].as_str(), Some("aborted" | "error")) => Event::Other,
        "stop" | "subagentstop" | "afteragent" | "agentstop" | "sessionidle" => Event::Stop(Stop {
            repeated: payload["stop_hook_active"]
                .as_bool()
                .or(payload["loop_count"].as_u64().map(|count| count > 0)),
            last_message: text(payload, &["/last_assistant_message", "/prompt_response"])
                .unwrap_or_default()
                .to_owned(),
        }),
        "sessionstart" | "sessioncreated" => Event::Start,
        _ => Event::Other,
    })
}

/// Copilot sends no event name, so the fields have to tell.
fn guess_name(payload: &Value) -> Option<&'static str> {
    let telling: [(&[&str], &str); 7] = [
        (
            &["toolResult", "tool_response", "tool_result"],
            "posttooluse",
        ),
        (&["toolName", "tool_name", "tool"], "pretooluse"),
        (&["command"], "beforeshellexecution"),
        (&["edits"], "afterfileedit"),
        (&["stopReason", "stop_hook_active", "loop_count"], "stop"),
        (&["source"], "sessionstart"),
        (&["timestamp"], "other"),
    ];
    let found = telling
        .into_iter()
        .find(|(fields, _)| fields.iter().any(|field| payload.get(field).is_some()));
    found.map(|(_, name)| name)
}

fn tool_call(payload: &Value, edit: fn(Vec<FileWrite>) -> Event) -> Result<Event> {
    let tool = plain(
        text(
            payload,
            &["/tool_name", "/toolName", "/tool", "/input/tool"],
        )
        .context("the hook's input names no tool")?,
    );
    let places = [
        "/tool_input",
        "/toolArgs",
        "/args",
        "/output/args",
        "/input/args",
    ];
    let input = match places.iter().find_map(|place| payload.pointer(place)) {
        // Some hosts send the arguments as JSON inside a string; a patch is a plain string.
        Some(Value::String(text)) if text.starts_with('{') => {
            serde_json::from_str(text).context("the tool's arguments are not JSON")?
        }
        input => input.cloned().unwrap_or_default(),
    };
    if SHELL_TOOLS.contains(&tool.as_str()) {
        let folder = text(
            &input,
            &["/workdir", "/dir_path", "/working_directory", "/cwd"],
        );
        let line = command(&input)?;
        return Ok(Event::BeforeCommand(
            if tool == "powershell" {
                powershell::as_sh(&line)
            } else {
                line
            },
            folder.map(PathBuf::from),
        ));
    }
    let edits = EDIT_WORDS
        .iter()
        .any(|word| tool.starts_with(word) || tool.ends_with(word))
        && input["command"] != "view";
    Ok(if edits {
        edit(writes::of_tool(&input))
    } else {
        Event::Other
    })
}

fn command(input: &Value) -> Result<String> {
    match input.get("command").or(input.get("cmd")) {
        Some(Value::Array(words)) => Ok(shlex::try_join(words.iter().filter_map(Value::as_str))?),
        command => Ok(command
            .and_then(Value::as_str)
            .context("the hook's input holds no command")?
            .to_owned()),
    }
}
