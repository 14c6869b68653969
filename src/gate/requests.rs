//! Ties findings to the requests that name them, and tells every other waivable finding how to ask.

use std::collections::HashMap;

use anyhow::Result;

use super::review::MISSING;
use super::waivers::match_entries;
use crate::evidence::{Refusal, Stored, Subject, WaivedFinding, WaiverRequest, is_waivable};
use crate::git::{Destination, RepoPath};
use crate::policy::{Requests, Waivers};
use crate::report::{Finding, Refused, Requested, Severity};

/// The change's own requests and those of its base that no waiver has answered, newest first.
pub fn open_requests(subject: &Subject) -> Result<Vec<Stored<WaiverRequest>>> {
    if subject.policy.waivers == Waivers::Off {
        return Ok(Vec::new());
    }
    let mut requests = subject.inherited::<WaiverRequest>()?;
    if !requests.is_empty() {
        let waivers = subject.inherited_waivers()?;
        let is_granted = |entry: &WaivedFinding| {
            waivers
                .iter()
                .any(|waiver| waiver.record.names(&entry.fingerprint))
        };
        requests.retain(|request| !request.record.findings.iter().all(is_granted));
    }
    requests.extend(subject.added());
    requests.reverse();
    Ok(requests)
}

/// The refusals of the change and of its base, by the path of the request that each answers.
pub fn refusals(subject: &Subject) -> Result<HashMap<RepoPath, Refusal>> {
    let mut refusals = HashMap::new();
    for Stored { record, .. } in subject
        .added::<Refusal>()
        .into_iter()
        .chain(subject.inherited()?)
    {
        refusals.entry(record.request.clone()).or_insert(record);
    }
    Ok(refusals)
}

pub fn apply(subject: &Subject, findings: &mut [Finding]) -> Result<()> {
    let is_open = |finding: &Finding| finding.blocks() && is_waivable(finding, &subject.policy);
    if !findings.iter().any(is_open) {
        return Ok(());
    }
    let requests = open_requests(subject)?;
    let refusals = if requests.is_empty() {
        HashMap::new()
    } else {
        refusals(subject)?
    };
    let whole = requests
        .iter()
        .find(|request| request.record.is_for_whole(&subject.files));
    let (mut owners, mut entries) = (Vec::new(), Vec::new());
    for request in &requests {
        for entry in &request.record.findings {
            owners.push(request);
            entries.push(entry);
        }
    }
    let matches = match_entries(subject, &entries, findings)?;
    let defers = subject.policy.requests == Requests::Defer
        && subject.change.scope.destination != Destination::Final;
    for (finding, entry) in findings.iter_mut().zip(matches) {
        if !is_open(finding) {
            continue;
        }
        match entry.map(|entry| owners[entry]).or(whole) {
            Some(request) => attach(
                finding,
                request,
                refusals.get(&request.path).cloned(),
                defers,
            ),
            None => finding.help = format!("{}\n{}", finding.help, offer(subject, finding)),
        }
    }
    Ok(())
}

fn attach(
    finding: &mut Finding,
    request: &Stored<WaiverRequest>,
    refusal: Option<Refusal>,
    defers: bool,
) {
    let WaiverRequest { by, reason, .. } = &request.record;
    let news = match &refusal {
        Some(refusal) => format!(
            "{} refused the request to waive it: {}",
            refusal.by, refusal.reason
        ),
        None => {
            format!("or wait for a person to run `crucible-gate waive`; {by} has asked: {reason}")
        }
    };
    finding.help = format!("{}\n{news}", finding.help);
    if defers && refusal.is_none() {
        finding.severity = Severity::Warning;
    }
    finding.request = Some(Requested {
        record: request.path.to_string(),
        by: by.clone(),
        reason: reason.clone(),
        refused: refusal.map(|Refusal { by, reason, .. }| Refused { by, reason }),
    });
}

fn offer(subject: &Subject, finding: &Finding) -> String {
    let fingerprint = &finding.fingerprint;
    if subject.policy.waivers == Waivers::Off {
        return format!("or have a person run `crucible-gate waive {fingerprint} --reason TEXT`");
    }
    // A verdict is missing for many files at once, and one request serves them all.
    let what = if finding.rule == MISSING {
        format!("--change {}", subject.change.scope.flags)
    } else {
        fingerprint.clone()
    };
    format!("or ask a person: `crucible-gate waive {what} --request --reason TEXT`")
}
