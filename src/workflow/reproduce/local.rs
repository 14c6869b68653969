//! What a reproduction keeps on this machine, between one command and the next.

use serde::{Deserialize, Serialize};

use crate::git::{ObjectId, RepoPath};
use crate::workflow::command::TestCommand;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BugNote {
    /// Green was reached, so the bug binds no further change.
    pub closed: bool,
    pub command: Option<TestCommand>,
    /// The hash of a test script that lies outside the project.
    pub outside_script: Option<String>,
    /// HEAD when the test failed.
    pub base: Option<ObjectId>,
    /// Files that running the test writes.
    pub scratch: Vec<RepoPath>,
}
