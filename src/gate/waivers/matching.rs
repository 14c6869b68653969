//! Which of a change's findings each entry of a waiver stands for. An entry covers one occurrence.

use anyhow::Result;

use super::following::Trail;
use crate::evidence::{Subject, WaivedFinding};
use crate::gate::scan;
use crate::git::FileChange;
use crate::report::{Finding, Gate};

/// More pairs of a renamed file and a waiver than this are not tried, as each costs a scan.
const MAX_RENAMES: usize = 100;

/// For each finding, the index of the entry that covers it.
pub fn match_entries(
    subject: &Subject,
    entries: &[&WaivedFinding],
    findings: &[Finding],
) -> Result<Vec<Option<usize>>> {
    let mut pairs = Pairs {
        entry_of: vec![None; findings.len()],
        is_used: vec![false; entries.len()],
    };
    for (finding, Finding { fingerprint, .. }) in findings.iter().enumerate() {
        let named = (0..entries.len())
            .find(|entry| !pairs.is_used[*entry] && entries[*entry].fingerprint == *fingerprint);
        if let Some(entry) = named {
            pairs.join(finding, entry);
        }
    }

    let mut renames = 0;
    for (finding, entry) in pairs.possible(entries, findings) {
        if pairs.are_free(finding, entry)
            && let Some(file) = as_if_not_renamed(subject, entries[entry], &findings[finding])?
        {
            renames += 1;
            if renames > MAX_RENAMES {
                tracing::debug!("waivers are followed through no more than {MAX_RENAMES} renames");
                break;
            }
            let is_it = |found: &Finding| {
                found.fingerprint == entries[entry].fingerprint
                    && found.line == findings[finding].line
            };
            if scan::check_files(subject, &[file])?
                .findings
                .iter()
                .any(is_it)
            {
                tracing::debug!(
                    "a waiver follows its finding to {}: the file was renamed",
                    findings[finding].place()
                );
                pairs.join(finding, entry);
            }
        }
    }

    let possible = pairs.possible(entries, findings);
    if !possible.is_empty() && subject.change.is_committed() {
        let trail = Trail::of(subject, entries)?;
        for (finding, entry) in possible {
            if pairs.are_free(finding, entry) && trail.leads_to(entry, &findings[finding]) {
                tracing::debug!(
                    "a waiver follows its finding to {}: no later commit made it anew",
                    findings[finding].place()
                );
                pairs.join(finding, entry);
            }
        }
    }
    Ok(pairs.entry_of)
}

struct Pairs {
    entry_of: Vec<Option<usize>>,
    is_used: Vec<bool>,
}

impl Pairs {
    fn join(&mut self, finding: usize, entry: usize) {
        self.entry_of[finding] = Some(entry);
        self.is_used[entry] = true;
    }

    fn are_free(&self, finding: usize, entry: usize) -> bool {
        self.entry_of[finding].is_none() && !self.is_used[entry]
    }

    /// Each open finding of the scan, with each unused entry of its rule.
    fn possible(&self, entries: &[&WaivedFinding], findings: &[Finding]) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for (finding, open) in findings.iter().enumerate() {
            if open.gate != Gate::Scan || !open.blocks() {
                continue;
            }
            for (entry, named) in entries.iter().enumerate() {
                if named.rule == open.rule && self.are_free(finding, entry) {
                    pairs.push((finding, entry));
                }
            }
        }
        pairs
    }
}

/// The finding's file under the name that the entry knows, if that name is gone and the finding's is new.
///
/// A waiver names `a.py`, and the change has only `b.py`: this gives `b.py`'s content as a change to `a.py`.
fn as_if_not_renamed(
    subject: &Subject,
    entry: &WaivedFinding,
    finding: &Finding,
) -> Result<Option<FileChange>> {
    let change = &subject.change;
    let file = finding.path.as_ref().and_then(|path| change.file(path));
    let (Some(file), Some(old_name)) = (file, entry.path.as_ref()) else {
        return Ok(None);
    };
    if file.old.is_some() || change.target_entry(subject.repo, old_name)?.is_some() {
        return Ok(None);
    }
    Ok(Some(FileChange {
        path: old_name.clone(),
        old: subject.repo.entry(&change.base, old_name)?,
        new: file.new.clone(),
    }))
}
