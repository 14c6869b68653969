//! Brings the passes into line with the change as it is now.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use tracing::debug;

use super::footprint::Footprint;
use super::pass::{Location, Pass};
use super::passes::Session;
use crate::git::{Entry, FileChange, RepoPath};
use crate::review::passes::{Size, plan};

const SHELF_SIZE: usize = 200;

/// What only the files' content can tell.
pub trait Contents {
    fn size(&self, edges: &[FileChange]) -> Result<Size>;
    fn footprint(&self, edges: &[FileChange]) -> Result<Footprint>;
}

/// The selected change, as it is now.
pub struct CurrentChange<'a> {
    pub location: Location,
    /// The same for two looks at the same selection on the same base.
    pub selection: String,
    /// Every file of the change, sorted by path.
    pub changed: &'a [FileChange],
    /// The edges that need a review and are in no pass yet, by path.
    pub wanted: BTreeMap<RepoPath, Vec<FileChange>>,
    pub budget: Size,
    pub contents: &'a dyn Contents,
}

pub fn follow(session: &mut Session, mut change: CurrentChange) -> Result<()> {
    resume_passes(session, &mut change)?;
    if session.seen_in == change.selection {
        note_strays(session, change.changed);
    }
    place_new_files(session, &mut change)?;
    inherit_witnesses(session);
    for pass in &mut session.passes {
        pass.location = change.location.clone();
    }
    session.seen = change.changed.to_vec();
    session.seen_in = change.selection;
    Ok(())
}

/// The new content at a path, if the change has that path.
fn entry_at(files: &[FileChange], path: &RepoPath) -> Option<Option<Entry>> {
    let position = files.binary_search_by(|file| file.path.cmp(path)).ok()?;
    files.get(position).map(|file| file.new.clone())
}

impl CurrentChange<'_> {
    fn ends_as(&self, file: &FileChange) -> bool {
        entry_at(self.changed, &file.path).as_ref() == Some(&file.new)
    }

    fn is_unchanged(&self, pass: &Pass) -> bool {
        pass.location.is_audit == self.location.is_audit
            && pass
                .files
                .iter()
                .all(|file| match self.wanted.get(&file.path) {
                    Some(edges) => edges.contains(file),
                    None => pass.approved && self.ends_as(file),
                })
    }

    /// Whether other content at the pass's paths is still the same piece of work.
    ///
    /// Yes: the reviewed lines are edited. No: they were thrown away, and the file is edited elsewhere.
    fn continues(&self, pass: &Pass, footprint: &Footprint) -> bool {
        let (then, now) = (&pass.location, &self.location);
        if then.is_audit != now.is_audit || pass.approved || pass.is_aborted {
            return false;
        }
        if pass.files.iter().all(|file| self.ends_as(file)) {
            return true;
        }
        let is_near = then.head == now.head || then.base == now.base;
        let keeps_some = pass.files.iter().any(|file| self.ends_as(file))
            || pass.footprint.shares_new_lines(footprint);
        is_near
            && (keeps_some
                || then.is_on(now.branch.as_deref()) && pass.footprint.shares_a_place(footprint))
    }

    fn wanted_of(&self, pass: &Pass) -> Vec<FileChange> {
        pass.paths()
            .into_iter()
            .filter_map(|path| self.wanted.get(path))
            .flatten()
            .cloned()
            .collect()
    }

    fn take<'p>(&mut self, paths: impl IntoIterator<Item = &'p RepoPath>) -> Vec<FileChange> {
        paths
            .into_iter()
            .filter_map(|path| self.wanted.remove(path))
            .flatten()
            .collect()
    }
}

/// Gives each known pass its files again, those with unchanged content first, and shelves the rest.
fn resume_passes(session: &mut Session, change: &mut CurrentChange) -> Result<()> {
    let known = session.passes.drain(..).chain(session.shelved.drain(..));
    let mut known: Vec<(Pass, bool)> = known.map(|pass| (pass, false)).collect();
    let mut taken = HashSet::new();
    for (pass, is_live) in &mut known {
        if change.is_unchanged(pass) && pass.files.iter().all(|file| !taken.contains(&file.path)) {
            taken.extend(pass.paths().into_iter().cloned());
            // An approved pass whose files are wanted has lost its verdict, and writes it again.
            let is_wanted = !change.take(pass.paths()).is_empty();
            pass.approved &= !is_wanted || change.location.is_audit;
            pass.is_aborted = false;
            *is_live = true;
        }
    }
    for (pass, is_live) in known
        .iter_mut()
        .filter(|(pass, is_live)| !is_live && !pass.approved)
    {
        let files = change.wanted_of(pass);
        if files.is_empty() {
            continue;
        }
        let footprint = change.contents.footprint(&files)?;
        if change.continues(pass, &footprint) {
            change.take(pass.paths());
            pass.change_to(files, footprint);
            *is_live = true;
        } else {
            debug!(
                "an earlier review of {} was about other work, and is not resumed",
                files[0].path
            );
        }
    }
    for (pass, is_live) in known {
        if is_live {
            session.passes.push(pass);
        } else if session.shelved.len() == SHELF_SIZE {
            debug!("cap reached: only the last {SHELF_SIZE} passes of other changes are kept");
        } else if pass.approved || !pass.rounds.is_empty() {
            session.shelved.push(Pass {
                is_current: false,
                ..pass
            });
        }
    }
    Ok(())
}

