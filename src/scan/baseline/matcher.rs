//! Pairs the things of a change's old side with those of its new side.
//!
//! There are three ways, to be tried in this order: the same key, the same place by the diff, and likeness.
//! The first two are facts. Likeness is a guess, so a pair that rests on it may lead to a warning at most.

use std::collections::{HashMap, VecDeque};
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::scan::source::Side;
use crate::syntax::Span;
use crate::syntax::hunks::{Hunk, hunks};

/// How many pairs one step may try. What is unpaired by then stays unpaired.
const MOST_COMPARISONS: usize = 2_000_000;
/// The share of words that two things must have in common to be alike.
const LEAST_LIKENESS: f32 = 0.5;

/// Something that a change may keep, edit, move or remove. `--verbose` shows its `Display`.
pub(crate) trait Item: Display {
    /// Where it is in the diff; `None` in a file that has one side only.
    fn position(&self) -> Option<&DiffPosition>;
    fn words(&self) -> &WordSet;
}

pub(crate) struct Pair<T> {
    pub(crate) old: T,
    pub(crate) new: T,
}

/// Each step moves things out of `old` and `new`, which keep their order, and into `pairs`.
pub(crate) struct Matcher<T> {
    pub(crate) old: Vec<T>,
    pub(crate) new: Vec<T>,
    pub(crate) pairs: Vec<Pair<T>>,
}

/// A possible pair, by its positions in `old` and `new`.
struct Candidate {
    old: usize,
    new: usize,
    likeness: f32,
}

impl<T: Item> Matcher<T> {
    pub(crate) fn new(old: Vec<T>, new: Vec<T>) -> Self {
        Self {
            old,
            new,
            pairs: Vec::new(),
        }
    }

    /// Pairs, in order, those with equal keys that `fits(old, new)` accepts. One with no key is passed over.
    /// `reason` ends the sentence "they have the same ...".
    pub(crate) fn by_key<K: Hash + Eq>(
        &mut self,
        reason: &str,
        key: impl Fn(&T) -> Option<K>,
        fits: impl Fn(&T, &T) -> bool,
    ) {
        if self.old.is_empty() || self.new.is_empty() {
            return;
        }
        let mut waiting: HashMap<K, VecDeque<(usize, &T)>> = HashMap::new();
        for (index, old) in self.old.iter().enumerate() {
            if let Some(key) = key(old) {
                waiting.entry(key).or_default().push_back((index, old));
            }
        }
        let mut budget = Budget::new();
        let mut chosen = Vec::new();
        for (new_index, new) in self.new.iter().enumerate() {
            let Some(group) = key(new).and_then(|key| waiting.get_mut(&key)) else {
                continue;
            };
            let partner = group
                .iter()
                .take_while(|_| budget.spend())
                .position(|(_, old)| fits(old, new));
            if let Some((old_index, _)) = partner.and_then(|at| group.remove(at)) {
                chosen.push((old_index, new_index));
            }
        }
        self.join(&chosen, reason);
    }

    /// Pairs those that share a line or a hunk of the diff and that `fits(old, new)` accepts, the most alike first.
    ///
    /// ```text
    /// - send(order)  # noqa
    /// + send(order, retries=2)  # noqa
    /// ```
    pub(crate) fn by_place(&mut self, fits: impl Fn(&T, &T) -> bool) {
        let mut old_by_file: HashMap<usize, Vec<(usize, &T)>> = HashMap::new();
        for (index, old) in self.old.iter().enumerate() {
            if let Some(position) = old.position() {
                let in_file = old_by_file.entry(position.file).or_default();
                in_file.push((index, old));
            }
        }
        let mut budget = Budget::new();
        let mut candidates = Vec::new();
        for (new_index, new) in self.new.iter().enumerate() {
            let Some(position) = new.position() else {
                continue;
            };
            let in_file = old_by_file.get(&position.file).into_iter().flatten();
            for (old_index, old) in in_file.take_while(|_| budget.spend()) {
                let is_there = old.position().is_some_and(|old| old.overlaps(position));
                if is_there && fits(old, new) {
                    candidates.push(Candidate {
                        old: *old_index,
                        new: new_index,
                        likeness: old.words().likeness(new.words()),
                    });
                }
            }
        }
        self.join_best(candidates, "place in the diff");
    }

