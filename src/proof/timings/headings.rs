//! What a heading, a title or the key of a JSON list says about its numbers.

use anyhow::Result;

use super::series::Side;
use super::unit::Unit;
use crate::error::fault;

const TIMING: &[&str] = &[
    "time",
    "times",
    "timing",
    "timings",
    "duration",
    "durations",
    "elapsed",
    "latency",
    "wall",
    "real",
    "runtime",
];
/// Words that fit any list of numbers.
const NEUTRAL: &[&str] = &[
    "value",
    "values",
    "data",
    "sample",
    "samples",
    "result",
    "results",
    "measurement",
    "measurements",
    "benchmark",
    "benchmarks",
    "runs",
];
const NAME: &[&str] = &[
    "name",
    "benchmark",
    "bench",
    "workload",
    "test",
    "case",
    "command",
    "scenario",
    "label",
    "mode",
    "cache",
    "phase",
    "side",
    "variant",
    "size",
];
const RUN_NUMBER: &[&str] = &[
    "run",
    "index",
    "iteration",
    "iter",
    "trial",
    "round",
    "rep",
    "i",
    "id",
    "no",
    "nr",
    "number",
];
const COUNT: &[&str] = &[
    "iterations",
    "iters",
    "loops",
    "reps",
    "repetitions",
    "count",
    "ops",
    "operations",
    "calls",
    "n",
];
/// Left out of the name of a benchmark.
const FILLER: &[&str] = &["in", "op", "value", "values", "data", "sample", "samples"];
const SUMMARY: &[&str] = &[
    "mean", "median", "average", "avg", "stddev", "stdev", "sd", "min", "max", "p50", "p90", "p95",
    "p99", "sum", "cv",
];
const RATE: &[&str] = &[
    "hz",
    "khz",
    "mhz",
    "fps",
    "ips",
    "rps",
    "qps",
    "tps",
    "iops",
    "mbps",
    "gbps",
    "flops",
    "gflops",
    "rate",
    "speed",
    "throughput",
    "bandwidth",
    "score",
];
const OTHER_MEASURE: &[&str] = &[
    "bytes",
    "kb",
    "mb",
    "gb",
    "kib",
    "mib",
    "gib",
    "memory",
    "mem",
    "rss",
    "allocs",
    "date",
    "timestamp",
    "start",
    "end",
    "ratio",
];
const UNREAD_UNITS: &[&str] = &[
    "ps",
    "picoseconds",
    "h",
    "hr",
    "hrs",
    "hours",
    "days",
    "ticks",
    "cycles",
    "jiffies",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Timing,
    /// A heading that says nothing: the timings, if no other column claims them.
    Unknown,
    Name,
    Unit,
    ExitStatus,
    Summary,
    /// How many operations the timing beside it may cover.
    Count,
    RunNumber,
    /// A rate, a size, a date: never the timings.
    OtherMeasure,
    Remark,
}

fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    for symbol in heading.chars() {
        if symbol.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(symbol);
    }
    let words = spaced.split(|symbol: char| !symbol.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn has(heading: &str, list: &[&str]) -> bool {
    words(heading)
        .iter()
        .any(|word| list.contains(&word.as_str()))
}

/// - `rows/ms`, `frames per second` and `fps` are rates.
/// - `ms/row` and `time per sample` are not.
pub fn is_rate(text: &str) -> bool {
    let words = words(&text.replace('/', " per "));
    let is_per_time = words.windows(2).any(|pair| {
        pair[0] == "per"
            && (Unit::named(&pair[1]).is_some() || ["min", "h", "hour"].contains(&pair[1].as_str()))
    });
    is_per_time || (has(text, RATE) && !has(text, TIMING))
}

/// Whether the text says in so many words that its numbers are times.
pub fn says_time(text: &str) -> bool {
    !is_rate(text) && (has(text, TIMING) || name_and_unit(text).1.is_some())
}

/// Whether the numbers under this heading can be taken for times although it does not say so.
///
/// - `Results of 10 runs`, `candidate` and no heading at all are neutral.
/// - `pages` is not.
pub fn is_neutral(text: &str) -> bool {
    let words = words(text);
    let fits = |word: &String| NEUTRAL.contains(&word.as_str()) || Side::named(word).is_some();
    words.is_empty() || words.iter().any(fits)
}

/// `total_ms` is the time of a whole batch.
pub fn is_total(heading: &str) -> bool {
    has(heading, &["total", "batch"])
}

/// `ns/op` and `time per call` need no count.
pub fn is_per_operation(heading: &str) -> bool {
    heading.contains('/') || has(heading, &["per", "op"])
}

pub fn role(heading: &str) -> Role {
    let has = |list: &[&str]| has(heading, list);
    let names_a_side = words(heading)
        .iter()
        .any(|word| Side::named(word).is_some());
    if has(&["unit", "units"]) {
        Role::Unit
    } else if has(&["exit", "exitcode", "returncode", "rc"]) {
        Role::ExitStatus
    } else if has(SUMMARY) {
        Role::Summary
    } else if is_rate(heading) || has(OTHER_MEASURE) {
        Role::OtherMeasure
    } else if says_time(heading) || (names_a_side && !has(COUNT)) {
        Role::Timing
    } else if has(COUNT) {
        Role::Count
    } else if has(NAME) {
        Role::Name
    } else if has(RUN_NUMBER) || heading == "#" {
        Role::RunNumber
    } else {
        Role::Unknown
    }
}

/// Fails on a heading of timings whose unit cannot be converted: `time_ticks`, `time (blinks)`.
pub fn check_unit(heading: &str) -> Result<()> {
    let bracketed = heading.split(['(', '[']).nth(1).unwrap_or_default();
    let is_unknown = words(bracketed).len() == 1 && !says_time(bracketed) && !is_neutral(bracketed);
    if name_and_unit(heading).1.is_none() && (is_unknown || has(heading, UNREAD_UNITS)) {
        return Err(unknown_unit(heading));
    }
    Ok(())
}

pub fn unknown_unit(text: &str) -> anyhow::Error {
    fault(
        format!("`{text}` names no unit of time that is understood"),
        "give times in ns, us, ms, s or minutes; a rate must be turned into the time for one operation",
    )
}

pub fn not_known_as_timings(heading: &str) -> anyhow::Error {
    fault(
        format!("`{heading}` is not understood: the numbers that go with it may be no times"),
        "if they are times, say so with `--unit`, or with a heading such as `time_ms`",
    )
}

/// `Parse time (ms)` is the benchmark `parse`, in milliseconds.
pub fn name_and_unit(heading: &str) -> (String, Option<Unit>) {
    let mut words = words(heading);
    let unit = words.iter().rev().find_map(|word| Unit::named(word));
    words.retain(|word| {
        Unit::named(word).is_none()
            && !TIMING.contains(&word.as_str())
            && !FILLER.contains(&word.as_str())
    });
    (words.join(" "), unit)
}

/// A row label such as `Mean`, or Google Benchmark's `BM_Sort_mean`.
pub fn is_summary_label(label: &str) -> bool {
    let label = label.trim_end_matches(':').to_lowercase();
    label == "total"
        || SUMMARY.contains(&label.as_str())
        || ["_mean", "_median", "_stddev", "_cv"]
            .iter()
            .any(|end| label.ends_with(end))
}
