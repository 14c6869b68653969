//! Reads raw samples, in milliseconds, from benchmark tools' files. Their summaries are never used.

mod cell;
mod columns;
mod criterion;
mod go;
pub mod json;
mod margins;
mod pairing;
mod rows;
mod source;
mod table;
mod tools;
mod unit;

use std::collections::HashMap;

use anyhow::Result;

pub use cell::DecimalMark;
pub use source::import;
pub use unit::Unit;

use super::problem::Rule;
use super::stats;
use crate::error::fault;
use crate::text;

/// What the user says about a list or table that does not say it itself.
#[derive(Debug, Clone, Copy, Default)]
pub struct Hints {
    pub unit: Option<Unit>,
    pub decimal: Option<DecimalMark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Hyperfine,
    Go,
    Pytest,
    Criterion,
    Google,
    Vitest,
    Table,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hyperfine => "hyperfine",
            Self::Go => "go test -bench",
            Self::Pytest => "pytest-benchmark",
            Self::Criterion => "criterion",
            Self::Google => "Google Benchmark",
            Self::Vitest => "vitest",
            Self::Table => "plain list",
        }
    }

    /// The error for a file of this format that holds only summaries.
    fn lacks_samples(self) -> anyhow::Error {
        let next_step = match self {
            Self::Hyperfine => {
                "run hyperfine with `--export-json FILE`, which keeps the time of every run"
            }
            Self::Go => "save the output of `go test -run '^$' -bench . -count 10`",
            Self::Pytest => {
                "run pytest with `--benchmark-json FILE`, or add `--benchmark-save-data` to `--benchmark-save`"
            }
            Self::Criterion => "give the `sample.json` of a run, or the folder `target/criterion`",
            Self::Google => {
                "run with `--benchmark_repetitions=10 --benchmark_out=FILE`, and without `--benchmark_report_aggregates_only`"
            }
            Self::Vitest => {
                "with vitest 5 or later, set `test.benchmark.retainSamples: true` and run `vitest bench --run --reporter=json --outputFile=FILE`"
            }
            Self::Table => {
                "give one timing a line, a CSV with a row a run, or a tool's raw output, such as that of hyperfine's `--export-json`"
            }
        };
        fault(
            format!("it holds no raw samples (read as: {})", self.name()),
            next_step,
        )
    }
}

/// The samples of one benchmark.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Empty when the file gives none.
    pub name: String,
    pub samples: Vec<f64>,
}

/// The contents of one file.
#[derive(Debug, Clone)]
pub struct Timings {
    format: Format,
    series: Vec<Series>,
    places: HashMap<String, usize>,
    /// What must be equal on both sides for a comparison to mean anything, such as the processor.
    conditions: Vec<(&'static str, String)>,
    /// The first unit that a list or table names, and whether it has numbers that were only taken for milliseconds.
    stated_unit: Option<Unit>,
    assumed_unit: bool,
    unread_columns: Vec<String>,
    /// The benchmarks that belong to neither side, in a file that holds both.
    sideless: Vec<String>,
}

impl Timings {
    fn new(format: Format) -> Self {
        Self {
            format,
            series: Vec::new(),
            places: HashMap::new(),
            conditions: Vec::new(),
            stated_unit: None,
            assumed_unit: false,
            unread_columns: Vec::new(),
            sideless: Vec::new(),
        }
    }

    fn add_sample(&mut self, name: &str, milliseconds: f64) {
        let place = *self
            .places
            .entry(name.to_owned())
            .or_insert(self.series.len());
        match self.series.get_mut(place) {
            Some(series) => series.samples.push(milliseconds),
            None => self.series.push(Series {
                name: name.to_owned(),
                samples: vec![milliseconds],
            }),
        }
    }

    fn add_series(&mut self, name: &str, samples: Vec<f64>) -> Result<()> {
        if samples.is_empty() {
            return Err(self.format.lacks_samples());
        }
        if self
            .places
            .insert(name.to_owned(), self.series.len())
            .is_some()
        {
            return Err(mixed(
                format!("two benchmarks are named `{name}`"),
                "give each benchmark its own name",
            ));
        }
        self.series.push(Series {
            name: name.to_owned(),
            samples,
        });
        Ok(())
    }

    fn choose_unit(&mut self, stated: Option<Unit>, hints: Hints) -> Unit {
        self.stated_unit = self.stated_unit.or(stated);
        self.assumed_unit |= stated.or(hints.unit).is_none();
        stated.or(hints.unit).unwrap_or(Unit::Milliseconds)
    }

    fn add_condition(&mut self, what: &'static str, value: &str) -> Result<()> {
        match self.conditions.iter().find(|(known, _)| *known == what) {
            Some((_, earlier)) if earlier != value => {
                return Err(mixed(
                    format!("the {what} is `{earlier}`, then `{value}`"),
                    "keep one run in a file",
                ));
            }
            None if !value.is_empty() => self.conditions.push((what, value.to_owned())),
            _ => {}
        }
        Ok(())
    }
}

/// Detects the format of a file's bytes and reads it.
pub fn parse(bytes: &[u8], hints: Hints) -> Result<Timings> {
    let text = text::decode(bytes)?;
    let timings = if json::looks_like_json(&text) {
        tools::read(&json::parse(&text)?, hints)?
    } else if go::recognises(&text) {
        go::read(&text)?
    } else if let Some(format) = console_summary(&text) {
        return Err(format.lacks_samples());
    } else {
        table::read(&text, hints)?
    };
    if timings.series.is_empty() {
        return Err(timings.format.lacks_samples());
    }
    Ok(timings)
}

/// Recognises what a tool prints for people, so as to name the option that keeps its samples.
fn console_summary(text: &str) -> Option<Format> {
    const MARKS: [(&str, Format); 6] = [
        ("Time (mean", Format::Hyperfine),
        ("| Command | Mean", Format::Hyperfine),
        ("Name (time in ", Format::Pytest),
        ("time:   [", Format::Criterion),
        ("CPU   Iterations", Format::Google),
        (" BENCH ", Format::Vitest),
    ];
    MARKS
        .into_iter()
        .find(|(mark, _)| text.contains(mark))
        .map(|(_, format)| format)
}

/// One sample in milliseconds, or the refusal that names its `place`.
fn sample(value: f64, unit: Unit, place: impl FnOnce() -> String) -> Result<f64> {
    let milliseconds = unit.to_milliseconds(value);
    match stats::flaw(milliseconds) {
        Some(flaw) => Err(invalid(format!("{} is {flaw} ({value})", place()))),
        None => Ok(milliseconds),
    }
}

pub fn invalid(cause: String) -> anyhow::Error {
    Rule::InvalidTimings
        .because(
            cause,
            "measure again: every timing must be a positive, finite number",
        )
        .into()
}

pub fn mixed(cause: String, next_step: &str) -> anyhow::Error {
    Rule::InvalidTimings
        .because(format!("mixed workloads: {cause}"), next_step)
        .into()
}

fn failed(cause: String) -> anyhow::Error {
    let cause = format!("{cause}, and a failure is never a fast run");
    Rule::Failed
        .because(cause, "fix the benchmark and measure again")
        .into()
}
