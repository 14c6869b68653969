//! Walks recent commits and looks files up in them, without starting a process.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use crate::git::folders::Held;
use crate::git::{FileChange, ObjectId, Repo, RepoPath};

/// Clocks differ, so a walk by date ends only after this many commits in a row that are too old.
const OLD_COMMITS_IN_A_ROW: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Commit {
    pub id: ObjectId,
    /// The committer's date, in seconds since 1970.
    pub time: i64,
    /// The author's date, which a rebase keeps.
    pub authored: i64,
    pub parents: Vec<ObjectId>,
}

/// What a commit did to a file, against its first parent.
#[derive(Clone, Debug)]
pub struct Step {
    pub commit: Commit,
    pub file: FileChange,
}

impl Repo {
    /// `None` for a commit beyond the end of a shallow clone.
    pub fn read_commit(&self, id: &ObjectId) -> Result<Option<Commit>> {
        let Some(bytes) = self.blob_if_present(id)? else {
            return Ok(None);
        };
        let mut commit = Commit {
            id: id.clone(),
            time: 0,
            authored: 0,
            parents: Vec::new(),
        };
        for line in bytes.lines().take_while(|line| !line.is_empty()) {
            if let Some(parent) = line.strip_prefix(b"parent ") {
                let parent = ObjectId::parse(parent);
                commit
                    .parents
                    .push(parent.with_context(|| format!("the commit {id} is damaged"))?);
            } else if line.starts_with(b"committer ") {
                commit.time = time_in(line);
            } else if line.starts_with(b"author ") {
                commit.authored = time_in(line);
            }
        }
        Ok(Some(commit))
    }

    /// `tip`, its first parent, and so on: at most `limit` commits.
    pub fn first_parents(&self, tip: &ObjectId, limit: usize) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        let mut next = Some(tip.clone());
        while commits.len() < limit
            && let Some(id) = next
            && let Some(commit) = self.read_commit(&id)?
        {
            next = commit.parents.first().cloned();
            commits.push(commit);
        }
        Ok(commits)
    }

    /// The `starts`, then their ancestors from new to old, until those are older than `since` and there are `at_least`.
    pub fn commits_since(
        &self,
        starts: &[ObjectId],
        since: i64,
        at_least: usize,
    ) -> Result<Vec<Commit>> {
        let mut seen = HashSet::new();
        let mut commits = Vec::new();
        for id in starts {
            if seen.insert(id.clone()) {
                commits.extend(self.read_commit(id)?);
            }
        }
        let mut waiting = BinaryHeap::new();
        let (mut expanded, mut old_in_a_row) = (0, 0);
        while old_in_a_row < OLD_COMMITS_IN_A_ROW || commits.len() < at_least {
            for parent in commits
                .iter()
                .skip(expanded)
                .flat_map(|commit| &commit.parents)
            {
                if seen.insert(parent.clone())
                    && let Some(parent) = self.read_commit(parent)?
                {
                    // Of two commits from the same second, the one that was met first is the newer.
                    waiting.push((parent.time, Reverse(seen.len()), parent));
                }
            }
            expanded = commits.len();
            let Some((time, _, commit)) = waiting.pop() else {
                break;
            };
            old_in_a_row = if time < since { old_in_a_row + 1 } else { 0 };
            commits.push(commit);
        }
        Ok(commits)
    }

    /// The id of the tree that a commit holds at a path.
    pub fn folder_id(&self, commit: &ObjectId, path: &RepoPath) -> Result<Option<ObjectId>> {
        Ok(match self.find_in_tree(commit, path)? {
            Some(Held::Folder(id)) => Some(id),
            Some(Held::Entry(_)) | None => None,
        })
    }

    /// What the commits did to each file, in the order of the list.
    pub fn steps_in<'p>(
        &self,
        commits: &[Commit],
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<HashMap<RepoPath, Vec<Step>>> {
        let mut folders: BTreeMap<RepoPath, HashSet<&RepoPath>> = BTreeMap::new();
        for path in paths {
            let (folder, _) = path.as_bytes().rsplit_once_str("/").unwrap_or_default();
            folders
                .entry(RepoPath::new(folder))
                .or_default()
                .insert(path);
        }
        let mut steps: HashMap<RepoPath, Vec<Step>> = HashMap::new();
        for commit in commits {
            let parent = commit.parents.first();
            // At the end of a shallow clone there is nothing to compare with.
            if let Some(parent) = parent
                && self.read_commit(parent)?.is_none()
            {
                continue;
            }
            for (folder, paths) in &folders {
                if let Some(parent) = parent
                    && self.folder_id(parent, folder)? == self.folder_id(&commit.id, folder)?
                {
                    continue;
                }
                for path in paths {
                    let file = FileChange {
                        path: (*path).clone(),
                        old: self.entry(&parent.into(), path)?,
                        new: self.entry_in_tree(&commit.id, path)?,
                    };
                    if file.old != file.new {
                        let of_path = steps.entry(file.path.clone()).or_default();
                        of_path.push(Step {
                            commit: commit.clone(),
                            file,
                        });
                    }
                }
            }
        }
        Ok(steps)
    }
}

/// `committer Name <mail> 1700000000 +0100` gives 1700000000. As in git, a date that is no number is 0.
fn time_in(line: &[u8]) -> i64 {
    let seconds = line.rsplit_str(" ").nth(1).unwrap_or_default();
    seconds.to_str_lossy().parse().unwrap_or(0)
}
