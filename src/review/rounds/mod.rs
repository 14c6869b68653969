//! What happened in the rounds of a review. The same types serve work in progress and, redacted, the verdict.

mod judging;
#[cfg(test)]
mod tests;
mod turn;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::edge::digest_of_file;
use crate::git::FileChange;
use crate::policy::review::Qa as QaCommand;
pub use judging::{judge, subject_of};
pub use turn::{Standing, Turn, ensure_approved, rounds_used};

/// A finding whose quote the gate found in the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    pub id: String,
    pub path: String,
    pub line: usize,
    pub title: String,
    /// The digest of the file that it was raised against. A confirmed claim is open until that changes.
    pub against: String,
    pub fingerprint: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub quote: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(skip)]
    pub detail: String,
}

/// One reviewer's findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Testimony {
    /// The agent that `review run` started; null for a reply that was submitted.
    pub agent: Option<String>,
    pub findings: Vec<Claim>,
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
    pub own: Testimony,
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
    pub audit: Option<Testimony>,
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
    pub attack: Testimony,
    pub judgement: Option<Judgement>,
    /// What followed the judgement, in order.
    pub stages: Vec<Stage>,
    /// The content was edited before the round ended.
    pub voided: bool,
}

impl Claim {
    /// Whether the file's new content is what this claim was raised against.
    pub fn is_against(&self, file: &FileChange) -> bool {
        self.against == digest_of_file(&file.path, file.new.as_ref())
    }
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
    fn findings(&self) -> &[Claim] {
        self.audit.as_ref().map_or(&[], |audit| &audit.findings)
    }

    pub fn failed(&self) -> bool {
        !self.checks.passed() || !self.findings().is_empty()
    }
}

impl Round {
    /// The attacker's claims that the judge ruled on this way, each with the ruling.
    pub fn ruled(&self, confirmed: bool) -> impl Iterator<Item = (&Claim, &Ruling)> {
        self.attack.findings.iter().filter_map(move |claim| {
            let ruling = self
                .judgement
                .as_ref()?
                .rulings
                .iter()
                .find(|ruling| ruling.id == claim.id)?;
            (ruling.confirmed == confirmed).then_some((claim, ruling))
        })
    }

    /// What the judge confirmed or found.
    pub fn upheld(&self) -> impl Iterator<Item = &Claim> {
        let own = self
            .judgement
            .iter()
            .flat_map(|judgement| &judgement.own.findings);
        self.ruled(true).map(|(claim, _)| claim).chain(own)
    }

    /// What the judge upheld, and what QA found.
    pub fn confirmed(&self) -> impl Iterator<Item = &Claim> {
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

    pub fn testimonies(&self) -> impl Iterator<Item = &Testimony> {
        let judge = self.judgement.as_ref().map(|judgement| &judgement.own);
        let audits = self.qa_runs().filter_map(|qa| qa.audit.as_ref());
        std::iter::once(&self.attack).chain(judge).chain(audits)
    }

    /// The round without quoted source, reasons and command output, and with `clean` applied to each title.
    pub fn redacted(&self, clean: &dyn Fn(&Claim) -> String) -> Round {
        let redact = |testimony: &mut Testimony| {
            for claim in &mut testimony.findings {
                claim.title = clean(claim);
                claim.quote.clear();
                claim.detail.clear();
            }
        };
        let mut round = self.clone();
        redact(&mut round.attack);
        if let Some(judgement) = &mut round.judgement {
            redact(&mut judgement.own);
            judgement
                .rulings
                .iter_mut()
                .for_each(|ruling| ruling.reason.clear());
        }
        for stage in &mut round.stages {
            if let Stage::Qa(qa) = stage {
                qa.checks.failures.clear();
                qa.audit.iter_mut().for_each(redact);
            }
        }
        round
    }
}
