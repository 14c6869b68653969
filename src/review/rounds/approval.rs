//! Whether rounds amount to an approval.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::round::Round;
use crate::evidence::edge::digest;
use crate::git::FileChange;
use crate::policy::Policy;
use crate::policy::review::{Blocking, Converge};
use crate::review::finding::Finding;

/// What decides which findings stand in the way.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub policy: &'a Policy,
    /// The fingerprints that a person waived.
    pub waived: &'a HashSet<String>,
}

impl Rules<'_> {
    pub fn is_note(&self, finding: &Finding) -> bool {
        self.policy.review.blocking == Blocking::Major && finding.is_minor()
    }

    pub fn blocks(&self, finding: &Finding) -> bool {
        !self.is_note(finding) && !self.waived.contains(&finding.fingerprint)
    }

    pub fn none_blocks<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> bool {
        findings.into_iter().all(|finding| !self.blocks(finding))
    }

    /// Whether one reviewer is enough for these files.
    pub fn is_light(&self, files: &[FileChange]) -> bool {
        !files.is_empty()
            && files
                .iter()
                .all(|file| self.policy.review.light.matches(&file.path))
    }

    /// Whether the adversaries are done with the content that they saw.
    pub fn has_converged(&self, round: &Round) -> bool {
        let ruled = round.ruled(true).count() + round.ruled(false).count();
        let attacker_is_silent =
            round.attack.discarded == 0 && self.none_blocks(&round.attack.findings);
        round.judgement.is_some()
            && !round.voided
            && ruled == round.before_judge().count()
            && round.fixes().next().is_none()
            && self.none_blocks(round.upheld())
            && (self.policy.review.converge == Converge::Judged || attacker_is_silent)
    }
}

/// Derives approval of `files` from recorded rounds. The error says what is lacking.
pub fn ensure_approved(rounds: &[Round], files: &[FileChange], rules: Rules) -> Result<()> {
    let content = digest(files);
    let last = rounds.last().context("it has no round")?;
    ensure!(
        last.content == content,
        "its last round was about other content"
    );
    for finding in rounds.iter().flat_map(Round::confirmed) {
        if rules.blocks(finding) && finding.is_against_any(files) {
            bail!(
                "the confirmed finding at {}:{} is neither fixed nor waived",
                finding.path,
                finding.line
            );
        }
    }
    ensure!(
        rules.has_converged(last),
        "its last round did not converge as the policy's `converge` demands"
    );
    let qa = last
        .last_qa()
        .filter(|qa| qa.content == content)
        .context("QA did not run on this content")?;
    ensure!(qa.checks.passed(), "its scan or a QA command failed");
    if let Some(missing) = qa.checks.missing(&rules.policy.qa) {
        bail!(
            "the QA command `{}` did not run as the policy has it",
            missing.name
        );
    }
    if last.light {
        ensure!(
            rules.is_light(files),
            "it had one reviewer, and the policy's `light` does not list all its files"
        );
    } else {
        let audit = qa.audit.as_ref().context("it has no security_qa audit")?;
        ensure!(
            rules.none_blocks(&audit.findings),
            "its security_qa audit has a finding"
        );
    }
    ensure!(
        !rules.policy.review.require_run || last.reports().all(|report| report.agent.is_some()),
        "its replies were submitted, and the policy demands `review run`"
    );
    Ok(())
}
