//! criterion's `sample.json`, and the folders of them under `target/criterion`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::format::{Format, MAX_FILE_BYTES};
use super::json;
use super::refusal::{invalid, sample};
use super::series::{Side, Timings};
use super::unit::Unit;
use crate::error::fault;
use crate::files::read_input;
use crate::text;

pub const SAMPLE_FILE: &str = "sample.json";
/// Group, function, parameter, saved run and file, with room for the folders above them.
const MAX_DEPTH: usize = 8;

/// `times` are the totals of batches, and `iters` their sizes.
pub fn samples(file: &Value) -> Result<Vec<f64>> {
    let (totals, sizes) = (
        json::timings(&file["times"], Unit::Nanoseconds, "times")?,
        json::items(&file["iters"]),
    );
    if totals.len() != sizes.len() {
        return Err(invalid(format!(
            "timings are missing: {} `times` for {} `iters`",
            totals.len(),
            sizes.len()
        )));
    }
    let per_iteration = |(number, (total, size)): (usize, (f64, &Value))| {
        let size = json::number(size).unwrap_or(f64::NAN);
        sample(total / size, Unit::Milliseconds, || {
            format!("the time per iteration of sample {number}")
        })
    };
    (1..)
        .zip(totals.into_iter().zip(sizes))
        .map(per_iteration)
        .collect()
}

/// Reads one saved run of every benchmark under `root`, which may also be a single `sample.json`.
pub fn read_folder(
    root: &Path,
    chosen: Option<&str>,
    side: Side,
    same_root: bool,
) -> Result<(Timings, Vec<PathBuf>)> {
    let mut runs = saved_runs(root)?;
    let names: Vec<&str> = runs.keys().map(String::as_str).collect();
    if names.is_empty() {
        return Err(Format::Criterion.lacks_samples());
    }
    let advice = format!(
        "name one, as in `--{} '{}#{}'`",
        side.name(),
        root.display(),
        names[0]
    );
    let cause = format!(
        "cannot tell which of the saved runs {} is the {}",
        names.join(", "),
        side.name()
    );
    let run = chosen
        .or_else(|| obvious_run(&names, side, same_root))
        .map(str::to_owned);
    let files = run
        .and_then(|run| runs.remove(&run))
        .ok_or_else(|| fault(cause, advice))?;
    let mut timings = Timings::new(Format::Criterion);
    for file in &files {
        let samples = read_json(file)
            .and_then(|json| samples(&json))
            .with_context(|| file.display().to_string())?;
        timings.add_series(&benchmark_name(root, file)?, samples)?;
    }
    Ok((timings, files))
}

/// The sample files under `root`, by the name of the run that saved them.
fn saved_runs(root: &Path) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut runs = BTreeMap::<String, Vec<PathBuf>>::new();
    for entry in walkdir::WalkDir::new(root)
        .max_depth(MAX_DEPTH)
        .sort_by_file_name()
    {
        let entry = entry?;
        if entry.file_name() == SAMPLE_FILE {
            let run = entry
                .path()
                .parent()
                .and_then(Path::file_name)
                .unwrap_or_default();
            runs.entry(run.to_string_lossy().into_owned())
                .or_default()
                .push(entry.into_path());
        }
    }
    Ok(runs)
}

fn obvious_run<'a>(names: &[&'a str], side: Side, same_root: bool) -> Option<&'a str> {
    match names {
        [only] => Some(only),
        _ if names.contains(&side.name()) => Some(side.name()),
        // criterion copies `new` to `base` after each plain run, so in one folder the two are no comparison.
        _ if names.contains(&"new") && (side == Side::Candidate || !same_root) => Some("new"),
        _ => None,
    }
}

fn benchmark_name(root: &Path, samples: &Path) -> Result<String> {
    let description = samples.with_file_name("benchmark.json");
    if description.is_file() {
        let json = read_json(&description).with_context(|| description.display().to_string())?;
        return Ok(json["full_id"].as_str().unwrap_or_default().to_owned());
    }
    let below_root = samples.components().skip(root.components().count());
    let mut folders: Vec<_> = below_root
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    folders.truncate(folders.len().saturating_sub(2));
    Ok(folders.join("/"))
}

fn read_json(path: &Path) -> Result<Value> {
    json::parse(&text::decode(&read_input(path, MAX_FILE_BYTES)?)?)
}
