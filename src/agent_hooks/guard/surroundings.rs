//! What the guard knows of the place where the agent works.

use std::path::{Path, PathBuf};

use anyhow::Result;

/// What the guard may need to know of the repository. Each answer is asked for only when needed.
pub(in crate::agent_hooks) trait Surroundings {
    /// The top of the project.
    fn root(&self) -> &Path;
    /// What `core.hooksPath` names.
    fn hooks_folder(&self) -> Result<Option<PathBuf>>;
    fn git_alias(&self, name: &str) -> Result<Option<String>>;
    /// The path with symbolic links followed, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;
    /// Whether a folder is the user's home, or a project with a policy.
    fn is_gated(&self, folder: &Path) -> bool;
    /// Whether the file exists and names the gate.
    fn runs_the_gate(&self, path: &Path) -> bool;
}

pub(in crate::agent_hooks) struct Guard<'a> {
    pub(in crate::agent_hooks) surroundings: &'a dyn Surroundings,
    /// Where the agent is working.
    pub(in crate::agent_hooks) folder: &'a Path,
}
