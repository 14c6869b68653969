//! An exact revert brings back all that a commit mended. That is one decision, so it is one finding.

use anyhow::Result;

use super::review::MISSING;
use crate::evidence::{Subject, has_record_path, is_waivable};
use crate::git::{FileChange, ObjectId, Snapshot};
use crate::policy::Waivers;
use crate::report::{Finding, Report};
use crate::text::{count, name_some};

/// How far back the reverted commit is looked for. A plain commit must stay instant.
const DEPTH: usize = 2_000;
const DEPTH_AT_COMMIT: usize = 20;

pub fn join_findings(subject: &Subject, report: &mut Report) -> Result<()> {
    let is_open = |finding: &Finding| {
        finding.blocks() && finding.request.is_none() && is_waivable(finding, &subject.policy)
    };
    if subject.policy.waivers == Waivers::Off || !report.findings.iter().any(is_open) {
        return Ok(());
    }
    let Some(commit) = reverted_commit(subject)? else {
        return Ok(());
    };
    let (mut open, rest): (Vec<Finding>, _) = std::mem::take(&mut report.findings)
        .into_iter()
        .partition(is_open);
    open.sort_by_key(|finding| finding.rule != MISSING);
    report.findings = rest;
    report.findings.extend(joined(subject, &commit, &open));
    Ok(())
}

fn joined(subject: &Subject, commit: &ObjectId, open: &[Finding]) -> Option<Finding> {
    let (first, others) = open.split_first()?;
    let mut message = format!(
        "{}\nthis change is an exact revert of commit {}",
        first.message,
        commit.short()
    );
    if !others.is_empty() {
        let others: Vec<String> = others
            .iter()
            .map(|other| format!("{} at {}", other.rule, other.place()))
            .collect();
        message += &format!(
            ", and has {}: {}",
            count(others.len(), "more finding"),
            name_some(&others)
        );
    }
    let waive = format!(
        "crucible-gate waive --change {}",
        subject.change.scope.flags
    );
    let mut help = format!(
        "a person lets the whole revert through with `{waive} --reason TEXT`; anyone may ask for that by adding `--request`"
    );
    if open.len() == 1 || open.iter().all(|finding| finding.rule == MISSING) {
        help = format!(
            "{}\nor {help}",
            first.help.lines().next().unwrap_or_default()
        );
    }
    Some(Finding {
        message,
        help,
        ..first.clone()
    })
}

fn reverted_commit(subject: &Subject) -> Result<Option<ObjectId>> {
    let (repo, change) = (subject.repo, &subject.change);
    let Some(first) = subject.files.first() else {
        return Ok(None);
    };
    let is_git_reverting = repo.git_dir().join("REVERT_HEAD").exists();
    let steps = match &change.scope.base_commit {
        Some(head) if !change.is_committed() && !is_git_reverting => {
            // This starts no process.
            let line = repo.first_parents(head, DEPTH_AT_COMMIT + 1)?;
            line.windows(2)
                .map(|pair| (pair[0].id.clone(), pair[1].id.clone()))
                .collect()
        }
        _ => repo.steps_before(&change.scope.bases, DEPTH)?,
    };
    for (commit, parent) in steps {
        if repo.entry_in_tree(&parent, &first.path)? != first.new
            || repo.entry_in_tree(&commit, &first.path)? != first.old
        {
            continue;
        }
        let mut undone: Vec<FileChange> =
            repo.diff(&Snapshot::Tree(commit.clone()), &Snapshot::Tree(parent))?;
        undone.retain(|file| !has_record_path(&file.path));
        if undone == subject.files {
            return Ok(Some(commit));
        }
    }
    Ok(None)
}
