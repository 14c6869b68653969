//! What one test or helper lost and gained, counting the assertions of the helpers that it calls.

use std::collections::{HashMap, HashSet};

use super::declarations::Role;
use super::exchange::without;
use super::pairing::Placed;
use super::suite::{Call, Check, Unit};
use super::tally::Tally;
use super::tokens::listed;
use crate::syntax::words::{has_word, words};

/// How many of a unit's assertions, calls or statements are held against each one of another.
pub(super) const MOST: usize = 200;
/// So many statements beside the assertions make a scenario of their own.
const SCENARIO: usize = 3;
/// Words in a statement that lists the cases of a test.
const TABLES: &[&str] = &[
    "parametrize",
    "each",
    "struct",
    "InlineData",
    "TestCase",
    "DataRow",
    "case",
    "test_case",
    "arguments",
    "cases",
    "tests",
    "testCases",
];

const PRINTERS: &str = "print println printf eprintln puts log logf debug info warn warning error dbg WriteLine expect";

/// The helpers of one side, by name.
pub(super) struct Helpers<'a>(HashMap<&'a str, &'a Unit>);

impl<'a> Helpers<'a> {
    pub(super) fn new(units: &[Placed<'a>]) -> Self {
        let mut helpers: Vec<&Unit> = units
            .iter()
            .map(|placed| placed.unit)
            .filter(|unit| unit.role == Role::Helper)
            .collect();
        helpers.sort_by_key(|unit| unit.checks.len());
        Self(
            helpers
                .into_iter()
                .map(|unit| (unit.name.as_str(), unit))
                .collect(),
        )
    }

    /// What a helper asserts, itself and through the helpers that it calls.
    fn checks(&self, name: &str) -> Option<Vec<&'a Check>> {
        let helper = *self.0.get(name)?;
        let inner = helper
            .calls
            .iter()
            .take(MOST)
            .filter_map(|call| self.0.get(call.name.as_str()).copied());
        Some(
            std::iter::once(helper)
                .chain(inner)
                .flat_map(|unit| &unit.checks)
                .take(MOST)
                .collect(),
        )
    }

    pub(super) fn asserts(&self, name: &str) -> bool {
        self.checks(name)
            .is_some_and(|checks| checks.iter().any(|check| check.can_fail()))
    }

