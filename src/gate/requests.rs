//! Ties findings to the requests that name them, and tells every other waivable finding how to ask.

use anyhow::Result;

use super::review::MISSING;
use super::waivers::match_entries;
use crate::evidence::{Refusal, Stored, Subject, WaivedFinding, WaiverRequest, is_waivable};
use crate::git::Destination;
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

pub fn refusal_of(subject: &Subject, request: &Stored<WaiverRequest>) -> Result<Option<Refusal>> {
    let mut refusals = subject.added::<Refusal>();
    refusals.extend(subject.inherited()?);
    let mut refusals = refusals.into_iter().map(|stored| stored.record);
    Ok(refusals.find(|refusal| refusal.request == request.path))
}

/// `may_wait` says whether the policy may let a request turn its finding into a warning here.
pub fn apply(subject: &Subject, findings: &mut [Finding], may_wait: bool) -> Result<()> {
    let is_open = |finding: &Finding| finding.blocks() && is_waivable(finding, &subject.policy);
    if !findings.iter().any(is_open) {
        return Ok(());
    }
    let requests = open_requests(subject)?;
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
    let defers = may_wait && subject.policy.requests == Requests::Defer;
    for (finding, entry) in findings.iter_mut().zip(matches) {
        if !is_open(finding) {
            continue;
        }
        match entry.map(|entry| owners[entry]).or(whole) {
            Some(request) => attach(finding, request, refusal_of(subject, request)?, defers),
            None => finding.help = format!("{}\n{}", finding.help, offer(subject, finding)),
        }
    }
    Ok(())
}

/// Whether a finding may wait for a person where this change is going.
pub fn may_wait(subject: &Subject) -> bool {
    subject.change.scope.destination != Destination::Final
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
