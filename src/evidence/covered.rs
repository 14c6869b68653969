//! Holds a change against a set of reviewed edges, reading history only for what the edges alone do not cover.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use tracing::debug;

use super::coverage::{Blobs, Graph};
use super::edge::{Content, Edge};
use super::spent::{BaseHistory, Source, Spent, UsedEdge};
use crate::git::{Change, FileChange, Mode, ObjectId, Repo, RepoPath};

impl Blobs for Repo {
    fn bytes(&self, content: &Content) -> Result<Option<Vec<u8>>> {
        self.blob_if_present(&content.id)
    }
}

struct KnownEdge {
    edge: Edge,
    /// Without one, the edge is never spent.
    source: Option<Source>,
}

/// The commits that chains are held against.
#[derive(Clone, Copy, Default)]
pub struct Span<'a> {
    /// Where the chains start.
    pub base: Option<&'a ObjectId>,
    /// A chain across a moved base may stop at what the commits from the base up to this one held.
    pub tip: Option<&'a ObjectId>,
    /// The tip of the branch that the change is meant for, if it is ahead of the base.
    pub destination: Option<&'a ObjectId>,
}

impl<'a> Span<'a> {
    /// The change, without the commits inside it. Chains in this span start no git command.
    pub fn of_ends(change: &'a Change) -> Self {
        let base = change.scope.base_commit.as_ref();
        Self {
            base,
            tip: None,
            destination: change
                .scope
                .policy_commit
                .as_ref()
                .filter(|tip| Some(*tip) != base),
        }
    }

    /// The commits of a change end at HEAD where a fix is staged on top of them.
    pub fn of_commits(repo: &'a Repo, change: &'a Change) -> Self {
        let ends = Self::of_ends(change);
        let tip = change.scope.target_commit.as_ref().or(repo.head());
        Self {
            tip: tip.filter(|tip| Some(*tip) != ends.base),
            ..ends
        }
    }
}

/// Edges by path.
#[derive(Default)]
pub struct Reviewed {
    by_path: HashMap<RepoPath, Vec<KnownEdge>>,
    /// For each file, the last record that would have covered it, were it not spent.
    spent: HashMap<RepoPath, (RepoPath, Spent)>,
}

/// The search for one file's chain.
struct Search<'a> {
    file: &'a FileChange,
    /// Those that are not known to be spent, newest first.
    edges: Vec<&'a KnownEdge>,
    waypoints: Vec<Content>,
}

