//! Finds what `waive` is asked to waive, so that no waiver names a finding that does not exist.

use anyhow::Result;

use super::{Narrowing, judge, select_one, subject};
use crate::error::fault;
use crate::evidence::{Subject, is_waivable};
use crate::git::{Repo, Request};
use crate::policy::Waivers;
use crate::report::Finding;

/// Enough digits that a slip cannot hit another finding.
const MIN_PREFIX: usize = 6;

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// Fingerprints, or their first digits.
    Findings(&'a [String]),
    WholeChange,
}

pub fn to_waive<'a>(
    repo: &'a Repo,
    request: Option<Request>,
    wanted: Wanted,
) -> Result<(Subject<'a>, Vec<Finding>)> {
    let usual = subject(repo, select_one(repo, request.as_ref())?)?;
    let Wanted::Findings(fingerprints) = wanted else {
        return whole_change(usual);
    };
    let mut missing = match named(&usual, fingerprints)? {
        Ok(findings) => return only_waivable(usual, findings),
        Err(missing) => missing,
    };
    // The user may have met the finding in a refused push, or in a file that is not staged yet.
    let mut wider = Vec::new();
    if request.is_none() {
        let unpushed = repo.unpushed()?;
        wider.push(repo.worktree_change()?);
        wider.extend(unpushed.changes.into_iter().chain(unpushed.latest));
    }
    for change in wider {
        let subject = subject(repo, change)?;
        match named(&subject, fingerprints)? {
            Ok(findings) => return only_waivable(subject, findings),
            Err(fingerprint) => missing = fingerprint,
        }
    }
    Err(fault(
        format!("no open finding has the fingerprint `{missing}`"),
        "run `crucible-gate check` for the current fingerprints, and give `waive` the same scope",
    ))
}

/// The inner error is the first fingerprint that names no one finding.
fn named<'a>(
    subject: &Subject,
    fingerprints: &'a [String],
) -> Result<Result<Vec<Finding>, &'a String>> {
    let findings = judge(subject, &Narrowing::default())?.findings;
    let find = |prefix: &'a String| {
        let mut found = findings.iter().filter(|finding| {
            prefix.len() >= MIN_PREFIX && finding.fingerprint.starts_with(prefix)
        });
        let first = found.next().ok_or(prefix)?;
        found
            .all(|other| other.fingerprint == first.fingerprint)
            .then(|| first.clone())
            .ok_or(prefix)
    };
    Ok(fingerprints.iter().map(find).collect())
}

fn only_waivable(
    subject: Subject<'_>,
    findings: Vec<Finding>,
) -> Result<(Subject<'_>, Vec<Finding>)> {
    match findings
        .iter()
        .find(|finding| !is_waivable(finding, &subject.policy))
    {
        Some(_) if subject.policy.waivers == Waivers::Off => Err(waivers_are_off()),
        Some(finding) => Err(fault(
            format!("`{}` cannot be waived", finding.rule),
            &finding.help,
        )),
        None => Ok((subject, findings)),
    }
}

fn whole_change(subject: Subject<'_>) -> Result<(Subject<'_>, Vec<Finding>)> {
    if subject.policy.waivers == Waivers::Off {
        return Err(waivers_are_off());
    }
    if subject.files.is_empty() {
        return Err(fault(
            "there is no change to waive",
            "stage the change first, or name it with `--range A..B`",
        ));
    }
    let mut findings = judge(&subject, &Narrowing::default())?.findings;
    findings.retain(|finding| {
        (finding.blocks() || finding.request.is_some()) && is_waivable(finding, &subject.policy)
    });
    Ok((subject, findings))
}

pub fn waivers_are_off() -> anyhow::Error {
    fault(
        "the policy has `waivers = \"off\"`",
        "mend the finding; only a `policy-change` can still be waived",
    )
}
