//! Recognises each old test or helper among the new ones, through renames and moves.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::declarations::Role;
use super::suite::Unit;
use super::survey::TestFile;
use super::tokens::name_words;
use crate::scan::source::Side;

/// The share of words that a renamed and edited test must keep.
const LEAST_LIKENESS: f64 = 0.4;
/// How many candidates each unpaired test is held against.
const MOST_CANDIDATES: usize = 200;

/// A unit, and the position of its file in the change.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) file: usize,
    pub(super) unit: &'a Unit,
}

pub(super) struct Pairing<'a> {
    pub(super) pairs: Vec<(Placed<'a>, Placed<'a>)>,
    pub(super) gone: Vec<Placed<'a>>,
    pub(super) added: Vec<Placed<'a>>,
}

impl Placed<'_> {
    /// What it does, without the statement that names it.
    pub(super) fn body(&self) -> String {
        self.unit
            .statements
            .iter()
            .skip(1)
            .map(|(text, _)| text.as_str())
            .chain(self.unit.checks.iter().map(|check| check.key.as_str()))
            .collect()
    }

    /// Whether both call something that is not the framework's.
    pub(super) fn shares_a_call(&self, other: &Self) -> bool {
        let calls: HashSet<&str> = self
            .unit
            .calls
            .iter()
            .map(|call| call.name.as_str())
            .collect();
        calls.is_empty()
            || other
                .unit
                .calls
                .iter()
                .any(|call| calls.contains(call.name.as_str()))
    }

    /// Whether their names have three words in common, and one of them has at most one more.
    pub(super) fn is_named_like(&self, other: &Self) -> bool {
        let [one, other] = [self, other].map(|placed| {
            let words = name_words(&placed.unit.name).into_iter();
            words.filter(|word| word != "test").collect::<HashSet<_>>()
        });
        let shared = one.intersection(&other).count();
        shared >= 3 && shared + 1 >= one.len().min(other.len())
    }

    fn likeness(&self, other: &Self) -> f64 {
        let shared = self.unit.words.intersection(&other.unit.words).count();
        shared as f64 / (self.unit.words.len() + other.unit.words.len() - shared).max(1) as f64
    }
}

/// `test_adds_tax`, `testAddsTax` and `"adds tax"` are one name.
fn plain_name(placed: &Placed<'_>) -> String {
    let letters: String = placed
        .unit
        .name
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .collect();
    letters.to_lowercase().trim_start_matches("test").to_owned()
}

const SAMENESSES: [fn(&Placed<'_>) -> String; 7] = [
    |placed| format!("{}\0{}\0{}", placed.file, placed.unit.name, placed.body()),
    |placed| format!("{}\0{}", placed.unit.name, placed.body()),
    // A test may be renamed so that a new one can have its name.
    |placed| {
        let name = if placed.unit.checks.is_empty() {
            placed.unit.name.as_str()
        } else {
            ""
        };
        format!(
            "{}\0{}\0{name}\0{}",
            placed.file,
            placed.unit.group,
            placed.body()
        )
    },
    |placed| {
        format!(
            "{}\0{}\0{}",
            placed.file, placed.unit.group, placed.unit.name
        )
    },
    |placed| placed.body(),
    |placed| format!("{}\0{}", placed.file, plain_name(placed)),
    |placed| format!("{}\0{}", placed.unit.group, plain_name(placed)),
];

pub(super) fn units(files: &[TestFile], side: Side) -> Vec<Placed<'_>> {
    files
        .iter()
        .flat_map(|file| {
            file.suite(side).units.iter().map(|unit| Placed {
                file: file.index,
                unit,
            })
        })
        .collect()
}

pub(super) fn pair<'a>(old: Vec<Placed<'a>>, new: Vec<Placed<'a>>) -> Pairing<'a> {
    let mut pairing = Pairing {
        pairs: Vec::new(),
        gone: old,
        added: new,
    };
    for sameness in SAMENESSES {
        let key = |placed: &Placed<'_>| (placed.unit.role as u8, sameness(placed));
        let mut waiting: HashMap<_, Vec<usize>> = HashMap::new();
        for (index, placed) in pairing.added.iter().enumerate().rev() {
            waiting.entry(key(placed)).or_default().push(index);
        }
        pairing.join(|placed, _, _| waiting.get_mut(&key(placed))?.pop());
    }
    // The closest go first, or a deleted test could take the partner of a renamed one.
    for least in [0.8, 0.6, LEAST_LIKENESS] {
        pairing.join_similar(least);
    }
    pairing
}

impl<'a> Pairing<'a> {
    /// Pairs each unit that is gone with the added one that `choose` names, given those already taken.
    fn join(
        &mut self,
        mut choose: impl FnMut(&Placed<'a>, &[Placed<'a>], &HashSet<usize>) -> Option<usize>,
    ) {
        let mut taken = HashSet::new();
        self.gone.retain(|placed| {
            let partner = choose(placed, &self.added, &taken)
                .filter(|index| taken.insert(*index))
                .and_then(|index| self.added.get(index));
            self.pairs
                .extend(partner.map(|partner| (*placed, *partner)));
            partner.is_none()
        });
        let kept = self
            .added
            .iter()
            .enumerate()
            .filter(|(index, _)| !taken.contains(index));
        self.added = kept.map(|(_, placed)| *placed).collect();
    }

    fn join_similar(&mut self, least: f64) {
        if self.gone.is_empty() {
            return;
        }
        let mut by_file: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut by_name: HashMap<String, usize> = HashMap::new();
        let tests: Vec<usize> = (0..)
            .zip(&self.added)
            .filter(|(_, placed)| placed.unit.role == Role::Test)
            .map(|(index, _)| index)
            .collect();
        for (index, placed) in tests
            .iter()
            .filter_map(|index| Some((*index, self.added.get(*index)?)))
        {
            by_file.entry(placed.file).or_default().push(index);
            by_name.insert(plain_name(placed), index);
        }
        self.join(|old, added, taken| {
            let near = by_file
                .get(&old.file)
                .into_iter()
                .flatten()
                .take(MOST_CANDIDATES);
            let namesake = by_name.get(&plain_name(old));
            let candidates = near
                .chain(namesake)
                .chain(tests.iter().take(MOST_CANDIDATES))
                .filter(|index| old.unit.role == Role::Test && !taken.contains(index));
            let scored = candidates.filter_map(|index| {
                let new = added.get(*index)?;
                let score = old.likeness(new)
                    + if Some(index) == namesake {
                        LEAST_LIKENESS / 2.0
                    } else {
                        0.0
                    };
                (score >= least && old.shares_a_call(new)).then_some((*index, score))
            });
            scored
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
                .map(|(index, _)| index)
        });
    }
}
