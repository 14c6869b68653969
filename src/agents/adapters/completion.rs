//! Reads an endpoint's answer, and refuses one that is cut off at either end.

use std::sync::LazyLock;

use anyhow::Context;
use regex::Regex;
use serde_json::Value;

use super::call::{Reply, count_tokens, excerpt};
use crate::agents::failure::Failure;
use crate::agents::reply::without_thoughts;
use crate::error::Advise;

pub(super) const WIDEN: &str = "raise the server's context size (OLLAMA_CONTEXT_LENGTH, or llama-server -c), \
    or give the agent less at once";

pub(super) fn read(body: &str, prompt: &str) -> Result<Reply, Failure> {
    let completion: Value = serde_json::from_str(body)
        .context("the server's answer is not JSON")
        .map_err(Failure::passing_error)?;
    let choice = &completion["choices"][0];
    if choice.is_null() {
        return Err(Failure::passing(format!(
            "the server sent no completion: {}",
            excerpt(body)
        )));
    }
    ensure_finished(choice)?;
    let tokens = count_tokens(
        &completion["usage"],
        &["/prompt_tokens"],
        &["/completion_tokens"],
    );
    let fewest = fewest_tokens(prompt);
    // Zero is how some servers say that they do not count.
    if let Some(read) = tokens
        .map(|tokens| tokens.input)
        .filter(|read| (1..fewest).contains(read))
    {
        let cause = format!(
            "the context was truncated: the server read {read} tokens of at least {fewest}"
        );
        return Err(Failure::lasting(cause, WIDEN));
    }
    let text = text_of(&choice["message"]);
    let text = without_thoughts(&text)
        .advise("raise the model's output limit, or give it less to do at once")?;
    Ok(Reply {
        text: text.to_owned(),
        tokens,
    })
}

fn ensure_finished(choice: &Value) -> Result<(), Failure> {
    if let Some(refusal) = choice["message"]["refusal"]
        .as_str()
        .filter(|text| !text.is_empty())
    {
        return Err(Failure::lasting(
            format!("the model refused: {}", excerpt(refusal)),
            "name another agent with --agent",
        ));
    }
    match choice["finish_reason"]
        .as_str()
        .unwrap_or_default()
        .to_lowercase()
        .as_str()
    {
        "" | "stop" | "eos" | "eos_token" | "end_turn" | "stop_sequence" => Ok(()),
        "error" => Err(Failure::passing(format!(
            "the server failed during the reply: {}",
            excerpt(&choice["error"].to_string())
        ))),
        "content_filter" => Err(Failure::lasting(
            "the server's content filter stopped the reply",
            "name another agent with --agent",
        )),
        reason => Err(Failure::cut_off(&format!(
            "finish_reason is {}",
            excerpt(reason)
        ))),
    }
}

fn text_of(message: &Value) -> String {
    let content: String = match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    // LM Studio can file the whole reply as reasoning. Thoughts that only lead up to an answer are no answer.
    let reasoning = message["reasoning_content"]
        .as_str()
        .unwrap_or_default()
        .trim();
    let is_whole_reply = serde_json::from_str::<Value>(reasoning).is_ok()
        || (reasoning.starts_with("VERDICT:") && !reasoning.contains('\n'));
    if content.trim().is_empty() && is_whole_reply {
        reasoning.to_owned()
    } else {
        content
    }
}

/// Words, groups of digits and runs of signs or space: tokenizers cut text into about these before they cut further.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[^\n\w]?[^\W\d]+|\d{1,3}| ?[^\s\w]+\n*|\s+").expect("the pattern is valid")
});

/// A floor well under a tokenizer's count, and over the half of its window that Ollama keeps when it truncates.
fn fewest_tokens(prompt: &str) -> u64 {
    (PIECE.find_iter(prompt).count() * 7 / 10).min(prompt.len() / 5) as u64
}
