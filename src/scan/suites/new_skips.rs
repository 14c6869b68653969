//! Subtracts the base's skips from the target's, following each test through renames and moves.

use std::collections::{HashMap, HashSet};

use super::declarations::Role;
use super::pairing::pair;
use super::skips::Mark;
use super::suite::{Skip, Unit};
use super::survey::TestFile;
use super::tally::Tally;
use crate::scan::baseline::matcher::Pair;
use crate::scan::source::Side;

pub(crate) struct NewSkip {
    pub(crate) file: usize,
    pub(crate) offset: usize,
    pub(crate) mark: Mark,
    /// What marks it, such as `xit`.
    pub(crate) word: String,
    /// The test or group; empty for a whole file.
    pub(crate) name: String,
}

fn skips(files: &[TestFile], side: Side) -> impl Iterator<Item = (usize, &Unit, &Skip)> {
    files.iter().flat_map(move |file| {
        let suite = file.suite(side);
        suite
            .skips
            .iter()
            .filter_map(move |skip| Some((file.index, suite.units.get(skip.unit)?, skip)))
    })
}

pub(super) fn new_skips(files: &[TestFile]) -> Vec<NewSkip> {
    if skips(files, Side::New).next().is_none() {
        return Vec::new();
    }
    let pairing = pair(files);
    let former: HashMap<*const Unit, &Unit> = pairing
        .pairs
        .iter()
        .map(|pair| (std::ptr::from_ref(pair.new.unit), pair.old.unit))
        .collect();
    let vanished: HashSet<*const Unit> = pairing
        .old
        .iter()
        .map(|gone| std::ptr::from_ref(gone.unit))
        .collect();
    // A skip whose test is not recognised again may still be the one on a rewritten test or a renamed group.
    let owner =
        |unit: &Unit| Some(std::ptr::from_ref(unit)).filter(|unit| !vanished.contains(unit));
    let mut debts = Tally::of(
        skips(files, Side::Old)
            .map(|(_, unit, skip)| (owner(unit), unit.role == Role::Test, skip.mark)),
    );
    let is_new = |(_, unit, skip): &(usize, &Unit, &Skip)| {
        let before = former.get(&std::ptr::from_ref(*unit));
        let is_old = debts.take(&(
            before.map(|old| std::ptr::from_ref(*old)),
            unit.role == Role::Test,
            skip.mark,
        ));
        let was_off = skip.mark == Mark::Skip
            && unit.role == Role::Test
            && before.is_some_and(|old| old.skipped);
        !is_old && !was_off
    };
    let new_skip = |file, unit: &Unit, offset, mark, word: &str| NewSkip {
        file,
        offset,
        mark,
        word: word.to_owned(),
        name: unit.name.clone(),
    };
    let marked = skips(files, Side::New).filter(is_new);
    let mut found: Vec<NewSkip> = marked
        .map(|(file, unit, skip)| new_skip(file, unit, skip.offset, skip.mark, &skip.word))
        .collect();
    // A test needs no mark of its own if it moves into a group that is skipped.
    let reported: HashSet<usize> = found.iter().map(|skip| skip.file).collect();
    let stopped = pairing.pairs.iter().filter(|Pair { old, new }| {
        new.unit.role == Role::Test
            && new.unit.skipped
            && !old.unit.skipped
            && !reported.contains(&new.file)
    });
    found.extend(stopped.map(|Pair { new, .. }| {
        new_skip(
            new.file,
            new.unit,
            new.unit.offset,
            Mark::Skip,
            &new.unit.group,
        )
    }));
    found
}
