//! An OpenAI-compatible endpoint, played by a server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::choosing::{change, review};
use crate::support::{APPROVAL, Sandbox};

/// Each request's head and body.
type Requests = Arc<Mutex<Vec<(String, Value)>>>;

/// `answer` gets a request's number and body, and gives the status with any headers, and the body.
fn serve(
    settings: &str,
    answer: impl Fn(usize, &Value) -> (&'static str, Value) + Send + 'static,
) -> (Sandbox, Requests) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let policy = format!(
        "[agents.local]\nurl = 'http://{}/v1'\nmodel = 'm'\n{settings}\n",
        listener.local_addr().unwrap()
    );
    let requests = Requests::default();
    let seen = Arc::clone(&requests);
    std::thread::spawn(move || {
        for (number, stream) in listener.incoming().enumerate() {
            let mut reader = BufReader::new(stream.unwrap());
            let head: Vec<String> = reader
                .by_ref()
                .lines()
                .map(|line| line.unwrap().to_lowercase())
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head
                .iter()
                .find_map(|line| line.strip_prefix("content-length: "))
                .unwrap()
                .parse()
                .unwrap();
            let body: Value = serde_json::from_reader(reader.by_ref().take(length)).unwrap();
            let (status, reply) = answer(number, &body);
            seen.lock().unwrap().push((head.join("\n"), body));
            write!(
                reader.get_mut(),
                "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{reply}"
            )
            .unwrap();
        }
    });
    (change(&policy), requests)
}

fn completion(text: &str, reason: &str, prompt_tokens: u64) -> (&'static str, Value) {
    let usage = json!({"prompt_tokens": prompt_tokens, "completion_tokens": 9});
    (
        "200 OK",
        json!({"choices": [{"message": {"content": text}, "finish_reason": reason}], "usage": usage}),
    )
}

fn saying(text: &str) -> (&'static str, Value) {
    completion(text, "stop", 5000)
}

#[test]
fn a_review_sends_the_model_the_key_the_schema_and_the_code() {
    let (repo, requests) = serve("api_key_env = 'KEY'", |_, _| {
        saying("<think>{\"findings\": [1]}</think>{\"findings\": []}")
    });
    review(&repo, &[]).is_undecided().says("KEY");
    review(&repo.with_env("KEY", "secret"), &[]).passes();
    let (head, body) = requests.lock().unwrap().remove(0);
    assert!(
        head.starts_with("post /v1/chat/completions ")
            && head.contains("authorization: bearer secret"),
        "{head}"
    );
    assert_eq!(body["model"], "m");
    assert!(body["response_format"]["json_schema"]["schema"]["properties"]["findings"].is_object());
    assert!(body["messages"][0]["content"].to_string().contains("x = 1"));
}

#[test]
fn a_cut_reply_or_a_truncated_context_approves_nothing() {
    for (answer, cause) in [
        (completion(APPROVAL, "length", 5000), "cut off"),
        (completion(APPROVAL, "stop", 40), "context was truncated"),
        (saying(&format!("<think>{APPROVAL}")), "cut off"),
        (("200 OK", json!({"error": "no model"})), "no model"),
        (
            (
                "400 Bad",
                json!({"error": {"type": "exceed_context_size_error"}}),
            ),
            "context size",
        ),
        (("307 Moved\r\nLocation: /elsewhere", json!({})), "HTTP 307"),
    ] {
        let (repo, requests) = serve("retries = 0", move |_, _| answer.clone());
        review(&repo, &[]).is_undecided().says(cause);
        assert_eq!(
            (
                requests.lock().unwrap().len(),
                repo.records("verdicts").len()
            ),
            (1, 0)
        );
    }
}

#[test]
fn a_busy_server_is_asked_again_unless_it_wants_too_long_a_wait() {
    let (repo, _) = serve("", |number, _| match number {
        0 => ("429 Busy\r\nRetry-After: 1", json!({})),
        1 => ("503 Busy", json!({})),
        _ => saying(APPROVAL),
    });
    review(&repo, &[]).passes();

    let (repo, requests) = serve("", |_, _| ("429 Busy\r\nRetry-After: 3600", json!({})));
    review(&repo, &[]).is_undecided().says("retry after 3600 s");
    assert_eq!(requests.lock().unwrap().len(), 1);
}

