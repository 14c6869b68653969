//! `crucible-gate explain`

use std::collections::BTreeMap;

use anyhow::Result;

use super::output::{Exit, Output};
use crate::error::fault;
use crate::gate;
use crate::git::Repo;
use crate::scan::catalog::{self, Explanation, Illustration};
use crate::text::nearest;

const EXAMPLES: &str = "\
Examples:
  crucible-gate explain swallowed-error
  crucible-gate explain unwrapped-error --language go";
const WIDTH: usize = 100;

/// Say why a rule exists, with a bad and a good example
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The name of any finding, such as swallowed-error or missing-verdict
    rule: String,
    /// The language of the example [default: the one with most files in this repository]
    #[arg(long, visible_alias = "lang", value_name = "NAME")]
    language: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    if let Some(rule) = gate::catalog::RULES
        .iter()
        .find(|rule| rule.id == args.rule)
    {
        let (why, fix) = (
            wrapped(rule.why, "", ""),
            wrapped(rule.fix, "Fix: ", "     "),
        );
        args.output.emit(rule, || {
            format!("{}: {}\n\n{why}\n{fix}", rule.id, rule.summary)
        })?;
        return Ok(Exit::Passed);
    }
    let mut rule = find_rule(&args.rule)?;
    let language = match &args.language {
        Some(typed) => Some(typed_language(&rule, typed)?),
        None => usual_language(&rule)?,
    };
    rule.examples
        .retain(|example| Some(example.language) == language);
    args.output.emit(&rule, || page(&rule))?;
    Ok(Exit::Passed)
}

fn find_rule(typed: &str) -> Result<Explanation> {
    let rules = catalog::explanations();
    let of_gates = gate::catalog::RULES.iter().map(|rule| rule.id);
    let next_step = match nearest(typed, rules.iter().map(|rule| rule.id).chain(of_gates)) {
        Some(near) => {
            format!("did you mean `{near}`? `crucible-gate rules` lists the scan's rules")
        }
        None => {
            "give the name in a finding's brackets; `crucible-gate rules` lists the scan's rules"
                .to_owned()
        }
    };
    rules
        .into_iter()
        .find(|rule| rule.id == typed)
        .ok_or_else(|| fault(format!("there is no rule `{typed}`"), next_step))
}

fn typed_language(rule: &Explanation, typed: &str) -> Result<&'static str> {
    let wanted = catalog::language_called(typed).unwrap_or(typed);
    let mut known: Vec<&'static str> = rule
        .examples
        .iter()
        .map(|example| example.language)
        .collect();
    known.dedup();
    let found = known.iter().copied().find(|language| *language == wanted);
    found.ok_or_else(|| {
        fault(
            format!("{} has no example in `{typed}`", rule.id),
            format!("choose one of: {}", known.join(", ")),
        )
    })
}

/// Of the languages that have an example, the one with most files here; the first on a tie.
fn usual_language(rule: &Explanation) -> Result<Option<&'static str>> {
    let mut files: BTreeMap<&str, usize> = BTreeMap::new();
    let repo = Repo::find()?.filter(|repo| repo.root().is_ok());
    for path in repo
        .map(|repo| repo.worktree_paths())
        .transpose()?
        .unwrap_or_default()
    {
        if let Some(language) = catalog::language_of(&path.to_str_lossy()) {
            *files.entry(language).or_default() += 1;
        }
    }
    Ok(rule
        .examples
        .iter()
        .rev()
        .map(|example| example.language)
        .max_by_key(|language| files.get(language)))
}

fn page(rule: &Explanation) -> String {
    let mut text = format!(
        "{}: {}\n\n{}",
        rule.id,
        rule.summary,
        wrapped(rule.why, "", "")
    );
    for (title, items) in [
        ("Errors", rule.errors),
        ("Warnings", rule.warnings),
        ("No finding", rule.passes),
    ] {
        if !items.is_empty() {
            text += &format!(
                "\n{title}:\n{}",
                items
                    .iter()
                    .map(|item| wrapped(item, "  - ", "    "))
                    .collect::<String>()
            );
        }
    }
    for Illustration {
        language,
        fix,
        bad,
        good,
    } in &rule.examples
    {
        let [bad, good] = [bad, good].map(|code| {
            code.lines()
                .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
                .collect::<String>()
        });
        text += &format!(
            "\nBad ({language}):\n{bad}\nGood:\n{good}\n{}",
            wrapped(fix, "Fix: ", "     ")
        );
    }
    text
}

fn wrapped(text: &str, first: &str, later: &str) -> String {
    let (mut lines, mut line) = (String::new(), first.to_owned());
    for word in text.split_whitespace() {
        if line.len() + word.len() > WIDTH {
            lines += std::mem::replace(&mut line, later.to_owned()).trim_end();
            lines.push('\n');
        }
        line += word;
        line.push(' ');
    }
    lines + line.trim_end() + "\n"
}

#[test]
fn the_guide_for_the_blocked_has_every_finding() {
    let guide = include_str!("../../docs/guides/blocked.md");
    let of_gates = gate::catalog::RULES.iter().map(|rule| rule.id);
    for id in catalog::explanations()
        .iter()
        .map(|rule| rule.id)
        .chain(of_gates)
    {
        assert!(guide.contains(&format!("`{id}`")), "{id} is missing");
    }
}
