//! A bare model behind an OpenAI-compatible `chat/completions` endpoint.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ureq::http::Uri;

use super::call::{Call, Reply, count_tokens, excerpt};
use super::file_reply;
use super::http::{self, Request, Response};
use crate::agents::failure::Failure;
use crate::agents::failure::Retry;
use crate::error::{Advise, fault};
use crate::policy::agents::AgentConfig;

const WIDEN: &str = "raise the server's context size (OLLAMA_CONTEXT_LENGTH, or llama-server -c), \
    or give the agent less at once";

#[derive(Debug, Clone)]
pub struct Endpoint {
    url: Uri,
    key: Option<Key>,
}

#[derive(Clone)]
struct Key(String);

impl std::fmt::Debug for Key {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Key(..)")
    }
}

impl Endpoint {
    pub fn new(url: &str, config: &AgentConfig) -> Result<Self> {
        let key = config.api_key_env.as_deref().map(read_key).transpose()?;
        Ok(Self {
            url: completions_url(url)?,
            key,
        })
    }

    pub(super) fn call(&self, call: &Call) -> Result<Reply, Failure> {
        if !call.sandbox.is_writable() {
            return self.complete(call, call.question.prompt, call.schema());
        }
        let prompt = file_reply::extend_prompt(call.question.prompt, call.sandbox)?;
        let reply = self.complete(call, &prompt, None)?;
        Ok(Reply {
            text: file_reply::write_files(&reply.text, call.sandbox)?,
            ..reply
        })
    }

    fn complete(&self, call: &Call, prompt: &str, schema: Option<Value>) -> Result<Reply, Failure> {
        let mut body = json!({"messages": [{"role": "user", "content": prompt}], "stream": false});
        if let Some(model) = &call.config.model {
            body["model"] = json!(model);
        }
        if let Some(limit) = call.config.max_tokens {
            body["max_tokens"] = json!(limit);
        }
        if let Some(schema) = &schema {
            let named = json!({"name": call.question.role, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": named});
        }
        let mut response = http::post(Request {
            url: self.url.clone(),
            key: self.key.as_ref().map(|key| key.0.clone()),
            body: body.to_string(),
            timeout: call.config.timeout(),
        })?;
        if response.status == 200 {
            return read(&response.body, prompt);
        }
        let about_schema = ["response_format", "schema"]
            .iter()
            .any(|word| response.body.contains(word));
        if schema.is_some() && matches!(response.status, 400 | 422) && about_schema {
            return self.complete(call, prompt, None);
        }
        if let Some(Key(key)) = &self.key {
            response.body = response.body.replace(key, "***");
        }
        Err(refusal(&response))
    }
}

fn read_key(variable: &str) -> Result<Key> {
    let key = std::env::var_os(variable)
        .unwrap_or_default()
        .to_string_lossy()
        .trim()
        .to_owned();
    if key.is_empty() {
        let cause = format!("the variable {variable}, named by `api_key_env`, is not set");
        return Err(fault(cause, "export the key under that name"));
    }
    Ok(Key(key))
}

/// Takes a bare server, a base such as `…/v1`, or the whole address.
fn completions_url(url: &str) -> Result<Uri> {
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let address = address.trim_end_matches('/');
    let missing = match address.matches('/').count() {
        _ if address.ends_with("/chat/completions") => "",
        2 => "/v1/chat/completions",
        _ => "/chat/completions",
    };
    format!("{address}{missing}{query}")
        .parse::<Uri>()
        .context("`url` is no web address")
        .advise("write it like http://localhost:11434/v1")
}

fn refusal(response: &Response) -> Failure {
    let wait = response
        .retry_after
        .map(|wait| format!(" (retry after {} s)", wait.as_secs()));
    let status = format!("HTTP {}{}", response.status, wait.unwrap_or_default());
    let cause = format!("the server answered {status}: {}", excerpt(&response.body));
    match response.status {
        408 | 409 | 429 | 500.. => Failure {
            retry: response.retry_after.map_or(Retry::Soon, Retry::After),
            ..Failure::passing(cause)
        },
        401 | 403 => Failure::lasting(
            cause,
            "check the key in the variable that `api_key_env` names",
        ),
        _ if response.status == 413 || response.body.contains("context") => {
            Failure::lasting(cause, WIDEN)
        }
        _ => Failure::lasting(cause, "check the agent's `url` and `model`"),
    }
}

fn read(body: &str, prompt: &str) -> Result<Reply, Failure> {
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
    match choice["finish_reason"].as_str() {
        None | Some("stop" | "eos" | "end_turn") => {}
        Some(reason) => {
            return Err(Failure::cut_off(&format!(
                "finish_reason is {}",
                excerpt(reason)
            )));
        }
    }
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
    let text = match &choice["message"]["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    Ok(Reply {
        text: without_thinking(&text)?.to_owned(),
        tokens,
    })
}

/// A floor under any tokenizer's count: a token holds one word at most. Ollama keeps half of its
/// window or less when it truncates, which falls below this.
fn fewest_tokens(prompt: &str) -> u64 {
    let words = prompt
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.count().min(prompt.len() / 6) as u64
}

/// Local reasoning models put their drafts in front of the reply.
fn without_thinking(text: &str) -> Result<&str, Failure> {
    let Some(thinking) = text.trim_start().strip_prefix("<think>") else {
        return Ok(text);
    };
    let reply = thinking.split_once("</think>").map(|(_, reply)| reply);
    reply.ok_or_else(|| Failure::cut_off("the model was still thinking"))
}

#[cfg(test)]
mod tests {
    use super::completions_url;

    #[test]
    fn the_address_may_be_given_at_any_depth() {
        for url in [
            "http://h:1",
            "http://h:1/",
            "http://h:1/v1/",
            "http://h:1/v1/chat/completions",
        ] {
            assert_eq!(
                completions_url(url).unwrap(),
                "http://h:1/v1/chat/completions"
            );
        }
        assert_eq!(
            completions_url("https://h/x?v=1").unwrap(),
            "https://h/x/chat/completions?v=1"
        );
    }
}