    /// Pairs those that share half of their words and that `fits(old, new)` accepts, the most alike first.
    ///
    /// ```text
    /// a.py: - client.push(batch, timeout)
    /// b.py: + self.client.push(batch, deadline)
    /// ```
    pub(crate) fn by_likeness(&mut self, fits: impl Fn(&T, &T) -> bool) {
        let mut budget = Budget::new();
        let mut candidates = Vec::new();
        for (new_index, new) in self.new.iter().enumerate() {
            for (old_index, old) in self.old.iter().enumerate().take_while(|_| budget.spend()) {
                let likeness = old.words().likeness(new.words());
                if likeness >= LEAST_LIKENESS && fits(old, new) {
                    candidates.push(Candidate {
                        old: old_index,
                        new: new_index,
                        likeness,
                    });
                }
            }
        }
        self.join_best(candidates, "words, for the most part");
    }

    /// The closest go first, or something that was deleted could take the partner of something that was edited.
    fn join_best(&mut self, mut candidates: Vec<Candidate>, reason: &str) {
        candidates.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        let chosen: Vec<_> = candidates.iter().map(|pair| (pair.old, pair.new)).collect();
        self.join(&chosen, reason);
    }

    /// Makes each of the chosen pairs whose two halves are still free.
    fn join(&mut self, chosen: &[(usize, usize)], reason: &str) {
        if chosen.is_empty() {
            return;
        }
        let mut olds: Vec<Option<T>> = self.old.drain(..).map(Some).collect();
        let mut news: Vec<Option<T>> = self.new.drain(..).map(Some).collect();
        for (old_index, new_index) in chosen {
            if let Some(old_slot @ Some(_)) = olds.get_mut(*old_index)
                && let Some(new) = news.get_mut(*new_index).and_then(Option::take)
                && let Some(old) = old_slot.take()
            {
                tracing::debug!("paired the old {old} with the new {new}: the same {reason}");
                self.pairs.push(Pair { old, new });
            }
        }
        self.old.extend(olds.into_iter().flatten());
        self.new.extend(news.into_iter().flatten());
    }
}

/// The comparisons that a step has left.
struct Budget(usize);

impl Budget {
    fn new() -> Self {
        Self(MOST_COMPARISONS)
    }

    fn spend(&mut self) -> bool {
        if self.0 == 1 {
            tracing::debug!("reached the cap of {MOST_COMPARISONS} comparisons of old with new");
        }
        self.0 = self.0.saturating_sub(1);
        self.0 > 0
    }
}

/// The distinct words of something, by which it is known again after an edit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct WordSet(Vec<u64>);

