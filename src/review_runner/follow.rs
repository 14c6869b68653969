//! Works out what needs a review now, and shows that to the session.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{checks, selected};
use crate::agents::diff;
use crate::evidence::Subject;
use crate::evidence::edge::digest;
use crate::gate::review::{FindingStore, VerdictIndex, split_exempt};
use crate::git::history::lines::hunks;
use crate::git::{FileChange, Repo, RepoPath};
use crate::review::passes::Size;
use crate::review::rounds::Round;
use crate::review::session::{self, Contents, CurrentChange, Facts, Footprint, Location, Session};
use crate::text::hash_parts;

/// Returns every selected file, and what is known of the content.
pub fn follow(subject: &Subject, session: &mut Session) -> Result<(Vec<FileChange>, Facts)> {
    let (repo, selection, scope) = (
        subject.repo,
        session.selection.clone(),
        &subject.change.scope,
    );
    let (mut changed, mut files);
    if selection.is_audit() {
        changed = selected::audited_files(&selection, subject)?;
        files = changed.clone();
        files.retain(|file| !subject.policy.review.exempt.matches(&file.path));
    } else {
        changed = subject.files.clone();
        files = split_exempt(subject)?.1;
    }
    changed.retain(|file| selection.has_path(&file.path));
    files.retain(|file| selection.has_path(&file.path));

    let mut index = VerdictIndex::with_staged_records(subject)?;
    let mut wanted = if selection.is_audit() {
        files.clone()
    } else {
        index.uncovered(files.clone())?
    };
    let mut facts = Facts {
        policy: subject.policy.clone(),
        content: hash_parts([
            repo.write_tree(&subject.change.base)?.to_string(),
            digest(&subject.files),
        ]),
        open: FindingStore::confirmed(repo).find(&files)?,
        unjudged: FindingStore::unjudged(repo).find(&files)?,
        ..Facts::default()
    };
    if !facts.open.is_empty()
        || session
            .all_rounds()
            .flat_map(Round::confirmed)
            .next()
            .is_some()
    {
        facts.waived = index.waived_findings()?;
    }
    facts
        .open
        .retain(|open| !facts.waived.contains(&open.finding.fingerprint));
    files.retain(|file| {
        facts
            .open
            .iter()
            .any(|open| open.blocks.contains(&file.path))
    });
    wanted.extend(files);

    let current = CurrentChange {
        location: Location {
            is_audit: selection.is_audit(),
            head: repo.head().cloned(),
            base: scope.base_commit.clone(),
            branch: repo.branch()?,
        },
        selection: format!(
            "{:?} {:?} {:?} {:?}",
            selection.is_audit(),
            selection.paths,
            scope.kind,
            scope.base_commit
        ),
        changed: &changed,
        wanted: edges_by_path(subject, wanted, selection.is_audit())?,
        budget: Size {
            files: subject.policy.review.pass_files,
            lines: subject.policy.review.pass_lines,
        },
        contents: &RepoContents(repo),
    };
    session::follow(session, current)?;
    facts.checks = checks::known_results(subject, session, &facts.content);
    session.settle(&facts);
    Ok((changed, facts))
}

/// A merge's result is reviewed against each parent too: the automatic merge is in no clone's history.
fn edges_by_path(
    subject: &Subject,
    files: Vec<FileChange>,
    is_audit: bool,
) -> Result<BTreeMap<RepoPath, Vec<FileChange>>> {
    let merge = subject.change.merge.as_ref().filter(|_| !is_audit);
    let mut by_path = BTreeMap::new();
    for file in files {
        let mut edges = vec![file.clone()];
        for parent in merge.iter().flat_map(|merge| [&merge.ours, &merge.theirs]) {
            let edge = FileChange {
                old: subject.repo.entry_in_tree(parent, &file.path)?,
                ..file.clone()
            };
            if edge.old != edge.new && !edges.contains(&edge) {
                edges.push(edge);
            }
        }
        by_path.insert(file.path, edges);
    }
    Ok(by_path)
}

pub struct RepoContents<'a>(pub &'a Repo);

impl Contents for RepoContents<'_> {
    fn size(&self, edges: &[FileChange]) -> Result<Size> {
        let mut paths: Vec<&RepoPath> = edges.iter().map(|edge| &edge.path).collect();
        paths.dedup();
        let mut size = Size {
            files: paths.len(),
            lines: 0,
        };
        for edge in edges {
            for line in diff::render(self.0, edge)?.lines() {
                // A very long line weighs as much as the lines that it would fill.
                size.lines += 1 + line.len() / 200;
            }
        }
        Ok(size)
    }

    fn footprint(&self, edges: &[FileChange]) -> Result<Footprint> {
        let mut footprint = Footprint::default();
        for edge in edges {
            let [old, new] = diff::texts(self.0, edge)?;
            if old.is_empty() || new.is_empty() || old == new {
                footprint.add_whole_file(&edge.path);
            }
            footprint.add_hunks(&edge.path, &hunks(&old, &new, 1)?);
        }
        Ok(footprint)
    }
}
