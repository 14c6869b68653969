//! What one test or helper lost and gained, counting the assertions of the helpers that it calls.

use super::check::Check;
use super::helpers::{Helpers, MOST};
use super::pairing::Placed;
use super::strength::{Form, Strength};
use super::suite::{Call, Unit};
use super::tally::Tally;
use super::tokens::listed;
use crate::scan::baseline::matcher::{Matcher, Pair};
use crate::syntax::words::{has_word, words};

/// Words in a statement that lists the cases of a test.
const TABLES: &str = "parametrize each struct InlineData TestCase DataRow case test_case arguments cases tests testCases";

const PRINTERS: &str = "print println printf eprintln puts log logf debug info warn warning error dbg WriteLine expect";

/// A test or helper on both sides.
pub(super) struct Edit<'a> {
    pub(super) old: Placed<'a>,
    pub(super) new: Placed<'a>,
    /// Assertions that are written as they were.
    pub(super) kept: Vec<Pair<&'a Check>>,
    /// Assertions that gave way to another about the same thing.
    pub(super) replaced: Vec<Pair<&'a Check>>,
    pub(super) lost: Vec<&'a Check>,
    pub(super) gained: Vec<&'a Check>,
    /// Calls to helpers that assert, which it no longer makes.
    pub(super) dropped_calls: Vec<&'a Call>,
    /// It now calls something unread that may assert.
    pub(super) delegates: bool,
}

impl<'a> Edit<'a> {
    pub(super) fn new(
        pair: &Pair<Placed<'a>>,
        old_helpers: &Helpers<'a>,
        helpers: &Helpers<'a>,
    ) -> Self {
        let (old, new) = (pair.old, pair.new);
        let mut matcher = Matcher::new(
            old.unit.checks.iter().collect(),
            new.unit.checks.iter().collect(),
        );
        let key = |check: &&Check| Some(check.key.clone());
        matcher.by_key(
            "wording and condition",
            |check| Some((check.key.clone(), check.condition.clone())),
            |_, _| true,
        );
        matcher.by_key("wording", key, |_, _| true);
        let kept = std::mem::take(&mut matcher.pairs);
        matcher.old.retain(|check| check.can_fail());
        let is_own = |check: &Check| {
            matcher
                .old
                .iter()
                .take(MOST)
                .any(|old| old.caller == check.caller)
        };
        matcher.new = matcher
            .new
            .iter()
            .flat_map(|check| {
                if is_own(check) {
                    vec![*check]
                } else {
                    helpers.behind(check)
                }
            })
            .collect();
        let mut delegates = false;
        for call in extra_calls(new.unit, old.unit) {
            let inner = helpers.checks(&call.name);
            delegates |= inner.is_none() && call.may_assert;
            matcher.new.extend(inner.into_iter().flatten());
        }
        matcher.by_key("wording, now in a helper", key, |_, _| true);
        matcher.pairs.clear();
        let anywhere = |_: &&Check| Some(());
        let subjects =
            |check: &&Check| Some(check.subjects.clone()).filter(|subjects| !subjects.is_empty());
        let literals =
            |check: &&Check| Some(check.literals.clone()).filter(|literals| !literals.is_empty());
        let is_as_good = |old: &&Check, new: &&Check| new.can_fail() && !new.is_vaguer_than(old);
        matcher.by_key("subjects", subjects, is_as_good);
        matcher.by_key("expected values", literals, |old, new| {
            is_as_good(old, new) && shares_a_word(old, new)
        });
        matcher.by_key("subject", anywhere, |old, new| {
            new.has_subject_of(old) && is_as_good(old, new)
        });
        matcher.by_key("subject", anywhere, |old, new| new.has_subject_of(old));
        matcher.by_key("test", anywhere, |_, new| !new.can_fail());
        let mut dropped_calls = extra_calls(old.unit, new.unit);
        dropped_calls.retain(|call| call.stands_alone && old_helpers.asserts(&call.name));
        Self {
            old,
            new,
            kept,
            replaced: matcher.pairs,
            lost: matcher.old,
            gained: matcher.new,
            dropped_calls,
            delegates,
        }
    }

