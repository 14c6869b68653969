//! The specs that a change works on, for its reviewers.

use anyhow::Result;

use super::document::content_hash;
use super::file::text_of;
use super::records::{Approval, FailingTests, Verification};
use crate::evidence::Subject;
use crate::git::RepoPath;

/// The path and text of each spec that reads as a person approved it, and that has a record in the change or
/// has been started and not yet verified.
pub fn approved_for_change(subject: &Subject) -> Result<Vec<(RepoPath, String)>> {
    let approvals = subject.all::<Approval>()?;
    if approvals.is_empty() {
        return Ok(Vec::new());
    }
    let (tested, verified) = (
        subject.all::<FailingTests>()?,
        subject.all::<Verification>()?,
    );
    let is_new = |record: &RepoPath| subject.change.file(record).is_some();
    let mut specs = Vec::new();
    for approval in &approvals {
        let pin = &approval.record.spec;
        let tests = tested.iter().rfind(|stored| stored.record.spec == *pin);
        let is_at_work = match verified.iter().rfind(|stored| stored.record.spec == *pin) {
            Some(verification) => is_new(&verification.path),
            None => is_new(&approval.path) || tests.is_some(),
        };
        if is_at_work
            && let Some(text) = text_of(
                subject.repo,
                subject.change.target_entry(subject.repo, &pin.path)?,
            )?
        {
            let spec = (pin.path.clone(), text);
            if content_hash(&spec.1) == pin.sha256 && !specs.contains(&spec) {
                specs.push(spec);
            }
        }
    }
    Ok(specs)
}
