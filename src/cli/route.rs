//! `route`: the next step for a sentence.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::output::{Exit, Output};
use crate::error::fault;
use crate::files::read_input;
use crate::git::Repo;
use crate::policy::InForce;
use crate::route::{Candidate, Decision, Doubt, MAX_TEXT, Router};
use crate::text::{decode, printable};

const EXAMPLES: &str = "\
Examples:
  crucible-gate route \"the checkout test fails intermittently\"
  crucible-gate route \"quiero añadir un modo oscuro\" --format json

It matches words and understands nothing. Exit status 1 means that it abstains.";

/// Name the next step for a sentence in English or Spanish
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The sentence; `-` reads it from stdin
    #[arg(required = true, value_name = "TEXT")]
    text: Vec<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut text = args.text.join(" ");
    if text == "-" {
        text = decode(&read_input(Path::new("-"), MAX_TEXT as u64)?)?.into_owned();
    }
    if text.len() > MAX_TEXT {
        let cause = format!(
            "the text is {} bytes long, and the limit is {MAX_TEXT}",
            text.len()
        );
        return Err(fault(
            cause,
            "pass the one sentence that says what you want",
        ));
    }
    // Advice is no gate, so a phrase counts as soon as it is saved.
    let repo = Repo::find()?;
    let in_force = match &repo {
        Some(repo) => repo
            .root()
            .map_or_else(|_| InForce::at_head(repo), InForce::in_folder)?,
        None => InForce::in_folder(Path::new("."))?,
    };
    let decision = Router::new(&in_force.policy.route)?.route(&text);
    let chosen = decision
        .candidates
        .first()
        .filter(|_| decision.answer.is_ok());
    let result = json!({
        "route": chosen.map(|best| best.route),
        "command": chosen.map(|best| best.route.command()),
        "words": chosen.map_or(&[][..], |best| &best.words),
        "reason": decision.answer.err(),
        "candidates": decision.candidates,
    });
    args.output.emit(&result, || match chosen {
        Some(best) => answer(best),
        None => abstention(&decision),
    })?;
    Ok(Exit::passed_if(chosen.is_some()))
}

fn answer(best: &Candidate) -> String {
    let route = best.route;
    format!(
        "{}: {}\n  words: {}\n  next: {}",
        route.name(),
        route.purpose(),
        quoted(best),
        route.command()
    )
}

fn abstention(decision: &Decision) -> String {
    let why = match decision.answer {
        Err(Doubt::Tie) => "the words point more than one way",
        Err(Doubt::WeakEvidence) => "the words are too weak to decide",
        Err(Doubt::OffTopic) => "this looks like something that no route serves",
        Err(Doubt::NoEvidence) | Ok(_) => "no word points to one",
    };
    let mut text = format!("no route: {why}. Rephrase it, or choose:");
    for candidate in &decision.candidates {
        let route = candidate.route;
        let words = if candidate.words.is_empty() {
            String::new()
        } else {
            format!(" ({})", quoted(candidate))
        };
        text += &format!(
            "\n  {:<10} {}{words}\n  {:<10} {}",
            route.name(),
            route.purpose(),
            "",
            route.command()
        );
    }
    text
}

fn quoted(candidate: &Candidate) -> String {
    let words: Vec<_> = candidate
        .words
        .iter()
        .map(|words| format!("\"{}\"", printable(words)))
        .collect();
    words.join(", ")
}
