//! The search for a chain among the reviewed edges of one file.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use tracing::debug;

use super::moved::{Blobs, Merger};
use crate::evidence::edge::{Content, Edge};

/// A state of a file; `None` is its absence.
pub type Node<'a> = Option<&'a Content>;

/// One step of a chain.
#[derive(Clone)]
pub struct Link<'a> {
    pub from: Node<'a>,
    pub to: Node<'a>,
    /// The positions of the edges that it rests on. There are several only for a change that was moved to another base.
    pub edges: Vec<usize>,
}

/// The link by which each content was first reached. The start has none.
type Reached<'a> = HashMap<Node<'a>, Option<Link<'a>>>;

/// The reviewed edges of one file.
pub struct Graph<'a> {
    edges: Vec<&'a Edge>,
    leaving: HashMap<Node<'a>, Vec<usize>>,
    /// Where edges start, in the order given, so that a search that runs out of budget always ends alike.
    starts: Vec<Node<'a>>,
}

impl<'a> Graph<'a> {
    pub fn new(edges: impl IntoIterator<Item = &'a Edge>) -> Self {
        let mut graph = Graph {
            edges: edges.into_iter().collect(),
            leaving: HashMap::new(),
            starts: Vec::new(),
        };
        for (position, edge) in graph.edges.iter().enumerate() {
            let leaving = graph.leaving.entry(edge.old.as_ref()).or_default();
            if leaving.is_empty() {
                graph.starts.push(edge.old.as_ref());
            }
            leaving.push(position);
        }
        graph
    }

    /// Whether edges lead from `from` to another content, `to`, with no base moved.
    pub fn chains(&self, from: Node<'a>, to: Node<'a>) -> bool {
        let mut reached = Reached::from([(from, None)]);
        self.spread(from, &mut reached).contains(&to)
    }

    /// The links from `from` to another content, `to`. A link may also be a reviewed change on a moved base.
    /// Such a link ends at `to` or at one of the `waypoints`: what the file held on the way, oldest first.
    pub fn chain(
        &self,
        from: Node<'a>,
        to: Node<'a>,
        waypoints: &'a [Content],
        blobs: &dyn Blobs,
    ) -> Result<Option<Vec<Link<'a>>>> {
        if from == to {
            return Ok(None);
        }
        let mut merger = Merger::new(blobs);
        let mut reached = Reached::from([(from, None)]);
        let mut pending = vec![from];
        pending.extend(self.spread(from, &mut reached));
        while !reached.contains_key(&to) {
            if merger.is_out_of_budget() {
                debug!(
                    "cap reached: the search for a chain across a moved base has merged too much"
                );
                return Ok(None);
            }
            let Some(here) = pending.pop() else {
                return Ok(None);
            };
            for goal in std::iter::once(to).chain(waypoints.iter().map(Some)) {
                if !reached.contains_key(&goal)
                    && let Some(edges) = self.moved_edges(here, goal, &mut merger)?
                {
                    let link = Link {
                        from: here,
                        to: goal,
                        edges,
                    };
                    reached.insert(goal, Some(link));
                    pending.push(goal);
                    pending.extend(self.spread(goal, &mut reached));
                    // Go on from the new ground first; the other goals are tried from here later.
                    pending.insert(0, here);
                    break;
                }
            }
        }
        Ok(Some(links_to(to, &reached)))
    }

    /// Follows the edges from `start`, and returns the contents that had not been reached yet, nearest first.
    fn spread(&self, start: Node<'a>, reached: &mut Reached<'a>) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        let mut pending = VecDeque::from([start]);
        while let Some(from) = pending.pop_front() {
            for position in self.leaving.get(&from).into_iter().flatten() {
                let to = self.edges[*position].new.as_ref();
                reached.entry(to).or_insert_with(|| {
                    found.push(to);
                    pending.push_back(to);
                    Some(Link {
                        from,
                        to,
                        edges: vec![*position],
                    })
                });
            }
        }
        found
    }

    /// The edges whose change, made on `base`, gives `target`.
    fn moved_edges(
        &self,
        base: Node<'a>,
        target: Node<'a>,
        merger: &mut Merger,
    ) -> Result<Option<Vec<usize>>> {
        let (Some(base), Some(target)) = (base, target) else {
            return Ok(None);
        };
        for old in self.starts.iter().flatten().filter(|old| **old != base) {
            let Some(back) = merger.merge_contents(base, old, target)? else {
                continue;
            };
            let mut reached = Reached::from([(Some(*old), None)]);
            let ends = self.spread(Some(old), &mut reached);
            let Some(new) = back.find_among(ends.into_iter().flatten()) else {
                continue;
            };
            // Without the way forward, a target that drops what the base gained would pass.
            let forward = merger.merge(old, base, &back)?;
            if forward.is_some_and(|forward| forward.is(target)) {
                let links = links_to(Some(new), &reached);
                return Ok(Some(
                    links.into_iter().flat_map(|link| link.edges).collect(),
                ));
            }
        }
        self.edge_with_same_patch(base, target, merger)
    }

    /// A commit that was reviewed on top of one that has been rewritten since has no old content to merge onto.
    fn edge_with_same_patch(
        &self,
        base: &Content,
        target: &Content,
        merger: &mut Merger,
    ) -> Result<Option<Vec<usize>>> {
        let mut orphaned = Vec::new();
        for (position, edge) in self.edges.iter().enumerate() {
            if let (Some(old), Some(patch)) = (&edge.old, &edge.patch)
                && merger.lacks(old)?
            {
                orphaned.push((position, patch));
            }
        }
        if orphaned.is_empty() {
            return Ok(None);
        }
        let wanted = merger.patch(base, target)?;
        let same = orphaned
            .into_iter()
            .find(|(_, patch)| Some(*patch) == wanted.as_ref());
        Ok(same.map(|(position, _)| vec![position]))
    }
}

fn links_to<'a>(end: Node<'a>, reached: &Reached<'a>) -> Vec<Link<'a>> {
    let mut links = Vec::new();
    let mut node = end;
    while let Some(Some(link)) = reached.get(&node) {
        node = link.from;
        links.push(link.clone());
    }
    links.reverse();
    links
}
