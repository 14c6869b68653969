//! The records that came to a base lately. Only these can still wait for part of their change, so no older one is read.

use std::collections::{BTreeMap, HashMap, HashSet};

use aho_corasick::AhoCorasick;
use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use tracing::debug;

use super::record::has_record_path;
use super::store::bytes_of;
use crate::git::history::walk::{Commit, Step};
use crate::git::{Entry, FileChange, ObjectId, Repo, RepoPath, Snapshot};
use crate::text::decode;

/// How far back a record is looked for, in commits along the first parents.
pub const RECENT_COMMITS: usize = 100;
pub const MAX_RECORDS: usize = 300;
/// For one file. Each costs a merge whenever that file is refused.
const MAX_WAITING_EDGES: usize = 8;
/// What one record adds to the listing of its folder, in a SHA-1 repository.
const LISTING_BYTES_PER_RECORD: u64 = 97;

/// The recent records that name some files.
#[derive(Default)]
pub struct Recent {
    commits: Vec<Commit>,
    /// By the path of the file, newest first.
    edges: HashMap<RepoPath, Vec<UncheckedEdge>>,
}

/// An edge as its record states it. It only decides which records are worth checking.
struct UncheckedEdge {
    record: (RepoPath, Entry),
    created: Timestamp,
    file: FileChange,
}

/// The little of a record that is read before it is checked.
#[derive(Deserialize)]
struct Outline {
    created: String,
    files: Vec<FileChange>,
}

impl Recent {
    /// The records in `folder` that the last commits up to `tip` brought, and that have an edge for one of `files`.
    pub fn load(
        repo: &Repo,
        tip: &ObjectId,
        folder: &RepoPath,
        files: &[FileChange],
    ) -> Result<Self> {
        let mut recent = Self {
            commits: repo.first_parents(tip, RECENT_COMMITS + 1)?,
            edges: HashMap::new(),
        };
        let added = records_added(repo, &recent.commits, folder)?;
        if added.is_empty() {
            return Ok(recent);
        }
        let paths: HashSet<&RepoPath> = files.iter().map(|file| &file.path).collect();
        // A path can also be written with escapes, in UTF-16, or in hex.
        let names = paths.iter().map(|path| path.as_bytes());
        let mention = AhoCorasick::new(names.chain([&b"\\"[..], b"\0", b"\"hex\""]))?;
        for record in added {
            match bytes_of(repo, &record.1)?.and_then(|bytes| edges_in(&record, &bytes, &mention)) {
                Ok(edges) => {
                    for edge in edges
                        .into_iter()
                        .filter(|edge| paths.contains(&edge.file.path))
                    {
                        recent
                            .edges
                            .entry(edge.file.path.clone())
                            .or_default()
                            .push(edge);
                    }
                }
                Err(cause) => debug!("{} in the base does not count: {cause:#}", record.0),
            }
        }
        for edges in recent.edges.values_mut() {
            edges.sort_by_key(|edge| std::cmp::Reverse(edge.created));
        }
        Ok(recent)
    }

    /// Whether one of them was made at this moment. Unlike a record's name, that survives a re-wrapped signature.
    pub fn has_one_from(&self, created: Timestamp) -> bool {
        self.edges
            .values()
            .flatten()
            .any(|edge| edge.created == created)
    }

    /// The records with an edge for one of `files` that may not have served yet.
    pub fn waiting(&self, repo: &Repo, files: &[FileChange]) -> Result<BTreeMap<RepoPath, Entry>> {
        let mut records = BTreeMap::new();
        if self.edges.is_empty() {
            return Ok(records);
        }
        let steps = repo.steps_in(&self.commits, self.edges.keys())?;
        for file in files {
            if let Some(edges) = self.edges.get(&file.path) {
                let steps = steps.get(&file.path).map_or(&[][..], Vec::as_slice);
                records.extend(waiting_for(file, edges, steps).map(|edge| edge.record.clone()));
            }
        }
        Ok(records)
    }
}

