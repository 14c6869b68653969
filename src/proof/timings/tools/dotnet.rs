//! BenchmarkDotNet's JSON reports.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::refusal::{failed, sample};
use crate::proof::timings::series::Timings;
use crate::proof::timings::tools::found::{Found, add_all};
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut timings = Timings::new(Format::BenchmarkDotNet);
    let host = &file["HostEnvironmentInfo"];
    timings.add_condition("processor", text(&host["ProcessorName"]))?;
    timings.add_condition("architecture", text(&host["Architecture"]))?;
    let mut found = Vec::new();
    for benchmark in items(&file["Benchmarks"]) {
        let display = text(&benchmark["DisplayInfo"]);
        let name = benchmark["FullName"].as_str().unwrap_or(display);
        // A benchmark that threw is listed all the same, with `null` here.
        if benchmark.get("Statistics").is_some_and(Value::is_null) {
            return Err(failed(format!("`{name}` failed")));
        }
        let job = display.split_once(": ").map_or("", |(_, job)| job);
        found.push(Found {
            group: job.to_owned(),
            name: name.to_owned(),
            samples: samples(benchmark, name)?,
        });
    }
    add_all(&mut timings, found)?;
    Ok(timings)
}

/// Both places hold the iterations that count, less the overhead. Older versions have only the second.
fn samples(benchmark: &Value, name: &str) -> Result<Vec<f64>> {
    if let Some(values) = benchmark["Statistics"].get("OriginalValues") {
        return json::timings(values, Unit::Nanoseconds, name);
    }
    let mut samples = Vec::new();
    for measurement in items(&benchmark["Measurements"]) {
        if measurement["IterationStage"] == "Result" || measurement["IterationMode"] == "Result" {
            let [total, operations] = ["Nanoseconds", "Operations"]
                .map(|key| json::number(&measurement[key]).unwrap_or(f64::NAN));
            samples.push(sample(total / operations, Unit::Nanoseconds, || {
                format!("a timing of `{name}`")
            })?);
        }
    }
    Ok(samples)
}
