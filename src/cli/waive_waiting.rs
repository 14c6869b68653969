//! `crucible-gate waive` with no finding: a person goes through what waits.

use std::io::IsTerminal;

use anyhow::Result;
use serde_json::json;

use super::output::{Exit, Output, tell};
use crate::error::{Problem, fault};
use crate::evidence::{Envelope, person};
use crate::git::Repo;
use crate::overview::pending::{self, Pending};
use crate::overview::{calls, settle};
use crate::report::{Finding, render_findings, render_problem};
use crate::text::{count, printable};

pub fn run(repo: &Repo, output: Output) -> Result<Exit> {
    if !std::io::stdin().is_terminal() {
        return Err(fault(
            "a person must answer the requests, but there is no terminal",
            "ask a person to run this command at a terminal; `crucible-gate status` lists what waits",
        ));
    }
    let others = repo.other_work_trees()?;
    let work_trees = pending::work_trees(repo, &others);
    let (mut asked, mut records, mut next) = (0, Vec::new(), Vec::new());
    for inbox in pending::inboxes(repo, &work_trees)? {
        let mut answers = Vec::new();
        for pending in inbox
            .requests
            .iter()
            .filter(|pending| pending.refusal.is_none())
        {
            asked += 1;
            show(&inbox.name, pending)?;
            answers.extend(ask(repo, pending)?);
        }
        if answers.is_empty() {
            continue;
        }
        settle::deliver(repo, &inbox, &answers)?;
        records.extend(answers.iter().map(|answer| answer.path().to_string()));
        next.push(match &inbox.branch {
            Some(landing) => landing.push.clone(),
            None => format!("commit the staged answers with the work on {}", inbox.name),
        });
    }
    for call in calls::all(repo)? {
        asked += 1;
        let question = format!(
            "An agent stopped on {}: {}",
            call.branch.as_deref().unwrap_or("HEAD"),
            call.reason
        );
        if person::agrees(&format!("{}\nDismiss this?", printable(&question)))? {
            calls::dismiss(repo, &call)?;
        }
    }
    output.emit(&json!({ "records": records, "next": next }), || {
        if asked == 0 {
            return "nothing waits for a person; `git fetch` brings the requests of other branches"
                .to_owned();
        }
        let steps: String = next
            .iter()
            .map(|step| format!("Next: {}\n", printable(step)))
            .collect();
        format!("answered {}\n{steps}", count(records.len(), "request"))
    })?;
    Ok(Exit::Passed)
}

fn show(branch: &str, pending: &Pending) -> Result<()> {
    let request = &pending.request.record;
    // The help is for the author, and its last line repeats the request.
    let own_help = |finding: &Finding| Finding {
        help: finding.help.lines().next().unwrap_or_default().to_owned(),
        ..finding.clone()
    };
    let mut text = render_findings(&pending.findings.iter().map(own_help).collect::<Vec<_>>());
    if pending.is_whole {
        text += "A grant lets the whole change to these files through:\n";
        for file in &request.change {
            text += &format!("  {}\n", printable(&file.path.to_string()));
        }
    }
    let asks = format!("On {branch}, {} asks: {}", request.by, request.reason);
    tell(&(text + &printable(&asks)))
}

/// `None` for a skip. A refusal that cannot be saved, as with no reason, is asked for again, so that earlier answers are not lost.
fn ask(repo: &Repo, pending: &Pending) -> Result<Option<Envelope>> {
    loop {
        let choice = person::ask("Grant, refuse or skip? [g/r/S]")?.unwrap_or_default();
        let answer = match choice.to_lowercase().as_str() {
            "g" | "grant" | "y" | "yes" => settle::grant(repo, pending),
            "r" | "refuse" => {
                settle::refuse(repo, pending, &person::ask("Why?")?.unwrap_or_default())
            }
            "" | "s" | "skip" => return Ok(None),
            _ => continue,
        };
        match answer {
            Ok(answer) => return Ok(Some(answer)),
            Err(error) => tell(&render_problem("error", &Problem::from(&error)))?,
        }
    }
}
