//! When the agent says "done": refuses while the scan or a required proof fails, but never for ever.

use anyhow::Result;
use tracing::debug;

use super::feedback;
use super::payload::Stop;
use super::reply::Decision;
use crate::files::{read_if_present, remove_if_present, write_atomic};
use crate::git::Repo;
use crate::overview::calls;
use crate::report::Gate;
use crate::text::{count, hash_parts, printable};

const MOST_REFUSALS: usize = 3;
const CALL_FOR_HELP: &str = "NEEDS A PERSON";

pub(super) fn on_stop(repo: &Repo, session: &str, stop: &Stop) -> Result<Decision> {
    let mut report = feedback::check_work_tree(repo, &[Gate::Scan, Gate::Proof]);
    let call = call_for_help(&stop.last_message);
    calls::keep(repo, session, call.as_deref())?;
    let waiting = report
        .findings
        .iter()
        .filter(|finding| finding.awaits_a_person())
        .count();
    report
        .findings
        .retain(|finding| finding.blocks() && !finding.awaits_a_person());
    report
        .findings
        .extend(feedback::refused_on_this_branch(repo)?);
    let said = call
        .as_ref()
        .map(|reason| format!("It says: {}\n", printable(reason)))
        .unwrap_or_default();
    // One line for each refusal in a row, with a hash of what was wrong.
    let log = repo
        .state_dir("stops")
        .join(hash_parts([session, &repo.worktree_name()]));
    if report.findings.is_empty() && report.errors.is_empty() {
        remove_if_present(&log)?;
        return Ok(match waiting {
            0 => Decision::Nothing,
            _ => Decision::HandOver(format!(
                "crucible-gate: the agent asks a person to waive {}: run `crucible-gate waive`.\n{said}",
                count(waiting, "finding")
            )),
        });
    }
    let problems = feedback::list(&report);
    let earlier =
        String::from_utf8_lossy(&read_if_present(&log, 4096)?.unwrap_or_default()).into_owned();
    let mut refusals: Vec<&str> = earlier.lines().collect();
    if stop.repeated == Some(false) {
        refusals.clear();
    }
    let now = hash_parts([&problems]);
    if let Some(reason) = reason_to_let_go(stop, call.is_some(), &refusals, &now) {
        debug!("the agent may stop, because {reason}");
        remove_if_present(&log)?;
        return Ok(Decision::HandOver(format!(
            "crucible-gate: the agent stopped, and this still needs a person:\n{problems}{said}"
        )));
    }
    refusals.push(&now);
    write_atomic(&log, refusals.join("\n").as_bytes())?;
    Ok(Decision::KeepWorking(format!(
        "crucible-gate: the work is not done. Fix the cause of each of these, without hiding it:\n{problems}\
         If you cannot, or the gate is wrong, change nothing more and end with a line that starts \
         `{CALL_FOR_HELP}:` and says why."
    )))
}

/// A second refusal helps only while the first led to some change.
fn reason_to_let_go(
    stop: &Stop,
    calls_for_help: bool,
    refusals: &[&str],
    now: &str,
) -> Option<&'static str> {
    if calls_for_help {
        Some("it asks for a person")
    } else if stop.repeated == Some(true) && refusals.is_empty() {
        Some("it was refused before, and the count of refusals is lost")
    } else if refusals.contains(&now) {
        Some("it was refused for the same findings before")
    } else if refusals.len() >= MOST_REFUSALS {
        Some("the limit on refusals in a row is reached")
    } else {
        None
    }
}

/// The reason, which runs to the end of the message.
///
/// - `**NEEDS A PERSON:** the key is missing` gives `the key is missing`.
/// - `Nothing here NEEDS A PERSON` is no call.
fn call_for_help(message: &str) -> Option<String> {
    const MARKUP: [char; 6] = ['*', '#', '`', '_', ' ', ':'];
    let mut lines = message.lines();
    let first =
        lines.find_map(|line| line.trim_start_matches(MARKUP).strip_prefix(CALL_FOR_HELP))?;
    let words = first
        .trim_start_matches(['*', '_', ' ', ':'])
        .split_whitespace()
        .chain(lines.flat_map(str::split_whitespace));
    Some(words.collect::<Vec<_>>().join(" "))
}
