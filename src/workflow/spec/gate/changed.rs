//! `spec-changed`: an approved spec reads as it did when a person last approved it.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::evidence::{Record, Stored, Subject, folder_of};
use crate::git::FileChange;
use crate::report::{Finding, Gate, GateOutcome};
use crate::workflow::spec::document::content_hash;
use crate::workflow::spec::file::{is_markdown, text_of};
use crate::workflow::spec::records::Approval;

/// The target's approvals, oldest first. A new one counts only if it was confirmed as the policy demands.
pub fn approvals(subject: &Subject) -> Result<Vec<Stored<Approval>>> {
    let mut approvals: Vec<Stored<Approval>> = subject.load_records(
        subject
            .repo
            .list(&subject.change.target, &[folder_of(Approval::KIND)])?,
    )?;
    approvals.retain(|stored| {
        stored.record.confirmed.is_allowed_by(&subject.policy)
            || subject.change.file(&stored.path).is_none()
    });
    Ok(approvals)
}

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let (repo, change, folder) = (subject.repo, &subject.change, folder_of(Approval::KIND));
    let records: Vec<_> = change
        .files
        .iter()
        .filter(|file| file.path.is_under(&folder))
        .collect();
    let may_be_a_spec =
        |file: &FileChange| file.old.is_some() && is_markdown(&file.path.to_str_lossy());
    if records.is_empty()
        && !(subject.files.iter().any(may_be_a_spec) && repo.has_folder(&change.base, &folder)?)
    {
        return Ok(GateOutcome::not_run("nothing was started"));
    }
    let present = approvals(subject)?;
    // Deleting an approval must not bring an older one back, nor free the spec.
    let deleted = records
        .iter()
        .filter(|file| file.new.is_none())
        .filter_map(|file| Some((file.path.clone(), file.old.clone()?)));
    let mut known = [present.clone(), subject.load_records(deleted)?].concat();
    known.sort_by_key(|stored| {
        (
            change
                .file(&stored.path)
                .is_some_and(|file| file.old.is_none()),
            stored.created,
        )
    });
    let latest: BTreeMap<_, _> = known
        .iter()
        .map(|stored| (&stored.record.spec.path, stored))
        .collect();

    let mut findings = Vec::new();
    for (path, stored) in latest
        .into_iter()
        .filter(|(path, stored)| change.file(path).or(change.file(&stored.path)).is_some())
    {
        let pin = &stored.record.spec;
        let now = text_of(repo, change.target_entry(repo, path)?)?.map(|text| content_hash(&text));
        let approve = format!("a person runs `crucible-gate spec approve {}`", pin.name);
        let (what, help) = match &now {
            None if change.file(path).is_none()
                && present.iter().all(|other| other.path != stored.path) =>
            {
                continue;
            }
            None => (
                "is missing",
                "stage or restore it; to retire a spec, a person waives this finding".to_owned(),
            ),
            Some(hash) if *hash != pin.sha256 => (
                "was edited after its approval",
                format!("restore the approved text, or {approve}"),
            ),
            Some(_) if present.iter().all(|other| other.record.spec != *pin) => (
                "has lost its approval",
                format!("restore {}, or {approve}", stored.path),
            ),
            Some(_) => continue,
        };
        let identity = [
            path.as_bytes(),
            pin.sha256.as_bytes(),
            now.as_deref().unwrap_or_default().as_bytes(),
        ];
        findings.push(
            Finding::error(
                Gate::Workflow,
                "spec-changed",
                &identity,
                format!("spec `{}` {what}", pin.name),
                help,
            )
            .in_file(path),
        );
    }
    Ok(findings.into())
}