impl Reviewed {
    /// From edges that are never spent.
    pub fn new<'e>(edges: impl IntoIterator<Item = &'e Edge>) -> Self {
        let mut reviewed = Self::default();
        reviewed.add(edges, None);
        reviewed
    }

    pub fn add<'e>(&mut self, edges: impl IntoIterator<Item = &'e Edge>, source: Option<&Source>) {
        for edge in edges {
            self.by_path
                .entry(edge.path.clone())
                .or_default()
                .push(KnownEdge {
                    edge: edge.clone(),
                    source: source.cloned(),
                });
        }
    }

    fn edges_of(&self, path: &RepoPath) -> &[KnownEdge] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether a chain covers the file as it stands, with no base moved.
    pub fn chains(&self, wanted: &Edge) -> bool {
        Graph::new(self.edges_of(&wanted.path).iter().map(|known| &known.edge))
            .chains(wanted.old.as_ref(), wanted.new.as_ref())
    }

    pub fn spent_record(&self, path: &RepoPath) -> Option<&(RepoPath, Spent)> {
        self.spent.get(path)
    }

    /// The files that no chain of unspent edges covers.
    pub fn uncovered(
        &mut self,
        repo: &Repo,
        span: Span,
        mut files: Vec<FileChange>,
    ) -> Result<Vec<FileChange>> {
        let mut searches = self.searches(repo, span, &files)?;
        let (mut covered, mut spent) = (HashSet::new(), Vec::new());
        // Finding out what is spent reads history, so it is done only for edges that form a chain.
        while !searches.is_empty() {
            let (mut found, mut used) = (Vec::new(), Vec::new());
            for search in searches {
                if let Some(edges) = search.chain(repo)? {
                    found.push(search);
                    used.extend(edges);
                }
            }
            let unusable = spent_among(repo, span, used)?;
            searches = Vec::new();
            for mut search in found {
                let Some(of_file) = unusable.get(&search.file.path) else {
                    covered.insert(search.file.path.clone());
                    continue;
                };
                for (source, how) in of_file {
                    debug!(
                        "{} does not count for {}: {}",
                        source.record,
                        search.file.path,
                        how.reason()
                    );
                    search.edges.retain(|known| !known.is_from(source));
                    spent.push((search.file.path.clone(), (source.record.clone(), *how)));
                }
                searches.push(search);
            }
        }
        self.spent.extend(spent);
        files.retain(|file| !covered.contains(&file.path));
        Ok(files)
    }

    /// As `uncovered`, for chains that start at `fork`, where the branch that ends in `tip` began.
    pub fn uncovered_from_fork(
        &mut self,
        repo: &Repo,
        [fork, tip]: [&ObjectId; 2],
        mut files: Vec<FileChange>,
    ) -> Result<Vec<FileChange>> {
        let mut from_fork = Vec::new();
        for file in &files {
            let old = repo.entry_in_tree(fork, &file.path)?;
            from_fork.push(FileChange {
                old,
                ..file.clone()
            });
        }
        let span = Span {
            base: Some(fork),
            tip: Some(tip),
            destination: None,
        };
        let missing = self.uncovered(repo, span, from_fork)?;
        let missing: HashSet<&RepoPath> = missing.iter().map(|file| &file.path).collect();
        files.retain(|file| missing.contains(&file.path));
        Ok(files)
    }

    /// As `uncovered`, with what history adds: the commits within a change, or the branch under an uncommitted one.
    pub fn uncovered_with_history(
        &mut self,
        repo: &Repo,
        change: &Change,
        files: Vec<FileChange>,
    ) -> Result<Vec<FileChange>> {
        let files = self.uncovered(repo, Span::of_commits(repo, change), files)?;
        if files.is_empty() {
            return Ok(files);
        }
        match fork_and_tip(repo, change)? {
            Some([fork, tip]) => self.uncovered_from_fork(repo, [&fork, &tip], files),
            None => Ok(files),
        }
    }

    /// Whether reviewers saw exactly the file's new content, in a review that has not served in `base` yet.
    ///
    /// Yes: a branch was reviewed whole, and is committed piece by piece. No: a later commit is taken back.
    pub fn awaits(&self, repo: &Repo, base: &ObjectId, file: &FileChange) -> Result<bool> {
        for known in self.edges_of(&file.path) {
            let change = known.edge.file();
            if change.new != file.new {
                continue;
            }
            let Some(source) = &known.source else {
                return Ok(true);
            };
            let used = UsedEdge {
                edge: &known.edge,
                source,
                change,
            };
            if !BaseHistory::load(repo, base, std::slice::from_ref(&used))?.has_served(&used)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn searches<'a>(
        &'a self,
        repo: &Repo,
        span: Span,
        files: &'a [FileChange],
    ) -> Result<Vec<Search<'a>>> {
        let named: Vec<&FileChange> = files
            .iter()
            .filter(|file| self.by_path.contains_key(&file.path))
            .collect();
        let mut waypoints: HashMap<RepoPath, Vec<Content>> = HashMap::new();
        if let Some(tip) = span.tip
            && !named.is_empty()
        {
            let paths: Vec<RepoPath> = named.iter().map(|file| file.path.clone()).collect();
            for step in repo.changes_between(span.base, tip, &paths)? {
                let known = waypoints.entry(step.path).or_default();
                if let Some(new) = step.new
                    && known.iter().all(|content| content.entry() != new)
                {
                    known.push(Content::of(repo, &new)?);
                }
            }
        }
        let mut searches = Vec::new();
        for file in named {
            let mut edges: Vec<&KnownEdge> = self.edges_of(&file.path).iter().collect();
            edges.sort_by_key(|known| {
                std::cmp::Reverse(known.source.as_ref().map(|source| source.created))
            });
            let waypoints = waypoints.remove(&file.path).unwrap_or_default();
            searches.push(Search {
                file,
                edges,
                waypoints,
            });
        }
        Ok(searches)
    }
}

