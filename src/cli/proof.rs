//! `crucible-gate proof`

mod args;
mod tests;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use args::{Action, VerifyArgs};
pub use args::{Args, duration};

use super::output::Exit;
use crate::error::fault;
use crate::evidence::Subject;
use crate::gate::{self, Narrowing};
use crate::git::{Repo, Request, ci};
use crate::policy::{InForce, Origin, Policy};
use crate::proof::{self, Maker, Verification};
use crate::report::Gate;

pub fn run(Args { action, output }: Args) -> Result<Exit> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template(
        "{msg} {wide_bar} {pos}/{len} runs a side",
    )?);
    let progress = |stage: &'static str, done: usize, planned: usize| {
        bar.set_message(stage);
        bar.set_length(planned as u64);
        bar.set_position(done as u64);
    };
    let result = match action {
        Action::Tests(args) => return tests::run(&args, output),
        Action::Run(args) => Maker::new(&Repo::discover()?, &args.name, args.options())
            .and_then(|maker| maker.run(args.command())),
        Action::Perf(args) => Maker::new(&Repo::discover()?, &args.name, args.options())
            .and_then(|maker| maker.perf(&progress)),
        Action::Import(args) => Maker::new(&Repo::discover()?, &args.name, args.options())
            .and_then(|maker| maker.import(&args.baseline, &args.candidate, args.hints())),
        Action::Verify(args) => verify(&args, &progress),
    };
    bar.finish_and_clear();
    let result = result?;
    output.emit(&result, || match result.to_text() {
        none if none.is_empty() => "the change adds no proof, and needs none".to_owned(),
        text => text,
    })?;
    Ok(result.status.into())
}

fn verify(args: &VerifyArgs, progress: proof::Progress) -> Result<Verification> {
    if !args.files.is_empty() && !args.rerun {
        let repo = Repo::find()?;
        let policy = repo
            .as_ref()
            .map(InForce::at_head)
            .transpose()?
            .map(|found| found.policy)
            .unwrap_or_default();
        return Ok(
            proof::verify_files(repo.as_ref(), &args.files, &policy, args.max_ratio)?.into(),
        );
    }
    let repo = Repo::discover()?;
    let request = match args.scope.request()? {
        None => match ci::event(&repo)? {
            Some(ci::Event::Names(request)) => Some(request),
            Some(ci::Event::NamesNothing(error)) => return Err(error),
            None => None,
        },
        given => given,
    };
    match request.filter(|_| args.files.is_empty()) {
        Some(request) => verify_changes(&repo, &request, args, progress),
        None => verify_here(&repo, args, progress),
    }
}

fn verify_changes(
    repo: &Repo,
    request: &Request,
    args: &VerifyArgs,
    progress: proof::Progress,
) -> Result<Verification> {
    if args.max_ratio.is_some() {
        return Err(fault(
            "`--max-ratio` does not apply to a change",
            "set `max_ratio` in the policy's [[proof]]",
        ));
    }
    let (mut all, mut test_runs) = (Vec::new(), Verification::from(Vec::new()));
    for change in gate::select(repo, Some(request))?.changes {
        let subject = gate::subject(repo, change)?;
        let mut assessments = proof::verify_change(&subject)?;
        verify_tests(&subject, args, &mut test_runs)?;
        if args.rerun {
            let required = proof::required_names(&subject);
            let base = committed_policy(subject.policy, &subject.policy_origin);
            proof::rerun(
                repo,
                &mut assessments,
                &base,
                proof::Candidate::Change(&subject.change),
                args.effort.into(),
                progress,
            )?;
            proof::ensure_measured(&assessments, &required)?;
        }
        all.extend(assessments);
    }
    Ok(test_runs.with_proofs(all))
}

/// What the records of `proof tests` say or, with `--rerun`, what a new run does.
fn verify_tests(subject: &Subject, args: &VerifyArgs, found: &mut Verification) -> Result<()> {
    let narrowing = Narrowing {
        only: vec![Gate::Proof],
        paths: Vec::new(),
    };
    let recorded = proof::tests::check(subject)?;
    if recorded.not_run.is_some() {
        return Ok(());
    }
    found.has_test_records = true;
    // The gate's own report, so that a waived finding stays waived.
    let mut standing = gate::judge(subject, &narrowing)?.findings;
    standing.retain(|finding| {
        recorded
            .findings
            .iter()
            .any(|own| own.fingerprint == finding.fingerprint)
    });
    if args.rerun
        && let Some(mut tested) = tests::rerun(subject)?
    {
        standing.retain(|finding| {
            tested
                .findings
                .iter()
                .all(|again| again.fingerprint != finding.fingerprint)
        });
        standing.append(&mut tested.findings);
        found.tests.push(tested);
    }
    found.findings.extend(standing);
    Ok(())
}

fn verify_here(repo: &Repo, args: &VerifyArgs, progress: proof::Progress) -> Result<Verification> {
    let at_head = InForce::at_head(repo)?;
    let mut assessments = match args.files.is_empty() {
        true => proof::verify_work_tree(repo, &at_head.policy, args.max_ratio)?,
        false => proof::verify_files(Some(repo), &args.files, &at_head.policy, args.max_ratio)?,
    };
    let mut test_runs = Verification::from(Vec::new());
    if args.files.is_empty() {
        for change in gate::select(repo, None)?.changes {
            verify_tests(&gate::subject(repo, change)?, args, &mut test_runs)?;
        }
        if assessments.is_empty() && !test_runs.has_test_records {
            return Err(fault(
                "there is no proof to verify in .crucible/proofs",
                "make one with `crucible-gate proof tests`, `run`, `perf` or `import`, or name a file",
            ));
        }
    }
    if args.rerun {
        // On a branch, HEAD's policy is the change's own.
        let mut change = repo.unpushed_change()?;
        if repo.upstream(None)?.is_none() {
            change.scope.policy_commit = repo
                .usual_branch()?
                .map(|branch| branch.tip)
                .or(repo.head().cloned());
        }
        let base = InForce::for_change(repo, &change, false)?;
        let mut fork = None;
        if let Some((default, head)) = change.scope.policy_commit.as_ref().zip(repo.head()) {
            fork = repo.merge_base(default, head)?.filter(|fork| fork != head);
        }
        proof::rerun(
            repo,
            &mut assessments,
            &committed_policy(base.policy, &base.origin),
            proof::Candidate::WorkTree {
                base: fork.as_ref(),
            },
            args.effort.into(),
            progress,
        )?;
        // With no scope, a proof that the policy names is required of some change.
        let mut required: Vec<String> = assessments
            .iter()
            .map(|assessment| assessment.name.clone())
            .collect();
        required.retain(|name| at_head.policy.proof_named(name).is_some());
        if args.files.is_empty() {
            required.extend(proof::required_names(&gate::subject(repo, change)?));
        }
        proof::ensure_measured(&assessments, &required)?;
    }
    Ok(test_runs.with_proofs(assessments))
}

/// A policy that the change itself brings pins nothing that may be run.
fn committed_policy(policy: Policy, origin: &Origin) -> Policy {
    if matches!(origin, Origin::Commit(_)) {
        policy
    } else {
        Policy::default()
    }
}
