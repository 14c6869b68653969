//! Timings that are understood, and that no proof can rest on.

use anyhow::Result;

use super::unit::Unit;
use crate::proof::problem::Rule;
use crate::proof::stats;

/// One sample in milliseconds, or the refusal that names its `place`.
pub fn sample(value: f64, unit: Unit, place: impl FnOnce() -> String) -> Result<f64> {
    let milliseconds = unit.to_milliseconds(value);
    match stats::flaw(milliseconds) {
        Some(flaw) => Err(invalid(format!("{} is {flaw} ({value})", place()))),
        None => Ok(milliseconds),
    }
}

pub fn invalid(cause: String) -> anyhow::Error {
    Rule::InvalidTimings
        .because(
            cause,
            "measure again: every timing must be a positive, finite number",
        )
        .into()
}

pub fn mixed(cause: String, next_step: &str) -> anyhow::Error {
    Rule::InvalidTimings
        .because(format!("mixed workloads: {cause}"), next_step)
        .into()
}

pub fn failed(cause: String) -> anyhow::Error {
    let cause = format!("{cause}, and a failure is never a fast run");
    Rule::Failed
        .because(cause, "fix the benchmark and measure again")
        .into()
}
