//! What the tests of a whole change lost, once moves, merges and helpers are accounted for.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::arrivals::Arrivals;
use super::declarations::Role;
use super::edits::{Edit, Helpers, MOST};
use super::exchange::{Outcome, weigh};
use super::pairing::{Placed, pair, units};
use super::strength::{Form, Strength};
use super::suite::{Check, Exit, Unit};
use super::survey::TestFile;
use super::tally::Tally;
use super::tokens::listed;
use crate::scan::source::Side;
use crate::syntax::words::{has_word, words};

/// Calls that fail on a missing value or an error, as an assertion would.
const UNWRAPPERS: &str =
    "unwrap unwrap_err expect expect_err XCTUnwrap requireNotNull checkNotNull orElseThrow";
const HANDLERS: &str = "catch except rescue";
const THROWERS: &str = "throw raise";

pub(crate) struct Loss {
    pub(crate) file: usize,
    /// In the target; `None` for a test that is no longer there.
    pub(crate) offset: Option<usize>,
    pub(crate) kind: Kind,
    pub(crate) message: String,
    /// The words that went with it. If the change removes the definition of one, it only warns.
    pub(super) used: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Removed,
    Weakened,
    /// It may well be honest, and the tables cannot tell.
    Doubtful,
    ExpectationEdited,
    /// A check that a call gave no error, which goes when the call stops returning one.
    ErrorCheckRemoved,
}

impl Loss {
    fn at(placed: &Placed<'_>, offset: usize, kind: Kind, message: String) -> Self {
        Self {
            file: placed.file,
            offset: Some(offset),
            kind,
            message,
            used: BTreeSet::new(),
        }
    }

    /// Something that is missing from a test which is still there.
    fn within(edit: &Edit<'_>, kind: Kind, what: &str) -> Self {
        let (old, new) = (edit.old.unit, edit.new.unit);
        let place = if new.name.is_empty() {
            String::new()
        } else {
            format!(" from `{}`", new.name)
        };
        let used = old
            .words
            .difference(&new.words)
            .take(MOST)
            .cloned()
            .collect();
        Self {
            used,
            ..Self::at(
                &edit.new,
                new.offset,
                kind,
                format!("{what} was removed{place}"),
            )
        }
    }
}

struct Judge<'a> {
    helpers: Helpers<'a>,
    arrivals: Arrivals<'a>,
    /// The tokens of each new file that has a syntax error, in which what seems gone may only be misread.
    garbled: HashMap<usize, &'a str>,
}

pub(super) fn losses(files: &[TestFile]) -> Vec<Loss> {
    let (old, new) = (units(files, Side::Old), units(files, Side::New));
    let (old_helpers, helpers) = (Helpers::new(&old), Helpers::new(&new));
    let pairing = pair(old.clone(), new.clone());
    let edits: Vec<_> = pairing
        .pairs
        .iter()
        .map(|(old, new)| Edit::new(*old, *new, &old_helpers, &helpers))
        .collect();
    let garbled = files
        .iter()
        .filter_map(|file| Some((file.index, file.garbled.as_deref()?)))
        .collect();
    let mut judge = Judge {
        helpers,
        arrivals: Arrivals::new(&edits, &pairing.added, &old, &new),
        garbled,
    };
    let is_test = |placed: &&Placed<'_>| placed.unit.role == Role::Test;
    let added: Vec<Placed<'_>> = pairing
        .added
        .iter()
        .filter(is_test)
        .take(MOST)
        .copied()
        .collect();
    let mut found = new_tautologies(&old, &new);
    for edit in edits.iter().filter(|edit| !edit.new.unit.skipped) {
        found.extend(judge.lost_assertions(edit, &added));
        found.extend(judge.lost_calls(edit));
        found.extend(judge.lost_cases(edit));
        found.extend(new_exits(edit));
        found.extend(inverted(edit));
    }
    let bodies: HashSet<String> = new
        .iter()
        .filter(|_| !pairing.gone.is_empty())
        .filter(is_test)
        .map(Placed::body)
        .collect();
    let gone = pairing
        .gone
        .iter()
        .filter(is_test)
        .filter(|gone| !bodies.contains(&gone.body()));
    let groups: HashMap<(usize, &str), &Unit> = pairing
        .gone
        .iter()
        .filter(|gone| gone.unit.role == Role::Group && !gone.unit.name.is_empty())
        .map(|gone| ((gone.file, gone.unit.name.as_str()), gone.unit))
        .collect();
    found.extend(gone.filter_map(|gone| {
        let mut loss = judge.lost_test(gone, &added)?;
        // What a test exercises is often named only in the set-up of its groups.
        let outer = |unit: &Unit| groups.get(&(gone.file, unit.group.as_str())).copied();
        for group in std::iter::successors(outer(gone.unit), |group| outer(group)).take(8) {
            loss.used.extend(group.words.iter().take(MOST).cloned());
        }
        Some(loss)
    }));
    found
}

