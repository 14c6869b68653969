//! Weighs the assertions that one test lost against those that it gained.

use std::collections::HashSet;

use super::strength::{Form, Strength};
use super::suite::Check;
use super::tally::Tally;
use crate::syntax::words::{has_word, words};

/// How many gained assertions each lost one is held against.
const MOST_CANDIDATES: usize = 300;

/// In a test with more assertions than this, the same one often stands at several steps.
const SMALL_TEST: usize = 8;

/// What became of a lost assertion.
pub(super) enum Outcome<'a> {
    /// Another makes the same demand of the same thing, with another expected value.
    Edited(&'a Check),
    Weakened(&'a Check),
    /// A new assertion is there, but it already stands for another.
    PerhapsMerged,
    Removed,
}

/// Those of `checks` that `others` does not hold as often.
pub(super) fn without<'a>(
    checks: impl IntoIterator<Item = &'a Check>,
    others: impl IntoIterator<Item = &'a Check>,
) -> Vec<&'a Check> {
    let mut others = Tally::of(others.into_iter().map(|other| other.key.as_str()));
    checks
        .into_iter()
        .filter(|check| !others.take(&check.key.as_str()))
        .collect()
}

impl Check {
    pub(super) fn can_fail(&self) -> bool {
        self.strength != Strength::CannotFail
    }

    /// A `fail()` under no condition, as at the end of a `try`.
    pub(super) fn is_bare_failure(&self) -> bool {
        self.caller == "fail" && self.subjects.is_empty()
    }

    pub(super) fn does_for(&self, old: &Self) -> bool {
        let says_the_same = matches!(
            (old.form, self.form),
            (Form::Boolean, Form::Truth | Form::Falsehood) | (Form::Emptiness, Form::Falsehood)
        );
        let drops_a_detail = old.form == Form::Throws
            && self.form == Form::Throws
            && old.subjects.starts_with(&self.subjects)
            && self.literals.is_empty()
            && !old.literals.is_empty()
            && self.subjects.first() == old.subjects.first()
            && !self.subjects.is_empty();
        // A predicate of its own, as in `assert same(a, b)`, may be as exact as anything.
        let is_predicate = matches!(self.form, Form::Truth | Form::Falsehood)
            && self.subjects.iter().any(|subject| {
                subject.ends_with(')') && !old.subjects.iter().any(|known| holds(known, subject))
            });
        let fails_alike =
            old.is_bare_failure() && (self.form == Form::Throws || self.caller == "fail");
        self.can_fail()
            && !drops_a_detail
            && (self.strength >= old.strength
                || old.strength == Strength::Unknown && self.strength > Strength::Vague
                || says_the_same
                || fails_alike
                || is_predicate)
    }

    pub(super) fn has_subject_of(&self, other: &Self) -> bool {
        self.form == Form::Throws && other.form == Form::Throws
            || self
                .subjects
                .iter()
                .any(|subject| other.subjects.contains(subject))
    }

    /// Whether it looks at a part of what the other looks at.
    pub(super) fn looks_into(&self, other: &Self) -> bool {
        self.subjects
            .iter()
            .any(|subject| other.subjects.iter().any(|whole| holds(subject, whole)))
    }

    /// The same matcher and values, with the subject reached another way, as through a conversion.
    fn is_rewording_of(&self, old: &Self) -> bool {
        let keeps = |word: &str| self.subjects.iter().any(|new| has_word(new, word));
        self.does_for(old)
            && self.caller == old.caller
            && !old.literals.is_empty()
            && self.literals == old.literals
            && old.subjects.iter().flat_map(|old| words(old)).all(keeps)
    }

    pub(super) fn is_related_to(&self, other: &Self) -> bool {
        self.has_subject_of(other) || self.looks_into(other) || other.looks_into(self)
    }
}

/// Whether the tokens of `part` occur in `text`.
fn holds(text: &str, part: &str) -> bool {
    text.match_indices(part).take(8).any(|(at, _)| {
        let (before, after) = (
            text.get(..at).unwrap_or_default(),
            text.get(at + part.len()..).unwrap_or_default(),
        );
        (before.is_empty() || before.ends_with(' ')) && (after.is_empty() || after.starts_with(' '))
    })
}

