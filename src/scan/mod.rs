//! The scan: finds shortcuts on both sides of a change and reports those that are new.

mod baseline;
pub mod catalog;
mod directives;
mod engine;
mod facts;
mod fastpath;
mod findings;
mod languages;
#[cfg(any(test, fuzzing))]
pub mod memory;
mod recognise;
mod rules;
mod settings;
mod source;
mod suites;
#[cfg(test)]
mod tests;

use anyhow::Result;

pub use source::{File, Side, Source};

use crate::policy::Policy;
use crate::report::{GateOutcome, RuleSummary};

/// `progress` is called once for each file that is done. Excluded files are in `files` too.
pub fn scan(
    files: &[File],
    source: &dyn Source,
    policy: &Policy,
    progress: &(dyn Fn() + Sync),
) -> Result<GateOutcome> {
    Ok(engine::run(
        &source::ChangeView::new(files, source, policy, true),
        progress,
    ))
}

pub fn rule_summaries() -> Vec<RuleSummary> {
    rules::RULES
        .iter()
        .map(|rule| RuleSummary {
            id: rule.id,
            summary: rule.summary,
        })
        .collect()
}
