//! A waiver that reached the base ahead of its finding, as when a change is split by file over several commits.

use anyhow::Result;

use crate::evidence::{Stored, Subject, Waiver, is_waivable};
use crate::gate::scan;
use crate::git::{FileChange, RepoPath};
use crate::report::{Finding, Gate};

/// For each finding, the waiver in the base that names it and has not served yet.
pub fn waivers_for(subject: &Subject, findings: &[Finding]) -> Result<Vec<Option<Stored<Waiver>>>> {
    let mut found = vec![None; findings.len()];
    let is_open = |finding: &Finding| finding.blocks() && is_waivable(finding, &subject.policy);
    if !findings.iter().any(is_open) {
        return Ok(found);
    }
    // A waiver of a whole change is for that change in one piece.
    for waiver in subject
        .inherited_waivers()?
        .iter()
        .filter(|stored| stored.record.change.is_empty())
    {
        for entry in &waiver.record.findings {
            let named = (0..findings.len()).find(|at| {
                found[*at].is_none()
                    && findings[*at].fingerprint == entry.fingerprint
                    && is_open(&findings[*at])
            });
            let (Some(at), Some(path)) = (named, &entry.path) else {
                continue;
            };
            if subject.has_changed_since(waiver, path)?
                || is_in_the_base(subject, path, &findings[at])?
            {
                tracing::debug!("the waiver {} is spent for {path}", waiver.path);
            } else {
                found[at] = Some(waiver.clone());
            }
        }
    }
    Ok(found)
}

/// A waiver that was committed after its shortcut has served, though no commit has touched the file since.
fn is_in_the_base(subject: &Subject, path: &RepoPath, finding: &Finding) -> Result<bool> {
    if finding.gate != Gate::Scan {
        return Ok(false);
    }
    let file = FileChange {
        path: path.clone(),
        old: None,
        new: subject.repo.entry(&subject.change.base, path)?,
    };
    let debt = scan::check_files(subject, &[file])?.findings;
    Ok(debt
        .iter()
        .any(|old| old.fingerprint == finding.fingerprint))
}
