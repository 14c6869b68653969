//! When the agent says "done": refuses while the scan or a required proof fails, but never for ever.

use anyhow::Result;

use super::payload::Stop;
use super::reply::Decision;
use super::{Gates, feedback};
use crate::files::{read_if_present, remove_if_present, write_atomic};
use crate::git::Repo;
use crate::report::{Finding, Gate};
use crate::text::hash_parts;

const MOST_REFUSALS: usize = 3;
const CALL_FOR_HELP: &str = "NEEDS A PERSON";

pub(super) fn on_stop(repo: &Repo, session: &str, stop: &Stop, gates: &Gates) -> Result<Decision> {
    let mut report = (gates.check_worktree)(repo, &[Gate::Scan, Gate::Proof]);
    report.findings.retain(Finding::blocks);
    // One line for each refusal in a row, with a hash of what was wrong.
    let log = repo
        .state_dir("stops")
        .join(hash_parts([session, &repo.worktree_name()]));
    if report.findings.is_empty() && report.errors.is_empty() {
        remove_if_present(&log)?;
        return Ok(Decision::Nothing);
    }
    let problems = feedback::list(&report);
    let earlier =
        String::from_utf8_lossy(&read_if_present(&log, 4096)?.unwrap_or_default()).into_owned();
    let mut refusals: Vec<&str> = earlier
        .lines()
        .filter(|_| stop.repeated != Some(false))
        .collect();
    let now = hash_parts([&problems]);
    if !should_refuse(stop, &refusals, &now) {
        remove_if_present(&log)?;
        return Ok(Decision::HandOver(format!(
            "crucible-gate: the agent stopped, and this still needs a person:\n{problems}"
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
fn should_refuse(stop: &Stop, refusals: &[&str], now: &str) -> bool {
    let starts_a_call = |line: &str| {
        line.trim_start_matches(['*', '#', '`', '_', ' '])
            .starts_with(CALL_FOR_HELP)
    };
    let lost_count = stop.repeated == Some(true) && refusals.is_empty();
    let is_stuck = refusals.contains(&now) || refusals.len() >= MOST_REFUSALS;
    !(stop.last_message.lines().any(starts_a_call) || lost_count || is_stuck)
}
