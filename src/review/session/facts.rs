//! What the gate knows about the content as it is now.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::git::RepoPath;
use crate::policy::Policy;
use crate::review::open::OpenFinding;
use crate::review::rounds::{CommandRun, Rules};

/// What decides a turn, beside the pass itself.
#[derive(Default)]
pub struct Facts {
    pub policy: Policy,
    /// Names all the content of the change, whichever pass a file is in.
    pub content: String,
    /// Confirmed findings on this content that block.
    pub open: Vec<OpenFinding>,
    /// Findings on this content that no judge has ruled on.
    pub unjudged: Vec<OpenFinding>,
    pub waived: HashSet<String>,
    /// The results of the scan, the `[[qa]]` commands and `proof tests`, once all have run on this content.
    pub checks: Option<Vec<CheckResult>>,
}

impl Facts {
    pub fn rules(&self) -> Rules<'_> {
        Rules {
            policy: &self.policy,
            waived: &self.waived,
        }
    }

    pub fn check_results(&self) -> &[CheckResult] {
        self.checks.as_deref().unwrap_or_default()
    }
}

/// What one of the gate's own checks gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckResult {
    /// Names the check and all that its result depends on.
    pub key: String,
    /// Findings that block.
    pub errors: Vec<Remark>,
    /// For the reviewers: warnings, waivers, and what ran.
    pub remarks: Vec<Remark>,
    /// For the judge to rule on.
    pub changed_behaviour: Vec<Remark>,
    pub commands: Vec<CommandRun>,
    pub failed_commands: Vec<String>,
}

impl CheckResult {
    pub fn passed(&self) -> bool {
        self.errors.is_empty() && self.failed_commands.is_empty()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remark {
    /// Without one, it concerns every pass.
    pub path: Option<RepoPath>,
    pub line: Option<usize>,
    pub text: String,
}

impl Remark {
    pub fn general(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}
