//! OpenCode, through `opencode run`.

use serde_json::json;

use super::call::{Call, Reply, count_tokens, events, excerpt};
use super::program::Program;
use crate::agents::failure::Failure;
use crate::agents::question::Tokens;

const AGENT: &str = "crucible-gate";

pub(super) fn call(program: &Program, call: &Call) -> Result<Reply, Failure> {
    let mut launch = program.launch(call)?;
    launch.flags(&["run", "--pure", "--format", "json", "--agent", AGENT]);
    // With a title given, the prompt is not sent a second time to have one made.
    launch.flags(&["--title", call.question.role]);
    launch.option("--model", call.config.model.as_ref());
    let edit = if call.sandbox.is_writable() {
        "allow"
    } else {
        "deny"
    };
    // The last rule that matches wins.
    let permission =
        json!({"*": "deny", "read": "allow", "grep": "allow", "glob": "allow", "edit": edit});
    let config = json!({
        // Also at the top, because an agent that fails to load is replaced by one that can write.
        "permission": permission,
        "agent": {AGENT: {"mode": "primary", "permission": permission}},
        "compaction": {"auto": false, "prune": false},
        "share": "disabled",
        "formatter": false,
        "lsp": false,
    });
    launch.env("OPENCODE_CONFIG_CONTENT", config.to_string());
    launch.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    launch.env("OPENCODE_DISABLE_CLAUDE_CODE", "1");
    read(&launch.run()?)
}

fn read(output: &str) -> Result<Reply, Failure> {
    let events = events(output)?;
    if let Some(failed) = events.iter().find(|event| event["type"] == "error") {
        return Err(Failure::passing(format!(
            "it failed: {}",
            excerpt(&failed["error"].to_string())
        )));
    }
    let last_step = events
        .rsplit(|event| event["type"] == "step_start")
        .next()
        .unwrap_or_default();
    let ending = last_step
        .iter()
        .rfind(|event| event["type"] == "step_finish");
    match ending.and_then(|event| event["part"]["reason"].as_str()) {
        Some("stop") => {}
        Some(reason) => return Err(Failure::cut_off(&excerpt(reason))),
        None => return Err(Failure::passing("its output ends before the turn does")),
    }
    let said = last_step.iter().filter(|event| event["type"] == "text");
    let text = said
        .filter_map(|event| event["part"]["text"].as_str())
        .collect::<Vec<_>>()
        .join("\n");
    let steps = events.iter().filter(|event| event["type"] == "step_finish");
    let (input, output) = (
        ["/input", "/cache/read", "/cache/write"],
        ["/output", "/reasoning"],
    );
    let tokens =
        Tokens::sum(steps.map(|step| count_tokens(&step["part"]["tokens"], &input, &output)));
    Ok(Reply { text, tokens })
}
