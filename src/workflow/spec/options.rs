//! The options of one `spec` command.

use anyhow::Result;

use crate::git::RepoPath;
use crate::workflow::command::TestCommand;

/// What the command line adds to a step.
pub struct Options<'a> {
    pub request: String,
    pub command: Option<TestCommand>,
    pub timeout_seconds: u64,
    /// The revision to verify against.
    pub base: Option<String>,
    /// The paths to audit.
    pub audit: Option<Vec<RepoPath>>,
    pub progress: &'a dyn Fn(&str) -> Result<()>,
}
