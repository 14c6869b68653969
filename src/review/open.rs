//! A finding that is bound to content, and stays open as long as that content does.

use serde::{Deserialize, Serialize};

use super::finding::{Finding, OPEN_FINDING};
use crate::git::{Entry, FileChange, RepoPath};
use crate::report::{self, Gate};
use crate::text::mask_secrets;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenFinding {
    #[serde(rename = "claim")]
    pub finding: Finding,
    /// Why the judge confirmed it; empty for a finding of the judge's own, or of QA.
    pub reason: String,
    /// It is open while none of these has changed: its own file, or for a fault that the change causes in
    /// another file, that file and all that were reviewed.
    pub holds: Vec<(RepoPath, Option<Entry>)>,
    /// The files of the current change that it keeps from passing.
    #[serde(skip)]
    pub blocks: Vec<RepoPath>,
}

impl OpenFinding {
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.holds.iter().map(|(path, _)| path).chain(&self.blocks)
    }

    /// As `check` reports it.
    pub fn reported(&self) -> report::Finding {
        let finding = &self.finding;
        let mut message = format!("a review confirmed: {}", mask_secrets(&finding.title));
        if finding.is_reopened() {
            message += "; its witness still does not pass";
        }
        let help = "fix it, and review again";
        let reported = report::Finding {
            fingerprint: finding.fingerprint.clone(),
            ..report::Finding::error(Gate::Review, OPEN_FINDING, &[], message, help)
        };
        match (self.holds.as_slice(), self.blocks.first()) {
            ([_], Some(path)) | ([(path, _), ..], _) => {
                reported.in_file(path).at_line(finding.line)
            }
            ([], _) => reported,
        }
    }

    /// `file` has content that this finding was saved under.
    pub fn is_open_for(&self, file: &FileChange, changed: &[FileChange]) -> bool {
        if self.holds.iter().all(|(path, _)| *path != file.path) {
            // The same bytes under another name have the same fault.
            return self.holds.len() == 1 && !self.finding.quote.is_empty();
        }
        self.holds.iter().all(|(path, entry)| {
            let position = changed.binary_search_by(|file| file.path.cmp(path));
            position
                .ok()
                .and_then(|position| changed.get(position))
                .is_none_or(|now| now.new == *entry)
        })
    }
}