#[test]
fn a_refused_key_is_neither_retried_nor_shown() {
    let (repo, requests) = serve("api_key_env = 'KEY'", |_, _| {
        ("401 No", json!({"error": "bad key hunter2"}))
    });
    review(&repo.with_env("KEY", "hunter2"), &[])
        .is_undecided()
        .says("HTTP 401")
        .never_says("hunter2");
    assert_eq!(requests.lock().unwrap().len(), 1);
}

#[test]
fn a_server_that_refuses_schemas_is_asked_without() {
    let (repo, _) = serve("", |_, body| match body.get("response_format") {
        Some(_) => (
            "400 Bad",
            json!({"error": "response_format is not supported"}),
        ),
        None => saying(APPROVAL),
    });
    review(&repo, &[]).passes();
}

fn fixing(path: &'static str) -> Sandbox {
    let finding = json!({"findings": [{"path": "app.py", "line": 1, "quote": "x = 1", "title": "wrong", "detail": "must be 2"}]});
    let answer = move |number, _: &Value| match number {
        1 => saying(&finding.to_string()),
        2 => saying(&format!(
            "<<<FILE {path}>>>\nx = 2\n<<<END FILE>>>\n{{\"summary\": \"set it\", \"last_resort\": null}}"
        )),
        _ => saying(APPROVAL),
    };
    serve("", answer).0
}

#[test]
fn a_bare_model_fixes_by_sending_files_but_only_inside_its_copy() {
    let repo = fixing("app.py");
    review(&repo, &["--fix"]).passes();
    assert_eq!(repo.read("app.py"), "x = 2\n");
    review(&fixing("../../escaped.py"), &["--fix"])
        .is_undecided()
        .says("leads outside");
}

#[test]
fn servers_that_spell_things_their_own_way_are_understood() {
    let in_reasoning = json!({"choices": [{"message": {"content": "", "reasoning_content": "{\"findings\": []}"}}]});
    for answer in [
        completion(APPROVAL, "STOP", 5000),
        completion(APPROVAL, "eos_token", 5000),
        saying("I could say {\"findings\": [1]}, but no.\n</think>\n{\"findings\": []}"),
        ("200 OK", in_reasoning),
    ] {
        review(&serve("retries = 0", move |_, _| answer.clone()).0, &[]).passes();
    }
}

#[test]
fn a_request_is_adapted_to_what_the_server_objects_to() {
    let (repo, requests) = serve("max_tokens = 900\napi_key_env = 'KEY'", |number, body| {
        if number == 0 {
            (
                "429 Busy",
                json!({"error": {"message": "Please try again in 20ms."}}),
            )
        } else if !body["max_tokens"].is_null() {
            ("400 Bad", json!({"error": "use max_completion_tokens"}))
        } else if body["response_format"]["json_schema"]["strict"] == true {
            ("400 Bad", json!({"error": "strict is unknown"}))
        } else {
            saying(APPROVAL)
        }
    });
    review(&repo.with_env("KEY", "secret"), &[]).passes();
    let (head, body) = requests.lock().unwrap().pop().unwrap();
    assert!(head.contains("api-key: secret"), "{head}");
    assert_eq!(body["max_completion_tokens"], 900);
    assert!(body["response_format"].is_object());
}

#[test]
fn a_refusal_a_thought_a_long_wait_or_half_a_prompt_approves_nothing() {
    let message = |message: Value| ("200 OK", json!({"choices": [{"message": message}]}));
    for (answer, cause) in [
        (
            message(json!({"content": null, "refusal": "I cannot"})),
            "the model refused: I cannot",
        ),
        (
            message(json!({"reasoning_content": format!("I might end with\n{APPROVAL}")})),
            "empty",
        ),
        (completion(APPROVAL, "error", 5000), "the server failed"),
        (
            (
                "429 Busy",
                json!([{"error": {"details": [{"retryDelay": "900s"}]}}]),
            ),
            "retry after 900 s",
        ),
    ] {
        review(&serve("retries = 0", move |_, _| answer.clone()).0, &[])
            .is_undecided()
            .says(cause);
    }
    let (repo, _) = serve("retries = 0", |_, body| {
        let tokens = body["messages"][0]["content"].as_str().unwrap().len() as u64 / 4;
        completion(APPROVAL, "stop", tokens / 2)
    });
    review(&repo, &[])
        .is_undecided()
        .says("context was truncated");
}
