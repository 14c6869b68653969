//! Whether reviewed edges lead from one content of a file to another. Free of I/O: content comes through `Blobs`.

mod moved;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::edge::{Content, Edge};
use moved::Merger;

/// A state of a file; `None` is its absence.
pub type Node<'a> = Option<&'a Content>;

pub trait Blobs {
    /// The bytes that `content` names, or `None` where this clone lacks them.
    fn bytes(&self, content: &Content) -> Result<Option<Vec<u8>>>;
}

/// The reviewed edges of one file.
pub struct Graph<'a> {
    successors: HashMap<Node<'a>, Vec<Node<'a>>>,
    /// Where edges start, in the order given, so that a search that runs out of budget always ends alike.
    starts: Vec<Node<'a>>,
    /// The old content and the patch of each edge that has both.
    patches: Vec<(&'a Content, &'a str)>,
}

impl<'a> Graph<'a> {
    pub fn new(edges: impl IntoIterator<Item = &'a Edge>) -> Self {
        let mut graph = Graph {
            successors: HashMap::new(),
            starts: Vec::new(),
            patches: Vec::new(),
        };
        for edge in edges {
            let successors = graph.successors.entry(edge.old.as_ref()).or_default();
            if successors.is_empty() {
                graph.starts.push(edge.old.as_ref());
            }
            successors.push(edge.new.as_ref());
            graph
                .patches
                .extend(edge.old.as_ref().zip(edge.patch.as_deref()));
        }
        graph
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Whether a chain of edges leads from `from` to another content, `to`.
    pub fn chains(&self, from: Node<'a>, to: Node<'a>) -> bool {
        from != to && self.reach(from).contains(&to)
    }

    /// Like `chains`, but a link may also be a reviewed change that was carried onto a moved base.
    /// Such a link ends at `to` or at one of the `waypoints`: what the file held on the way, oldest first.
    pub fn leads(
        &self,
        from: Node<'a>,
        to: Node<'a>,
        waypoints: &'a [Content],
        blobs: &dyn Blobs,
    ) -> Result<bool> {
        if from == to {
            return Ok(false);
        }
        let mut merger = Merger::new(blobs);
        let mut pending = self.reach(from);
        pending.insert(0, from);
        let mut reached: HashSet<Node> = pending.iter().copied().collect();
        while !reached.contains(&to) {
            let Some(here) = pending.pop() else {
                return Ok(false);
            };
            for goal in std::iter::once(to).chain(waypoints.iter().map(Some)) {
                if !reached.contains(&goal) && self.carries(here, goal, &mut merger)? {
                    let onward = std::iter::once(goal).chain(self.reach(goal));
                    pending.extend(onward.filter(|node| reached.insert(*node)));
                    // Go on from the new ground first; the other goals are tried from here later.
                    pending.insert(0, here);
                    break;
                }
            }
        }
        Ok(true)
    }

    /// Every content that one or more edges lead to from `from`.
    fn reach(&self, from: Node<'a>) -> Vec<Node<'a>> {
        let mut seen = HashSet::from([from]);
        let mut reached = Vec::new();
        let mut pending = vec![from];
        while let Some(node) = pending.pop() {
            for next in self.successors.get(&node).into_iter().flatten() {
                if seen.insert(*next) {
                    reached.push(*next);
                    pending.push(*next);
                }
            }
        }
        reached
    }

    /// Whether `base` to `target` is some chain's change, made on another base.
    fn carries(&self, base: Node<'a>, target: Node<'a>, merger: &mut Merger) -> Result<bool> {
        let (Some(base), Some(target)) = (base, target) else {
            return Ok(false);
        };
        for old in self.starts.iter().flatten().filter(|old| **old != base) {
            let Some(back) = merger.merge_contents(base, old, target)? else {
                continue;
            };
            let is_reviewed = self
                .reach(Some(old))
                .into_iter()
                .flatten()
                .any(|new| back.is(new));
            // Without the way forward, a target that drops what the base gained would pass.
            if is_reviewed
                && merger
                    .merge(old, base, &back)?
                    .is_some_and(|forward| forward.is(target))
            {
                return Ok(true);
            }
        }
        self.repeats_a_patch(base, target, merger)
    }

    /// A commit that was reviewed on top of one that has been rewritten since has no old content to merge onto.
    fn repeats_a_patch(
        &self,
        base: &Content,
        target: &Content,
        merger: &mut Merger,
    ) -> Result<bool> {
        let mut orphaned = Vec::new();
        for (old, patch) in &self.patches {
            if merger.lacks(old)? {
                orphaned.push(*patch);
            }
        }
        Ok(!orphaned.is_empty()
            && merger
                .patch(base, target)?
                .is_some_and(|patch| orphaned.contains(&patch.as_str())))
    }
}
