//! pytest-benchmark's `--benchmark-json`.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::series::Timings;
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut timings = Timings::new(Format::Pytest);
    timings.add_condition("processor", text(&file["machine_info"]["cpu"]["brand_raw"]))?;
    timings.add_condition("architecture", text(&file["machine_info"]["machine"]))?;
    for benchmark in items(&file["benchmarks"]) {
        let name = text(benchmark.get("fullname").unwrap_or(&benchmark["name"]));
        timings.add_series(
            name,
            json::timings(&benchmark["stats"]["data"], Unit::Seconds, name)?,
        )?;
    }
    Ok(timings)
}
