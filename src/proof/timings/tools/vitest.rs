//! vitest's JSON reporter.

use anyhow::Result;
use serde_json::Value;

use crate::proof::timings::format::Format;
use crate::proof::timings::json::{self, items, text};
use crate::proof::timings::refusal::failed;
use crate::proof::timings::series::Timings;
use crate::proof::timings::tools::found::{Found, add_all};
use crate::proof::timings::unit::Unit;

pub fn read(file: &Value) -> Result<Timings> {
    let mut found = Vec::new();
    for suite in items(&file["testResults"]) {
        let file_name = text(&suite["name"])
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        for test in items(&suite["assertionResults"]) {
            let title = text(&test["fullName"]);
            if test["status"] == "failed" {
                return Err(failed(format!("`{title}` failed")));
            }
            for task in items(&test["benchmarks"])
                .iter()
                .flat_map(|benchmark| items(&benchmark["tasks"]))
            {
                let name = match text(&task["name"]) {
                    same if same == title => title.to_owned(),
                    other => format!("{title} > {other}"),
                };
                let samples =
                    json::timings(&task["latency"]["samples"], Unit::Milliseconds, &name)?;
                found.push(Found {
                    group: file_name.to_owned(),
                    name,
                    samples,
                });
            }
        }
        if suite["status"] == "failed" {
            return Err(failed(format!("`{file_name}` failed")));
        }
    }
    let mut timings = Timings::new(Format::Vitest);
    add_all(&mut timings, found)?;
    Ok(timings)
}
