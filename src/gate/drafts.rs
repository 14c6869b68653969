//! Draft branches: their pushes only warn, and their commits count as accepted nowhere else.

use anyhow::Result;

use crate::git::{ObjectId, POLICY_FILE, Repo};
use crate::policy::read_entry;
use crate::report::{GateOutcome, Severity};

/// The drafts among `pushed` and this clone's branches. Only the default branch's policy can name one.
pub fn names(repo: &Repo, default: Option<&ObjectId>, pushed: &[&str]) -> Result<Vec<String>> {
    let Some(entry) = repo.entry(&default.into(), &POLICY_FILE.into())? else {
        return Ok(Vec::new());
    };
    let drafts = match read_entry(repo, &entry)? {
        Ok(policy) if !policy.drafts.is_empty() => policy.drafts,
        Ok(_) => return Ok(Vec::new()),
        Err(cause) => {
            tracing::debug!(
                "no branch is a draft, since the default branch's policy is broken: {cause:#}"
            );
            return Ok(Vec::new());
        }
    };
    let mut names = repo.branch_names()?;
    names.extend(pushed.iter().map(ToString::to_string));
    names.retain(|name| drafts.matches(&name.as_str().into()));
    Ok(names)
}

pub fn only_warn(outcome: &mut GateOutcome) {
    for finding in &mut outcome.findings {
        finding.severity = Severity::Warning;
    }
}
