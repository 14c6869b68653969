//! After an edit: the new findings in the files that it changed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::reply::Decision;
use super::workplace::{Workplace, real_path};
use super::writes::FileWrite;
use crate::evidence::{Record, Refusal, folder_of};
use crate::files::read_limited;
use crate::gate::{self, Narrowing};
use crate::git::{Entry, Repo, RepoPath, Request, Snapshot};
use crate::overview::pending;
use crate::policy::InForce;
use crate::report::{Finding, Gate, Report};
use crate::scan::{self, Side};
use crate::text::printable;

const MOST_LISTED: usize = 15;

pub(super) fn after_edit(place: &Workplace, writes: &[FileWrite]) -> Result<Decision> {
    let files: Vec<PathBuf> = writes
        .iter()
        .map(|write| real_path(&place.folder.join(&write.path)))
        .filter(|file| file.is_file())
        .collect();
    // The file's own repository, which may be a work tree or submodule beside the agent's.
    let Some(repo) = files
        .first()
        .and_then(|file| file.parent())
        .map(Workplace::repo_at)
        .transpose()?
        .flatten()
    else {
        return Ok(Decision::Nothing);
    };
    let root = repo.root()?;
    let paths: Vec<RepoPath> = files
        .iter()
        .filter_map(|file| file.strip_prefix(root).ok())
        .map(RepoPath::from_relative)
        .collect();
    if is_clean_alone(&repo, &paths)? {
        return Ok(Decision::Nothing);
    }
    // Only the whole change shows whether a finding was moved here, is waived, or is in an ignored file.
    let mut report = check_work_tree(&repo, &[Gate::Scan]);
    report.findings.retain(|finding| {
        finding
            .path
            .as_ref()
            .is_some_and(|path| paths.contains(path))
    });
    if report.findings.is_empty() && report.errors.is_empty() {
        return Ok(Decision::Nothing);
    }
    let heading =
        "crucible-gate checked this edit. An error will block the commit, so fix its cause now:";
    Ok(Decision::Feedback(format!("{heading}\n{}", list(&report))))
}

pub(super) fn check_work_tree(repo: &Repo, only: &[Gate]) -> Report {
    let narrowing = Narrowing {
        only: only.to_vec(),
        ..Narrowing::default()
    };
    gate::check(repo, Some(&Request::WorkTree), &narrowing)
}

/// The committed findings whose request a person has refused. To the work tree they are old debt.
pub(super) fn refused_on_this_branch(repo: &Repo) -> Result<Vec<Finding>> {
    let folder = folder_of(Refusal::KIND);
    if !repo.has_folder(&Snapshot::from(repo.head()), &folder)? {
        return Ok(Vec::new());
    }
    let mut change = repo.unpushed_change()?;
    if !change.files.iter().any(|file| file.path.is_under(&folder)) {
        return Ok(Vec::new());
    }
    // A fix counts before it is committed.
    change.target = repo.snapshot_worktree()?;
    change.files = repo.diff(&change.base, &change.target)?;
    let mut refused = pending::pending_in(&gate::subject(repo, change)?)?;
    refused.retain(|pending| pending.refusal.is_some());
    Ok(refused
        .into_iter()
        .flat_map(|pending| pending.findings)
        .collect())
}

/// One line for each problem and its remedy, errors first.
pub(super) fn list(report: &Report) -> String {
    let mut findings: Vec<&Finding> = report.findings.iter().collect();
    findings.sort_by_key(|finding| !finding.blocks());
    let undecided = report
        .errors
        .iter()
        .map(|error| format!("could not decide: {} ({})", error.message, error.help));
    let mut lines: Vec<String> = undecided
        .chain(findings.into_iter().map(describe))
        .collect();
    if lines.len() > MOST_LISTED {
        let more = lines.split_off(MOST_LISTED).len();
        lines.push(format!(
            "and {more} more: run `crucible-gate check --worktree`"
        ));
    }
    lines
        .iter()
        .map(|line| format!("- {}\n", printable(&line.replace('\n', " "))))
        .collect()
}

fn describe(finding: &Finding) -> String {
    let line = finding
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    let place = finding
        .path
        .as_ref()
        .map(|path| format!("{path}{line}: "))
        .unwrap_or_default();
    let severity = if finding.blocks() { "error" } else { "warning" };
    format!(
        "{place}{severity}[{}] {} ({})",
        finding.rule,
        finding.message,
        finding.help.replace('\n', "; ")
    )
}

/// Most edits add nothing, and scanning just these files shows that without listing the work tree.
fn is_clean_alone(repo: &Repo, paths: &[RepoPath]) -> Result<bool> {
    let head = Snapshot::from(repo.head());
    let old = paths.iter().map(|path| {
        Ok(repo
            .entry(&head, path)?
            .filter(|entry| entry.mode.is_file()))
    });
    let edited = Edited {
        repo,
        root: repo.root()?,
        files: paths.iter().zip(old.collect::<Result<Vec<_>>>()?).collect(),
    };
    let listed = |(path, old): &(&RepoPath, Option<Entry>)| scan::File {
        path: (*path).clone(),
        has_old: old.is_some(),
        has_new: true,
    };
    let listing: Vec<scan::File> = edited.files.iter().map(listed).collect();
    let outcome = scan::scan(&listing, &edited, &InForce::at_head(repo)?.policy, &|| ())?;
    Ok(outcome.findings.is_empty() && outcome.errors.is_empty())
}

struct Edited<'a> {
    repo: &'a Repo,
    root: &'a Path,
    files: Vec<(&'a RepoPath, Option<Entry>)>,
}

impl scan::Source for Edited<'_> {
    fn size(&self, file: usize, side: Side) -> Result<u64> {
        match (&self.files[file], side) {
            ((_, Some(old)), Side::Old) => self.repo.blob_size(&old.id),
            ((path, _), _) => Ok(self.root.join(path.to_path_buf()).metadata()?.len()),
        }
    }

    fn read(&self, file: usize, side: Side) -> Result<Vec<u8>> {
        match (&self.files[file], side) {
            ((_, Some(old)), Side::Old) => self.repo.blob(&old.id),
            ((path, _), _) => {
                read_limited(&self.root.join(path.to_path_buf()), self.size(file, side)?)
            }
        }
    }
}
