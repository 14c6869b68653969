//! What the user, a hook or a CI event asks to have judged.

use anyhow::Result;

use super::ObjectId;
use crate::error::fault;

#[derive(Clone, Debug)]
pub enum Request {
    Staged,
    WorkTree,
    /// From the merge base of the two revisions to `to`, under the policy of `from`.
    Range {
        from: String,
        to: String,
    },
    /// The commits that the upstream default branch does not have.
    Unpushed,
    Push(Push),
}

impl Request {
    /// `A..B`. A missing end stays empty.
    pub fn range(text: &str) -> Result<Self> {
        let Some((from, to)) = text.split_once("...").or_else(|| text.split_once("..")) else {
            return Err(fault(
                format!("`{text}` is not a range"),
                "write it as A..B, such as `--range origin/main..HEAD`",
            ));
        };
        Ok(Self::Range {
            from: from.to_owned(),
            to: to.to_owned(),
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Push {
    /// The name of the remote that is pushed to, if it has one.
    pub remote: Option<String>,
    /// The default branch's short name, where CI states it.
    pub default_branch: Option<String>,
    /// The push is arriving in this repository, so its own branches are the upstream ones.
    pub on_server: bool,
    /// CI says that only maintainers can push to the branch.
    pub is_protected: bool,
    pub updates: Vec<RefUpdate>,
}

#[derive(Clone, Debug)]
pub struct RefUpdate {
    /// The full name on the receiving side: `refs/heads/main`.
    pub name: String,
    /// `None` for a new ref.
    pub old: Option<ObjectId>,
    /// `None` for a deletion.
    pub new: Option<ObjectId>,
}

impl RefUpdate {
    /// The short name, if the ref is a branch.
    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }
}