impl<'a> Judge<'a> {
    fn is_misread(&self, file: usize, texts: &[String]) -> bool {
        !texts.is_empty()
            && self
                .garbled
                .get(&file)
                .is_some_and(|all| texts.iter().all(|text| all.contains(text)))
    }

    fn lost_assertions(&mut self, edit: &Edit<'a>, added: &[Placed<'a>]) -> Vec<Loss> {
        let lost = edit
            .lost
            .iter()
            .copied()
            .filter(|check| !self.arrivals.claim(check))
            .collect();
        let outcomes = weigh(lost, edit.gained.clone(), &edit.new.unit.checks);
        let is_recast = !outcomes.is_empty() && (edit.is_rewritten() || edit.is_split(added));
        outcomes
            .into_iter()
            .filter_map(|(check, outcome)| {
                let mut loss = self.lost_assertion(edit, check, &outcome)?;
                let has_no_like = match outcome {
                    Outcome::Weakened(by) => by.can_fail() && !by.is_related_to(check),
                    _ => loss.kind == Kind::Removed,
                };
                if is_recast && has_no_like {
                    loss.kind = Kind::Doubtful;
                }
                Some(loss)
            })
            .collect()
    }

    fn lost_assertion(
        &self,
        edit: &Edit<'_>,
        check: &Check,
        outcome: &Outcome<'_>,
    ) -> Option<Loss> {
        let (new, was) = (&edit.new, &check.shown);
        let (by, kind, message) = match outcome {
            Outcome::Edited(by) => (
                by,
                Kind::ExpectationEdited,
                format!("the expected value in `{was}` changed, and no source file did"),
            ),
            // A new tautology has a finding of its own.
            Outcome::Weakened(by)
                if by.form == Form::Constant
                    && new.unit.role == Role::Test
                    && !new.unit.counts_assertions() =>
            {
                return None;
            }
            Outcome::Weakened(by)
                if check.is_bare_failure() && by.can_fail() && edit.reads_a_new_flag(by) =>
            {
                return None;
            }
            Outcome::Weakened(by) if by.form == Form::Bypassed => {
                (by, Kind::Weakened, format!("`{was}` can no longer fail"))
            }
            Outcome::Weakened(by) if !by.can_fail() => (
                by,
                Kind::Weakened,
                format!("`{was}` became `{}`, which cannot fail", by.shown),
            ),
            Outcome::Weakened(by) => (
                by,
                Kind::Weakened,
                format!("`{was}` became the vaguer `{}`", by.shown),
            ),
            _ if edit.delegates
                || edit.folds(check)
                || check.form == Form::Caught
                    && (edit.has_fewer(HANDLERS) || edit.has_more(THROWERS))
                || self.arrivals.absorb(check)
                || self.is_misread(new.file, &check.subjects) =>
            {
                return None;
            }
            _ => {
                let mut loss = Loss::within(
                    edit,
                    removal_kind(check, outcome, edit),
                    &format!("`{was}`"),
                );
                loss.used.extend(
                    check
                        .subjects
                        .iter()
                        .flat_map(|subject| words(subject))
                        .map(str::to_owned),
                );
                return Some(loss);
            }
        };
        let is_own = new
            .unit
            .checks
            .as_ptr_range()
            .contains(&std::ptr::from_ref(*by));
        Some(Loss::at(
            new,
            if is_own { by.offset } else { new.unit.offset },
            kind,
            message,
        ))
    }

    fn lost_calls(&self, edit: &Edit<'_>) -> Vec<Loss> {
        if edit.dropped_calls.is_empty() || !edit.gained.is_empty() || edit.delegates {
            return Vec::new();
        }
        let new = edit.new.unit;
        let nothing_left = new.checks.is_empty()
            && !new
                .calls
                .iter()
                .any(|call| call.may_assert || self.helpers.asserts(&call.name));
        let dropped = edit.dropped_statements();
        let loss = |name: &str| {
            let mut calls = dropped
                .iter()
                .take(MOST)
                .filter(|(text, _)| has_word(text, name));
            let kind = if calls.all(|call| self.arrivals.hold_statement(call)) {
                Kind::Doubtful
            } else {
                Kind::Removed
            };
            Loss::within(edit, kind, &format!("a call to `{name}`, which asserts,"))
        };
        edit.dropped_calls
            .iter()
            .filter(|call| call.may_assert || nothing_left)
            .map(|call| loss(&call.name))
            .collect()
    }

    fn lost_cases(&self, edit: &Edit<'_>) -> Option<Loss> {
        let values = if edit.new.unit.role == Role::Test {
            edit.dropped_cases()
        } else {
            Vec::new()
        };
        let first: String = values.first()?.chars().take(60).collect();
        (!self.arrivals.hold_all(&values))
            .then(|| Loss::within(edit, Kind::Removed, &format!("the case with `{first}`")))
    }

    fn lost_test(&mut self, gone: &Placed<'a>, added: &[Placed<'a>]) -> Option<Loss> {
        let unit = gone.unit;
        let unaccounted = unit.checks.iter().filter(|check| {
            check.can_fail() && !self.arrivals.claim(check) && !self.arrivals.absorb(check)
        });
        let lives_on = unaccounted.count() == 0 && !unit.checks.is_empty()
            || self.arrivals.hold_values_of(unit);
        if lives_on || self.is_misread(gone.file, std::slice::from_ref(&unit.name)) {
            return None;
        }
        let inputs: HashSet<&String> = unit
            .statements
            .iter()
            .flat_map(|(_, literals)| literals)
            .filter(|literal| literal.len() > 5)
            .collect();
        let shares_an_input = |new: &Placed<'_>| {
            inputs
                .iter()
                .take(MOST)
                .any(|input| new.unit.words.contains(*input))
        };

        let has_heir = added.iter().any(|new| {
            (!unit.calls.is_empty() && gone.shares_a_call(new)
                || shares_an_input(new)
                || gone.is_named_like(new) && new.unit.checks.len() >= unit.checks.len())
                && new.unit.checks.iter().all(Check::can_fail)
        });
        let did_nothing = unit.skipped
            || unit.checks.is_empty() && unit.calls.iter().all(|call| call.name == "pass");
        let kind = if has_heir || did_nothing {
            Kind::Doubtful
        } else {
            Kind::Removed
        };
        Some(Loss {
            file: gone.file,
            offset: None,
            kind,
            message: match (unit.name.as_str(), unit.checks.first()) {
                ("", Some(check)) => format!("the test of `{}` was removed", check.shown),
                (name, _) => format!("the test `{name}` was removed"),
            },
            used: unit.words.clone(),
        })
    }
}

