//! A merge that is being committed: what git would have made of it alone.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::{Entry, Mode, ObjectId, Repo, RepoPath, nul_fields};
use crate::error::Advise;
use crate::files::read_if_present;

const MERGE_HEAD_LIMIT: u64 = 1 << 16;

#[derive(Clone, Debug)]
pub struct Merge {
    pub ours: ObjectId,
    pub theirs: ObjectId,
    /// Git's automatic merge, conflict markers included. It exists only among the scratch objects.
    pub tree: ObjectId,
    pub conflicts: Vec<Conflict>,
}

#[derive(Clone, Debug, Default)]
pub struct Conflict {
    pub path: RepoPath,
    pub ancestor: Option<Entry>,
    pub ours: Option<Entry>,
    pub theirs: Option<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Ours,
    Theirs,
}

impl Repo {
    /// `None` outside a merge, and for a merge of several branches at once, which is judged against HEAD.
    pub(super) fn merge_in_progress(&self) -> Result<Option<Merge>> {
        let heads = read_if_present(&self.git_dir().join("MERGE_HEAD"), MERGE_HEAD_LIMIT)?
            .unwrap_or_default();
        match (self.head(), &heads.lines().collect::<Vec<_>>()[..]) {
            (Some(ours), [theirs]) => self
                .automatic_merge(ours, &ObjectId::parse(theirs)?)
                .map(Some),
            _ => Ok(None),
        }
    }

    /// A commit of a merge's tree, among the scratch objects. The same merge always gives the same id.
    pub fn commit_in_scratch(&self, merge: &Merge) -> Result<ObjectId> {
        let mut git = self.git_in_scratch([
            "commit-tree",
            "--no-gpg-sign",
            "-m",
            "Merge",
            merge.tree.as_str(),
        ])?;
        git = git.args(["-p", merge.ours.as_str(), "-p", merge.theirs.as_str()]);
        // Git's walks go by date, so the commit must not seem older than its parents.
        let dates = self
            .git([
                "rev-list",
                "--no-walk",
                "--timestamp",
                merge.ours.as_str(),
                merge.theirs.as_str(),
            ])
            .run()?;
        let newest = dates
            .fields()
            .next()
            .context("`git rev-list` gave no date")?;
        for role in ["AUTHOR", "COMMITTER"] {
            git = git
                .env(&format!("GIT_{role}_NAME"), "crucible-gate")
                .env(&format!("GIT_{role}_EMAIL"), "")
                .env(
                    &format!("GIT_{role}_DATE"),
                    format!("@{} +0000", newest.as_bstr()),
                );
        }
        ObjectId::parse(git.run()?)
    }

    pub fn automatic_merge(&self, ours: &ObjectId, theirs: &ObjectId) -> Result<Merge> {
        let git = self.git_in_scratch([
            "-c",
            "merge.conflictStyle=merge",
            "merge-tree",
            "--write-tree",
            "-z",
        ])?;
        let git = git.args([
            "--no-messages",
            "--allow-unrelated-histories",
            ours.as_str(),
            theirs.as_str(),
        ]);
        let (_, output) = git
            .start()?
            .finish_with(&[0, 1])
            .advise("judging a merge needs git 2.38 or later")?;
        let mut fields = nul_fields(&output);
        let tree = ObjectId::parse(fields.next().context("`git merge-tree` gave no tree")?)?;
        let mut conflicts: Vec<Conflict> = Vec::new();
        for field in fields {
            let (path, stage, entry) = parse_stage(field)?;
            let mut conflict = conflicts
                .pop_if(|last| last.path == path)
                .unwrap_or(Conflict {
                    path,
                    ..Conflict::default()
                });
            match stage {
                b"1" => conflict.ancestor = Some(entry),
                b"2" => conflict.ours = Some(entry),
                _ => conflict.theirs = Some(entry),
            }
            conflicts.push(conflict);
        }
        Ok(Merge {
            ours: ours.clone(),
            theirs: theirs.clone(),
            tree,
            conflicts,
        })
    }
}

fn parse_stage(field: &[u8]) -> Result<(RepoPath, &[u8], Entry)> {
    if let Some((header, path)) = field.split_once_str("\t")
        && let [mode, id, stage] = header.split_str(" ").collect::<Vec<_>>()[..]
    {
        return Ok((
            RepoPath::new(path),
            stage,
            Entry {
                mode: Mode::parse(mode)?,
                id: ObjectId::parse(id)?,
            },
        ));
    }
    bail!("cannot read {:?} from `git merge-tree`", field.as_bstr())
}

/// The automatic merge of one file, with every conflict settled for one side.
pub fn keep_side(merge: &Merge, marked: &[u8], side: Side) -> Vec<u8> {
    let is_marker = |line: &[u8], sign: u8, commit: &ObjectId| {
        line.first() == Some(&sign) && line.contains_str(commit.as_str())
    };
    let mut inside = None;
    let mut kept = Vec::with_capacity(marked.len());
    for line in marked.lines_with_terminator() {
        match inside {
            None if is_marker(line, b'<', &merge.ours) => inside = Some(Side::Ours),
            Some(Side::Ours)
                if line.starts_with(b"=======")
                    && line.trim_end().iter().all(|byte| *byte == b'=') =>
            {
                inside = Some(Side::Theirs);
            }
            Some(Side::Theirs) if is_marker(line, b'>', &merge.theirs) => inside = None,
            _ if inside.is_none_or(|inside| inside == side) => kept.extend_from_slice(line),
            _ => continue,
        }
    }
    kept
}
