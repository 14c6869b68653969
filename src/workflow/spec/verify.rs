//! The record that the verifier's rulings and the gate's own test run make.

use anyhow::Result;

use super::local::{Began, VerifierInput};
use super::options::Options;
use super::records::{ItemRuling, TestRun, Verification};
use super::reply::{self, ItemStatus, ReplyItem, VerifierReply};
use super::state::SpecState;
use super::{examine, stage, test_command};
use crate::evidence;
use crate::evidence::edge::digest;
use crate::git::{FileChange, RepoPath};
use crate::running::Location;
use crate::running::parts::{Part, part_of};
use crate::text::printable;
use crate::workflow::StepResult;
use crate::workflow::binding::edges;
use crate::workflow::command::CommandOutcome;
use crate::workflow::layout::alters_code;

pub(super) fn conclude(
    state: &mut SpecState,
    examined: &VerifierInput,
    text: &str,
    agent: Option<&str>,
    options: &Options,
) -> Result<StepResult> {
    let mut reply = reply::rulings(text, &state.spec.document)?;
    for item in &mut reply.items {
        check_citation(state, item)?;
    }
    let files = examine::files_of(state, examined)?;
    state.close_turn()?;
    let again = format!("run `crucible-gate spec verify {}` again", state.name());
    if digest(&files) != examined.digest {
        return Ok(StepResult::refused(
            "the code changed while the verifier read it, so its reply is void",
            again,
        ));
    }
    if examined.audit.is_some() {
        return audit_result(state, &reply);
    }
    let command = test_command::needed(state, options)?;
    if let Some(refusal) = stage::refusal_if_unapproved(state)? {
        return Ok(refusal);
    }
    if let Some(refusal) = examine::refusal_if_tests_changed(state, &command, &files)? {
        return Ok(refusal);
    }
    (options.progress)(&format!("running {}", command.invocation().shown))?;
    let ran = command.run(
        &Location::plain(state.subject.repo.root()?),
        options.timeout_seconds,
    )?;
    if let Some(path) = edited_by_the_run(state)? {
        return Ok(StepResult::refused(
            format!("{path} changed while the tests ran"),
            format!("have git ignore what the tests write, and {again}"),
        ));
    }
    let (exit_status, tests) = match ran.outcome {
        CommandOutcome::Passed => (Some(0), "the tests pass".to_owned()),
        CommandOutcome::Failed(status) | CommandOutcome::NotLoaded(status) => {
            (Some(status), "the tests fail".to_owned())
        }
        CommandOutcome::Inconclusive(cause) => {
            (None, format!("the test run shows nothing ({cause})"))
        }
    };
    let run = TestRun {
        command: command.invocation(),
        exit_status,
    };
    let passed = record(state, &reply, agent, run, &files)?;
    let tally = format!(
        "{} of {} items are met, and {tests}",
        items_met(&reply),
        reply.items.len()
    );
    let mut result = if passed {
        StepResult::passed(format!("{}verified: {tally}", describe(&reply)))
    } else {
        StepResult::refused(
            format!("{}unmet-criterion: {tally}", describe(&reply)),
            format!(
                "mend the code, or run `crucible-gate spec implement {}`; then {again}",
                state.name()
            ),
        )
    };
    if exit_status != Some(0) {
        result.output = ran.tail;
    }
    result.details = details(&reply)?;
    state.note.open = !passed;
    state.note.began = Some(Began {
        at: examined.base.clone(),
    });
    state.note.report = Some(reply);
    Ok(result)
}

fn audit_result(state: &SpecState, reply: &VerifierReply) -> Result<StepResult> {
    let passed = items_met(reply) == reply.items.len();
    let help = if passed {
        "only `spec verify` without `--all` counts for the gate"
    } else {
        "mend the code, or correct the spec"
    };
    let message = format!(
        "{}audit of `{}`: no test was run and nothing was recorded",
        describe(reply),
        state.name()
    );
    Ok(StepResult {
        passed,
        details: details(reply)?,
        ..StepResult::refused(message, help)
    })
}

