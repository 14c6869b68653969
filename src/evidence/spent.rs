//! A reviewed edge serves its change once. This finds out whether a base has had that change already.
//!
//! Content alone cannot tell: a change that was reverted may be reviewed anew, and that gives the same edge.
//! So only what came after the review spends it, as the record's presence in a commit or the dates show.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;

use super::edge::Edge;
use super::recent::{RECENT_COMMITS, Recent};
use super::record::folder_of;
use crate::git::history::lines::merge_lines;
use crate::git::history::walk::Step;
use crate::git::{Entry, FileChange, ObjectId, Repo, RepoPath};

/// A larger file is not merged to see whether it holds a change.
const LARGEST_MERGED_FILE: usize = 16 << 20;

/// The record that holds an edge.
#[derive(Clone, Debug)]
pub struct Source {
    pub kind: &'static str,
    pub record: RepoPath,
    pub created: Timestamp,
    /// The base has had the record. Otherwise the change brings it.
    pub is_inherited: bool,
}

/// An edge at work in a chain.
pub struct UsedEdge<'a> {
    pub edge: &'a Edge,
    pub source: &'a Source,
    /// What it is to cover: the edge itself, or its change on a moved base.
    pub change: FileChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spent {
    Landed,
    CameWithOtherContent,
}

impl Spent {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Landed => "it is spent, since its change has been in the base before",
            Self::CameWithOtherContent => {
                "it is spent, since the commit that brought it to the base changed this file"
            }
        }
    }
}

/// Whether one version of a file holds a change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Present,
    Absent,
    /// The same lines differ in another way, or the content cannot be merged.
    Unclear,
}

/// What the commits of a base did to some files, since the oldest of some reviews.
pub struct BaseHistory<'a> {
    repo: &'a Repo,
    tip: &'a ObjectId,
    /// Newest first.
    steps: HashMap<RepoPath, Vec<Step>>,
}

impl<'a> BaseHistory<'a> {
    pub fn load(repo: &'a Repo, tip: &'a ObjectId, edges: &[UsedEdge]) -> Result<Self> {
        let mut steps = HashMap::new();
        if let Some(oldest) = edges.iter().map(|used| used.source.created).min() {
            // The commit that brought an inherited record is a recent one, whatever its date says.
            let is_any_inherited = edges.iter().any(|used| used.source.is_inherited);
            let at_least = if is_any_inherited { RECENT_COMMITS } else { 0 };
            let commits =
                repo.commits_since(std::slice::from_ref(tip), oldest.as_second(), at_least)?;
            steps = repo.steps_in(&commits, edges.iter().map(|used| &used.edge.path))?;
        }
        Ok(Self { repo, tip, steps })
    }

    pub fn spent(&self, used: &UsedEdge) -> Result<Option<Spent>> {
        if self.has_landed(used)? {
            return Ok(Some(Spent::Landed));
        }
        for step in self.steps_of(used) {
            if self.came_with_other_content(step, used)? {
                return Ok(Some(Spent::CameWithOtherContent));
            }
        }
        Ok(None)
    }

    /// Whether the base has had the change after the review, and has lost it again.
    pub fn has_undone(&self, used: &UsedEdge) -> Result<bool> {
        Ok(self.has_landed(used)? && self.presence_at_tip(used)? == Presence::Absent)
    }

    /// Whether the base has had the change after the review, be it still there or not.
    pub fn has_served(&self, used: &UsedEdge) -> Result<bool> {
        Ok(self.has_landed(used)?
            || self.presence_at_tip(used)? == Presence::Present && self.knew(self.tip, used)?)
    }

