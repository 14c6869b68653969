//! Google Benchmark's JSON.

use anyhow::Result;
use serde_json::Value;

use crate::error::fault;
use crate::proof::timings::format::Format;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::refusal::failed;
use crate::proof::timings::series::Timings;
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut timings = Timings::new(Format::Google);
    let mut summarised = Vec::new();
    for (number, row) in (1_usize..).zip(items(&file["benchmarks"])) {
        let name = text(row.get("run_name").unwrap_or(&row["name"]));
        if row["error_occurred"] == true {
            return Err(failed(format!("`{name}` failed (see `error_occurred`)")));
        }
        if row["skipped"] == true {
            timings.notes.push(format!("`{name}` was skipped"));
            continue;
        }
        if row["run_type"] == "aggregate" {
            // These two describe a family of benchmarks, which has no runs of its own.
            if !matches!(text(&row["aggregate_name"]), "BigO" | "RMS") {
                summarised.push(name);
            }
            continue;
        }
        let unit = Unit::named(text(&row["time_unit"])).ok_or_else(|| {
            fault(
                format!("row {number} (`{name}`) has no known `time_unit`"),
                "give Google Benchmark's file unedited",
            )
        })?;
        let place = || format!("`real_time` of row {number} (`{name}`)");
        timings.add_sample(name, json::timing(&row["real_time"], unit, place)?);
    }
    if let Some(name) = summarised.into_iter().find(|name| !timings.has(name)) {
        return Err(Format::Google
            .lacks_samples()
            .context(format!("cannot use `{name}`")));
    }
    Ok(timings)
}
