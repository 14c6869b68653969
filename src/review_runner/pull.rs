//! `review pull`: reviews the pull request of an author who has no gate, with no checkout of it.

use anyhow::{Context, Result};
use serde::Serialize;

use super::checks::Progress;
use super::run::{RunOptions, RunReport, run_in};
use super::session_file::SessionFile;
use crate::error::{Advise, fault};
use crate::evidence::edge::Edge;
use crate::evidence::{self, Envelope, Record, Subject};
use crate::files::remove_if_present;
use crate::gate;
use crate::git::{ObjectId, Repo};
use crate::proof::tests::{self, TestRun};
use crate::report::Finding;
use crate::review::{Selection, Source, Verdict};

pub struct PullOptions {
    pub number: u32,
    pub remote: String,
    /// The branch that it is to be merged into; the default one if `None`.
    pub base: Option<String>,
    pub agents: Vec<String>,
    pub runs_code: bool,
    /// A remote's name or URL, and a branch there.
    pub push: Option<(String, String)>,
}

#[derive(Serialize)]
pub struct Pulled {
    #[serde(flatten)]
    pub report: RunReport,
    /// The pull request's commits with the verdict on top; null if it earned none, or needed none.
    pub commit: Option<ObjectId>,
    #[serde(rename = "ref")]
    pub reference: String,
    pub pushed: bool,
}

pub fn pull(repo: &Repo, options: &PullOptions, progress: Progress) -> Result<Pulled> {
    let (base, tip) = fetch(repo, options)?;
    let subject = gate::subject(repo, repo.range_change(base.as_str(), tip.as_str())?)?;
    if !options.runs_code {
        ensure_no_code_must_run(&subject)?;
    }
    let selection = Selection {
        source: Source::Range(format!("{base}..{tip}")),
        is_named: true,
        runs_no_code: !options.runs_code,
        ..Selection::default()
    };
    let file = SessionFile::for_pull(repo, options.number)?;
    let session = file.path().to_owned();
    let report = run_in(
        file,
        repo,
        &RunOptions {
            selection,
            agents: options.agents.clone(),
            fix: false,
        },
        progress,
    )?;
    // Only a run that is cut off goes on later. Confirmed findings are kept elsewhere.
    remove_if_present(&session)?;
    let mut records = staged_records_about(&subject)?;
    let staged: Vec<_> = records.iter().map(Envelope::path).collect();
    let reference = format!("refs/crucible/pulls/{}", options.number);
    let mut pulled = Pulled {
        commit: None,
        reference,
        pushed: false,
        report,
    };
    if pulled.report.summary.is_done() {
        if records.iter().all(|record| record.kind != TestRun::KIND) {
            records.extend(missing_test_run(&subject, progress)?);
        }
        if !records.is_empty() {
            let commit = evidence::commit(repo, &tip, &records, "Add the review's verdict")?;
            let old = repo.find_commit(&pulled.reference)?;
            repo.move_ref(&pulled.reference, old.as_ref(), &commit)?;
            pulled.commit = Some(commit);
        }
    }
    // They belong to the pull request, and not to the work that is staged here.
    if !staged.is_empty() {
        evidence::remove(repo, &staged)?;
    }
    if let (Some(commit), Some((remote, branch))) = (&pulled.commit, &options.push) {
        repo.push_commit(remote, commit, branch)
            .context("the verdict is committed, but not pushed")
            .advise(format!("mend that, and push {} yourself", pulled.reference))?;
        pulled.pushed = true;
    }
    Ok(pulled)
}

/// The tips of the base and of the pull request, as the remote has them now.
fn fetch(repo: &Repo, options: &PullOptions) -> Result<(ObjectId, ObjectId)> {
    let PullOptions { number, remote, .. } = options;
    let names = [
        format!("refs/pull/{number}/head"),
        format!("refs/merge-requests/{number}/head"),
    ];
    let tip = repo.fetch_one_of(remote, &names)?.ok_or_else(|| {
        fault(
            format!("{remote} has no pull request {number}"),
            "check the number, or name the project's remote with `--remote`",
        )
    })?;
    let name = options
        .base
        .as_ref()
        .map_or("HEAD".to_owned(), |branch| format!("refs/heads/{branch}"));
    let base = repo
        .fetch_one_of(remote, std::slice::from_ref(&name))?
        .ok_or_else(|| {
            fault(
                format!("{remote} has no {name}"),
                "name the branch that it goes into with `--base`",
            )
        })?;
    Ok((base, tip))
}

fn ensure_no_code_must_run(subject: &Subject) -> Result<()> {
    if subject.policy.qa.is_empty() && !tests::is_required(subject)? {
        return Ok(());
    }
    Err(fault(
        "the policy's `[[qa]]` or `tests.require` would run the pull request's code with your rights",
        "read the change first, then add `--run-checks` on a machine that holds no secret which its author may not have",
    ))
}

/// A review records no run of the tests for commits that are not checked out, so a required one is made here.
fn missing_test_run(subject: &Subject, progress: Progress) -> Result<Option<Envelope>> {
    let is_missing = |finding: &Finding| {
        finding.blocks() && ["missing-proof", "stale-proof"].contains(&finding.rule)
    };
    if !tests::is_required(subject)? || !tests::check(subject)?.findings.iter().any(is_missing) {
        return Ok(None);
    }
    let options = tests::Options {
        runner: None,
        timeout: None,
        progress,
    };
    let tested = tests::run(subject, &options)?;
    evidence::seal(subject.repo, &subject.policy, &tested.record).map(Some)
}

/// The verdicts and runs of tests that are about exactly this content, also those of a run that was cut off.
/// Whatever else is staged is the user's own, even if it was written during the review.
fn staged_records_about(pull: &Subject) -> Result<Vec<Envelope>> {
    let is_in_pull = |edge: &Edge| {
        let file = pull.change.file(&edge.path);
        file.is_some_and(|file| file.new == edge.file().new)
    };
    let staged = Subject::load(pull.repo, pull.repo.staged_change()?)?;
    let mut found = Vec::new();
    for (_, record) in staged.added_records {
        let edges = match record.kind.as_str() {
            Verdict::KIND => record.body::<Verdict>()?.files,
            TestRun::KIND => record.body::<TestRun>()?.files,
            _ => continue,
        };
        if !edges.is_empty() && edges.iter().all(is_in_pull) {
            found.push(record);
        }
    }
    Ok(found)
}