struct Exchange<'a> {
    lost: Vec<&'a Check>,
    gained: Vec<&'a Check>,
}

impl<'a> Exchange<'a> {
    /// Takes out each lost assertion with the first gained one that fits it.
    fn settle(&mut self, fits: impl Fn(&Check, &Check) -> bool) -> Vec<(&'a Check, &'a Check)> {
        let mut settled = Vec::new();
        self.lost.retain(|old| {
            let found = self
                .gained
                .iter()
                .take(MOST_CANDIDATES)
                .position(|new| fits(old, new));
            settled.extend(found.map(|index| (*old, self.gained.remove(index))));
            found.is_none()
        });
        settled
    }
}

/// The lost assertions that nothing as good replaced. `kept` are all that the test has now.
pub(super) fn weigh<'a>(
    lost: Vec<&'a Check>,
    gained: Vec<&'a Check>,
    kept: &[Check],
) -> Vec<(&'a Check, Outcome<'a>)> {
    let exact: Vec<&Check> = gained
        .iter()
        .copied()
        .filter(|new| new.strength == Strength::Exact)
        .take(MOST_CANDIDATES)
        .collect();
    let arrived = gained.clone();
    let mut exchange = Exchange { lost, gained };
    let same = exchange.settle(|old, new| {
        new.does_for(old) && new.subjects == old.subjects && !old.subjects.is_empty()
    });
    let (mut broad, same): (Vec<_>, Vec<_>) = same
        .into_iter()
        .partition(|(old, new)| new.strength == Strength::Unknown && old.caller != new.caller);
    let edited = same.into_iter().filter(|(old, new)| {
        old.strength == new.strength
            && old.literals != new.literals
            && old.form == new.form
            && old.caller == new.caller
            && !old.literals.is_empty()
            && !new.literals.is_empty()
    });
    let mut outcomes: Vec<_> = edited
        .map(|(old, new)| (old, Outcome::Edited(new)))
        .collect();
    broad.extend(exchange.settle(|old, new| new.does_for(old) && new.has_subject_of(old)));
    broad.extend(exchange.settle(|old, new| new.does_for(old) && new.is_related_to(old)));
    exchange.settle(|old, new| new.is_rewording_of(old));
    exchange.settle(|old, new| {
        old.form == Form::Throws
            && new.can_fail()
            && new.form != Form::Throws
            && !old.literals.is_empty()
            && new.literals == old.literals
    });
    let is_still_pinned = |old: &Check| {
        kept.iter().take(MOST_CANDIDATES).any(|other| {
            other.subjects == old.subjects && other.literals == old.literals && other.does_for(old)
        })
    };
    let weakened = exchange.settle(|old, new| {
        !new.does_for(old) && (!new.can_fail() || new.is_related_to(old) && !is_still_pinned(old))
    });
    outcomes.extend(
        weakened
            .into_iter()
            .map(|(old, new)| (old, Outcome::Weakened(new))),
    );
    // A second copy of an assertion that the test already has replaces nothing.
    let older: HashSet<&String> = without(kept, arrived)
        .into_iter()
        .map(|check| &check.key)
        .collect();
    exchange
        .gained
        .retain(|new| !older.contains(&new.key) || kept.len() > SMALL_TEST);
    broad
        .extend(exchange.settle(|old, new| new.does_for(old) || new.strength == Strength::Partial));
    let vague = exchange.settle(|_, new| new.strength == Strength::Vague);
    outcomes.extend(
        vague
            .into_iter()
            .map(|(old, new)| (old, Outcome::Weakened(new))),
    );
    // One exact assertion says all that several loose ones about the same thing did.
    exchange.lost.retain(|old| {
        old.strength >= Strength::Exact || !exact.iter().any(|new| new.has_subject_of(old))
    });
    for old in exchange.lost {
        let mut wholes = broad
            .iter()
            .take(MOST_CANDIDATES)
            .map(|(_, new)| new)
            .filter(|new| new.strength >= Strength::Exact);
        if !wholes.clone().any(|new| old.looks_into(new)) {
            outcomes.push((
                old,
                if wholes.next().is_some() {
                    Outcome::PerhapsMerged
                } else {
                    Outcome::Removed
                },
            ));
        }
    }
    outcomes
}
