//! A person's decision to let a finding, or one exact change, through.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::person::Confirmed;
use super::{Record, Signers, Stored, Subject, folder_of, has_record_path};
use crate::git::{FileChange, ObjectId, RepoPath, Snapshot, Walk};
use crate::policy::{Policy, Waivers};
use crate::report::{Finding, Gate};
use crate::text::{count, mask_secrets};

const MAX_REASON_BYTES: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub reason: String,
    pub by: String,
    pub confirmed: Confirmed,
    pub findings: Vec<WaivedFinding>,
    /// For `waive --change`: every file of the change, with its old and new content.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub change: Vec<FileChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaivedFinding {
    pub fingerprint: String,
    pub rule: String,
    pub path: Option<RepoPath>,
}

impl WaivedFinding {
    pub fn of(finding: &Finding) -> Self {
        Self {
            fingerprint: finding.fingerprint.clone(),
            rule: finding.rule.to_owned(),
            path: finding.path.clone(),
        }
    }
}

impl Waiver {
    pub fn new(
        reason: &str,
        by: String,
        confirmed: Confirmed,
        findings: &[Finding],
        change: Vec<FileChange>,
    ) -> Self {
        Self {
            reason: mask_secrets(reason.trim()),
            by,
            confirmed,
            findings: findings.iter().map(WaivedFinding::of).collect(),
            change,
        }
    }

    pub fn names(&self, fingerprint: &str) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.fingerprint == fingerprint)
    }
}

impl Stored<Waiver> {
    /// A signature can be wrapped anew, which gives the same waiver another file name.
    fn is_copy_of(&self, other: &Self) -> bool {
        self.created == other.created && self.record == other.record
    }
}

impl Record for Waiver {
    const KIND: &'static str = "waiver";
    const SIGNED_BY: Signers = Signers::People;

    fn summary(&self) -> String {
        let what = describe_waived(&self.findings, &self.change);
        format!("{} waived {what}: {}", self.by, self.reason)
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            !self.findings.is_empty() || !self.change.is_empty(),
            "it waives nothing"
        );
        validate_reason(&self.reason)
    }
}

/// "suppression in a.py", "2 findings" or "a change of 3 files".
pub(super) fn describe_waived(findings: &[WaivedFinding], change: &[FileChange]) -> String {
    match findings {
        _ if !change.is_empty() => format!("a change of {}", count(change.len(), "file")),
        [
            WaivedFinding {
                rule,
                path: Some(path),
                ..
            },
        ] => format!("{rule} in {path}"),
        [only] => only.rule.clone(),
        several => count(several.len(), "finding"),
    }
}

pub(super) fn validate_reason(reason: &str) -> Result<()> {
    ensure!(!reason.is_empty(), "the reason is empty");
    ensure!(
        reason.len() <= MAX_REASON_BYTES,
        "the reason is longer than the limit of {MAX_REASON_BYTES} bytes"
    );
    Ok(())
}

/// Broken or forged evidence is removed, not waived, and a checkpoint has its own commands.
pub fn is_waivable(finding: &Finding, policy: &Policy) -> bool {
    match finding.rule {
        "policy-change" => true,
        "invalid-policy" | "invalid-evidence" | "forged-ratio" => false,
        _ => policy.waivers != Waivers::Off && finding.gate != Gate::Checkpoint,
    }
}

impl Subject<'_> {
    /// The waivers that count: the change's own, confirmed and signed as the policy demands. One for a whole
    /// change counts only if this change, or the waiver's commit, or all up to that commit, is exactly that.
    ///
    /// A waiver that the base has ever had is not the change's own, so it cannot be committed again to cover the
    /// same shortcut a second time.
    pub fn waivers(&self) -> Result<Vec<Stored<Waiver>>> {
        let mut own = self.added::<Waiver>();
        own.extend(self.pruned()?);
        if own.is_empty() {
            return Ok(own);
        }
        let past = self.past_waivers()?;
        let mut counting: Vec<Stored<Waiver>> = Vec::new();
        for stored in own {
            let waiver = &stored.record;
            if past
                .iter()
                .chain(&counting)
                .any(|other| other.is_copy_of(&stored))
            {
                tracing::debug!(
                    "the waiver {} does not count: it has been committed before",
                    stored.path
                );
            } else if waiver.confirmed.is_allowed_by(&self.policy)
                && (waiver.change.is_empty()
                    || waiver.change == self.files
                    || self.came_with_its_change(&stored)?)
            {
                counting.push(stored);
            }
        }
        Ok(counting)
    }

    /// The waivers that stand in the base, and that the change keeps.
    pub fn inherited_waivers(&self) -> Result<Vec<Stored<Waiver>>> {
        let mut waivers = self.inherited::<Waiver>()?;
        waivers.retain(|stored| stored.record.confirmed.is_allowed_by(&self.policy));
        waivers.dedup_by(|a, b| a.is_copy_of(b));
        Ok(waivers)
    }

    /// Whether the base has changed a file in or after the commit that first brought a waiver.
    pub fn has_changed_since(&self, waiver: &Stored<Waiver>, path: &RepoPath) -> Result<bool> {
        let copies = self
            .past_waivers()?
            .into_iter()
            .filter(|past| past.is_copy_of(waiver));
        let names: Vec<RepoPath> = copies.map(|copy| copy.path).collect();
        match &self.history_of_the_base()? {
            Some(tip) if !names.is_empty() => self.repo.has_changed_since(tip, &names, path),
            _ => Ok(true),
        }
    }

    fn past_waivers(&self) -> Result<Vec<Stored<Waiver>>> {
        match self.history_of_the_base()? {
            Some(tip) => {
                self.load_records(self.repo.files_ever_in(&tip, &folder_of(Waiver::KIND))?)
            }
            None => Ok(Vec::new()),
        }
    }

    /// The commit whose history is the base's. While a merge is being committed, that takes both its sides.
    fn history_of_the_base(&self) -> Result<Option<ObjectId>> {
        match &self.change.merge {
            Some(merge) => self.repo.commit_in_scratch(merge).map(Some),
            None => Ok(self.change.scope.base_commit.clone()),
        }
    }

    /// The steps from old content to new that a person let through with `waive --change`.
    pub fn waived_steps(&self) -> Result<Vec<FileChange>> {
        let waivers = if self.policy.waivers == Waivers::Off {
            Vec::new()
        } else {
            self.waivers()?
        };
        Ok(waivers
            .into_iter()
            .flat_map(|stored| stored.record.change)
            .collect())
    }

    fn came_with_its_change(&self, waiver: &Stored<Waiver>) -> Result<bool> {
        let Some(target) = &self.change.scope.target_commit else {
            return Ok(false);
        };
        for commit in self
            .repo
            .commits_touching(target, &waiver.path, Walk::EveryParent)?
        {
            let parent = self.repo.find_commit(&format!("{commit}^"))?;
            let with_waiver = Snapshot::Tree(commit);
            // It is committed with its change, or on top of it after a refused push.
            for before in [&Snapshot::from(parent.as_ref()), &self.change.base] {
                let mut files = self.repo.diff(before, &with_waiver)?;
                files.retain(|file| !has_record_path(&file.path));
                if files == waiver.record.change {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
