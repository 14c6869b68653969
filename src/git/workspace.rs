//! The state of a work tree: HEAD, the branch, and every path where the index or the files differ from HEAD.
//!
//! Only the differences are held, so a capture costs about as much as `git status`.

mod capture;
mod disk;
mod moved;

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

pub use moved::PathMove;

use super::{Git, ObjectId, Repo, RepoPath};
use crate::files::read_if_present;
use crate::text::hash_parts;

const MAX_POINTER_BYTES: u64 = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    pub head: Option<ObjectId>,
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// Sorted by path.
    pub paths: Vec<PathState>,
}

/// A mode and an object id; `None` where the path is absent.
type Content = Option<String>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathState {
    pub path: RepoPath,
    head: Content,
    index: Content,
    file: Content,
}

impl Workspace {
    pub fn hash(&self) -> String {
        let top = [
            self.head.as_ref().map_or("", ObjectId::as_str),
            self.branch.as_deref().unwrap_or_default(),
        ];
        let paths = self.paths.iter().flat_map(|state| {
            let [index, file] = [&state.index, &state.file]
                .map(|content| content.as_deref().unwrap_or_default().as_bytes());
            [state.path.as_bytes(), index, file]
        });
        hash_parts(top.map(str::as_bytes).into_iter().chain(paths))
    }
}

impl PathState {
    /// Whether the index holds anything but HEAD's content, the file's, or nothing.
    pub fn hides_staged_content(&self) -> bool {
        self.index.is_some() && self.index != self.head && self.index != self.file
    }
}

/// One work tree, addressed so that the variables which git gives a hook do not matter.
#[derive(Clone, Debug)]
pub struct WorkTree {
    pub root: PathBuf,
    git_dir: PathBuf,
}

impl WorkTree {
    fn git(&self, args: &[&str]) -> Git {
        // These settings would let git overlook an edit or a mode.
        const SETTINGS: [&str; 4] = [
            "core.fsmonitor=false",
            "core.trustctime=true",
            "core.checkStat=default",
            if cfg!(unix) {
                "core.fileMode=true"
            } else {
                "core.fileMode=false"
            },
        ];
        Git::new(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(args)
            .current_dir(&self.root)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_INDEX_FILE", self.git_dir.join("index"))
    }

    /// The checkout at `root`, if there is one.
    pub(super) fn at(root: &Path) -> Result<Option<Self>> {
        let marker = root.join(".git");
        let git_dir = if marker.is_dir() {
            Some(marker)
        } else {
            follow_pointer(&marker)?
        };
        Ok(git_dir.map(|git_dir| Self {
            root: root.to_owned(),
            git_dir,
        }))
    }
}

/// Where one of git's small files points: `.git` to a git directory, or `gitdir` back to `.git`.
fn follow_pointer(file: &Path) -> Result<Option<PathBuf>> {
    Ok(read_if_present(file, MAX_POINTER_BYTES)?.map(|text| {
        let target = text
            .strip_prefix(b"gitdir: ")
            .unwrap_or(&text)
            .trim_end_with(|symbol| matches!(symbol, '\r' | '\n'));
        file.with_file_name("").join(target.to_path_lossy())
    }))
}

impl Repo {
    pub fn work_tree(&self) -> Result<WorkTree> {
        Ok(WorkTree {
            root: self.root()?.to_owned(),
            git_dir: self.git_dir().to_owned(),
        })
    }

    /// The work tree that has this `worktree_name`; `None` if it is gone. Git does not note where the
    /// main one is when its git directory lies elsewhere, and then `last_seen` serves.
    pub fn work_tree_named(&self, name: &str, last_seen: &Path) -> Result<Option<WorkTree>> {
        if name == self.worktree_name() {
            return self.work_tree().map(Some);
        }
        let common = self.common_dir();
        let (git_dir, marker) = match name.strip_prefix("linked-") {
            Some(id) if Path::new(id).file_name().is_some_and(|plain| plain == id) => {
                let git_dir = common.join("worktrees").join(id);
                let marker = follow_pointer(&git_dir.join("gitdir"))?;
                (git_dir, marker)
            }
            Some(_) => return Ok(None),
            None if common.ends_with(".git") => (common.to_owned(), Some(common.to_owned())),
            None => (common.to_owned(), Some(last_seen.join(".git"))),
        };
        let root = marker
            .filter(|marker| marker.exists())
            .and_then(|marker| marker.parent().map(Path::to_owned));
        Ok(root.map(|root| WorkTree { root, git_dir }))
    }
}
