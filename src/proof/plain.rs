//! The plain file: `{"baseline_ms": 1114, "candidate_ms": 1131, "ratio": 1.02, "max_ratio": 1.5}`.

use anyhow::Result;
use serde_json::Value;

use super::assess::Assessment;
use super::problem::Problem;
use super::record::{Benchmark, Timed};
use super::timings::{Unit, invalid, json, mixed};
use crate::error::fault;
use crate::policy::Policy;
use crate::text::decode;

const KEYS: [&str; 4] = ["baseline_ms", "candidate_ms", "ratio", "max_ratio"];
const FORM: &str = r#"write it as {"baseline_ms": 1114, "candidate_ms": [1131, 1140], "ratio": 1.02, "max_ratio": 1.5}; for a benchmark tool's files, use `crucible-gate proof import`"#;
const UNBOUND: &str = "this is a plain file: nothing binds it to the code, so it does not count as a proof in `check`";

/// Judges a plain file's bytes. If it has a `name` that the policy knows, the policy's limit holds.
pub fn assess_plain(
    label: &str,
    bytes: &[u8],
    policy: &Policy,
    limit: Option<f64>,
) -> Result<Assessment> {
    let file = json::parse(&decode(bytes)?)?;
    let demand = file["name"]
        .as_str()
        .and_then(|name| policy.proof_named(name));
    let mut assessment = Assessment::named(label, label);
    assessment.method = Some("plain");
    match read(&file) {
        Ok(timed) => {
            assessment.add_timings(&timed, demand.and_then(|demand| demand.max_ratio).or(limit))
        }
        Err(error) => assessment.refuse(Problem::from_error(error)?),
    }
    assessment.notes.push(UNBOUND.to_owned());
    Ok(assessment)
}

fn read(file: &Value) -> Result<Timed> {
    check_keys(file)?;
    if let (Some(old), Some(new)) = (
        file.get("baseline_workload"),
        file.get("candidate_workload"),
    ) && old != new
    {
        return Err(mixed(
            format!("the baseline ran {old} and the candidate {new}"),
            "measure both sides on one workload",
        ));
    }
    let max_ratio = figure(file, "max_ratio")?;
    if max_ratio.is_some_and(|limit| !limit.is_finite() || limit <= 0.0) {
        return Err(fault("`max_ratio` is not a positive number", FORM));
    }
    let benchmark = Benchmark {
        ratio: figure(file, "ratio")?,
        baseline_ms: side(file, "baseline_ms")?,
        candidate_ms: side(file, "candidate_ms")?,
        ..Benchmark::default()
    };
    Ok(Timed {
        max_ratio,
        benchmarks: vec![benchmark],
        ..Timed::default()
    })
}

/// Other keys are remarks, but a mistyped `max_ratio` must not pass as one.
fn check_keys(file: &Value) -> Result<()> {
    let letters = |key: &str| {
        key.to_lowercase()
            .replace(|symbol: char| !symbol.is_alphanumeric(), "")
    };
    for key in file
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys())
        .filter(|key| !KEYS.contains(&key.as_str()))
    {
        let resembles =
            |known: &&str| strsim::damerau_levenshtein(&letters(key), &letters(known)) <= 1;
        let meant = KEYS.into_iter().find(resembles).or_else(|| {
            ["limit", "threshold", "max"]
                .contains(&key.as_str())
                .then_some("max_ratio")
        });
        if let Some(meant) = meant.filter(|meant| file.get(meant).is_none()) {
            return Err(fault(
                format!("it has the unknown key `{key}`"),
                format!("did you mean `{meant}`?"),
            ));
        }
    }
    if KEYS.iter().all(|key| file.get(key).is_none()) {
        return Err(fault(
            "it is neither a proof record nor a plain file of timings",
            FORM,
        ));
    }
    Ok(())
}

fn side(file: &Value, key: &str) -> Result<Vec<f64>> {
    match &file[key] {
        Value::Array(list) if list.is_empty() => Err(invalid(format!(
            "`{key}` is empty, so its timings are missing"
        ))),
        list @ Value::Array(_) => json::timings(list, Unit::Milliseconds, key),
        one => Ok(vec![json::timing(one, Unit::Milliseconds, || {
            format!("`{key}`")
        })?]),
    }
}

fn figure(file: &Value, key: &str) -> Result<Option<f64>> {
    match &file[key] {
        Value::Null => Ok(None),
        value => json::number(value)
            .map(Some)
            .ok_or_else(|| fault(format!("`{key}` is not a number"), FORM)),
    }
}