impl KnownEdge {
    fn is_from(&self, source: &Source) -> bool {
        self.source
            .as_ref()
            .is_some_and(|own| own.record == source.record)
    }
}

impl<'a> Search<'a> {
    /// The edges of a chain that could be spent; `None` if there is no chain.
    fn chain(&self, repo: &Repo) -> Result<Option<Vec<UsedEdge<'a>>>> {
        let wanted = Edge::of(repo, self.file)?;
        let graph = Graph::new(self.edges.iter().map(|known| &known.edge));
        let Some(links) = graph.chain(
            wanted.old.as_ref(),
            wanted.new.as_ref(),
            &self.waypoints,
            repo,
        )?
        else {
            debug!(
                "{}: no chain of its {} reviewed edges leads to this content",
                wanted.path,
                self.edges.len()
            );
            return Ok(None);
        };
        let mut used = Vec::new();
        for link in links {
            for position in link.edges {
                let known: &'a KnownEdge = self.edges[position];
                if let Some(source) = &known.source {
                    let change = FileChange {
                        path: wanted.path.clone(),
                        old: link.from.map(Content::entry),
                        new: link.to.map(Content::entry),
                    };
                    used.push(UsedEdge {
                        edge: &known.edge,
                        source,
                        change,
                    });
                }
            }
        }
        Ok(Some(used))
    }
}

/// The records whose edges are spent, by the path of the file.
fn spent_among<'a>(
    repo: &Repo,
    span: Span,
    edges: Vec<UsedEdge<'a>>,
) -> Result<HashMap<&'a RepoPath, Vec<(&'a Source, Spent)>>> {
    let base = span
        .base
        .map(|tip| BaseHistory::load(repo, tip, &edges))
        .transpose()?;
    let destination = span
        .destination
        .map(|tip| BaseHistory::load(repo, tip, &edges))
        .transpose()?;
    let mut spent: HashMap<_, Vec<_>> = HashMap::new();
    for used in &edges {
        let mut how = base.as_ref().map_or(Ok(None), |base| base.spent(used))?;
        // Merging an old branch a second time would bring back what its destination has fixed since.
        if let Some(destination) = &destination
            && how.is_none()
            && destination.has_undone(used)?
        {
            how = Some(Spent::Landed);
        }
        if let Some(how) = how {
            spent
                .entry(&used.edge.path)
                .or_default()
                .push((used.source, how));
        }
    }
    Ok(spent)
}

/// Where the branch under a change began, if that is before the change's base, and the branch's last commit.
pub fn fork_and_tip(repo: &Repo, change: &Change) -> Result<Option<[ObjectId; 2]>> {
    // During a merge, a chain from the fork would say nothing of the other side's work.
    let (Some(base), None) = (&change.scope.base_commit, &change.merge) else {
        return Ok(None);
    };
    if change.is_committed() || repo.head() != Some(base) {
        return Ok(None);
    }
    let fork = repo.branch_base()?.filter(|fork| fork != base);
    Ok(fork.map(|fork| [fork, base.clone()]))
}

/// The edge for a step that is known by its ids alone; `None` if this clone lacks its content.
pub fn edge_if_present(repo: &Repo, step: &FileChange) -> Result<Option<Edge>> {
    for entry in step.old.iter().chain(&step.new) {
        if entry.mode != Mode::Submodule && repo.blob_if_present(&entry.id)?.is_none() {
            return Ok(None);
        }
    }
    Edge::of(repo, step).map(Some)
}
