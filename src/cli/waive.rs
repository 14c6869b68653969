//! `crucible-gate waive`

use anyhow::Result;
use serde_json::json;

use super::output::{Exit, Output};
use super::scope::ScopeArgs;
use super::waive_waiting;
use crate::evidence::{self, Subject, Waiver, WaiverRequest, person};
use crate::gate::{self, Wanted};
use crate::git::Repo;
use crate::policy::{Requests, Waivers};
use crate::report::Finding;
use crate::text::{count, printable};

const EXAMPLES: &str = "\
Examples:
  crucible-gate waive 3f9a1c07d2b84e65a0c1 --request --reason 'the stubs lack this overload'
  crucible-gate waive    Grant, refuse or skip each request that waits
  crucible-gate waive 3f9a1c07d2b84e65a0c1 --reason 'the linter misreads this macro'
  crucible-gate waive --change --reason 'emergency revert'";

/// Let one finding, or one exact change, through. Anyone may ask; a person decides.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("what").requires("reason"), mut_group("scope", |scope| scope.requires("what")))]
pub struct Args {
    /// The fingerprint that `check` shows for the finding
    #[arg(value_name = "FINGERPRINT", group = "what")]
    fingerprints: Vec<String>,
    /// Waive the exact content of the whole change
    #[arg(long, group = "what")]
    change: bool,
    /// Why. Every report that the waiver affects shows it
    #[arg(long, value_name = "TEXT", value_parser = not_blank, requires = "what")]
    reason: Option<String>,
    /// Only ask a person to waive it. This needs no terminal
    #[arg(long, requires = "what")]
    request: bool,
    /// Confirm without a terminal, where the policy has `waivers = "anywhere"`
    #[arg(long, requires = "what")]
    yes: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::discover()?;
    let Some(reason) = &args.reason else {
        return waive_waiting::run(&repo, args.output);
    };
    let wanted = if args.change {
        Wanted::WholeChange
    } else {
        Wanted::Findings(&args.fingerprints)
    };
    let (subject, findings) = gate::to_waive(&repo, args.scope.request()?, wanted)?;
    let change = if args.change {
        subject.files.clone()
    } else {
        Vec::new()
    };

    if args.request {
        let request = WaiverRequest::new(reason, person::name(&repo)?, &findings, change);
        return ask(&subject, &request, &findings, args.output);
    }
    let mut question: String = findings.iter().map(listed).collect();
    question += &match change.len() {
        0 => format!("Waive {}?", count(findings.len(), "finding")),
        files => format!(
            "Waive {} ({}) as a whole?",
            subject.change.scope.description,
            count(files, "file")
        ),
    };
    let Some(confirmed) = person::confirm(&subject.policy, args.yes, &question)? else {
        args.output.emit(&json!({ "status": "declined" }), || {
            "nothing was waived".to_owned()
        })?;
        return Ok(Exit::Refused);
    };
    let waiver = Waiver::new(reason, person::name(&repo)?, confirmed, &findings, change);
    let record = evidence::save(&repo, &subject.policy, &waiver)?.to_string();
    let result = json!({ "status": "waived", "record": record, "findings": findings });
    args.output.emit(&result, || {
        format!("waived; commit the staged record with the change: {record}")
    })?;
    Ok(Exit::Passed)
}

fn ask(
    subject: &Subject,
    request: &WaiverRequest,
    findings: &[Finding],
    output: Output,
) -> Result<Exit> {
    if subject.policy.waivers == Waivers::Off {
        return Err(gate::waivers_are_off());
    }
    let record = evidence::save(subject.repo, &subject.policy, request)?.to_string();
    let next = match subject.policy.requests {
        Requests::Defer => {
            "Commit it with the change, and go on. A pull request stays red until a person runs `crucible-gate waive`."
        }
        Requests::Hold => {
            "The finding blocks until a person runs `crucible-gate waive` in this clone. Tell the user."
        }
    };
    let result = json!({ "status": "requested", "record": record, "findings": findings });
    output.emit(&result, || {
        format!("the request is staged: {record}\n{next}")
    })?;
    Ok(Exit::Passed)
}

fn listed(finding: &Finding) -> String {
    format!("  {}\n", printable(&finding.in_a_line()))
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        Err("say why, in a few words")
    } else {
        Ok(text.to_owned())
    }
}
