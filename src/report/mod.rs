//! The result of a check, and its renderers. A renderer only draws: it never decides.

mod debt;
mod finding;
mod github;
mod gitlab;
mod human;
pub mod markdown;
mod outcome;
mod result;
mod sarif;

use anyhow::Result;

pub use finding::{Finding, Gate, Refused, Requested, Severity, fingerprint};
pub use human::{render_findings, render_problem};
pub use outcome::{GateOutcome, GateReport, Skipped, Status};
pub use result::{Compared, Report, RuleSummary, SCHEMA, Waived};

use crate::text::json_text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Sarif,
    Github,
    Gitlab,
    Markdown,
}

impl Report {
    /// Human output holds colour codes; the caller's stream removes them where they are not wanted.
    pub fn render(&self, format: Format, rules: &[RuleSummary]) -> Result<String> {
        Ok(match format {
            Format::Human => human::render(self),
            Format::Json => json_text(self)?,
            Format::Sarif => sarif::render(self, rules)?,
            Format::Github => github::render(self),
            Format::Gitlab => gitlab::render(self)?,
            Format::Markdown => markdown::render(self),
        })
    }
}