impl WordSet {
    pub(crate) fn of<W: AsRef<str>>(words: impl IntoIterator<Item = W>) -> Self {
        let mut hashes: Vec<u64> = words.into_iter().map(|word| hash(word.as_ref())).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    /// The share of words that the two have in common, from 0 to 1 (the Dice coefficient).
    pub(crate) fn likeness(&self, other: &Self) -> f32 {
        let is_shared = |word: &&u64| other.0.binary_search(word).is_ok();
        let shared = self.0.iter().filter(is_shared).count();
        2.0 * shared as f32 / (self.0.len() + other.0.len()).max(1) as f32
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A stretch of one file, measured so that both sides agree: each hunk counts as one step, whatever it holds.
#[derive(Clone, Debug)]
pub(crate) struct DiffPosition {
    file: usize,
    first: usize,
    last: usize,
}

impl DiffPosition {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.file == other.file && self.first <= other.last && other.first <= self.last
    }
}

/// The diff of one file, which turns spans of either side into positions.
pub(crate) struct FileDiff {
    file: usize,
    /// Each hunk with its position.
    hunks: Vec<(Hunk, usize)>,
}

impl FileDiff {
    /// `file` tells this file from the others of the change.
    pub(crate) fn new(file: usize, old: &str, new: &str) -> Self {
        let (mut position, mut old_end) = (0, 0);
        let mut placed = Vec::new();
        for hunk in hunks(old, new) {
            position += hunk.old.start - old_end;
            old_end = hunk.old.end;
            placed.push((hunk, position));
            position += 1;
        }
        Self {
            file,
            hunks: placed,
        }
    }

    pub(crate) fn position(&self, side: Side, span: &Span) -> DiffPosition {
        DiffPosition {
            file: self.file,
            first: self.step_at(side, span.start),
            last: self.step_at(side, span.end.saturating_sub(1).max(span.start)),
        }
    }

    fn step_at(&self, side: Side, at: usize) -> usize {
        let span_of = |hunk: &Hunk| match side {
            Side::Old => hunk.old.clone(),
            Side::New => hunk.new.clone(),
        };
        let started = self
            .hunks
            .partition_point(|(hunk, _)| span_of(hunk).start <= at);
        match started.checked_sub(1).and_then(|last| self.hunks.get(last)) {
            None => at,
            Some((hunk, position)) if at < span_of(hunk).end => *position,
            Some((hunk, position)) => position + 1 + (at - span_of(hunk).end),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::words::words;

    struct Line(&'static str, DiffPosition, WordSet);

    impl Display for Line {
        fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str(self.0)
        }
    }

    impl Item for Line {
        fn position(&self) -> Option<&DiffPosition> {
            Some(&self.1)
        }

        fn words(&self) -> &WordSet {
            &self.2
        }
    }

    const FILLER: &str = "# a long line that both sides have, so that the hunks stay apart\n";

    /// The pairs that all three steps make of two lists of lines, with a filler after each line.
    fn paired(old: &[&'static str], new: &[&'static str]) -> Vec<(&'static str, &'static str)> {
        let text = |lines: &[&str]| -> String {
            let numbered = lines.iter().enumerate();
            numbered
                .map(|(number, line)| format!("{line}\n{number} {FILLER}"))
                .collect()
        };
        let diff = FileDiff::new(0, &text(old), &text(new));
        let items = |side, lines: &[&'static str]| {
            let whole = text(lines);
            let item = |line: &'static str| {
                let start = whole.find(line).unwrap();
                let position = diff.position(side, &(start..start + line.len()));
                Line(line, position, WordSet::of(words(line)))
            };
            let filled = lines.iter().filter(|line| !line.is_empty());
            filled.map(|line| item(line)).collect()
        };
        let mut matcher = Matcher::new(items(Side::Old, old), items(Side::New, new));
        matcher.by_key("text", |line| Some(line.0), |_, _| true);
        matcher.by_place(|_, _| true);
        matcher.by_likeness(|_, _| true);
        let pairs = matcher.pairs.iter();
        pairs.map(|pair| (pair.old.0, pair.new.0)).collect()
    }

    #[test]
    fn a_key_wins_over_the_place() {
        assert_eq!(
            paired(&["save(x)", ""], &["drop(y)", "save(x)"]),
            [("save(x)", "save(x)")]
        );
    }

    #[test]
    fn an_edit_is_known_by_its_place_however_little_it_keeps() {
        assert_eq!(
            paired(&["", "save(x)"], &["push(z)", "store(y)"]),
            [("save(x)", "store(y)")]
        );
    }

    #[test]
    fn what_moved_and_changed_needs_half_of_its_words() {
        assert_eq!(
            paired(
                &["save(x, y)", "", ""],
                &["", "save(x, q, r)", "save(x, y, z)"]
            ),
            [("save(x, y)", "save(x, y, z)")]
        );
        assert_eq!(paired(&["save(x, y)", ""], &["", "charge(x, z)"]), []);
    }
}
