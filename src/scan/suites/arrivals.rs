//! What is new in the tests of a whole change, and so may be where something lost has gone.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::declarations::Role;
use super::edits::{Edit, MOST};
use super::exchange::without;
use super::pairing::Placed;
use super::strength::Strength;
use super::suite::{Check, Unit};
use super::tally::Tally;
use super::tokens::listed;

pub(super) struct Arrivals<'a> {
    /// Assertions that are new to a test, or to a helper in use, by key.
    keys: Tally<&'a str>,
    /// The same by what they look at, where that is more than a variable.
    subjects: HashMap<&'a str, &'a Check>,
    /// Literals in new statements, but for those of a test that only lost.
    literals: HashSet<&'a str>,
    /// Those of new tests.
    statements: HashSet<&'a String>,
}

/// Values too common to show where an assertion went.
fn is_telling(literal: &str) -> bool {
    literal.len() > 1 && !listed("true false nil none null", literal)
}

impl<'a> Arrivals<'a> {
    pub(super) fn new(
        edits: &[Edit<'a>],
        added: &[Placed<'a>],
        old: &[Placed<'a>],
        new: &[Placed<'a>],
    ) -> Self {
        let callers = new
            .iter()
            .flat_map(|placed| &placed.unit.checks)
            .map(|check| &check.caller);
        let mentioned: HashSet<&String> = new
            .iter()
            .flat_map(|placed| &placed.unit.words)
            .chain(callers)
            .collect();
        let runs = |unit: &Unit| {
            unit.role == Role::Test || unit.is_hook() || mentioned.contains(&unit.name)
        };
        let known: HashSet<&String> = old
            .iter()
            .flat_map(|placed| &placed.unit.statements)
            .map(|(text, _)| text)
            .collect();
        let edited = edits.iter().filter(|edit| {
            edit.lost.is_empty()
                || edit
                    .gained
                    .iter()
                    .any(|check| check.strength > Strength::Vague)
        });
        let edited = edited.map(|edit| {
            (
                edit.new.unit,
                without(&edit.new.unit.checks, &edit.old.unit.checks),
                edit.lost.is_empty(),
            )
        });
        let tests = added.iter().filter(|placed| placed.unit.role == Role::Test);
        let statements = tests
            .flat_map(|placed| &placed.unit.statements)
            .map(|(text, _)| text)
            .collect();
        let added = added
            .iter()
            .map(|placed| (placed.unit, placed.unit.checks.iter().collect(), true));
        let mut arrivals = Self {
            keys: Tally::of([]),
            subjects: HashMap::new(),
            literals: HashSet::new(),
            statements,
        };
        for (unit, checks, is_spare) in edited.chain(added) {
            for check in checks.into_iter().filter(|_| runs(unit)) {
                arrivals
                    .keys
                    .add(&check.key, if unit.role == Role::Test { 1 } else { MOST });
                let subjects = check
                    .subjects
                    .iter()
                    .filter(|subject| is_spare && subject.contains(' '));
                arrivals
                    .subjects
                    .extend(subjects.map(|subject| (subject.as_str(), check)));
            }
            let fresh = unit
                .statements
                .iter()
                .filter(|(text, _)| !known.contains(text));
            arrivals
                .literals
                .extend(fresh.flat_map(|(_, literals)| literals).map(String::as_str));
        }
        arrivals
    }

    /// Whether the same assertion arrived somewhere. One that arrived in a test answers for one loss only.
    pub(super) fn claim(&mut self, check: &'a Check) -> bool {
        self.keys.take(&check.key.as_str())
    }

    /// Whether its values went into a table of cases, or another test now asks the same in other words.
    pub(super) fn absorb(&self, check: &Check) -> bool {
        let literals = &check.literals;
        let in_table = (literals.len() > 1 || literals.iter().any(|literal| is_telling(literal)))
            && self.hold_all(literals);
        let mut namesakes = check
            .subjects
            .iter()
            .filter_map(|subject| self.subjects.get(subject.as_str()));
        in_table || namesakes.any(|new| new.does_for(check) && new.literals == *literals)
    }

    /// Whether a new test has this statement, or its values went elsewhere.
    pub(super) fn hold_statement(&self, (text, literals): &(String, Vec<String>)) -> bool {
        self.statements.contains(text) || self.hold_all(literals)
    }

    pub(super) fn hold_all(&self, literals: &[impl AsRef<str>]) -> bool {
        !literals.is_empty()
            && literals
                .iter()
                .all(|literal| self.literals.contains(literal.as_ref()))
    }

    /// Whether a test's values went into a table of cases.
    pub(super) fn hold_values_of(&self, unit: &Unit) -> bool {
        let values: BTreeSet<&str> = unit
            .statements
            .iter()
            .flat_map(|(_, literals)| literals)
            .map(String::as_str)
            .collect();
        let held: Vec<&&str> = values
            .iter()
            .filter(|value| self.literals.contains(**value))
            .collect();
        held.len() * 4 >= values.len() * 3
            && (held.len() > 1 || held.iter().any(|value| is_telling(value)))
    }
}
