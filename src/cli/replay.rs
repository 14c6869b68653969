//! `crucible-gate replay`

use std::collections::BTreeMap;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{Exit, Output};
use crate::error::fault;
use crate::git::Repo;
use crate::overview::replay::{self, Blocked, Replay};
use crate::text::{count, printable};

const EXAMPLES: &str = "\
Examples:
  crucible-gate replay
  crucible-gate replay -n 50 origin/main --format json";
const SAMPLES_OF_A_RULE: usize = 3;
const SAMPLE_CHARS: usize = 100;

/// Show what the scan would have done to past commits. It needs no set-up, and only reads.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The newest commit
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,
    /// How many commits to scan; merges are left out
    #[arg(short = 'n', long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    commits: u32,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::discover()?;
    let steps = repo.plain_steps_before(&repo.commit(&args.revision)?, args.commits as usize)?;
    if steps.is_empty() {
        return Err(fault(
            format!(
                "{} has no commit with a parent in this clone",
                args.revision
            ),
            "run `git fetch --unshallow` if the clone is shallow; `crucible-gate check --all` scans the files as they are",
        ));
    }
    let bar = ProgressBar::new(steps.len() as u64);
    bar.set_style(ProgressStyle::with_template(
        "replaying {wide_bar} {pos}/{len} commits",
    )?);
    let replay = replay::run(&repo, &steps, &|| bar.inc(1));
    bar.finish_and_clear();
    let replay = replay?;
    args.output.emit(&replay, || {
        let lines = [
            samples(&replay),
            table(&replay),
            suggestions(&replay),
            summary(&replay),
        ]
        .concat();
        lines
            .iter()
            .map(|line| format!("{}\n", printable(line)))
            .collect()
    })?;
    Ok(Exit::Passed)
}

/// Each from another commit, so that one large commit does not supply them all.
fn samples(replay: &Replay) -> Vec<String> {
    let mut lines = Vec::new();
    for rule in replay.rules.keys() {
        let mut found: Vec<&Blocked> = replay
            .findings
            .iter()
            .filter(|blocked| blocked.finding.rule == *rule)
            .collect();
        found.dedup_by_key(|blocked| blocked.commit.clone());
        for Blocked { commit, finding } in found.into_iter().take(SAMPLES_OF_A_RULE) {
            let message = finding.message.lines().next().unwrap_or_default();
            lines.push(format!(
                "{} {}: {rule}: {message}",
                commit.short(),
                finding.place()
            ));
            if let Some(source) = &finding.source_line {
                lines.push(format!(
                    "    {}",
                    source.trim().chars().take(SAMPLE_CHARS).collect::<String>()
                ));
            }
        }
    }
    paragraph(lines)
}

fn table(replay: &Replay) -> Vec<String> {
    if replay.rules.is_empty() {
        return Vec::new();
    }
    let mut rules: Vec<_> = replay.rules.iter().collect();
    rules.sort_by_key(|(_, count)| std::cmp::Reverse(count.commits));
    let mut lines = vec![format!("{:<16} Commits blocked  Errors  Warnings", "Rule")];
    for (rule, count) in rules {
        lines.push(format!(
            "{rule:<16} {:>15}  {:>6}  {:>8}",
            count.commits, count.errors, count.warnings
        ));
    }
    paragraph(lines)
}

fn suggestions(replay: &Replay) -> Vec<String> {
    let setting = |key: &str, values: &BTreeMap<String, usize>| {
        let list = toml::Value::from(values.keys().cloned().collect::<Vec<_>>());
        format!(
            "  {key} = {list}  # concerns {}",
            count(values.values().sum(), "finding")
        )
    };
    let (exclude, allow) = (&replay.suggestions.exclude, &replay.suggestions.allow);
    let mut lines = Vec::new();
    if !exclude.is_empty() {
        lines.push(setting("exclude", exclude));
    }
    if !allow.is_empty() {
        lines.extend(["  [scan]".to_owned(), setting("allow", allow)]);
    }
    if !lines.is_empty() {
        lines.insert(0, "Lines worth considering for crucible.toml:".to_owned());
    }
    paragraph(lines)
}

fn summary(replay: &Replay) -> Vec<String> {
    let mut lines: Vec<String> = replay
        .undecided
        .iter()
        .map(|cause| format!("could not decide on {cause}"))
        .collect();
    lines.push(format!(
        "The scan would have blocked {} of {}.",
        replay.blocked,
        count(replay.commits, "commit")
    ));
    lines
}

fn paragraph(mut lines: Vec<String>) -> Vec<String> {
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines
}