fn removal_kind(check: &Check, outcome: &Outcome<'_>, edit: &Edit<'_>) -> Kind {
    // `x is not None` adds nothing to `x.total == 5`.
    let mut exact = edit
        .new
        .unit
        .checks
        .iter()
        .take(MOST)
        .filter(|kept| kept.strength == Strength::Exact);
    let implied = check.strength == Strength::Vague
        && check.form != Form::Throws
        && exact.any(|kept| kept.looks_into(check));
    let is_error_check = check.subjects == ["err"]
        && (check.form == Form::Emptiness && check.strength == Strength::Exact
            || check.key.contains("NoError"));
    let is_bare_failure = check.is_bare_failure();
    let expects_a_throw = || {
        edit.new
            .unit
            .checks
            .iter()
            .take(MOST)
            .any(|kept| kept.form == Form::Throws)
    };
    let unwraps = |unit: &Unit| {
        unit.calls
            .iter()
            .filter(|call| listed(UNWRAPPERS, &call.name))
            .count()
    };
    let is_unwrapped = (is_bare_failure || check.strength == Strength::Vague)
        && unwraps(edit.new.unit) > unwraps(edit.old.unit);
    match outcome {
        Outcome::PerhapsMerged => Kind::Doubtful,
        _ if is_unwrapped
            || is_bare_failure && (edit.new.unit.role == Role::Helper || expects_a_throw()) =>
        {
            Kind::Doubtful
        }
        _ if implied
            || edit.hands_over(check)
            || edit.old.unit.skipped
            || edit.new.unit.role == Role::Group =>
        {
            Kind::Doubtful
        }
        _ if is_error_check => Kind::ErrorCheckRemoved,
        _ => Kind::Removed,
    }
}

