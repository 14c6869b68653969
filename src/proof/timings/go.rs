//! What `go test -bench` prints, as text or with `-json`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde_json::Value;

use super::format::Format;
use super::refusal::{failed, invalid, sample};
use super::series::Timings;
use super::unit::Unit;
use super::{json, pairing};
use crate::error::{Advise, fault};

/// Metrics that Go itself adds, and that are no times.
const USUAL_METRICS: [&str; 4] = ["ns/op", "B/op", "allocs/op", "MB/s"];

pub fn recognises(text: &str) -> bool {
    lines(text).any(
        |line| match line.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["goos:" | "PASS" | "FAIL", ..] => true,
            [name, iterations, _, unit, ..] => {
                is_name(name) && is_count(iterations) && unit.contains('/')
            }
            _ => false,
        },
    )
}

pub fn recognises_events(text: &str) -> bool {
    lines(text).any(is_event)
}

fn is_event(line: &str) -> bool {
    line.starts_with('{') && line.contains(r#""Action":"#)
}

/// The text that the events of `-json` carry. A line may come in pieces, and packages in turns.
pub fn output_of_events(text: &str) -> Result<String> {
    let mut by_package = BTreeMap::<String, String>::new();
    for (number, line) in (1_usize..).zip(lines(text)) {
        // Go's own messages may be mixed in.
        if !line.starts_with('{') {
            by_package
                .entry(String::new())
                .or_default()
                .extend([line, "\n"]);
            continue;
        }
        let event: Value = serde_json::from_str(line)
            .with_context(|| format!("line {number} is not valid JSON"))
            .advise("have `go test -json` write the file again")?;
        if matches!(json::text(&event["Action"]), "fail" | "build-fail") {
            return Err(failed(format!("line {number}: the run failed")));
        }
        by_package
            .entry(json::text(&event["Package"]).to_owned())
            .or_default()
            .push_str(json::text(&event["Output"]));
    }
    Ok(by_package.into_values().collect::<Vec<_>>().join("\n"))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n')
        .flat_map(|line| line.trim().split('\r'))
}

/// `BenchmarkSum` is a name, and `Benchmarking` is a word.
fn is_name(word: &str) -> bool {
    word.strip_prefix("Benchmark")
        .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn is_count(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn read(text: &str) -> Result<Timings> {
    let mut timings = Timings::new(Format::Go);
    let mut found = Vec::new();
    let mut started = BTreeSet::new();
    let mut ended = BTreeSet::new();
    let (mut package, mut name) = ("", "");
    for (number, line) in (1_usize..).zip(lines(text)) {
        let words: Vec<&str> = line.split_whitespace().collect();
        let metrics = match words.as_slice() {
            ["FAIL" | "panic:", ..] | ["---", "FAIL:", ..] | [_, "---", "FAIL:", ..] => {
                return Err(failed(format!("line {number}: the run failed")));
            }
            ["---", "SKIP:", skipped, ..] | [_, "---", "SKIP:", skipped, ..]
                if is_name(skipped) =>
            {
                timings.notes.push(format!("`{skipped}` was skipped"));
                ended.insert(*skipped);
                continue;
            }
            ["pkg:", path] => {
                package = path;
                continue;
            }
            [first, rest @ ..] if is_name(first) => {
                name = first;
                started.insert(name);
                match rest {
                    [iterations, metrics @ ..] if is_count(iterations) && metrics.len() > 1 => {
                        metrics
                    }
                    [_, metrics @ ..] if metrics.contains(&"ns/op") => metrics,
                    _ => continue,
                }
            }
            // A benchmark that prints pushes its result onto a line of its own.
            [iterations, metrics @ ..]
                if is_count(iterations) && !name.is_empty() && metrics.contains(&"ns/op") =>
            {
                metrics
            }
            [key, value @ ..] => {
                add_condition(&mut timings, key, &value.join(" "))?;
                continue;
            }
            [] => continue,
        };
        found.push((package, name, time_per_operation(name, metrics, number)?));
        ended.insert(name);
        for unit in metrics
            .iter()
            .skip(1)
            .step_by(2)
            .filter(|unit| !USUAL_METRICS.contains(unit))
        {
            timings
                .notes
                .push(format!("the metric `{unit}` is not compared"));
        }
    }
    // With `-v`, a name also comes without its `-8`, and before its sub-benchmarks.
    let has_ended = |name: &&str| {
        ended
            .range(*name..)
            .next()
            .is_some_and(|other| other.starts_with(name))
    };
    if let Some(name) = started.into_iter().find(|name| !has_ended(name)) {
        return Err(fault(
            format!("`{name}` has no result that is understood"),
            "give the whole output of `go test`, unedited",
        ));
    }
    let names = pairing::distinct_names(found.iter().map(|(package, name, _)| (*package, *name)));
    for (name, (_, _, milliseconds)) in names.iter().zip(found) {
        timings.add_sample(name, milliseconds);
    }
    Ok(timings)
}

fn add_condition(timings: &mut Timings, key: &str, value: &str) -> Result<()> {
    match key {
        "cpu:" => timings.add_condition("processor", value),
        "goarch:" => timings.add_condition("architecture", value),
        "goos:" => timings.add_condition("operating system", value),
        _ => Ok(()),
    }
}

fn time_per_operation(name: &str, metrics: &[&str], line: usize) -> Result<f64> {
    if !metrics.contains(&"ns/op") {
        return Err(fault(
            format!(
                "line {line}: `{name}` reports `{}`, and no ns/op",
                metrics.join(" ")
            ),
            "have it report ns/op too, or leave it out with `-bench`",
        ));
    }
    let place = || format!("line {line}: the timing");
    let Some([value, _]) = metrics.windows(2).find(|pair| pair[1] == "ns/op") else {
        return Err(invalid(format!("{} is missing", place())));
    };
    let Ok(value) = value.parse() else {
        return Err(invalid(format!("{} `{value}` is not a number", place())));
    };
    sample(value, Unit::Nanoseconds, place)
}
