//! `crucible-gate status`

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use serde::Serialize;

use super::output::{Exit, print, print_json, print_verbatim};
use crate::git::Repo;
use crate::overview::history::Past;
use crate::overview::waiting::{Item, Waiting, Who};
use crate::report::{markdown, render_problem};
use crate::text::{count, printable};

const EXAMPLES: &str = "\
Examples:
  crucible-gate status
  crucible-gate status --since 30d --format markdown";
const PLOT_WIDTH: usize = 30;
const MOST_FAULTS: usize = 10;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Markdown,
}

/// Show what waits, for whom, and the next command. It only reads.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Add what this branch's history shows since then: 30d, 2w, 3mo, or a date such as 2026-01-31
    #[arg(long, value_name = "TIME", value_parser = start_time)]
    since: Option<Timestamp>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    now: Waiting,
    history: Option<Past>,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::discover()?;
    let history = args
        .since
        .map(|start| Past::since(&repo, start))
        .transpose()?;
    let status = Status {
        now: Waiting::in_clone(&repo)?,
        history,
    };
    match args.format {
        Format::Human => print(&for_terminal(&status))?,
        Format::Json => print_json(&status)?,
        Format::Markdown => print_verbatim(&as_markdown(&status))?,
    }
    Ok(if status.now.errors.is_empty() {
        Exit::Passed
    } else {
        Exit::Undecided
    })
}

fn start_time(text: &str) -> Result<Timestamp> {
    let now = Timestamp::now();
    let start = match text.parse::<Date>() {
        Ok(date) => date.to_zoned_datetime(TimeZone::UTC),
        Err(_) => text
            .parse::<Span>()
            .and_then(|span| now.to_zoned_datetime(TimeZone::UTC).checked_sub(span.abs())),
    };
    let start = start
        .context("write a span such as 30d, or a date such as 2026-01-31")?
        .timestamp();
    ensure!(start <= now, "that is in the future");
    Ok(start)
}

fn heading(who: Who) -> &'static str {
    match who {
        Who::Person => "Waiting for a person",
        Who::Agent => "Waiting for an agent",
    }
}

fn title(item: &Item) -> String {
    let branch = item.branch.as_ref().map(|branch| format!(" on {branch}"));
    format!("{}{}: {}", item.kind, branch.unwrap_or_default(), item.what)
}

fn reason(item: &Item) -> String {
    match &item.by {
        Some(by) => format!("{by}: {}", item.reason),
        None => item.reason.clone(),
    }
}

fn for_terminal(status: &Status) -> String {
    let mut lines = Vec::new();
    for group in status.now.waiting.chunk_by(|a, b| a.who == b.who) {
        lines.push(format!("{}:", heading(group[0].who)));
        for item in group {
            lines.extend([
                format!("  {}", title(item)),
                format!("    {}", reason(item)),
                format!("    next: {}", item.next),
            ]);
        }
    }
    if lines.is_empty() && status.now.errors.is_empty() {
        lines.push("Nothing waits.".to_owned());
    }
    if let Some(past) = &status.history {
        lines.extend([String::new(), format!("Since {}:", past.since)]);
        lines.extend(
            figures(past)
                .into_iter()
                .map(|[name, value]| format!("  {name:<19}{value}")),
        );
        lines.extend(
            past.faults
                .iter()
                .take(MOST_FAULTS)
                .map(|fault| format!("  {fault}")),
        );
        lines.extend([
            String::new(),
            "Debt, in findings that would block if they were new:".to_owned(),
        ]);
        lines.extend(
            plot(past)
                .into_iter()
                .map(|[date, findings, bar]| format!("  {date} {findings:>6} {bar}")),
        );
    }
    let lines = lines
        .iter()
        .map(|line| format!("{}\n", printable(line.trim_end())));
    lines
        .chain(
            status
                .now
                .errors
                .iter()
                .map(|error| render_problem("error", error) + "\n"),
        )
        .collect()
}

fn as_markdown(status: &Status) -> String {
    let mut page = "## crucible-gate status\n".to_owned();
    for group in status.now.waiting.chunk_by(|a, b| a.who == b.who) {
        let rows = group
            .iter()
            .map(|item| vec![title(item), reason(item), item.next.clone()]);
        page += &markdown::table(heading(group[0].who), &["What", "Why", "Next"], rows);
    }
    if status.now.waiting.is_empty() && status.now.errors.is_empty() {
        page += "\nNothing waits.\n";
    }
    let errors = status
        .now
        .errors
        .iter()
        .map(|error| vec![error.message.clone(), error.help.clone()]);
    page += &markdown::table("Errors", &["Cause", "Next step"], errors);
    if let Some(past) = &status.history {
        let since = format!("Since {}", past.since);
        page += &markdown::table(
            &since,
            &["Measure", "Figure"],
            figures(past).into_iter().map(Vec::from),
        );
        page += &markdown::table(
            "Faults caught",
            &["Fault"],
            past.faults.iter().map(|fault| vec![fault.clone()]),
        );
        page += &markdown::table(
            "Debt",
            &["Date", "Findings", "Plot"],
            plot(past).into_iter().map(Vec::from),
        );
    }
    page
}

fn figures(past: &Past) -> Vec<[String; 2]> {
    let tally = |counts: &BTreeMap<String, usize>| {
        let parts: Vec<String> = counts
            .iter()
            .map(|(name, number)| format!("{name} {number}"))
            .collect();
        if parts.is_empty() {
            "none".to_owned()
        } else {
            parts.join(", ")
        }
    };
    let tokens = match past.reviews_with_tokens {
        0 => "none reported in this clone".to_owned(),
        known => format!(
            "{} in and {} out, for {} of this clone",
            past.input_tokens,
            past.output_tokens,
            count(known, "review")
        ),
    };
    let mut figures = vec![
        (
            "Reviews",
            format!("{}, in {}", past.reviews, count(past.rounds, "round")),
        ),
        ("Model calls", past.calls.to_string()),
        ("Tokens", tokens),
        (
            "Requests",
            format!(
                "{}, with {}",
                past.requests,
                count(past.refusals, "refusal")
            ),
        ),
        ("Waivers by rule", tally(&past.waivers_by_rule)),
        ("Waivers by person", tally(&past.waivers_by_person)),
    ];
    figures.extend(
        past.unread
            .iter()
            .map(|record| ("Not counted", record.clone())),
    );
    figures.push(("Faults caught", past.faults.len().to_string()));
    figures
        .into_iter()
        .map(|(name, value)| [name.to_owned(), value])
        .collect()
}

fn plot(past: &Past) -> Vec<[String; 3]> {
    let most = past
        .debt
        .iter()
        .map(|point| point.findings)
        .fold(PLOT_WIDTH, usize::max);
    let bar = |findings: usize| "█".repeat((findings * PLOT_WIDTH).div_ceil(most));
    past.debt
        .iter()
        .map(|point| {
            [
                point.date.clone(),
                point.findings.to_string(),
                bar(point.findings),
            ]
        })
        .collect()
}
