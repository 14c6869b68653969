//! Recognises each old test or helper among the new ones, through renames and moves.

use std::fmt;

use super::declarations::Role;
use super::suite::Unit;
use super::survey::TestFile;
use crate::scan::baseline::matcher::{DiffPosition, Item, Matcher, WordSet};
use crate::scan::source::Side;

/// A unit, and the position of its file in the change.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) file: usize,
    pub(super) unit: &'a Unit,
}

impl Placed<'_> {
    pub(super) fn is_test(&self) -> bool {
        self.unit.role == Role::Test
    }

    /// What it does, without the statement that names it.
    pub(super) fn body(&self) -> String {
        let statements = self
            .unit
            .statements
            .iter()
            .skip(1)
            .map(|(text, _)| text.as_str());
        statements
            .chain(self.unit.checks.iter().map(|check| check.key.as_str()))
            .collect()
    }

    /// `test_adds_tax`, `testAddsTax` and `"adds tax"` are one name.
    fn plain_name(&self) -> String {
        let letters: String = self
            .unit
            .name
            .chars()
            .filter(|letter| letter.is_alphanumeric())
            .collect();
        letters.to_lowercase().trim_start_matches("test").to_owned()
    }
}

impl fmt::Display for Placed<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}`", self.unit.name)
    }
}

impl Item for Placed<'_> {
    fn position(&self) -> Option<&DiffPosition> {
        None
    }

    fn words(&self) -> &WordSet {
        &self.unit.word_set
    }
}

pub(super) fn units(files: &[TestFile], side: Side) -> Vec<Placed<'_>> {
    let of_file = |file| units_of(file, side);
    files.iter().flat_map(of_file).collect()
}

fn units_of(file: &TestFile, side: Side) -> impl Iterator<Item = Placed<'_>> {
    file.suite(side).units.iter().map(|unit| Placed {
        file: file.index,
        unit,
    })
}

/// What is left in the matcher's `old` is gone, and what is left in its `new` was added.
pub(super) fn pair(files: &[TestFile]) -> Matcher<Placed<'_>> {
    let mut matcher = Matcher::new(units(files, Side::Old), units(files, Side::New));
    let same_role = |old: &Placed<'_>, new: &Placed<'_>| old.unit.role == new.unit.role;
    matcher.by_key(
        "file, name and body",
        |one| Some((one.file, one.unit.name.clone(), one.body())),
        same_role,
    );
    // Before names, since a test may be renamed so that a new one can have its name.
    matcher.by_key(
        "body",
        |one| (!one.unit.checks.is_empty()).then(|| one.body()),
        same_role,
    );
    matcher.by_key(
        "file and name",
        |one| Some((one.file, one.unit.group.clone(), one.unit.name.clone())),
        same_role,
    );
    matcher.by_key("body", |one| Some(one.body()), same_role);
    matcher.by_key(
        "file and plain name",
        |one| Some((one.file, one.plain_name())),
        same_role,
    );
    matcher.by_key(
        "group and plain name",
        |one| Some((one.unit.group.clone(), one.plain_name())),
        same_role,
    );
    matcher.by_likeness(|old, new| old.is_test() && new.is_test());
    matcher
}
