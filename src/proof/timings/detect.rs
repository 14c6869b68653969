//! Tells which tool wrote a file, and has it read.

use anyhow::Result;
use tracing::debug;

use super::format::Format;
use super::series::{Hints, Timings};
use super::{go, json, lists, table, tools};
use crate::text;

/// What tools print for people, or export without their samples.
const SUMMARY_MARKS: &[(&str, Format)] = &[
    ("Time (mean", Format::Hyperfine),
    ("| Command | Mean", Format::Hyperfine),
    ("Name (time in ", Format::Pytest),
    ("time:   [", Format::Criterion),
    ("CPU   Iterations", Format::Google),
    (" BENCH ", Format::Vitest),
    ("# JMH version", Format::Jmh),
    ("Mode  Cnt", Format::Jmh),
    ("Score Error (", Format::Jmh),
    ("BenchmarkDotNet", Format::BenchmarkDotNet),
    ("AnalyzeLaunchVariance", Format::BenchmarkDotNet),
    ("Measurement_IterationMode", Format::BenchmarkDotNet),
    ("Mean +- std dev", Format::Pyperf),
    ("(min … max) p75", Format::Mitata),
];

pub fn parse(bytes: &[u8], hints: Hints) -> Result<Timings> {
    let text = text::decode(bytes)?;
    let timings = if go::recognises_events(&text) {
        go::read(&go::output_of_events(&text)?)?
    } else if json::looks_like_json(&text) {
        let file = json::parse(&text)?;
        match tools::read(&file)? {
            Some(timings) => timings,
            None => lists::read(&file, hints)?,
        }
    } else if go::recognises(&text) {
        go::read(&text)?
    } else if let Some((_, format)) = SUMMARY_MARKS.iter().find(|(mark, _)| text.contains(mark)) {
        return Err(format.lacks_samples());
    } else {
        table::read(&text, hints)?
    };
    if timings.series.is_empty() {
        return Err(timings.format.lacks_samples());
    }
    debug!(
        format = timings.format.name(),
        benchmarks = timings.series.len(),
        "read timings"
    );
    Ok(timings)
}
