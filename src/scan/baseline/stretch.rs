//! An old shortcut that now covers code which it did not.

use super::marks::Marked;
use super::wording::{code_words, spaced};
use crate::scan::recognise::loss::count_effects;
use crate::syntax::words::slice;

/// How the new one of a pair covers more than the old. `texts` are the two sides of their file.
///
/// ```text
/// - charge(card)
///   try:
/// +     charge(card)
///       cache.drop(card)
/// ```
pub(super) fn how_stretched(
    old: &Marked,
    new: &Marked,
    [before, after]: [&str; 2],
) -> Option<&'static str> {
    let (was, now) = (&old.found.subject, &new.found.subject);
    let is_only_reformatted = old.lead.is_some()
        && old.lead == new.lead
        && old.found.kind != "handler"
        && !old.found.is_wide;
    if slice(before, was.clone()) == slice(after, now.clone())
        || is_only_reformatted
        || now.end == after.len() && was.end == before.len()
    {
        return None;
    }
    let was_inside = spaced(code_words(before, was.clone(), &[]));
    let is_inside = spaced(code_words(after, now.clone(), &[]));
    let was_taken_in = |(neighbour, new_neighbour): (&String, &String)| {
        !neighbour.is_empty()
            && neighbour != new_neighbour
            && is_inside.matches(neighbour).count() > was_inside.matches(neighbour).count()
    };
    if old.neighbours.iter().zip(&new.neighbours).any(was_taken_in) {
        return Some("it is stretched over code that it did not cover");
    }
    let effects = [slice(before, was.clone()), slice(after, now.clone())].map(count_effects);
    (new.found.kind == "handler" && effects[1] > effects[0])
        .then_some("it now covers one more write, send or command")
}
