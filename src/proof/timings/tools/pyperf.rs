//! pyperf's JSON. Its values are per loop already, and its warm-ups stand apart.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::headings::unknown_unit;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::series::Timings;
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut timings = Timings::new(Format::Pyperf);
    timings.add_condition("processor", text(&file["metadata"]["cpu_model_name"]))?;
    for benchmark in items(&file["benchmarks"]) {
        let name = metadata("name", &[benchmark, file]).unwrap_or_default();
        let mut samples = Vec::new();
        for run in items(&benchmark["runs"]) {
            let unit = metadata("unit", &[run, benchmark, file]).unwrap_or("second");
            if unit != "second" {
                return Err(unknown_unit(unit).context(format!("cannot use `{name}`")));
            }
            samples.extend(json::timings(&run["values"], Unit::Seconds, name)?);
        }
        timings.add_series(name, samples)?;
    }
    Ok(timings)
}

/// pyperf moves what all parts have in common up to their parent.
fn metadata<'a>(key: &str, innermost_first: &[&'a Value]) -> Option<&'a str> {
    innermost_first
        .iter()
        .find_map(|part| part["metadata"][key].as_str())
}
