//! Anyone's request for a waiver, and a person's refusal of it. Neither lets anything through for good.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::waiver::{WaivedFinding, describe_waived, validate_reason};
use super::{Record, Signers};
use crate::git::{FileChange, RepoPath};
use crate::report::Finding;
use crate::text::mask_secrets;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaiverRequest {
    pub reason: String,
    pub by: String,
    pub findings: Vec<WaivedFinding>,
    /// For `--change`: every file of the change, with its old and new content.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub change: Vec<FileChange>,
}

impl WaiverRequest {
    pub fn new(reason: &str, by: String, findings: &[Finding], change: Vec<FileChange>) -> Self {
        Self {
            reason: mask_secrets(reason.trim()),
            by,
            findings: findings.iter().map(WaivedFinding::of).collect(),
            change,
        }
    }

    /// What it asks to waive, in a few words.
    pub fn subject(&self) -> String {
        describe_waived(&self.findings, &self.change)
    }

    pub fn is_for_whole(&self, files: &[FileChange]) -> bool {
        !files.is_empty() && self.change == files
    }
}

impl Record for WaiverRequest {
    const KIND: &'static str = "request";
    const SIGNED_BY: Signers = Signers::Anyone;

    fn format(&self) -> u64 {
        2
    }

    fn summary(&self) -> String {
        format!(
            "{} asked to waive {}: {}",
            self.by,
            self.subject(),
            self.reason
        )
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            !self.findings.is_empty() || !self.change.is_empty(),
            "it asks for nothing"
        );
        validate_reason(&self.reason)
    }
}

/// It needs no signature: a forged one only keeps a finding blocking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// The path of the request's record.
    pub request: RepoPath,
    pub reason: String,
    pub by: String,
}

impl Refusal {
    pub fn new(request: RepoPath, reason: &str, by: String) -> Self {
        Self {
            request,
            reason: mask_secrets(reason.trim()),
            by,
        }
    }
}

impl Record for Refusal {
    const KIND: &'static str = "refusal";
    const SIGNED_BY: Signers = Signers::Anyone;

    fn format(&self) -> u64 {
        2
    }

    fn summary(&self) -> String {
        format!("{} refused a request: {}", self.by, self.reason)
    }

    fn validate(&self) -> Result<()> {
        validate_reason(&self.reason)
    }
}
