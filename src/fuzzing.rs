//! Our own parsers, as the fuzzer and the replay of its finds call them. None may panic, hang or grow
//! without bound; some also assert what must hold for any input.

use std::hint::black_box;

use crate::evidence::Envelope;
use crate::policy::Policy;
use crate::syntax::data::Format;
use crate::text::decode_unchecked;
use crate::workflow::spec;
use crate::{agent_hooks, agents, gate, proof, relay, review, running, scan};

/// Says whether the input was understood.
pub type Parser = fn(&[u8]) -> bool;

/// Each has a folder of inputs in `fixtures/parsers/`.
pub const PARSERS: [(&str, Parser); 10] = [
    ("replies", replies),
    ("records", records),
    ("timings", timings),
    ("specs", specs),
    ("directives", directives),
    ("hook-input", hook_input),
    ("commands", commands),
    ("data-files", data_files),
    ("lock-files", lock_files),
    ("test-reports", test_reports),
];

const SPEC: &str = include_str!("../fixtures/parsers/specs/english.md");

fn replies(input: &[u8]) -> bool {
    let text = decode_unchecked(input);
    black_box((
        review::reply::parse_fix(&text).is_ok(),
        spec::reply::writer(&text).is_ok(),
    ));
    review::reply::parse(&text).is_ok()
        | spec::reply::rulings(&text, &spec::Document::parse(SPEC)).is_ok()
}

fn records(input: &[u8]) -> bool {
    let record = Envelope::parse(input).is_ok_and(|envelope| {
        let path = envelope.path();
        let rewritten = envelope
            .to_file()
            .and_then(|file| Envelope::parse(file.as_bytes()));
        assert!(
            rewritten.is_ok_and(|rewritten| rewritten.path() == path),
            "writing a record changed its name"
        );
        gate::kind_of(&path).is_some_and(|(_, kind)| (kind.summarize)(&envelope).is_ok())
    });
    record | Policy::parse(input).is_ok() | relay::Checkpoint::parse(input).is_ok()
}

fn timings(input: &[u8]) -> bool {
    let plain = proof::assess_plain("timings.json", input, &Policy::default(), None);
    let shown =
        plain.map(|assessment| black_box(proof::Verification::from(vec![assessment]).to_text()));
    shown.is_ok() | proof::timings::parse(input, proof::timings::Hints::default()).is_ok()
}

fn specs(input: &[u8]) -> bool {
    spec::lint(&spec::Document::parse(&decode_unchecked(input))).is_empty()
}

/// The first line names the file. A form feed parts its old content from its new.
fn edited_file(text: &str) -> (&str, Option<&str>, &str) {
    let (path, content) = text.split_once('\n').unwrap_or_default();
    match content.split_once('\x0c') {
        Some((old, new)) => (path, Some(old), new),
        None => (path, None, content),
    }
}

fn directives(input: &[u8]) -> bool {
    let text = decode_unchecked(input);
    let (path, old, new) = edited_file(&text);
    !scan::memory::scan(&[(path.to_owned(), old, Some(new))], true)
        .findings
        .is_empty()
}

fn hook_input(input: &[u8]) -> bool {
    agent_hooks::guard_alone(input).is_ok()
}

/// One text, as a line for `sh` and for PowerShell.
fn commands(input: &[u8]) -> bool {
    let command = decode_unchecked(input);
    let denials = ["Bash", "PowerShell"].map(|tool| {
        let call = serde_json::json!({"tool_name": tool, "tool_input": {"command": command}});
        agent_hooks::guard_alone(call.to_string().as_bytes()).is_ok_and(|denied| denied)
    });
    denials.contains(&true)
}

fn data_files(input: &[u8]) -> bool {
    let text = decode_unchecked(input);
    let (name, _, content) = edited_file(&text);
    let tree = Format::of(name, content).read(content);
    tree.is_ok_and(|tree| !tree.to_json().is_null())
}

fn lock_files(input: &[u8]) -> bool {
    let text = decode_unchecked(input);
    let (path, old, new) = edited_file(&text);
    agents::lock_diff::packages(path, old.unwrap_or_default(), new).is_some()
}

fn test_reports(input: &[u8]) -> bool {
    running::runners::every_reader::count_results(&decode_unchecked(input))
        .is_ok_and(|results| results > 0)
}

#[test]
fn every_kept_input_is_survived_and_some_are_understood() {
    for (name, parser) in PARSERS {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("fixtures/parsers")
            .join(name);
        let inputs = std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
        assert!(
            inputs.filter(|input| parser(input)).count() > 0,
            "{name} understands none of its inputs"
        );
    }
}
