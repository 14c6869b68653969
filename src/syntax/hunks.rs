//! A quick comparison of two texts by lines. It is always correct and seldom minimal.

use tree_sitter::{InputEdit, Point, Tree};

use crate::syntax::Span;
use crate::syntax::words::{after, before, line_at, slice};

/// With more hunks than this, the rest of the texts is one hunk.
const MOST_HUNKS: usize = 64;
/// How many lines ahead the texts are searched for a place where they agree again.
const LOOK_AHEAD: usize = 120;
/// How much text must agree for that.
const AGREEMENT: usize = 48;

/// Whole lines that differ. Outside its hunks, two texts are the same.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub(crate) old: Span,
    pub(crate) new: Span,
}

pub(crate) fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (mut found, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    loop {
        let same = common_lines(after(old, old_at), after(new, new_at));
        (old_at, new_at) = (old_at + same, new_at + same);
        let (old_rest, new_rest) = (after(old, old_at), after(new, new_at));
        if old_rest.is_empty() && new_rest.is_empty() {
            return found;
        }
        let rejoined = (found.len() < MOST_HUNKS)
            .then(|| rejoin(old_rest, new_rest))
            .flatten();
        let (old_length, new_length) =
            rejoined.unwrap_or_else(|| without_common_end(old_rest, new_rest));
        found.push(Hunk {
            old: old_at..old_at + old_length,
            new: new_at..new_at + new_length,
        });
        (old_at, new_at) = (old_at + old_length, new_at + new_length);
    }
}

/// The length of the whole lines that both texts start with.
fn common_lines(old: &str, new: &str) -> usize {
    let (old_bytes, new_bytes) = (old.as_bytes(), new.as_bytes());
    let blocks = old_bytes
        .chunks_exact(64)
        .zip(new_bytes.chunks_exact(64))
        .take_while(|(old, new)| old == new)
        .count()
        * 64;
    let same = blocks
        + old_bytes
            .iter()
            .skip(blocks)
            .zip(new_bytes.iter().skip(blocks))
            .take_while(|(old, new)| old == new)
            .count();
    if same == old.len() && same == new.len() {
        same
    } else {
        memchr::memrchr(b'\n', old_bytes.split_at(same).0).map_or(0, |feed| feed + 1)
    }
}

/// The fewest lines to drop from each text so that they agree again, as lengths.
fn rejoin(old: &str, new: &str) -> Option<(usize, usize)> {
    let starts = |text: &str| -> Vec<usize> {
        std::iter::once(0)
            .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|feed| feed + 1))
            .take(LOOK_AHEAD)
            .collect()
    };
    let (old_starts, new_starts) = (starts(old), starts(new));
    let pairs = (1..2 * LOOK_AHEAD)
        .flat_map(|dropped| (0..=dropped).map(move |from_old| (from_old, dropped - from_old)));
    pairs
        .filter_map(|(from_old, from_new)| {
            Some((*old_starts.get(from_old)?, *new_starts.get(from_new)?))
        })
        .find(|(old_at, new_at)| {
            let (old, new) = (after(old, *old_at), after(new, *new_at));
            let needed = line_at(old, AGREEMENT).end + 1;
            old.as_bytes().first() == new.as_bytes().first()
                && old
                    .as_bytes()
                    .get(..needed)
                    .map_or(old == new, |start| new.as_bytes().starts_with(start))
        })
}

fn without_common_end(old: &str, new: &str) -> (usize, usize) {
    let lines = old
        .split_inclusive('\n')
        .rev()
        .zip(new.split_inclusive('\n').rev());
    let same: usize = lines
        .take_while(|(old, new)| old == new)
        .map(|(line, _)| line.len())
        .sum();
    (old.len() - same, new.len() - same)
}

/// The tree of `from`, told of the edits that give `to`, so that a parse of `to` can reuse it.
pub(crate) fn edited(tree: &Tree, from: &str, to: &str) -> Tree {
    let mut tree = tree.clone();
    let lines = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
    for Hunk { old, new } in hunks(from, to) {
        let row = lines(before(to, new.start));
        tree.edit(&InputEdit {
            start_byte: new.start,
            old_end_byte: new.start + old.len(),
            new_end_byte: new.end,
            start_position: Point::new(row, 0),
            old_end_position: Point::new(row + lines(slice(from, old)), 0),
            new_end_position: Point::new(row + lines(slice(to, new)), 0),
        });
    }
    tree
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn applying_the_hunks_gives_the_new_text(old in "([aé]{0,30}\n){0,12}", middle in "([aé]{0,30}\n){0,12}", new in "([aé]{0,30}\n){0,4}") {
            let (old, new) = (format!("{old}{middle}{old}"), format!("{new}{middle}{new}"));
            let mut patched = old.clone();
            for hunk in hunks(&old, &new).into_iter().rev() {
                patched.replace_range(hunk.old, &new[hunk.new]);
            }
            prop_assert_eq!(patched, new);
        }
    }
}
