//! JMH's `-rf json`. Each measured iteration is one sample.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::headings::unknown_unit;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::refusal::sample;
use crate::proof::timings::series::Timings;
use crate::proof::timings::tools::found::{Found, add_all};
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut found = Vec::new();
    for result in items(file) {
        let name = full_name(result);
        let samples = samples(&result["primaryMetric"], &name)?;
        found.push(Found {
            group: text(&result["mode"]).to_owned(),
            name,
            samples,
        });
    }
    let mut timings = Timings::new(Format::Jmh);
    add_all(&mut timings, found)?;
    Ok(timings)
}

/// With whatever changes the meaning of a score, so that only like is paired with like.
fn full_name(result: &Value) -> String {
    let mut name = text(&result["benchmark"]).to_owned();
    for (key, value) in result["params"].as_object().into_iter().flatten() {
        name += &format!(" {key}={}", text(value));
    }
    for key in ["threads", "measurementBatchSize"] {
        if let Some(number) = result[key].as_u64()
            && number != 1
        {
            // A throughput is summed over the threads, and a time is not.
            name += &format!(" {key}={number} ({})", text(&result["mode"]));
        }
    }
    name
}

fn samples(metric: &Value, name: &str) -> Result<Vec<f64>> {
    let score_unit = text(&metric["scoreUnit"]);
    let (word, is_rate) = match score_unit.split_once('/') {
        Some(("ops", word)) => (word, true),
        Some((word, "op")) => (word, false),
        _ => ("", false),
    };
    let Some(unit) = (if word == "min" {
        Some(Unit::Minutes)
    } else {
        Unit::named(word)
    }) else {
        return Err(unknown_unit(score_unit).context(format!("cannot use `{name}`")));
    };
    let mut scores: Vec<f64> = items(&metric["rawData"])
        .iter()
        .flat_map(items)
        .map(number)
        .collect();
    scores.extend(
        items(&metric["rawDataHistogram"])
            .iter()
            .flat_map(items)
            .map(mean_of_histogram),
    );
    let mut samples = Vec::new();
    for (index, score) in (1_usize..).zip(scores) {
        let time = if is_rate { 1.0 / score } else { score };
        samples.push(sample(time, unit, || {
            format!("timing {index} of `{name}`")
        })?);
    }
    Ok(samples)
}

/// What is no number is refused later, as a timing that is not finite.
fn number(value: &Value) -> f64 {
    json::number(value).unwrap_or(f64::NAN)
}

/// An iteration of the mode `sample` is a list of times, each with how often it was seen.
fn mean_of_histogram(iteration: &Value) -> f64 {
    let (mut total, mut count) = (0.0, 0.0);
    for bin in items(iteration) {
        total += number(&bin[0]) * number(&bin[1]);
        count += number(&bin[1]);
    }
    total / count
}
