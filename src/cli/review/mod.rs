//! `crucible-gate review`

mod args;
mod render;

use anyhow::Result;
use serde_json::{Value, json};

pub use args::Args;

use super::output::{Exit, Output, tell};
use crate::files::read_input;
use crate::git::Repo;
use crate::report::render_problem;
use crate::review::reply::MAX_REPLY_BYTES;
use crate::review::{Role, State, Summary};
use crate::review_runner::{
    self, Choice, PullOptions, Reader, Review, RunOptions, SessionFile, Submitted,
};
use crate::text::{decode, printable, printable_block};
use args::{Command, Target};

pub fn run(args: Args) -> Result<Exit> {
    let (repo, output) = (&Repo::discover()?, args.output);
    match args.command {
        Command::Next {
            target,
            pass,
            no_tools,
        } => {
            let reader = if no_tools {
                Reader::PromptOnly
            } else {
                Reader::WithFiles
            };
            next(repo, &target, pass, reader, output)
        }
        Command::Pull {
            number,
            agent,
            remote,
            base,
            run_checks,
            push,
            push_to,
        } => {
            let push = push.map(|branch| (push_to.unwrap_or_else(|| remote.clone()), branch));
            let options = PullOptions {
                number,
                remote,
                base,
                agents: agent,
                runs_code: run_checks,
                push,
            };
            let pulled = review_runner::pull(repo, &options, &progress)?;
            output.emit(&pulled, || render::pulled(&pulled))?;
            Ok(Exit::passed_if(
                pulled.report.summary.is_done() && pulled.report.stopped.is_none(),
            ))
        }
        Command::Abort => {
            let aborted = review_runner::abort(repo)?;
            let text = if aborted {
                "the review is given up; confirmed findings stay open while their content does"
            } else {
                "no review is under way"
            };
            output.emit(&json!({"aborted": aborted}), || text.to_owned())?;
            Ok(Exit::Passed)
        }
        Command::Submit { role, file, pass } => {
            // Read first: a slow writer must not keep other commands waiting for the session.
            let reply = read_input(&file, MAX_REPLY_BYTES)?;
            submit(repo, role, &decode(&reply)?, pass, output)
        }
        Command::Status { target } => {
            let summary = Review::load(
                repo,
                SessionFile::read_only(repo),
                target.choice(repo)?,
                &progress,
            )?
            .summary();
            output.emit(&summary, || render::summary(&summary))?;
            Ok(exit_for(&summary))
        }
        Command::Attach { target } => {
            let attached = review_runner::attach(repo, &target.selection(repo)?)?;
            output.emit(&attached, || render::attached(&attached))?;
            Ok(Exit::passed_if(attached.missing.is_empty()))
        }
        Command::Reopen { target, yes } => {
            let mut review = for_turn(repo, &target)?;
            let reopened = review_runner::reopen(&mut review, yes)?;
            let summary = review.summary();
            output.emit(&summary, || render::summary(&summary))?;
            Ok(Exit::passed_if(reopened))
        }
        Command::Run {
            target,
            agent,
            fix,
            dry_run,
        } => {
            let options = RunOptions {
                selection: target.selection(repo)?,
                agents: agent,
                fix,
            };
            if dry_run {
                let plan = review_runner::plan(repo, &options, &progress)?;
                return output
                    .emit(&plan, || render::plan(&plan))
                    .map(|()| Exit::Passed);
            }
            let report = review_runner::run(repo, &options, &progress)?;
            output.emit(&report, || render::run_report(&report))?;
            Ok(Exit::passed_if(
                report.summary.is_done() && report.stopped.is_none(),
            ))
        }
    }
}

fn for_turn<'a>(repo: &'a Repo, target: &Target) -> Result<Review<'a>> {
    Review::load(
        repo,
        SessionFile::for_turn(repo)?,
        target.choice(repo)?,
        &progress,
    )
}

fn progress(line: &str) -> Result<()> {
    tell(&printable(line))
}

/// A review that is under way has refused nothing yet.
fn exit_for(summary: &Summary) -> Exit {
    Exit::passed_if(summary.status != State::NeedsPerson)
}

fn next(
    repo: &Repo,
    target: &Target,
    pass: Option<usize>,
    reader: Reader,
    output: Output,
) -> Result<Exit> {
    let mut review = for_turn(repo, target)?;
    let asking = review_runner::next(&mut review, pass, reader)?;
    let summary = review.summary();
    let Some(asking) = asking else {
        output.emit(
            &joined(&summary, json!({"role": null, "prompt": null}))?,
            || render::summary(&summary),
        )?;
        return Ok(exit_for(&summary));
    };
    output.emit(&joined(&summary, serde_json::to_value(&asking)?)?, || {
        printable_block(&asking.prompt).into_owned()
    })?;
    tell(&render::asking(&asking, &summary))?;
    Ok(Exit::Passed)
}

fn submit(
    repo: &Repo,
    role: Role,
    reply: &str,
    pass: Option<usize>,
    output: Output,
) -> Result<Exit> {
    let mut review = Review::load(repo, SessionFile::for_turn(repo)?, Choice::Last, &progress)?;
    let submitted = review_runner::submit(&mut review, role, reply, pass)?;
    let summary = review.summary();
    match submitted {
        Submitted::Accepted { outcome, discarded } => {
            discarded
                .iter()
                .try_for_each(|cause| progress(&format!("threw out {cause}")))?;
            let fields = json!({"accepted": true, "outcome": outcome, "discarded": discarded});
            output.emit(&joined(&summary, fields)?, || {
                format!("{role}: {outcome}\n{}", render::standing(&summary))
            })?;
            Ok(exit_for(&summary))
        }
        Submitted::Refused(problem) => {
            let fields = json!({"accepted": false, "errors": [&problem]});
            output.emit(&joined(&summary, fields)?, String::new)?;
            tell(&render_problem("the reply is refused", &problem))?;
            Ok(Exit::Refused)
        }
    }
}

/// The summary's JSON, with more fields.
fn joined(summary: &Summary, more: Value) -> Result<Value> {
    let mut whole = serde_json::to_value(summary)?;
    if let (Some(fields), Value::Object(more)) = (whole.as_object_mut(), more) {
        fields.extend(more);
    }
    Ok(whole)
}
