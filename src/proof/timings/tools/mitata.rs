//! mitata's JSON format. Its samples are nanoseconds per call.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::refusal::failed;
use crate::proof::timings::series::Timings;
use crate::proof::timings::tools::found::{Found, add_all};
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut timings = Timings::new(Format::Mitata);
    let context = &file["context"];
    timings.add_condition("processor", text(&context["cpu"]["name"]))?;
    timings.add_condition("architecture", text(&context["arch"]))?;
    let mut found = Vec::new();
    for benchmark in items(&file["benchmarks"]) {
        let index = benchmark["group"].as_u64().unwrap_or_default() as usize;
        let group = file["layout"][index]["name"]
            .as_str()
            .map_or(index.to_string(), str::to_owned);
        for run in items(&benchmark["runs"]) {
            let name = text(&run["name"]);
            if !run["error"].is_null() {
                return Err(failed(format!("`{name}` failed (see `error`)")));
            }
            let samples = json::timings(&run["stats"]["samples"], Unit::Nanoseconds, name)?;
            // One name serves all arguments, unless it holds their placeholders.
            let group = format!("{group} {}", run["args"]);
            found.push(Found {
                group,
                name: name.to_owned(),
                samples,
            });
        }
    }
    add_all(&mut timings, found)?;
    Ok(timings)
}
