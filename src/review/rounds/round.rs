//! What happened in a round. The same types serve work in progress and, redacted, the verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::review::Qa as QaCommand;
use crate::review::finding::Finding;

/// One reviewer's findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Testimony")]
pub struct ReviewerReport {
    /// The agent that `review run` started; null for a reply that was submitted.
    pub agent: Option<String>,
    pub findings: Vec<Finding>,
    /// How many more it raised with a quote that is not in the file.
    pub discarded: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ruling {
    pub id: String,
    pub confirmed: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judgement {
    pub rulings: Vec<Ruling>,
    /// The judge's own findings. A last resort that it did not accept is one of them.
    pub own: ReviewerReport,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    pub agent: Option<String>,
    /// The files that it added or changed outside the findings' modules.
    pub widened: Vec<String>,
}

/// One of the policy's `[[qa]]` commands, as it ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandRun {
    pub name: String,
    /// The SHA-256 of its arguments, which may hold paths and secrets.
    pub command: String,
    /// Null when it gave none that counts: it timed out, was killed, or edited the content.
    pub exit_code: Option<i32>,
}

/// The part of QA that the gate does itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Checks {
    /// Of the scan, and of `proof tests`.
    pub scan_errors: usize,
    pub commands: Vec<CommandRun>,
    /// Each failure in words, for the developer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub failures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Qa {
    pub content: String,
    pub checks: Checks,
    pub audit: Option<ReviewerReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Fix(Fix),
    Qa(Qa),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Round {
    /// The digest of the edges that the attacker and the judge saw.
    pub content: String,
    pub attack: ReviewerReport,
    /// What the gate itself put to the judge: changed behaviour, and witnesses that the developer disputes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub referred: Vec<Finding>,
    /// The judge alone read the content: there was no attack, and there is no audit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub light: bool,
    pub judgement: Option<Judgement>,
    /// What followed the judgement, in order.
    pub stages: Vec<Stage>,
    /// The content was edited before the round ended.
    pub voided: bool,
}

impl Checks {
    /// The first of the policy's commands that did not run as the policy has it.
    pub fn missing<'a>(&self, required: &'a [QaCommand]) -> Option<&'a QaCommand> {
        required.iter().find(|wanted| {
            self.commands
                .iter()
                .all(|run| run.command != wanted.digest())
        })
    }

    pub fn passed(&self) -> bool {
        self.scan_errors == 0 && self.commands.iter().all(|run| run.exit_code == Some(0))
    }
}

impl Qa {
    fn findings(&self) -> &[Finding] {
        self.audit.as_ref().map_or(&[], |audit| &audit.findings)
    }

    pub fn failed(&self) -> bool {
        !self.checks.passed() || self.findings().iter().any(|finding| !finding.is_minor())
    }
}

impl Round {
    /// What the judge must rule on.
    pub fn before_judge(&self) -> impl Iterator<Item = &Finding> {
        self.attack.findings.iter().chain(&self.referred)
    }

    /// The findings that the judge ruled on this way, each with the ruling.
    pub fn ruled(&self, confirmed: bool) -> impl Iterator<Item = (&Finding, &Ruling)> {
        self.before_judge().filter_map(move |finding| {
            let ruling = self
                .judgement
                .as_ref()?
                .rulings
                .iter()
                .find(|ruling| ruling.id == finding.id)?;
            (ruling.confirmed == confirmed).then_some((finding, ruling))
        })
    }

    /// Why the judge confirmed a finding; empty for the judge's own, and for QA's.
    pub fn reason_for(&self, finding: &Finding) -> &str {
        let mut confirmed = self.ruled(true);
        let ruled = confirmed.find(|(ruled, _)| ruled.fingerprint == finding.fingerprint);
        ruled.map_or("", |(_, ruling)| &ruling.reason)
    }

    /// What the judge confirmed or found.
    pub fn upheld(&self) -> impl Iterator<Item = &Finding> {
        let own = self
            .judgement
            .iter()
            .flat_map(|judgement| &judgement.own.findings);
        self.ruled(true).map(|(finding, _)| finding).chain(own)
    }

    /// What the judge upheld, and what QA found.
    pub fn confirmed(&self) -> impl Iterator<Item = &Finding> {
        self.upheld().chain(self.qa_runs().flat_map(Qa::findings))
    }

    pub fn qa_runs(&self) -> impl Iterator<Item = &Qa> {
        self.stages.iter().filter_map(|stage| match stage {
            Stage::Qa(qa) => Some(qa),
            Stage::Fix(_) => None,
        })
    }

    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.stages.iter().filter_map(|stage| match stage {
            Stage::Fix(fix) => Some(fix),
            Stage::Qa(_) => None,
        })
    }

    pub fn last_qa(&self) -> Option<&Qa> {
        match self.stages.last()? {
            Stage::Qa(qa) => Some(qa),
            Stage::Fix(_) => None,
        }
    }

    pub fn reports(&self) -> impl Iterator<Item = &ReviewerReport> {
        let judge = self.judgement.as_ref().map(|judgement| &judgement.own);
        let audits = self.qa_runs().filter_map(|qa| qa.audit.as_ref());
        let attack = if self.light { None } else { Some(&self.attack) };
        attack.into_iter().chain(judge).chain(audits)
    }

    /// Every finding, whoever raised it and whatever became of it.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let own = self
            .judgement
            .iter()
            .flat_map(|judgement| &judgement.own.findings);
        self.before_judge()
            .chain(own)
            .chain(self.qa_runs().flat_map(Qa::findings))
    }

    pub fn findings_mut(&mut self) -> impl Iterator<Item = &mut Finding> {
        let own = self
            .judgement
            .iter_mut()
            .map(|judgement| &mut judgement.own);
        let audits = self.stages.iter_mut().filter_map(|stage| match stage {
            Stage::Qa(qa) => qa.audit.as_mut(),
            Stage::Fix(_) => None,
        });
        let reports = std::iter::once(&mut self.attack).chain(own).chain(audits);
        reports
            .flat_map(|report| &mut report.findings)
            .chain(&mut self.referred)
    }

    /// The round without quoted source, reasons, witnesses' files and command output.
    pub fn redacted(&self) -> Round {
        let mut round = self.clone();
        round.findings_mut().for_each(Finding::redact);
        for ruling in round
            .judgement
            .iter_mut()
            .flat_map(|judgement| &mut judgement.rulings)
        {
            ruling.reason.clear();
        }
        for stage in &mut round.stages {
            if let Stage::Qa(qa) = stage {
                qa.checks.failures.clear();
            }
        }
        round
    }
}
