//! Codex CLI, through `codex exec`.

use serde_json::Value;

use super::call::{Call, Reply, count_tokens, events, excerpt};
use super::program::Program;
use crate::agents::failure::Failure;

pub(super) fn call(program: &Program, call: &Call) -> Result<Reply, Failure> {
    let mut launch = program.launch(call)?;
    let access = if call.sandbox.is_writable() {
        "workspace-write"
    } else {
        "read-only"
    };
    launch.flags(&[
        "exec",
        "--json",
        "--sandbox",
        access,
        "--skip-git-repo-check",
    ]);
    launch.flags(&["--ephemeral", "--ignore-rules", "--disable", "hooks"]);
    launch.option("--model", call.config.model.as_ref());
    if let Some(schema) = call.schema().filter(is_strict) {
        launch.option(
            "--output-schema",
            Some(launch.file("schema.json", &schema.to_string())?),
        );
    }
    read(&launch.run()?)
}

/// OpenAI refuses a schema with an open object or an optional key; the prompt then has to do.
fn is_strict(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().all(is_strict),
        Value::Object(keywords) => {
            let closed = schema["properties"].as_object().is_none_or(|properties| {
                schema["additionalProperties"] == false
                    && schema["required"].as_array().map(Vec::len) == Some(properties.len())
            });
            let unsupported = ["oneOf", "allOf"]
                .iter()
                .any(|key| keywords.contains_key(*key));
            closed && !unsupported && keywords.values().all(is_strict)
        }
        _ => true,
    }
}

fn read(output: &str) -> Result<Reply, Failure> {
    let events = events(output)?;
    let is_ending =
        |event: &&Value| event["type"] == "turn.completed" || event["type"] == "turn.failed";
    let Some(ending) = events.iter().rfind(is_ending) else {
        return Err(Failure::passing("its output ends before the turn does"));
    };
    if ending["type"] == "turn.failed" {
        return Err(Failure::passing(format!(
            "it failed: {}",
            excerpt(&ending["error"].to_string())
        )));
    }
    let message = events.iter().rfind(|event| {
        event["type"] == "item.completed" && event["item"]["type"] == "agent_message"
    });
    let text = message
        .and_then(|event| event["item"]["text"].as_str())
        .unwrap_or_default();
    let tokens = count_tokens(&ending["usage"], &["/input_tokens"], &["/output_tokens"]);
    Ok(Reply {
        text: text.to_owned(),
        tokens,
    })
}
