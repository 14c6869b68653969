//! Claude Code, in print mode.

use serde_json::Value;

use super::call::{Call, Reply, count_tokens, events, excerpt};
use super::program::Program;
use crate::agents::failure::Failure;

pub(super) fn call(program: &Program, call: &Call) -> Result<Reply, Failure> {
    let mut launch = program.launch(call)?;
    // Plain -p would run the folder's hooks; --bare would lose a subscription's login.
    launch.flags(&["-p", "--safe-mode", "--restricted", "--strict-mcp-config"]);
    launch.flags(&["--no-session-persistence", "--output-format", "json"]);
    launch.flags(if call.sandbox.is_writable() {
        &[
            "--tools",
            "Read,Grep,Glob,Edit,Write",
            "--permission-mode",
            "acceptEdits",
        ]
    } else {
        &["--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk"]
    });
    launch.option("--model", call.config.model.as_ref());
    launch.option(
        "--json-schema",
        call.schema().map(|schema| schema.to_string()),
    );
    // A full context must fail, where it would be summarised.
    launch.env("DISABLE_AUTO_COMPACT", "1");
    // An `@path` in the code under review would be attached as if the user had asked for it.
    launch.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    read(&launch.run()?)
}

fn read(output: &str) -> Result<Reply, Failure> {
    // With the user's `verbose` setting on, the output is one array of every event.
    let events =
        serde_json::from_str::<Vec<Value>>(output).or_else(|_not_an_array| events(output))?;
    let Some(result) = events.iter().rfind(|event| event["type"] == "result") else {
        return Err(Failure::passing(format!(
            "it printed no result: {}",
            excerpt(output)
        )));
    };
    let said = result["result"].as_str().unwrap_or_default();
    if result["is_error"] == true || result["subtype"] != "success" {
        return Err(Failure::passing(format!(
            "it failed ({}): {}",
            result["subtype"],
            excerpt(said)
        )));
    }
    if let Some(reason @ ("max_tokens" | "model_context_window_exceeded" | "refusal")) =
        result["stop_reason"].as_str()
    {
        return Err(Failure::cut_off(reason));
    }
    let text = match &result["structured_output"] {
        Value::Null => said.to_owned(),
        structured => structured.to_string(),
    };
    let input = [
        "/input_tokens",
        "/cache_creation_input_tokens",
        "/cache_read_input_tokens",
    ];
    Ok(Reply {
        text,
        tokens: count_tokens(&result["usage"], &input, &["/output_tokens"]),
    })
}