fn new_tautologies(old: &[Placed<'_>], new: &[Placed<'_>]) -> Vec<Loss> {
    let is_constant = |check: &&Check| check.form == Form::Constant;
    let mut known = Tally::of(
        old.iter()
            .flat_map(|placed| &placed.unit.checks)
            .filter(is_constant)
            .map(|check| &check.key),
    );
    let tests = new
        .iter()
        .filter(|placed| placed.unit.role == Role::Test && !placed.unit.skipped);
    let constants = tests.flat_map(|placed| {
        placed
            .unit
            .checks
            .iter()
            .filter(is_constant)
            .map(move |check| (placed, check))
    });
    let fresh = constants.filter(|(_, check)| !known.take(&&check.key));
    fresh
        .map(|(placed, check)| {
            Loss::at(
                placed,
                check.offset,
                if placed.unit.counts_assertions() {
                    Kind::Doubtful
                } else {
                    Kind::Weakened
                },
                format!("`{}` cannot fail", check.shown),
            )
        })
        .collect()
}

/// `#[should_panic]` on a test that is otherwise the same makes a failed assertion its way to pass.
fn inverted(edit: &Edit<'_>) -> Option<Loss> {
    let (old, new) = (edit.old.unit, edit.new.unit);
    let expects_panic = |unit: &Unit| unit.words.contains("should_panic");
    let is_inverted = expects_panic(new)
        && !expects_panic(old)
        && old.checks.iter().any(Check::can_fail)
        && old.statements.get(1..) == new.statements.get(1..);
    is_inverted.then(|| {
        let message = format!("`{}` now passes when one of its assertions fails", new.name);
        Loss::at(&edit.new, new.offset, Kind::Weakened, message)
    })
}

fn new_exits(edit: &Edit<'_>) -> Vec<Loss> {
    let (old, new) = (edit.old.unit, edit.new.unit);
    if new.role != Role::Test || new.exits.len() <= old.exits.len() {
        return Vec::new();
    }
    let is_new = |exit: &&Exit| {
        !old.exits
            .iter()
            .take(MOST)
            .any(|known| known.condition == exit.condition)
    };
    let loss = |exit: &Exit| {
        let message = format!(
            "`{}` now returns before its assertions on `{}`",
            new.name, exit.condition
        );
        Some(Loss::at(
            &edit.new,
            exit.offset,
            exit_kind(exit, old, new)?,
            message,
        ))
    };
    new.exits
        .iter()
        .take(MOST)
        .filter(is_new)
        .filter_map(loss)
        .collect()
}

/// A return that depends on the very thing under test lets the test pass when it should fail. Any other is a conditional skip.
fn exit_kind(exit: &Exit, old: &Unit, new: &Unit) -> Option<Kind> {
    let (earlier, later) = new.checks.split_at_checked(exit.position)?;
    let was_there = |check: &&Check| {
        old.checks
            .iter()
            .take(MOST)
            .any(|known| known.key == check.key)
    };
    let reached = later
        .iter()
        .take(MOST)
        .filter(|check| check.offset < exit.reach);
    let mut bypassed = reached.filter(was_there).peekable();
    bypassed.peek()?;
    let is_about = |check: &Check| {
        let mut roots = check.subjects.iter().filter_map(|subject| {
            words(subject).find(|word| !matches!(*word, "self" | "this" | "len" | "await"))
        });
        roots.any(|root| has_word(&exit.condition, root))
    };
    let dodges = bypassed.any(is_about) && !earlier.iter().take(MOST).any(is_about);
    Some(if dodges {
        Kind::Weakened
    } else {
        Kind::Doubtful
    })
}
