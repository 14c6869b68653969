//! `crucible-gate proof tests`, and the tests' part of `proof verify`.

use anyhow::Result;

use super::args::TestsArgs;
use crate::cli::output::{Exit, Output, tell};
use crate::evidence::Subject;
use crate::gate;
use crate::git::Repo;
use crate::policy::Origin;
use crate::proof::tests::{self, Options, Tested};
use crate::text::printable;

pub(super) fn run(args: &TestsArgs, output: Output) -> Result<Exit> {
    let repo = Repo::discover()?;
    let change = gate::select_one(&repo, args.scope.request()?.as_ref())?;
    let subject = gate::subject(&repo, change)?;
    let options = Options {
        runner: args.runner,
        timeout: args.timeout,
        progress: &|line| tell(&printable(line)),
    };
    let mut tested = tests::run(&subject, &options)?;
    tested.save(&subject)?;
    output.emit(&tested, || tested.to_text())?;
    Ok(tested.status.into())
}

/// Runs a change's tests again, where the base's policy says that tests are run. Nothing is recorded.
pub(super) fn rerun(subject: &Subject) -> Result<Option<Tested>> {
    let is_set =
        matches!(subject.policy_origin, Origin::Commit(_)) && subject.policy.tests.is_set();
    if !is_set || tests::check(subject)?.not_run.is_some() {
        return Ok(None);
    }
    let options = Options {
        runner: None,
        timeout: None,
        progress: &|line| tell(&printable(line)),
    };
    tests::run(subject, &options).map(Some)
}
