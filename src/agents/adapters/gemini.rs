//! Gemini CLI, headless.

use serde_json::json;

use super::call::{Call, Reply, count_tokens, events, excerpt};
use super::program::Program;
use crate::agents::failure::Failure;

const READING_TOOLS: [&str; 5] = [
    "read_file",
    "read_many_files",
    "list_directory",
    "glob",
    "grep_search",
];
const WRITING_TOOLS: [&str; 2] = ["write_file", "replace"];
const ESCAPE_NOTE: &str = "A backslash was put before each at sign above, for transport. The files do \
    not have it: leave it out of what you quote or write.";

pub(super) fn call(program: &Program, call: &Call) -> Result<Reply, Failure> {
    let mut launch = program.launch(call)?;
    // Never plan mode: headless, leaving it is approved unasked and turns every tool on.
    launch.flags(&[
        "--approval-mode",
        "default",
        "--skip-trust",
        "--output-format",
        "stream-json",
    ]);
    launch.option(
        "--policy",
        Some(launch.file("tools.toml", &tool_policy(call))?),
    );
    launch.option("--model", call.config.model.as_ref());
    let prompt = call.question.prompt;
    if !prompt.contains('@') {
        return read(&launch.run()?);
    }
    // It takes `@word` for a file to attach, and then drops the line ends and indents round each.
    let mut reply =
        read(&launch.run_with(&format!("{}\n\n{ESCAPE_NOTE}", prompt.replace('@', "\\@")))?)?;
    if !prompt.contains("\\@") {
        reply.text = reply.text.replace("\\\\@", "@").replace("\\@", "@");
    }
    Ok(reply)
}

fn tool_policy(call: &Call) -> String {
    let writing = if call.sandbox.is_writable() {
        &WRITING_TOOLS[..]
    } else {
        &[]
    };
    let allowed = json!([&READING_TOOLS, writing].concat());
    format!(
        "[[rule]]\ntoolName = {allowed}\ndecision = \"allow\"\npriority = 999\n\n\
         [[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 998\n"
    )
}

fn read(output: &str) -> Result<Reply, Failure> {
    let events = events(output)?;
    let Some(result) = events.iter().rfind(|event| event["type"] == "result") else {
        return Err(Failure::passing("its output ends before the turn does"));
    };
    if result["status"] != "success" {
        return Err(Failure::passing(format!(
            "it failed: {}",
            excerpt(&result["error"].to_string())
        )));
    }
    let last_turn = events
        .rsplit(|event| event["type"] == "tool_result")
        .next()
        .unwrap_or_default();
    let said = last_turn
        .iter()
        .filter(|event| event["role"] == "assistant");
    let text = said.filter_map(|event| event["content"].as_str()).collect();
    Ok(Reply {
        text,
        tokens: count_tokens(&result["stats"], &["/input_tokens"], &["/output_tokens"]),
    })
}
