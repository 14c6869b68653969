//! Chooses the parts of a file that have to be parsed: the functions that a probe points at, and of an
//! edited file only those that differ from its other side.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use tree_sitter::Tree;

use super::skimmed::{MOST_UNITS, Skimmed};
use crate::scan::directives;
use crate::scan::fastpath::outline::Unit;
use crate::scan::source::Document;
use crate::syntax::Span;
use crate::syntax::words::{line_at, says, slice};

/// What a parse can leave out. Both lists are in order.
#[derive(Default)]
pub(super) struct Excerpt {
    pub(super) holes: Vec<Span>,
    /// The units that the holes are in. What seems to start there is an effect of the hole.
    pub(super) hollowed: Vec<Span>,
}

/// A tree that lacks the functions far from `suspects`; `None` where only the whole tree will do.
pub(crate) fn tree_around(document: &Arc<Document>, suspects: &[Span]) -> Result<Option<Tree>> {
    let document = Skimmed::new(Arc::clone(document));
    let parsed = parse(&document, &with_namesakes(&document, suspects))?;
    Ok(parsed.map(|(tree, _)| tree))
}

/// The tree of the units that hold a suspect. `None` where the whole file has to be parsed, as with a syntax error.
pub(super) fn parse(document: &Skimmed, suspects: &[Span]) -> Result<Option<(Tree, Excerpt)>> {
    if !document.options.prefilter || suspects.len() > MOST_UNITS || document.known_tree().is_some()
    {
        return Ok(None);
    }
    let excerpt = excerpt(document, suspects);
    if excerpt.holes.is_empty() {
        return Ok(None);
    }
    let tree = document.tree_without(&excerpt.holes)?;
    if tree.root_node().has_error() {
        return Ok(None);
    }
    Ok(Some((tree, excerpt)))
}

/// The suspects, and every later function that takes the name of one that holds a suspect.
fn with_namesakes(document: &Skimmed, suspects: &[Span]) -> Vec<Span> {
    let (mut all, mut names) = (suspects.to_vec(), HashSet::new());
    for unit in document
        .outline()
        .iter()
        .filter(|unit| !unit.name.is_empty() && suspects.len() <= MOST_UNITS)
    {
        let name = slice(&document.text, unit.name.clone());
        if suspects.iter().any(|suspect| overlap(suspect, &unit.span)) {
            names.insert(name);
        } else if names.contains(name) {
            all.push(unit.name.clone());
        }
    }
    all
}

fn excerpt(document: &Skimmed, suspects: &[Span]) -> Excerpt {
    let is_suspect = |span: &Span| suspects.iter().any(|suspect| overlap(suspect, span));
    let (mut excerpt, mut decided) = (Excerpt::default(), 0);
    for unit in document.outline() {
        if unit.span.start < decided {
            continue;
        }
        if !is_suspect(&unit.span) {
            decided = unit.span.end;
            if !unit.hole.is_empty() {
                excerpt.holes.push(unit.hole.clone());
                excerpt.hollowed.push(unit.span.clone());
            }
        } else if unit
            .head
            .as_ref()
            .is_none_or(|head| !unit.hole.is_empty() && is_suspect(head))
        {
            // A directive on a class is about all of it.
            decided = unit.span.end;
        }
    }
    excerpt
}

/// For each side, in order, the suspect functions that the other side holds unchanged. Whatever is in
/// them is on both sides, and so neither new nor gone.
pub(super) fn shared(old: &Skimmed, new: &Skimmed) -> [Vec<Span>; 2] {
    let is_comparable =
        old.language().map(|language| language.id) == new.language().map(|language| language.id);
    if !is_comparable || old.suspects().is_empty() || new.suspects().is_empty() {
        return Default::default();
    }
    let sides = [suspect_units(old), suspect_units(new)];
    let mut surplus: HashMap<&[&str], isize> = HashMap::new();
    for (side, weight) in sides.iter().zip([1, -1]) {
        for unit in side {
            *surplus.entry(&unit.texts).or_default() += weight;
        }
    }
    let closers: Vec<&str> = new
        .language()
        .into_iter()
        .flat_map(|language| directives::closers(language.id))
        .collect();
    // How far a region reaches depends on text outside its unit.
    let differs = |unit: &&Suspect<'_>| {
        surplus.get(&unit.texts[..]) != Some(&0)
            || unit.texts.last().is_some_and(|text| says(text, &closers))
    };
    // Equal findings in functions of one name are told apart by number, so those are parsed together.
    let parsed: HashSet<&str> = sides
        .iter()
        .flatten()
        .filter(differs)
        .map(|unit| unit.name)
        .collect();
    sides.each_ref().map(|side| {
        let same = side.iter().filter(|unit| !parsed.contains(unit.name));
        same.map(|unit| unit.span.clone()).collect()
    })
}

struct Suspect<'a> {
    span: Span,
    name: &'a str,
    /// All that decides what it holds: the heads of the classes around it, then its own text.
    texts: Vec<&'a str>,
}

fn suspect_units(document: &Skimmed) -> Vec<Suspect<'_>> {
    let text = document.text.as_str();
    let (mut found, mut outer) = (Vec::new(), Vec::<&Unit>::new());
    for unit in document.outline() {
        outer.retain(|outer| unit.span.start < outer.span.end);
        if unit.head.is_some() {
            outer.push(unit);
            continue;
        }
        let own = document
            .suspects()
            .iter()
            .filter(|suspect| unit.span.contains(&suspect.start));
        if let Some(reach) = own.map(|suspect| suspect.end).max() {
            let heads = outer.iter().filter_map(|outer| outer.head.clone());
            let whole = line_at(text, unit.span.start).start..reach.max(unit.span.end);
            found.push(Suspect {
                span: unit.span.clone(),
                name: slice(text, unit.name.clone()),
                texts: heads.chain([whole]).map(|span| slice(text, span)).collect(),
            });
        }
    }
    found
}

pub(super) fn overlap(one: &Span, other: &Span) -> bool {
    one.start < other.end && other.start < one.end
}

/// Whether one of `spans`, which are in order and apart, holds the byte `at`.
pub(super) fn covers(spans: &[Span], at: usize) -> bool {
    spans
        .get(spans.partition_point(|span| span.end <= at))
        .is_some_and(|span| span.start <= at)
}