/// An edge to content that the base has had is left out, unless it starts or ends just where the change does.
fn waiting_for<'e>(
    file: &FileChange,
    edges: &'e [UncheckedEdge],
    steps: &[Step],
) -> impl Iterator<Item = &'e UncheckedEdge> + use<'e> {
    let had: HashSet<&Option<Entry>> = steps.iter().map(|step| &step.file.new).collect();
    let (mut waiting, others): (Vec<_>, Vec<_>) = edges
        .iter()
        .partition(|edge| edge.file.old == file.old || edge.file.new == file.new);
    waiting.extend(
        others
            .into_iter()
            .filter(|edge| !had.contains(&edge.file.new)),
    );
    debug!(
        "{}: of {} recent verdicts in the base, {} may not have served yet",
        file.path,
        edges.len(),
        waiting.len()
    );
    if waiting.len() > MAX_WAITING_EDGES {
        debug!("cap reached: only {MAX_WAITING_EDGES} of them are tried");
    }
    waiting.into_iter().take(MAX_WAITING_EDGES)
}

fn edges_in(
    record: &(RepoPath, Entry),
    bytes: &[u8],
    mention: &AhoCorasick,
) -> Result<Vec<UncheckedEdge>> {
    if !mention.is_match(bytes) {
        return Ok(Vec::new());
    }
    let outline: Outline = serde_json::from_str(&decode(bytes)?)?;
    let created = outline.created.parse()?;
    let edges = outline.files.into_iter().map(|file| UncheckedEdge {
        record: record.clone(),
        created,
        file,
    });
    Ok(edges.collect())
}

/// The records that the commits brought, whether they were pruned since or not.
fn records_added(
    repo: &Repo,
    commits: &[Commit],
    folder: &RepoPath,
) -> Result<Vec<(RepoPath, Entry)>> {
    let mut records = Vec::new();
    for [older, newer] in spans_that_add(&listings(repo, commits, folder)?) {
        for file in repo.diff(
            &Snapshot::from(older.as_ref()),
            &Snapshot::from(newer.as_ref()),
        )? {
            let path = RepoPath::new(format!("{folder}/{}", file.path));
            if let (None, Some(entry)) = (file.old, file.new)
                && has_record_path(&path)
            {
                records.push((path, entry));
            }
        }
    }
    Ok(records)
}

/// A state of the folder: its tree, and the size of that, which shows how many records it holds without reading it.
type Listing = (Option<ObjectId>, u64);

/// The states that the folder went through, newest first.
fn listings(repo: &Repo, commits: &[Commit], folder: &RepoPath) -> Result<Vec<Listing>> {
    let mut listings: Vec<Listing> = Vec::new();
    for commit in commits {
        let id = repo.folder_id(&commit.id, folder)?;
        if listings.last().is_none_or(|(newer, _)| *newer != id) {
            let size = id.as_ref().map_or(Ok(0), |id| repo.blob_size(id))?;
            listings.push((id, size));
        }
    }
    if commits.len() <= RECENT_COMMITS {
        // The history ends here, or the clone's does.
        listings.push((None, 0));
    } else if listings.last().is_some_and(|(id, _)| id.is_some()) {
        debug!(
            "cap reached: records from before the base's last {RECENT_COMMITS} commits are not read"
        );
    }
    Ok(listings)
}

/// Pairs of an older and a newer state. Neighbouring commits that only add are compared in one go.
fn spans_that_add(listings: &[Listing]) -> Vec<[&Option<ObjectId>; 2]> {
    let mut room = MAX_RECORDS as u64 * LISTING_BYTES_PER_RECORD;
    let mut spans: Vec<[&Option<ObjectId>; 2]> = Vec::new();
    let mut newer_grew = false;
    for ((newer, newer_size), (older, older_size)) in listings.iter().zip(listings.iter().skip(1)) {
        let growth = newer_size.saturating_sub(*older_size);
        let fits = growth <= room;
        if !fits {
            debug!(
                "cap reached: a commit of the base brought records beyond the {MAX_RECORDS} that are read"
            );
        } else if newer.is_some() {
            room -= growth;
            match spans.last_mut() {
                Some([start, _]) if newer_grew => *start = older,
                _ => spans.push([older, newer]),
            }
        }
        newer_grew = fits && growth > 0;
    }
    spans
}
