//! `crucible-gate hook`: what the hook scripts and hook managers call.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;

use super::check::judge;
use super::output::{self, Exit};
use crate::error::fault;
use crate::files::read_input;
use crate::gate::{self, Narrowing};
use crate::git::hooks::{Event, framework_range, is_under_framework, parse_updates};
use crate::git::{Push, Repo, Request};
use crate::install;
use crate::report::Format;

const MAX_INPUT_BYTES: u64 = 64 << 20;
const FIRST_REF_ONLY: &str = "note: the hook manager shows the gate only the first pushed ref; `crucible-gate init` mends that";
const EXAMPLES: &str = "\
Examples:
  crucible-gate hook pre-commit
  crucible-gate hook pre-push \"$@\"    In a script, with git's arguments and stdin
  crucible-gate hook pre-receive";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Hook {
    PreCommit,
    PrePush,
    PreReceive,
    /// Gives a new work tree the hooks that husky leaves out
    PostCheckout,
}

/// Judge what git is about to commit, push or receive
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(value_enum)]
    event: Hook,
    /// What git passed to the hook
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.event {
        Hook::PreCommit => judge_commit(&Repo::discover_for_commit()?),
        Hook::PrePush => judge_push(Event::Push, &args.arguments),
        Hook::PreReceive => judge_push(Event::Receive, &args.arguments),
        Hook::PostCheckout => {
            install::gate_new_work_tree(&Repo::discover()?).map(|()| Exit::Passed)
        }
    }
}

fn judge_push(event: Event, arguments: &[OsString]) -> Result<Exit> {
    let repo = Repo::discover()?;
    let mut input = None;
    if !std::io::stdin().is_terminal() {
        input = Some(read_input(Path::new("-"), MAX_INPUT_BYTES)?);
    }
    let exit = judge(
        &repo,
        &pushed(&repo, event, arguments, input.as_deref())?,
        Format::Human,
    )?;
    if exit == Exit::Passed
        && event == Event::Push
        && !arguments.is_empty()
        && let Some(input) = input.filter(|input| !input.trim_ascii().is_empty())
    {
        install::upload_lfs_objects(&repo, arguments, &input)?;
    }
    Ok(exit)
}

/// A range from the framework is judged beside what is staged, never in its place.
fn judge_commit(repo: &Repo) -> Result<Exit> {
    if let Some(range) = framework_range() {
        let exit = judge(repo, &range, Format::Human)?;
        if exit != Exit::Passed || repo.staged_change()?.files.is_empty() {
            return Ok(exit);
        }
    }
    match judge(repo, &Request::Staged, Format::Human)? {
        Exit::Passed => judge_late_fixes(repo),
        exit => Ok(exit),
    }
}

fn judge_late_fixes(repo: &Repo) -> Result<Exit> {
    let paths = install::late_fixes(repo)?;
    if paths.is_empty() {
        return Ok(Exit::Passed);
    }
    let report = gate::check(
        repo,
        Some(&Request::WorkTree),
        &Narrowing {
            only: Vec::new(),
            paths,
        },
    );
    if Exit::from(report.status) != Exit::Passed {
        output::print(
            "An earlier job edited staged files, and lefthook will commit them as they are now:",
        )?;
        output::print(&report.render(Format::Human, &[])?)?;
    }
    Ok(report.status.into())
}

/// Git's own list of refs outranks the framework's variables.
fn pushed(
    repo: &Repo,
    event: Event,
    arguments: &[OsString],
    input: Option<&[u8]>,
) -> Result<Request> {
    let updates = parse_updates(event, input.unwrap_or_default())?;
    let remote = arguments
        .first()
        .map(|name| name.to_string_lossy().into_owned());
    // Git lists no ref only for a push with nothing to send, and then it still names the remote.
    if !updates.is_empty() || remote.is_some() && input.is_some() {
        let on_server = event == Event::Receive;
        return Ok(Request::Push(Push {
            remote,
            default_branch: None,
            on_server,
            is_protected: false,
            updates,
        }));
    }
    if event == Event::Push && is_under_framework() {
        if !install::sees_every_pushed_ref(repo)? {
            output::tell(FIRST_REF_ONLY)?;
        }
        return repo.framework_push();
    }
    Err(fault(
        format!("the {} hook got no list of refs", event.name()),
        "pass git's arguments and stdin on to it",
    ))
}
