//! As a session starts: the open checkpoints, the refused requests, and a warning if the gate is off here.

use std::path::Path;

use anyhow::Result;

use super::feedback;
use super::workplace::Workplace;
use crate::report::{Compared, Report};
use crate::{install, relay};

const OFF: &str = "crucible-gate may not see your commits and pushes here. Tell the user, and run `crucible-gate check` yourself before each:";

pub(super) fn briefing(folder: &Path) -> Result<String> {
    let Some(repo) = Workplace::repo_at(folder)? else {
        if folder.ancestors().any(|above| above.join(".jj").is_dir()) {
            return Ok("crucible-gate is off here: this jj workspace has no git work tree, and jj runs no hooks. Tell the user.".to_owned());
        }
        return Ok(String::new());
    };
    let mut text = String::new();
    let reasons = install::reasons_it_is_off(&repo)?;
    if !reasons.is_empty() {
        text = format!("{OFF}\n- {}\n", reasons.join("\n- "));
    }
    let mut refused = Report::new(Compared::default());
    refused.findings = feedback::refused_on_this_branch(&repo)?;
    if !refused.findings.is_empty() {
        text += &format!(
            "crucible-gate: a person refused to waive these, so fix them:\n{}",
            feedback::list(&refused)
        );
    }
    Ok(text + &relay::open_here(&repo)?.to_context())
}
