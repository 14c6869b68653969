//! The verdicts and waivers that bear on a change, read only as far as is needed.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::rounds::Claim;
use super::verdict::Verdict;
use crate::evidence::covered::{Reviewed, edge_if_present};
use crate::evidence::edge::{Edge, digest};
use crate::evidence::{Record, Stored, Subject, Waiver};
use crate::git::{FileChange, RepoPath};
use crate::policy::Waivers;
use crate::report::fingerprint;

pub const MISSING: &str = "missing-verdict";

pub struct Dossier<'a> {
    subject: &'a Subject<'a>,
    verdicts: BTreeMap<RepoPath, Stored<Verdict>>,
    /// Verdicts that do not count, and why.
    refused: Vec<(Stored<Verdict>, anyhow::Error)>,
    /// Steps that a person let through without a review.
    waived_steps: Vec<Edge>,
    /// Records that are staged, while the change is one of commits.
    staged: Vec<FileChange>,
}

impl<'a> Dossier<'a> {
    pub fn of(subject: &'a Subject<'a>) -> Self {
        Self {
            subject,
            verdicts: BTreeMap::new(),
            refused: Vec::new(),
            waived_steps: Vec::new(),
            staged: Vec::new(),
        }
    }

    pub fn with_staged(self, staged: Vec<FileChange>) -> Self {
        Self { staged, ..self }
    }

    pub fn reviewed(&self) -> Reviewed<'_> {
        Reviewed::new(
            self.verdicts
                .values()
                .flat_map(|stored| stored.record.edges())
                .chain(&self.waived_steps),
        )
    }

    /// The change's own verdicts are tried first, so that the usual commit reads no other record.
    pub fn uncovered(&mut self, files: Vec<FileChange>) -> Result<Vec<FileChange>> {
        let subject = self.subject;
        self.admit(subject.added(), &files)?;
        self.admit(self.staged_records()?, &files)?;
        let missing = self.reviewed().uncovered(subject.repo, files)?;
        if missing.is_empty() {
            return Ok(missing);
        }
        self.admit(subject.all_about(&missing)?, &missing)?;
        self.admit_waived_steps(&missing)?;
        self.reviewed()
            .uncovered_with_history(subject.repo, &subject.change, missing)
    }

    /// Takes in those of the verdicts that are about one of `files` and that approve under the policy.
    pub fn admit(&mut self, verdicts: Vec<Stored<Verdict>>, files: &[FileChange]) -> Result<()> {
        let paths: HashSet<&RepoPath> = files.iter().map(|file| &file.path).collect();
        let mut waived = None;
        for stored in verdicts {
            if self.verdicts.contains_key(&stored.path)
                || stored
                    .record
                    .files
                    .iter()
                    .all(|edge| !paths.contains(&edge.path))
            {
                continue;
            }
            if waived.is_none() && stored.record.rests_on_waivers() {
                waived = Some(self.waived_findings()?);
            }
            let is_waived = |claim: &Claim| {
                waived
                    .as_ref()
                    .is_some_and(|waived| waived.contains(&claim.fingerprint))
            };
            match stored
                .record
                .ensure_approves(&self.subject.policy, &is_waived)
            {
                Ok(()) => self.verdicts.extend([(stored.path.clone(), stored)]),
                Err(cause) => self.refused.push((stored, cause)),
            }
        }
        Ok(())
    }

    /// The fingerprints that a person waived. A review's finding is bound to one content, so its waiver lasts.
    pub fn waived_findings(&self) -> Result<HashSet<String>> {
        let policy = &self.subject.policy;
        if policy.waivers == Waivers::Off {
            return Ok(HashSet::new());
        }
        let waivers = self
            .subject
            .all::<Waiver>()?
            .into_iter()
            .chain(self.staged_records()?);
        let waivers = waivers.filter(|stored| stored.record.confirmed.is_allowed_by(policy));
        Ok(waivers
            .flat_map(|stored| stored.record.findings)
            .map(|finding| finding.fingerprint)
            .collect())
    }

    fn staged_records<T: Record>(&self) -> Result<Vec<Stored<T>>> {
        self.subject.load_records(
            self.staged
                .iter()
                .filter_map(|file| Some((file.path.clone(), file.new.clone()?))),
        )
    }

    /// A waived commit is a link in the chain, or the reviewed commits around it could never be pushed.
    fn admit_waived_steps(&mut self, files: &[FileChange]) -> Result<()> {
        let (subject, scope) = (self.subject, &self.subject.change.scope);
        let Some(tip) = scope
            .target_commit
            .as_ref()
            .filter(|_| subject.policy.waivers != Waivers::Off)
        else {
            return Ok(());
        };
        let waivers = subject.waivers()?;
        if waivers.is_empty() {
            return Ok(());
        }
        let paths: Vec<RepoPath> = files.iter().map(|file| file.path.clone()).collect();
        let mut steps = subject
            .repo
            .changes_between(scope.base_commit.as_ref(), tip, &paths)?;
        steps.retain(|step| {
            waivers
                .iter()
                .any(|stored| stored.record.names(&missing_fingerprint(step)))
        });
        steps.extend(subject.waived_steps()?);
        // One that is the whole of a file's change stays a finding, which the report then lists as waived.
        let is_listed = |step: &FileChange| {
            files.contains(step)
                && waivers.iter().any(|stored| {
                    stored.record.change == subject.files
                        || stored.record.names(&missing_fingerprint(step))
                })
        };
        for step in steps
            .iter()
            .filter(|step| paths.contains(&step.path) && !is_listed(step))
        {
            self.waived_steps
                .extend(edge_if_present(subject.repo, step)?);
        }
        Ok(())
    }

    /// The verdicts that the change brings or that end at its content, for the files that are covered.
    pub fn used(&self, files: &[FileChange], missing: &[FileChange]) -> Vec<&Stored<Verdict>> {
        let missing: HashSet<&RepoPath> = missing.iter().map(|file| &file.path).collect();
        let covered: BTreeMap<_, _> = files
            .iter()
            .filter(|file| !missing.contains(&file.path))
            .map(|file| (&file.path, &file.new))
            .collect();
        let is_used = |stored: &&Stored<Verdict>| {
            let is_own = self.subject.change.file(&stored.path).is_some();
            stored.record.files.iter().any(|edge| {
                covered
                    .get(&edge.path)
                    .is_some_and(|new| is_own || **new == edge.file().new)
            })
        };
        let mut used: Vec<_> = self.verdicts.values().filter(is_used).collect();
        used.sort_by_key(|stored| stored.created);
        used
    }

    /// Why a verdict for exactly this content does not count, if there is one.
    pub fn refusal(&self, file: &FileChange) -> Option<String> {
        let ends_here = |edge: &Edge| edge.path == file.path && edge.file().new == file.new;
        let (stored, cause) = self
            .refused
            .iter()
            .rfind(|(stored, _)| stored.record.files.iter().any(ends_here))?;
        Some(format!(
            "the verdict {} does not count: {cause:#}",
            stored.path
        ))
    }

    /// Whether one of the change's own verdicts is about this path.
    pub fn has_own_verdict_for(&self, path: &RepoPath) -> bool {
        let mut own = self
            .verdicts
            .values()
            .filter(|stored| self.subject.change.file(&stored.path).is_some());
        own.any(|stored| stored.record.files.iter().any(|edge| edge.path == *path))
    }
}

pub fn missing_fingerprint(file: &FileChange) -> String {
    fingerprint(MISSING, &[digest([file]).as_bytes()])
}
