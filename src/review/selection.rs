//! What a review is about: a change or, for an audit, existing code.

use serde::{Deserialize, Serialize};

use crate::git::{Change, RepoPath};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// Whatever `check` would choose.
    #[default]
    Usual,
    Staged,
    WorkTree,
    Range(String),
    Unpushed,
    /// The work tree's files as they are, not their change.
    Audit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    pub source: Source,
    /// Empty for everything.
    pub paths: Vec<RepoPath>,
    /// The user gave a scope or a path.
    pub is_named: bool,
    /// Commits that end at HEAD are reviewed with what is staged on top, which is where a fix goes.
    pub with_staged: bool,
    /// The code is a stranger's, so neither tests nor witnesses run.
    #[serde(default)]
    pub runs_no_code: bool,
}

impl Selection {
    pub fn is_audit(&self) -> bool {
        self.source == Source::Audit
    }

    pub fn has_path(&self, path: &RepoPath) -> bool {
        path.is_selected_by(&self.paths)
    }

    pub fn describe(&self, change: &Change) -> String {
        let what = if self.is_audit() {
            "an audit of the work tree"
        } else {
            &change.scope.description
        };
        match self
            .paths
            .iter()
            .map(RepoPath::as_argument)
            .collect::<Vec<_>>()
            .join(", ")
        {
            paths if paths.is_empty() => what.to_owned(),
            paths => format!("{what}, under {paths}"),
        }
    }
}
