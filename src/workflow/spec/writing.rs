//! Brings a writing role's work back: only what it may write, and never over the user's own.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::file;
use super::local::Turn;
use super::options::Options;
use super::reply;
use super::role::Role;
use super::state::SpecState;
use super::{red, stage, test_command};
use crate::agents::{self, Content, Edit, Sandbox};
use crate::git::RepoPath;
use crate::running::parts::{Part, part_of};
use crate::text::{count, mask_secrets, name_some, sha256_hex};
use crate::workflow::StepResult;
use crate::workflow::command::TestCommand;

#[derive(Default)]
struct SortedEdits {
    accepted: Vec<Edit>,
    rejected: Vec<RepoPath>,
    /// Edited by the user too, after the role got its copy.
    overtaken: Vec<RepoPath>,
}

pub(super) fn take_work(
    state: &mut SpecState,
    turn: &Turn,
    text: &str,
    options: &Options,
) -> Result<StepResult> {
    let role = turn.packet.role;
    let reply = if role == Role::Refiner {
        reply::WriterReply::default()
    } else {
        reply::writer(text)?
    };
    if let Some(reason) = reply.spec_wrong {
        state.note.flag = Some(mask_secrets(&reason));
        state.close_turn()?;
        let cause = format!(
            "the {} flagged the spec as wrong, which needs a person: {}",
            role.name(),
            state.flag().unwrap_or_default()
        );
        return Ok(StepResult::refused(cause, stage::next_step(state)?));
    }
    let SortedEdits {
        accepted,
        rejected,
        overtaken,
    } = sort_edits(state, turn)?;
    if let Some(refusal) = protect_own_work(state, turn, &accepted, &overtaken)? {
        return Ok(refusal);
    }
    agents::apply(state.subject.repo, &accepted)?;
    let mut written: Vec<_> = accepted.iter().map(|edit| edit.path.clone()).collect();
    if role == Role::Refiner
        && written.is_empty()
        && let Some(spec) = reply::spec_text(&agents::reply::ReplyText::read(text)?)
    {
        file::write(state.subject.repo, &state.spec.pin.path, &spec)?;
        written.push(state.spec.pin.path.clone());
    }
    if !written.is_empty() {
        state
            .note
            .written
            .retain(|(path, _)| !written.contains(path));
        state.note.written.extend(
            accepted
                .iter()
                .filter_map(|edit| Some((edit.path.clone(), hash(&edit.new)?))),
        );
        state.note.finished = Some((role, state.spec.pin.sha256.clone()));
        if role == Role::TestWriter && test_command::known(state, None).is_none() {
            state.note.command = TestCommand::at_top(&reply.command);
        }
    }
    state.close_turn()?;
    let result = summary(role, &written, &rejected);
    if role != Role::TestWriter || !result.passed {
        return Ok(result);
    }
    state.sync()?;
    let red = red::record_failing_tests(state, options)?;
    Ok(StepResult {
        message: format!("{}\n{}", result.message, red.message),
        ..red
    })
}

/// The folder is compared with the work tree as it is now, so the user's own edits since must be told apart.
fn sort_edits(state: &SpecState, turn: &Turn) -> Result<SortedEdits> {
    let (repo, role, scope) = (state.subject.repo, turn.packet.role, state.role_scope());
    let sandbox = Sandbox::reopen(
        repo,
        &state.subject.change.target,
        |path| role.sees(&scope, path),
        &turn.packet.folder,
    )?;
    let given: HashMap<_, _> = turn
        .given
        .iter()
        .map(|(path, sha256)| (path, sha256))
        .collect();
    let mut sorted = SortedEdits::default();
    for edit in sandbox.edits(repo)? {
        let was = given.get(&edit.path).map(|sha256| (*sha256).clone());
        let user_edited = hash(&edit.old) != was;
        if part_of(scope.policy, &edit.path) == Part::Litter
            || (user_edited && hash(&edit.new) == was)
        {
            continue;
        }
        tracing::debug!(
            "the {} changed {}; the user did too: {user_edited}",
            role.name(),
            edit.path
        );
        match (role.may_write(&scope, &edit.path), user_edited) {
            (false, _) => sorted.rejected.push(edit.path),
            (true, true) => sorted.overtaken.push(edit.path),
            (true, false) => sorted.accepted.push(edit),
        }
    }
    Ok(sorted)
}

/// The turn stays open, so that the role's work is not lost either.
fn protect_own_work(
    state: &SpecState,
    turn: &Turn,
    edits: &[Edit],
    overtaken: &[RepoPath],
) -> Result<Option<StepResult>> {
    let (repo, role) = (state.subject.repo, turn.packet.role);
    let kept = format!(
        "the {}'s work is kept in {}",
        role.name(),
        turn.packet.folder.display()
    );
    if !overtaken.is_empty() {
        let cause = format!(
            "you edited {} while the {} did, so nothing was applied",
            name_some(overtaken),
            role.name()
        );
        return Ok(Some(StepResult::refused(
            cause,
            format!("{kept}; merge it by hand, or run the step again"),
        )));
    }
    // Rewriting the draft is what a refiner is for.
    if role == Role::Refiner {
        return Ok(None);
    }
    let unstaged: HashSet<_> = repo
        .diff(&repo.snapshot_index(), &state.subject.change.target)?
        .into_iter()
        .map(|file| file.path)
        .collect();
    let mut unsaved = Vec::new();
    for edit in edits {
        let gate_wrote_it = hash(&edit.old)
            .is_some_and(|old| state.note.written.contains(&(edit.path.clone(), old)));
        if unstaged.contains(&edit.path) && !gate_wrote_it {
            unsaved.push(&edit.path);
        }
    }
    if unsaved.is_empty() {
        return Ok(None);
    }
    let submit = format!(
        "echo done | crucible-gate spec submit {} --role {} -",
        state.name(),
        role.name()
    );
    let cause = format!(
        "the {}'s edits would overwrite your unsaved work in {}, so nothing was applied",
        role.name(),
        name_some(&unsaved)
    );
    let help = format!("{kept}; `git add` or commit yours, then run `{submit}`");
    Ok(Some(StepResult::refused(cause, help)))
}

fn hash(content: &Option<Content>) -> Option<String> {
    content.as_ref().map(|content| sha256_hex(&content.bytes))
}

fn summary(role: Role, written: &[RepoPath], rejected: &[RepoPath]) -> StepResult {
    let wrote = match written.len() {
        0 => format!("the {} wrote nothing that it may write", role.name()),
        files => format!(
            "the {} wrote {}: {}",
            role.name(),
            count(files, "file"),
            name_some(written)
        ),
    };
    if !rejected.is_empty() {
        let cause = format!(
            "{wrote}\nrejected its edits to {}: it may change only {}",
            name_some(rejected),
            role.writable()
        );
        StepResult::refused(
            cause,
            "read what it did write, then go on or run the step again",
        )
    } else if written.is_empty() {
        StepResult::refused(
            wrote,
            "run the step again; its work belongs in the folder that it is given",
        )
    } else {
        StepResult::passed(wrote)
    }
}
