//! When an old occurrence can account for a new one.

use super::marks::Marked;
use super::matcher::{Item, WordSet};
use crate::syntax::words::{is_respelling, words};

/// The share of words that a deleted and an added file have in common if one was renamed to the other.
const RENAMED_FILE: f32 = 0.7;
/// Other type checkers obey a blanket `# type: ignore` too, so their own directives silence no more.
const TYPE_CHECKERS: &[&str] = &["ty", "pyright", "pyrefly", "pyre"];

/// Whether the old one hides all that the new one hides.
pub(super) fn covers(old: &Marked, new: &Marked) -> bool {
    let (was, now) = (&old.found, &new.found);
    if !is_as_strong(old, new) {
        return false;
    }
    if was.codes.is_empty() {
        return was.kind == now.kind
            || was.kind == "type: ignore" && TYPE_CHECKERS.contains(&now.kind.as_str());
    }
    was.kind == now.kind
        && !now.codes.is_empty()
        && now.codes.iter().all(|code| was.codes.contains(code))
        && now
            .families
            .iter()
            .all(|family| was.families.contains(family))
}

fn is_as_strong(old: &Marked, new: &Marked) -> bool {
    old.found.rank >= new.found.rank && old.level >= new.level
}

/// Yes: `price(cart)` became `price(cart, tax)`. No: `cache.drop(key)` went, and `bank.charge(card)` came nearby.
pub(super) fn is_edited(old: &Marked, new: &Marked) -> bool {
    let has_same_neighbour = old
        .neighbours
        .iter()
        .zip(&new.neighbours)
        .any(|(was, now)| {
            !was.is_empty() && WordSet::of(words(was)).likeness(&WordSet::of(words(now))) >= 0.5
        });
    let is_renamed = old.declares()
        && new.declares()
        && !old.scope_is_on_other_side
        && !new.scope_is_on_other_side;
    let is_alike = old.words().likeness(new.words()) > 0.0 || has_same_neighbour || is_renamed;
    old.found.is_wide && new.found.is_wide || may_be_same_code(old, new) && is_alike
}

/// Not if either subject is on both sides, since then the shortcut itself has moved.
pub(super) fn may_be_same_code(old: &Marked, new: &Marked) -> bool {
    let left_its_declaration =
        old.declares() && old.scope != new.scope && old.scope_is_on_other_side;
    !old.is_bare_on_other_side && !new.is_bare_on_other_side && !left_its_declaration
}

/// One that only warned, such as on clean-up, cannot pay for one that blocks.
pub(super) fn is_as_bad(old: &Marked, new: &Marked) -> bool {
    !new.found.blocks() || old.found.blocks()
}

pub(super) fn is_in_renamed_file(old: &Marked, new: &Marked) -> bool {
    let files = old.lone_file.as_ref().zip(new.lone_file.as_ref());
    files.is_some_and(|(old, new)| old.likeness(new) >= RENAMED_FILE)
}

/// A region or a whole file gave way to something narrower, over code that was there before.
pub(super) fn is_narrowed(old: &Marked, new: &Marked) -> bool {
    let is_inside = old.found.subject.start == 0 || old.subject.contains(&new.subject);
    old.found.is_wide
        && old.found.rank > new.found.rank
        && covers(old, new)
        && is_inside
        && new.is_bare_on_other_side
}

/// Yes: `ban-types` became `no-restricted-types`. No: it became `no-explicit-any`.
pub(super) fn follows_renamed_lint(old: &Marked, new: &Marked) -> bool {
    let (was, now) = (&old.found.codes, &new.found.codes);
    old.found.kind == new.found.kind
        && is_as_strong(old, new)
        && (1..=was.len()).contains(&now.len())
        && old.found.families == new.found.families
        && now
            .iter()
            .all(|code| was.iter().take(64).any(|old| is_respelling(old, code)))
}
