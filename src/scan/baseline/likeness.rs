//! When two occurrences whose subjects differ are still the same one.

use super::marks::Marked;
use crate::syntax::words::is_respelling;

/// Shares of common words, from an edit that keeps little to one that keeps most.
const RESEMBLES: f32 = 0.3;
const RENAMED: f32 = 0.4;
const HALF_SAME: f32 = 0.5;
const MOSTLY_SAME: f32 = 0.7;

/// For two in the same function or type.
pub(super) fn edited_in_place(old: &Marked, new: &Marked) -> bool {
    let same_place = old
        .neighbours
        .iter()
        .zip(new.neighbours)
        .any(|(old, new)| *old == new);
    let stayed = !old.lingers
        && !new.lingers
        && (!old.scope.is_empty() || same_place || likeness(old, new) >= RESEMBLES);
    stayed
        || old.is_wide && new.is_wide && old.starts_file && new.starts_file
        || regrouped(old, new)
}

pub(super) fn moved_within_file(old: &Marked, new: &Marked) -> bool {
    let renamed = old.scope_is_its_own && new.scope_is_its_own;
    let rescoped = old.scope_is_its_own || new.scope_is_its_own;
    // `_ = err` has no telling word, so only its function's change of name speaks for it.
    let alike = likeness(old, new) >= if renamed { RENAMED } else { MOSTLY_SAME }
        || renamed && old.subject == new.subject;
    !stays_behind(old, new)
        && (!old.lingers && !new.lingers && alike || rescoped && regrouped(old, new))
}

/// The old one was on a declaration that is still there, and the new one is on another.
fn stays_behind(old: &Marked, new: &Marked) -> bool {
    old.declares() && old.scope != new.scope && !old.scope_is_its_own
}

/// A region or a whole file gave way to something narrower, over code that was there before.
pub(super) fn narrowed(old: &Marked, new: &Marked) -> bool {
    let inside = old.starts_file || old.subject.contains(&new.subject);
    old.kind == new.kind
        && old.is_wide
        && old.rank > new.rank
        && old.covers(new)
        && inside
        && new.lingers
}

pub(super) fn moved_unchanged(old: &Marked, new: &Marked) -> bool {
    !new.lingers && (!new.subject.is_empty() || old.file_is_its_own && new.file_is_its_own)
}

pub(super) fn in_renamed_file(old: &Marked, new: &Marked) -> bool {
    old.file_is_its_own && new.file_is_its_own
}

pub(super) fn moved_and_edited(old: &Marked, new: &Marked) -> bool {
    let renamed_file = old.file_is_its_own && new.file_is_its_own;
    let same_scope = old.scope == new.scope
        && (!old.scope.is_empty() || renamed_file && old.file_name == new.file_name);
    let needed = match (same_scope, renamed_file) {
        (true, true) => 0.0,
        (true, false) => RESEMBLES,
        (false, true) => HALF_SAME,
        (false, false) => MOSTLY_SAME,
    };
    !new.lingers && !stays_behind(old, new) && likeness(old, new) >= needed
}

/// The same directive on the same code, with as many codes, each named like an old one.
pub(super) fn lint_renamed(old: &Marked, new: &Marked) -> bool {
    let (Some(old_codes), Some(new_codes)) = (&old.codes, &new.codes) else {
        return false;
    };
    old.file_name == new.file_name
        && (old.subject == new.subject || old.scope == new.scope && edited_in_place(old, new))
        && new_codes.len() <= old_codes.len()
        && new_codes.iter().all(|code| {
            old_codes
                .iter()
                .take(64)
                .any(|was| is_respelling(was, code))
        })
}

/// The old one went with its code, and the new one came with code that resembles it.
pub(super) fn rewritten(old: &Marked, new: &Marked) -> bool {
    let needed = if old.file_name == new.file_name {
        RESEMBLES
    } else {
        HALF_SAME
    };
    old.covers(new) && !new.lingers && !stays_behind(old, new) && likeness(old, new) > needed
}

/// One subject is a run of the other, as when a `try` gains or loses a statement.
fn regrouped(old: &Marked, new: &Marked) -> bool {
    let (short, long) = if old.subject.len() < new.subject.len() {
        (old, new)
    } else {
        (new, old)
    };
    !short.subject.is_empty()
        && long.subject.contains(&short.subject)
        && !(old.lingers && new.lingers)
}

/// The share of words that two subjects have in common (the Dice coefficient).
fn likeness(one: &Marked, other: &Marked) -> f32 {
    let is_only_a_name = |mark: &Marked| mark.vocabulary.len() == 1 && mark.declares();
    if is_only_a_name(one) && is_only_a_name(other) && one.subject != other.subject {
        return HALF_SAME;
    }
    let shared = one
        .vocabulary
        .iter()
        .filter(|word| other.vocabulary.binary_search(word).is_ok())
        .count();
    2.0 * shared as f32 / (one.vocabulary.len() + other.vocabulary.len()).max(1) as f32
}
