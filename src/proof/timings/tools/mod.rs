//! The JSON of benchmark tools, one file a tool.

mod dotnet;
mod found;
mod google;
mod hyperfine;
mod jmh;
mod mitata;
mod pyperf;
mod pytest;
mod vitest;

use anyhow::Result;
use serde_json::Value;

use super::criterion;
use super::format::Format;
use super::series::Timings;

/// `None` if no known tool wrote it. Four tools have `benchmarks`, so the order matters.
pub fn read(file: &Value) -> Result<Option<Timings>> {
    let has = |pointer: &str| file.pointer(pointer).is_some();
    let timings = if has("/results/0/command") || has("/results/0/times") {
        hyperfine::read(file)?
    } else if has("/0/primaryMetric") {
        jmh::read(file)?
    } else if has("/Benchmarks") {
        dotnet::read(file)?
    } else if has("/benchmarks/0/alias") || has("/benchmarks/0/runs/0/stats") {
        mitata::read(file)?
    } else if has("/benchmarks/0/runs") {
        pyperf::read(file)?
    } else if has("/machine_info") || has("/benchmarks/0/stats") {
        pytest::read(file)?
    } else if has("/benchmarks") {
        google::read(file)?
    } else if has("/testResults") {
        vitest::read(file)?
    } else if has("/files/0/groups") {
        return Err(Format::Vitest.lacks_samples());
    } else if has("/iters") {
        let mut timings = Timings::new(Format::Criterion);
        timings.add_series("", criterion::samples(file)?)?;
        timings
    } else if has("/full_id") || has("/median/point_estimate") {
        return Err(Format::Criterion.lacks_samples());
    } else {
        return Ok(None);
    };
    Ok(Some(timings))
}