    /// A helper that is named like an assertion is worth what it asserts, unless it hands on to something unread.
    fn behind(&self, check: &'a Check) -> Vec<&'a Check> {
        let is_leaf = self
            .0
            .get(check.caller.as_str())
            .is_some_and(|helper| helper.calls.is_empty());
        self.checks(&check.caller)
            .filter(|inner| check.can_fail() && (is_leaf || !inner.is_empty()))
            .unwrap_or_else(|| vec![check])
    }
}

/// A test or helper on both sides.
pub(super) struct Edit<'a> {
    pub(super) old: Placed<'a>,
    pub(super) new: Placed<'a>,
    pub(super) lost: Vec<&'a Check>,
    pub(super) gained: Vec<&'a Check>,
    /// Calls to helpers that assert.
    pub(super) dropped_calls: Vec<&'a Call>,
    /// It now calls something unread that may assert.
    pub(super) delegates: bool,
    unread_calls: Vec<&'a Call>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(
        old: Placed<'a>,
        new: Placed<'a>,
        old_helpers: &Helpers<'a>,
        helpers: &Helpers<'a>,
    ) -> Self {
        let removed = without(&old.unit.checks, &new.unit.checks);
        let callers: HashSet<&str> = removed.iter().map(|check| check.caller.as_str()).collect();
        let (mut gained, mut unread_calls) = (Vec::new(), Vec::new());
        for check in without(&new.unit.checks, &old.unit.checks) {
            gained.extend(if callers.contains(check.caller.as_str()) {
                vec![check]
            } else {
                helpers.behind(check)
            });
        }
        for call in extra_calls(new.unit, old.unit) {
            let inner = helpers.checks(&call.name);
            let is_unread = call.stands_alone
                && inner.is_none()
                && !old.unit.words.contains(&call.name)
                && !listed(PRINTERS, &call.name);
            unread_calls.extend(is_unread.then_some(call));
            gained.extend(inner.into_iter().flatten());
        }
        let dropped = extra_calls(old.unit, new.unit).into_iter();
        Self {
            old,
            new,
            lost: without(
                removed.iter().copied().filter(|check| check.can_fail()),
                gained.iter().copied(),
            ),
            gained: without(gained, removed),
            dropped_calls: dropped
                .filter(|call| call.stands_alone && old_helpers.asserts(&call.name))
                .collect(),
            delegates: unread_calls.iter().any(|call| call.may_assert),
            unread_calls,
        }
    }

    /// The old statements that the new side does not have, each with its literals.
    pub(super) fn dropped_statements(&self) -> Vec<&'a (String, Vec<String>)> {
        only_in(self.old.unit, self.new.unit)
    }

    fn added_statements(&self) -> Vec<&'a (String, Vec<String>)> {
        only_in(self.new.unit, self.old.unit)
    }

    /// Whether it has as many new assertions as it lost, and new steps that lead to them.
    pub(super) fn is_rewritten(&self) -> bool {
        self.gained.len() >= self.lost.len()
            && self.gained.iter().all(|check| check.can_fail())
            && self.added_statements().len() >= self.gained.len() + SCENARIO
    }

    /// Whether whole steps left it with their assertions, while its file gained a test of the same code.
    pub(super) fn is_split(&self, added: &[Placed<'_>]) -> bool {
        self.dropped_statements().len() >= self.lost.len() + SCENARIO
            && added.iter().any(|new| {
                new.file == self.new.file
                    && new.unit.checks.len() >= self.lost.len()
                    && new.unit.checks.iter().all(Check::can_fail)
                    && self.old.shares_a_call(new)
            })
    }

    /// Whether it gained words of a table.
    pub(super) fn has_more(&self, table: &str) -> bool {
        count(table, self.new.unit) > count(table, self.old.unit)
    }

    pub(super) fn has_fewer(&self, table: &str) -> bool {
        count(table, self.new.unit) < count(table, self.old.unit)
    }

    /// Whether an assertion is about a variable that new statements set to true and to false.
    pub(super) fn reads_a_new_flag(&self, check: &Check) -> bool {
        let added = self.added_statements();
        let sets = |flag: &str, value: &str| {
            added.iter().take(MOST).any(|(text, _)| {
                has_word(text, flag) && text.to_lowercase().contains(&format!("= {value}"))
            })
        };
        matches!(&check.subjects[..], [flag] if sets(flag, "true") && sets(flag, "false"))
    }

    /// Whether a function that is new to the test, and was not read, is now given what this assertion compared.
    pub(super) fn hands_over(&self, check: &Check) -> bool {
        let root = check
            .subjects
            .first()
            .and_then(|subject| words(subject).next())
            .unwrap_or_default();
        let is_given = |call: &&Call| {
            let mut statements = self
                .new
                .unit
                .statements
                .iter()
                .take(MOST)
                .filter(|(text, _)| has_word(text, &call.name));
            statements.any(|(text, literals)| {
                has_word(text, root)
                    && check
                        .literals
                        .iter()
                        .all(|literal| literals.contains(literal))
            })
        };
        !check.literals.is_empty() && self.unread_calls.iter().take(8).any(is_given)
    }

    /// Whether one copy of a repeated assertion now runs for each row of a new table or loop.
    pub(super) fn folds(&self, check: &Check) -> bool {
        let (old, new) = (self.old.unit, self.new.unit);
        let mut repeaters = [
            "parametrize",
            "each",
            "for",
            "foreach",
            "ParameterizedTest",
            "Theory",
            "rstest",
        ]
        .into_iter();
        repeaters.any(|word| new.words.contains(word) && !old.words.contains(word))
            && new
                .checks
                .iter()
                .take(MOST)
                .any(|kept| kept.key == check.key)
    }

    /// The literals of rows that were cut out of a table of cases, while the rest of the table stayed as it was.
    pub(super) fn dropped_cases(&self) -> Vec<&'a str> {
        let is_table = |text: &str| words(text).take(12).any(|word| TABLES.contains(&word));
        let added = self.added_statements();
        let cut = |(old_text, old_literals): &'a (String, Vec<String>)| {
            let (_, kept) = added
                .iter()
                .take(MOST)
                .find(|(new_text, _)| lost_a_row(old_text, new_text))?;
            let mut kept = Tally::of(kept);
            Some(
                old_literals
                    .iter()
                    .filter(|literal| !kept.take(literal))
                    .map(String::as_str)
                    .collect::<Vec<_>>(),
            )
        };
        self.dropped_statements()
            .into_iter()
            .filter(|(text, _)| is_table(text))
            .filter_map(cut)
            .flatten()
            .collect()
    }
}

fn count(table: &str, unit: &Unit) -> usize {
    let statements = unit.statements.iter().take(MOST);
    statements
        .flat_map(|(text, _)| words(text))
        .filter(|word| listed(table, word))
        .count()
}

fn only_in<'a>(unit: &'a Unit, other: &Unit) -> Vec<&'a (String, Vec<String>)> {
    let others: HashSet<&str> = other
        .statements
        .iter()
        .map(|(text, _)| text.as_str())
        .collect();
    unit.statements
        .iter()
        .filter(|(text, _)| !others.contains(text.as_str()))
        .collect()
}

/// Whether `new` is `old` with one run of tokens cut out, and that run spans the border between two bracketed rows.
fn lost_a_row(old: &str, new: &str) -> bool {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.split(' ').collect(), new.split(' ').collect());
    let start = old
        .iter()
        .zip(&new)
        .take_while(|(old, new)| old == new)
        .count();
    let end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    let borders = |tokens: &[&str]| {
        tokens
            .windows(3)
            .filter(|three| {
                matches!(
                    three,
                    [")", ",", "("] | ["}", ",", "{"] | ["]", ",", "["] | [")", "]", "[" | "#"]
                )
            })
            .count()
    };
    start + end >= new.len() && borders(&old) > borders(&new)
}

/// The calls in `unit` beyond those of the same name in `other`.
fn extra_calls<'a>(unit: &'a Unit, other: &'a Unit) -> Vec<&'a Call> {
    let mut others = Tally::of(other.calls.iter().map(|call| &call.name));
    unit.calls
        .iter()
        .filter(|call| !others.take(&&call.name))
        .collect()
}