    /// Whether a lost assertion is still made, in one of these forms.
    ///
    /// ```text
    /// expect(cart.total).toBe(165)      expect(cart).toEqual({ total: 165, items })
    /// one copy for each input           one copy, in a loop or under a table
    /// catch (error) { fail() }          no handler, so that the error fails the test
    /// ```
    pub(super) fn still_checks(&self, lost: &Check) -> bool {
        let (old, new) = (self.old.unit, self.new.unit);
        let gained = |table: &str| {
            table
                .split(' ')
                .any(|word| new.words.contains(word) && !old.words.contains(word))
        };
        let holds_it = |whole: &Check| {
            whole.has_subject_of(lost)
                && !lost.literals.is_empty()
                && lost
                    .literals
                    .iter()
                    .all(|value| whole.literals.contains(value))
        };
        let is_repeated = gained("parametrize each for foreach ParameterizedTest Theory rstest")
            && new
                .checks
                .iter()
                .take(MOST)
                .any(|kept| kept.key == lost.key);
        let handlers = |unit: &Unit| {
            let all = unit.statements.iter().flat_map(|(text, _)| words(text));
            all.filter(|word| listed("catch except rescue", word))
                .count()
        };
        let lets_error_through = gained("throw raise") || handlers(new) < handlers(old);
        self.replaced
            .iter()
            .take(MOST)
            .any(|pair| holds_it(pair.new))
            || is_repeated
            || lost.form == Form::Caught && lets_error_through
    }

    /// Whether it now hands the subject or the values of a lost assertion to something that the tables do not know.
    pub(super) fn may_hand_over(&self, lost: &Check) -> bool {
        let is_unknown = |pair: &Pair<&Check>| {
            pair.new.strength == Strength::Unknown && pair.new.has_subject_of(lost)
        };
        let (old, new) = (self.old.unit, self.new.unit);
        let is_given_values = |call: &&Call| {
            let mut uses = new
                .statements
                .iter()
                .take(MOST)
                .filter(|(text, _)| has_word(text, &call.name));
            call.stands_alone
                && !listed(PRINTERS, &call.name)
                && uses.any(|(text, values)| {
                    lost.is_about(text) && lost.literals.iter().all(|value| values.contains(value))
                })
        };
        self.replaced.iter().take(MOST).any(is_unknown)
            || !lost.literals.is_empty()
                && extra_calls(new, old).iter().take(8).any(is_given_values)
    }

    /// How many more rows its tables of cases have now.
    pub(super) fn added_rows(&self) -> isize {
        rows(self.new.unit) - rows(self.old.unit)
    }

    /// A value outside its assertions, such as in a row of a table, that it no longer holds.
    pub(super) fn dropped_value(&self) -> Option<&'a str> {
        let values = |unit: &'a Unit| {
            unit.statements
                .iter()
                .skip(usize::from(!unit.name.is_empty() && rows(unit) == 0))
                .flat_map(|(_, literals)| literals)
        };
        let mut now = Tally::of(values(self.new.unit));
        values(self.old.unit)
            .find(|value| !now.take(value))
            .map(String::as_str)
    }
}

/// As where the subject is now reached through a conversion.
fn shares_a_word(old: &Check, new: &Check) -> bool {
    let mut names = old
        .subjects
        .iter()
        .flat_map(|subject| words(subject))
        .take(MOST);
    old.form == Form::Throws
        || names.any(|name| new.subjects.iter().any(|subject| has_word(subject, name)))
}

/// The borders between bracketed rows, in statements that look like tables.
pub(super) fn rows(unit: &Unit) -> isize {
    let is_table = |text: &&String| words(text).take(12).any(|word| listed(TABLES, word));
    let borders = [") , (", "} , {", "] , [", ") ] [", ") ] #"];
    let tables = unit
        .statements
        .iter()
        .map(|(text, _)| text)
        .filter(is_table);
    tables
        .flat_map(|text| borders.map(|border| text.matches(border).count()))
        .sum::<usize>() as isize
}

/// The calls in `unit` beyond those of the same name in `other`.
fn extra_calls<'a>(unit: &'a Unit, other: &'a Unit) -> Vec<&'a Call> {
    let mut others = Tally::of(other.calls.iter().map(|call| &call.name));
    unit.calls
        .iter()
        .filter(|call| !others.take(&&call.name))
        .collect()
}
