//! The lines in which two texts differ.

use imara_diff::{Algorithm, Diff, InternedInput};
use tree_sitter::{InputEdit, Point, Tree};

use super::Span;
use super::words::{before, slice};

/// With more hunks than this, `merged_hunks` makes one of all the rest.
const MOST_MERGED_HUNKS: usize = 64;
/// `merged_hunks` joins hunks with fewer bytes than this between them.
const SHORTEST_GAP: usize = 48;

/// Whole lines that differ. Outside its hunks, two texts are the same.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub(crate) old: Span,
    pub(crate) new: Span,
}

pub(crate) fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    // Most edits touch one part of a file, and the lines around that part need not be hashed.
    let (start, end) = shared_ends(old.as_bytes(), new.as_bytes());
    let old = slice(old, start..old.len() - end);
    let new = slice(new, start..new.len() - end);
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let (old_starts, new_starts) = (line_starts(old, start), line_starts(new, start));
    let hunks = diff.hunks().map(|hunk| Hunk {
        old: old_starts[hunk.before.start as usize]..old_starts[hunk.before.end as usize],
        new: new_starts[hunk.after.start as usize]..new_starts[hunk.after.end as usize],
    });
    hunks.collect()
}

/// Few and large hunks, for a caller that works on each. A new function is one hunk, though its `}` matches an old one.
pub(crate) fn merged_hunks(old: &str, new: &str) -> Vec<Hunk> {
    let mut merged: Vec<Hunk> = Vec::new();
    for hunk in hunks(old, new) {
        let is_full = merged.len() == MOST_MERGED_HUNKS;
        match merged.last_mut() {
            Some(last) if is_full || hunk.new.start - last.new.end < SHORTEST_GAP => {
                (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end);
            }
            _ => merged.push(hunk),
        }
    }
    merged
}

/// The offset of each line and of the end, for a text that starts at `first`.
fn line_starts(text: &str, first: usize) -> Vec<usize> {
    let mut starts = vec![first];
    let mut at = first;
    for line in text.split_inclusive('\n') {
        at += line.len();
        starts.push(at);
    }
    starts
}

/// The lengths of whole lines that both texts start with, and end with. Up to a block of each is left out.
fn shared_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    const BLOCK: usize = 256;
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK));
    let same = blocks.take_while(|(old, new)| old == new).count() * BLOCK;
    let start = memchr::memrchr(b'\n', &old[..same]).map_or(0, |feed| feed + 1);

    let (old, new) = (&old[start..], &new[start..]);
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK));
    let same = blocks.take_while(|(old, new)| old == new).count() * BLOCK;
    let end = memchr::memchr(b'\n', &old[old.len() - same..]).map_or(0, |feed| same - feed - 1);
    (start, end)
}

/// The tree of `from`, told of the edits that give `to`, so that a parse of `to` can reuse it.
pub(crate) fn edited(tree: &Tree, from: &str, to: &str) -> Tree {
    let mut tree = tree.clone();
    for Hunk { old, new } in merged_hunks(from, to) {
        let row = line_feeds(before(to, new.start));
        tree.edit(&InputEdit {
            start_byte: new.start,
            old_end_byte: new.start + old.len(),
            new_end_byte: new.end,
            start_position: Point::new(row, 0),
            old_end_position: Point::new(row + line_feeds(slice(from, old)), 0),
            new_end_position: Point::new(row + line_feeds(slice(to, new)), 0),
        });
    }
    tree
}

fn line_feeds(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn applying_the_hunks_gives_the_new_text(old in "([aé]{0,30}\n){0,12}", middle in "([aé]{0,30}\n){0,24}", new in "([aé]{0,30}\n){0,4}a?") {
            let (old, new) = (format!("{middle}{old}{middle}{old}{middle}"), format!("{middle}{new}{middle}{new}{middle}"));
            for found in [hunks(&old, &new), merged_hunks(&old, &new)] {
                let mut patched = old.clone();
                for hunk in found.into_iter().rev() {
                    patched.replace_range(hunk.old, &new[hunk.new]);
                }
                prop_assert_eq!(&patched, &new);
            }
        }
    }
}
