//! hyperfine's `--export-json`.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::refusal::failed;
use crate::proof::timings::series::Timings;
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut timings = Timings::new(Format::Hyperfine);
    let results = items(&file["results"]);
    for result in results {
        let name = text(&result["command"]);
        if let Some(code) = items(&result["exit_codes"])
            .iter()
            .find(|code| json::number(code) != Some(0.0))
        {
            let end = if code.is_null() {
                "was killed".to_owned()
            } else {
                format!("exited with status {code}")
            };
            return Err(failed(format!(
                "`{name}` failed: it {end} (see `exit_codes`)"
            )));
        }
        timings.add_series(name, json::timings(&result["times"], Unit::Seconds, name)?)?;
    }
    if let [only] = results
        && let Some(parameters) = only.get("parameters")
    {
        timings.add_condition("set of parameters", &parameters.to_string())?;
    }
    Ok(timings)
}