/// A witness follows the lines that it is about into a new review, so that giving up and editing does not shake it off.
fn inherit_witnesses(session: &mut Session) {
    for earlier in session.shelved.iter().filter(|pass| !pass.approved) {
        for pass in session
            .passes
            .iter_mut()
            .filter(|pass| !pass.approved && pass.rounds.is_empty())
        {
            if pass.witnessed.is_empty() && pass.footprint.shares_new_lines(&earlier.footprint) {
                pass.witnessed = earlier.witnessed.clone();
            }
        }
    }
}

/// While a fix is due, notes each file that it added, or changed outside the findings' modules.
fn note_strays(session: &mut Session, changed: &[FileChange]) {
    let noted: Vec<RepoPath> = session.passes.iter().flat_map(Pass::strays).collect();
    let mut strays = Vec::new();
    for file in changed {
        let before = entry_at(&session.seen, &file.path);
        let is_added = before.is_none() && file.old.is_none();
        let mut repairing = session.passes.iter().filter(|pass| pass.repair.is_some());
        if before.as_ref() != Some(&file.new)
            && !noted.contains(&file.path)
            && repairing.all(|pass| pass.is_out_of_scope(&file.path, is_added, file.new.is_none()))
        {
            strays.push((file.path.clone(), before));
        }
    }
    if let Some(repair) = repairing(session).and_then(|pass| pass.repair.as_mut()) {
        repair.strays.extend(strays);
    }
    // One that has been put back, or has left the change, no longer counts.
    for repair in session
        .passes
        .iter_mut()
        .filter_map(|pass| pass.repair.as_mut())
    {
        repair.strays.retain(|(path, before)| {
            entry_at(changed, path).is_some_and(|now| Some(now) != *before)
        });
    }
}

/// The pass that takes in what is edited while a fix is due.
fn repairing(session: &mut Session) -> Option<&mut Pass> {
    session
        .passes
        .iter_mut()
        .filter(|pass| pass.repair.is_some())
        .min_by_key(|pass| !pass.is_current)
}

fn place_new_files(session: &mut Session, change: &mut CurrentChange) -> Result<()> {
    if change.wanted.is_empty() {
        return Ok(());
    }
    let mut sized = Vec::new();
    for (path, edges) in &change.wanted {
        sized.push((path.clone(), change.contents.size(edges)?));
    }
    let total: Size = sized.iter().map(|(_, size)| *size).sum();
    if let Some(pass) = pass_with_room(session, total, change)? {
        let mut files = pass.files.clone();
        files.extend(change.take(sized.iter().map(|(path, _)| path)));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let footprint = change.contents.footprint(&files)?;
        pass.change_to(files, footprint);
        return Ok(());
    }
    for mut paths in plan(&sized, change.budget) {
        paths.sort();
        let files = change.take(&paths);
        session.passes.push(Pass {
            footprint: change.contents.footprint(&files)?,
            files,
            ..Pass::default()
        });
    }
    Ok(())
}

/// A fix is reviewed with the code that it mends, and a small change stays one pass as it grows.
fn pass_with_room<'s>(
    session: &'s mut Session,
    needed: Size,
    change: &CurrentChange,
) -> Result<Option<&'s mut Pass>> {
    if repairing(session).is_some() {
        return Ok(if needed.fits(change.budget) {
            repairing(session)
        } else {
            None
        });
    }
    let mut unfinished = session.passes.iter_mut().filter(|pass| !pass.approved);
    let (Some(only), None) = (unfinished.next(), unfinished.next()) else {
        return Ok(None);
    };
    let together = change.contents.size(&only.files)?.plus(needed);
    Ok(if together.fits(change.budget) {
        Some(only)
    } else {
        None
    })
}