fn items_met(reply: &VerifierReply) -> usize {
    let items = reply.items.iter();
    items.filter(|item| item.status == ItemStatus::Met).count()
}

/// A source or test file that the run changed, so that it tested other content.
fn edited_by_the_run(state: &SpecState) -> Result<Option<RepoPath>> {
    let (repo, policy) = (state.subject.repo, &state.subject.policy);
    for file in repo.diff(&state.subject.change.target, &repo.snapshot_worktree()?)? {
        if alters_code(&file) && matches!(part_of(policy, &file.path), Part::Source | Part::Test) {
            return Ok(Some(file.path));
        }
    }
    Ok(None)
}

/// An item that is said to be met in a file that does not exist counts as unmet.
fn check_citation(state: &SpecState, item: &mut ReplyItem) -> Result<()> {
    let Some(cited) = item.path.take().filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let bare = cited
        .trim_start_matches("./")
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
        .strip_suffix(':');
    let name = bare
        .unwrap_or(cited.trim_start_matches("./"))
        .replace(".under-review", "");
    let (repo, change, path) = (
        state.subject.repo,
        &state.subject.change,
        RepoPath::new(name.as_str()),
    );
    if change.file(&path).is_some() || change.target_entry(repo, &path)?.is_some() {
        item.path = Some(name);
    } else if item.status == ItemStatus::Met {
        item.status = ItemStatus::Unmet;
        item.evidence = format!("the verifier cites {cited}, which does not exist");
    }
    Ok(())
}

/// Replaces the spec's uncommitted verifications, and says whether the new one passes.
fn record(
    state: &SpecState,
    reply: &VerifierReply,
    agent: Option<&str>,
    run: TestRun,
    files: &[FileChange],
) -> Result<bool> {
    let repo = state.subject.repo;
    let ruling = |item: &ReplyItem| ItemRuling {
        id: item.id.clone(),
        met: item.status == ItemStatus::Met,
        path: item.path.clone(),
        line: item.line,
    };
    let rulings = reply.items.iter().map(ruling).collect();
    let verification = Verification {
        spec: state.spec.pin.clone(),
        agent: agent.map(str::to_owned),
        rulings,
        run,
        files: edges(repo, files)?,
    };
    evidence::save(repo, &state.subject.policy, &verification)?;
    let older = state
        .subject
        .added::<Verification>()
        .into_iter()
        .filter(|stored| stored.record.spec.name == state.name());
    evidence::remove(repo, &older.map(|stored| stored.path).collect::<Vec<_>>())?;
    Ok(verification.passes(&state.spec.document))
}

fn details(reply: &VerifierReply) -> Result<serde_json::Map<String, serde_json::Value>> {
    Ok(serde_json::from_value(serde_json::to_value(reply)?)?)
}

/// One line for each ruling and each remark.
pub fn describe(reply: &VerifierReply) -> String {
    let ruling = |item: &ReplyItem| {
        let status = if item.status == ItemStatus::Met {
            "met"
        } else {
            "UNMET"
        };
        let line = item.line.map(|line| format!(":{line}")).unwrap_or_default();
        let place = item
            .path
            .as_ref()
            .map(|path| format!(" ({path}{line})"))
            .unwrap_or_default();
        format!("{} {status}{place}: {}", item.id, item.evidence)
    };
    let lists = [
        ("risk", &reply.risks),
        ("debt", &reply.debt),
        ("out of scope", &reply.out_of_scope),
    ];
    let remarks = lists
        .into_iter()
        .flat_map(|(label, list)| list.iter().map(move |remark| format!("{label}: {remark}")));
    reply
        .items
        .iter()
        .map(ruling)
        .chain(remarks)
        .map(|line| format!("  {}\n", printable(&line)))
        .collect()
}
