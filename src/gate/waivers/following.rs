//! Follows waived findings through a branch's commits, so that commits that each passed also push.
//!
//! Once committed, a waived shortcut is old debt to the next commit, which may edit or move it and so change its
//! fingerprint. Each commit is scanned as it was at the time, and the whole change's finding is the waived one
//! if no commit brought an unwaived finding of that rule to where it stands.

use std::collections::HashSet;

use anyhow::Result;

use crate::evidence::{Subject, WaivedFinding, has_record_path};
use crate::gate::scan;
use crate::git::{Change, RepoPath};
use crate::report::Finding;

/// Each commit costs a scan.
const MAX_COMMITS: usize = 1_000;

/// The findings that the commits made, and where each can have got to since.
#[derive(Default)]
pub struct Trail(Vec<Made>);

struct Made {
    rule: &'static str,
    /// The entry that waived it.
    entry: Option<usize>,
    /// Its file, and every file that a later commit changed together with one of these.
    files: HashSet<RepoPath>,
}

impl Trail {
    pub fn of(subject: &Subject, entries: &[&WaivedFinding]) -> Result<Self> {
        let (repo, scope) = (subject.repo, &subject.change.scope);
        let mut trail = Self::default();
        let commits = repo.commits_of(&subject.change)?;
        if commits.len() > MAX_COMMITS {
            tracing::debug!("waivers are followed through no more than {MAX_COMMITS} commits");
            return Ok(trail);
        }
        for (commit, parents) in commits {
            let step = repo.part_of(&subject.change, parents, commit.clone())?;
            let brings_a_record = step.files.iter().any(|file| has_record_path(&file.path));
            trail.spread(&step);
            let Some(findings) = blocking(subject, step)? else {
                return Ok(Self::default());
            };
            for finding in findings {
                let entry = trail.unused_entry(entries, &finding);
                trail.0.push(Made {
                    rule: finding.rule,
                    entry,
                    files: finding.path.into_iter().collect(),
                });
            }
            // A finding that was met at push is waived afterwards, as it stood in the whole branch by then.
            if brings_a_record && trail.0.iter().any(|made| made.entry.is_none()) {
                let bases = repo.merge_bases(&commit, &scope.bases)?;
                let so_far = repo.part_of(&subject.change, bases, commit)?;
                for finding in blocking(subject, so_far)?.unwrap_or_default() {
                    trail.waive_late(entries, &finding);
                }
            }
        }
        Ok(trail)
    }

    pub fn leads_to(&self, entry: usize, finding: &Finding) -> bool {
        let sources: Vec<&Made> = self.0.iter().filter(|made| made.may_be(finding)).collect();
        sources.iter().all(|made| made.entry.is_some())
            && sources.iter().any(|made| made.entry == Some(entry))
    }

    fn spread(&mut self, step: &Change) {
        for made in &mut self.0 {
            if step
                .files
                .iter()
                .any(|file| made.files.contains(&file.path))
            {
                made.files
                    .extend(step.files.iter().map(|file| file.path.clone()));
            }
        }
    }

    fn unused_entry(&self, entries: &[&WaivedFinding], finding: &Finding) -> Option<usize> {
        (0..entries.len()).find(|entry| {
            entries[*entry].fingerprint == finding.fingerprint
                && self.0.iter().all(|made| made.entry != Some(*entry))
        })
    }

    fn waive_late(&mut self, entries: &[&WaivedFinding], finding: &Finding) {
        let entry = self.unused_entry(entries, finding);
        if let Some(made) = self
            .0
            .iter_mut()
            .find(|made| made.entry.is_none() && made.may_be(finding))
        {
            made.entry = entry;
        }
    }
}

impl Made {
    fn may_be(&self, finding: &Finding) -> bool {
        self.rule == finding.rule
            && finding
                .path
                .as_ref()
                .is_some_and(|path| self.files.contains(path))
    }
}

/// `None` if the scan could not read it all, so that nothing is known of what it made.
fn blocking(whole: &Subject, part: Change) -> Result<Option<Vec<Finding>>> {
    let mut outcome = scan::check(&whole.with_change(part)?)?;
    if let Some(error) = outcome.errors.first() {
        tracing::debug!(
            "waivers are not followed past a commit that cannot be scanned: {}",
            error.message
        );
        return Ok(None);
    }
    outcome.findings.retain(Finding::blocks);
    Ok(Some(outcome.findings))
}
