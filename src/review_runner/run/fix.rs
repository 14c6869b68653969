//! The developer's turn: it edits a copy, and the gate brings back only a fix that keeps the rules.

use anyhow::Result;

use super::underway::{Run, cost_of, is_shown, reader};
use crate::agents::{self, Agent, Edit, Question, Sandbox};
use crate::error::{Problem, fault};
use crate::git::{RepoPath, ScopeKind};
use crate::review::reply::{parse_fix, schema_for};
use crate::review::{FixReply, Role};
use crate::review_runner::fixes::{ensure_declared, record_fix, settle_witnesses};
use crate::review_runner::packet::prompt;
use crate::text::count;

pub fn fix(run: &mut Run, position: usize, agent: &Agent) -> Result<()> {
    let heading = run.heading(position, Role::Developer, agent);
    run.review.session.make_current(position);
    let (review, repo) = (&run.review, run.review.subject.repo);
    (review.progress)(&format!("{heading}: fixing"))?;
    let pass = review.pass(position);
    let is_given = |path: &RepoPath| pass.holds(path) || (agent.sees_files() && is_shown(path));
    let sandbox = Sandbox::for_writing(repo, &review.subject.change.target, is_given)?;
    let (prompt, schema) = (
        prompt(review, position, Role::Developer, reader(agent))?,
        schema_for(Role::Developer),
    );
    let question = Question {
        role: Role::Developer.name(),
        prompt: &prompt,
        schema: Some(&schema),
    };
    let read = |text: &str| {
        if text.trim().is_empty() {
            Ok(FixReply::default())
        } else {
            parse_fix(text)
        }
    };
    let (reply, answer) = agent.ask_parsed(&question, &sandbox, read)?;
    let edits = sandbox.edits(repo)?;
    run.report(
        &heading,
        &format!("edited {}", count(edits.len(), "file")),
        &answer,
    )?;

    run.review.session.passes[position]
        .usage
        .add(cost_of(&answer, &prompt));
    run.review.save()?;
    let strays = strays(run, position, &edits);
    match ensure_acceptable(run, position, &edits, &strays, &reply) {
        Ok(()) => bring_back(run, &edits, &strays, reply, agent),
        Err(refusal) => {
            run.stopped = Some(Problem::from(
                &refusal.context("the developer's fix was not applied"),
            ));
            Ok(())
        }
    }
}

fn strays(run: &Run, position: usize, edits: &[Edit]) -> Vec<RepoPath> {
    let pass = run.review.pass(position);
    let undone = pass.strays();
    let is_stray = |edit: &&Edit| {
        pass.is_out_of_scope(&edit.path, edit.old.is_none(), edit.new.is_none())
            && !undone.contains(&edit.path)
    };
    edits
        .iter()
        .filter(is_stray)
        .map(|edit| edit.path.clone())
        .collect()
}

fn ensure_acceptable(
    run: &Run,
    position: usize,
    edits: &[Edit],
    strays: &[RepoPath],
    reply: &FixReply,
) -> Result<()> {
    let pass = run.review.pass(position);
    let has_reopened = pass
        .own(&run.review.facts.open)
        .iter()
        .any(|open| open.finding.is_reopened());
    let only_declares = reply.last_resort.is_some() && !pass.strays().is_empty()
        || reply.dispute.is_some() && has_reopened;
    if edits.is_empty() && !only_declares {
        return Err(fault(
            "it changed nothing",
            "fix the findings yourself, or try again, perhaps with another agent",
        ));
    }
    if let Some(edit) = edits
        .iter()
        .find(|edit| !is_shown(&edit.path) && !pass.holds(&edit.path))
    {
        return Err(fault(
            format!("it wrote {} among the gate's records", edit.path),
            "try again, or fix the findings yourself",
        ));
    }
    let conflicts: Vec<String> = agents::conflicts(run.review.subject.repo, edits)?
        .iter()
        .map(ToString::to_string)
        .collect();
    if !conflicts.is_empty() {
        return Err(fault(
            format!(
                "it would overwrite unstaged work in {}",
                conflicts.join(", ")
            ),
            "stage or stash that work, then run the review again",
        ));
    }
    ensure_declared(strays, reply.last_resort.as_deref())
}

fn bring_back(
    run: &mut Run,
    edits: &[Edit],
    strays: &[RepoPath],
    reply: FixReply,
    agent: &Agent,
) -> Result<()> {
    let review = &mut run.review;
    let paths: Vec<RepoPath> = edits.iter().map(|edit| edit.path.clone()).collect();
    let open_before = review.facts.open.len();
    review.save()?;
    agents::apply(review.subject.repo, edits)?;
    if review.subject.change.scope.kind != ScopeKind::Worktree {
        review.subject.repo.stage(&paths)?;
    }
    let selection = &mut review.session.selection;
    let outside: Vec<RepoPath> = paths
        .into_iter()
        .filter(|path| !selection.has_path(path))
        .collect();
    selection.paths.extend(outside.iter().cloned());
    review.refresh()?;
    // A fix that takes back all of a pass's changes leaves nothing of it to review.
    let Some(position) = review.session.current() else {
        return review.save();
    };
    if !outside.is_empty() {
        review.session.passes[position].add_strays(strays);
    }
    let has_closed_some = review.facts.open.len() < open_before;
    settle_witnesses(review, position, reply.dispute.as_deref())?;
    // The developer gets another turn for what is left, as far as the limits allow.
    let goes_on = has_closed_some && !review.pass(position).own(&review.facts.open).is_empty();
    if !goes_on && let Err(refusal) = record_fix(review, position, reply, Some(agent.name())) {
        run.stopped = Some(Problem::from(
            &refusal.context("the developer's fix is not complete"),
        ));
    }
    review.save()
}
