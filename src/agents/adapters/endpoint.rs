//! A bare model behind an OpenAI-compatible `chat/completions` endpoint.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::{Value, json};
use ureq::http::Uri;

use super::call::{Call, Reply, excerpt};
use super::completion::{self, WIDEN};
use super::file_reply;
use super::http::{self, Request, Response};
use crate::agents::failure::Failure;
use crate::agents::failure::Retry;
use crate::error::{Advise, fault};
use crate::policy::agents::AgentConfig;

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
            let named = json!({"name": call.question.role, "schema": schema, "strict": true});
            body["response_format"] = json!({"type": "json_schema", "json_schema": named});
        }
        let mut response = loop {
            let response = http::post(Request {
                url: self.url.clone(),
                key: self.key.as_ref().map(|key| key.0.clone()),
                body: body.to_string(),
                timeout: call.config.timeout(),
            })?;
            if response.status == 200 {
                return completion::read(&response.body, prompt);
            }
            match adapted(&body, &response.body) {
                Some(other) if matches!(response.status, 400 | 422) => body = other,
                _ => break response,
            }
        };
        response.retry_after = response.retry_after.or_else(|| delay_in(&response.body));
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

/// The request without what a server has just objected to, if the objection is one that servers differ on.
fn adapted(body: &Value, objection: &str) -> Option<Value> {
    let mut body = body.clone();
    let fields = body.as_object_mut()?;
    if objection.contains("max_completion_tokens")
        && let Some(limit) = fields.remove("max_tokens")
    {
        fields.insert("max_completion_tokens".to_owned(), limit);
        return Some(body);
    }
    if !["response_format", "schema", "strict"]
        .iter()
        .any(|word| objection.contains(word))
    {
        return None;
    }
    let format = fields.get_mut("response_format")?;
    if format["json_schema"]
        .as_object_mut()?
        .remove("strict")
        .is_none()
    {
        fields.remove("response_format");
    }
    Some(body)
}

/// `"retryDelay": "4s"` and `try again in 250ms` give their delays.
fn delay_in(body: &str) -> Option<Duration> {
    static DELAY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)(?:retry_?delay"?: ?"?|retry[_ ]after"?:? ?|(?:try again|retry) in )(\d+(?:\.\d+)?) ?(ms|m)?"#).expect("the pattern is valid")
    });
    let found = DELAY.captures(body)?;
    let unit = match found.get(2).map(|unit| unit.as_str()) {
        Some("ms") => 0.001,
        Some(_) => 60.0,
        None => 1.0,
    };
    Duration::try_from_secs_f64(found[1].parse::<f64>().ok()? * unit).ok()
}