    /// Spent: review, commit, revert, and the same edit again. Not spent: that edit with a new review.
    fn has_landed(&self, used: &UsedEdge) -> Result<bool> {
        let reviewed = used.edge.file();
        // One in the future tells nothing, and would refuse every new review until then.
        let after_review =
            used.source.created.as_second().saturating_add(1)..=Timestamp::now().as_second();
        let is_usual = !used.source.is_inherited && used.change == reviewed;
        let mut is_newest_undoing = true;
        for step in self.steps_of(used) {
            // The usual commit pays for no merge with what is older than its review.
            if is_usual && !is_since_review(step, used) && step.file.old != reviewed.new {
                continue;
            }
            let (before, after) = (
                self.presence(&step.file.old, used)?,
                self.presence(&step.file.new, used)?,
            );
            let is_undoing = match (before, after) {
                (Presence::Present, Presence::Present) => false,
                (Presence::Present, _) => true,
                // The record may have been dropped on the way, so that only the date tells.
                (_, Presence::Present) if after_review.contains(&step.commit.authored) => {
                    return Ok(true);
                }
                // The change may have come together with an edit just beside it.
                (Presence::Unclear, Presence::Absent) => used.source.is_inherited,
                _ => false,
            };
            let Some(parent) = step.commit.parents.first().filter(|_| is_undoing) else {
                continue;
            };
            // Looking for the record under another name is costly, so it is done once.
            if self.holds(parent, used)? || is_newest_undoing && self.knew(parent, used)? {
                return Ok(true);
            }
            is_newest_undoing = false;
        }
        Ok(false)
    }

    /// Spent: a fault and its fix, squashed into one commit. Not spent: a commit of the review's other files.
    fn came_with_other_content(&self, step: &Step, used: &UsedEdge) -> Result<bool> {
        if step.file.new == used.edge.file().old
            || !(used.source.is_inherited || is_since_review(step, used))
            || !self.holds(&step.commit.id, used)?
        {
            return Ok(false);
        }
        for parent in &step.commit.parents {
            if self.repo.read_commit(parent)?.is_some() && self.holds(parent, used)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the commit has the record, or had it lately under any name.
    fn knew(&self, commit: &ObjectId, used: &UsedEdge) -> Result<bool> {
        if self.holds(commit, used)? {
            return Ok(true);
        }
        let folder = folder_of(used.source.kind);
        let recent = Recent::load(
            self.repo,
            commit,
            &folder,
            std::slice::from_ref(&used.change),
        )?;
        Ok(recent.has_one_from(used.source.created))
    }

    fn holds(&self, commit: &ObjectId, used: &UsedEdge) -> Result<bool> {
        Ok(self
            .repo
            .entry_in_tree(commit, &used.source.record)?
            .is_some())
    }

    fn steps_of(&self, used: &UsedEdge) -> &[Step] {
        self.steps.get(&used.edge.path).map_or(&[], Vec::as_slice)
    }

    fn presence_at_tip(&self, used: &UsedEdge) -> Result<Presence> {
        self.presence(&self.repo.entry_in_tree(self.tip, &used.edge.path)?, used)
    }

    /// A version holds a change if merging the change into it alters nothing.
    fn presence(&self, version: &Option<Entry>, used: &UsedEdge) -> Result<Presence> {
        let change = &used.change;
        if *version == change.old {
            return Ok(Presence::Absent);
        }
        if *version == change.new || *version == used.edge.file().new {
            return Ok(Presence::Present);
        }
        let (Some(old), Some(version), Some(new)) = (&change.old, version, &change.new) else {
            return Ok(Presence::Unclear);
        };
        let (Some(old_bytes), Some(bytes), Some(new_bytes)) = (
            self.mergeable(old)?,
            self.mergeable(version)?,
            self.mergeable(new)?,
        ) else {
            return Ok(Presence::Unclear);
        };
        let has_mode = old.mode == new.mode || version.mode == new.mode;
        Ok(match merge_lines([&old_bytes, &bytes, &new_bytes])? {
            Some(merged) if merged == bytes && has_mode => Presence::Present,
            Some(_) => Presence::Absent,
            None => Presence::Unclear,
        })
    }

    fn mergeable(&self, entry: &Entry) -> Result<Option<Vec<u8>>> {
        if !entry.mode.is_file() {
            return Ok(None);
        }
        let bytes = self.repo.blob_if_present(&entry.id)?;
        Ok(bytes.filter(|bytes| bytes.len() <= LARGEST_MERGED_FILE))
    }
}

fn is_since_review(step: &Step, used: &UsedEdge) -> bool {
    step.commit.time >= used.source.created.as_second()
}
