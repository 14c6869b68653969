//! Checks and tests that are gone. They block only while the change adds no check and removes no source that they name.

use std::collections::{HashMap, HashSet};

use super::check::Check;
use super::declarations::Role;
use super::edit::{Edit, rows};
use super::helpers::MOST;
use super::loss::{Kind, Loss};
use super::pairing::Placed;
use super::shipped::ShippedCode;
use super::suite::Unit;
use super::survey::{TestFile, without_blanks};
use super::tally::Tally;
use crate::syntax::words::words;

pub(super) struct Removals<'a> {
    /// The assertions that are new anywhere, by key. One that is lost may have moved there.
    arrived: Tally<&'a str>,
    /// Values in new statements, such as rows of a table.
    new_values: HashSet<&'a str>,
    /// The words of the tests and helpers that there are now.
    in_tests: HashSet<&'a str>,
    /// The text of each file that has a syntax error now.
    garbled: HashMap<usize, &'a str>,
    /// The bodies of functions that the runner does not take for tests.
    helper_bodies: HashMap<String, Placed<'a>>,
    /// How many checks, rows and calls that may assert the change adds, beyond those that only moved.
    additions: usize,
    found: Vec<Removal<'a>>,
}

struct Removal<'a> {
    loss: Loss,
    /// The words that went with it.
    named: Vec<&'a str>,
    /// Calls that the test still makes, though the variable that was checked is gone.
    unbound_calls: Vec<&'a str>,
}

impl<'a> Removals<'a> {
    pub(super) fn new(
        files: &'a [TestFile],
        edits: &[Edit<'a>],
        added: &[Placed<'a>],
        old: &[Placed<'a>],
        new: &[Placed<'a>],
    ) -> Self {
        let called = new
            .iter()
            .flat_map(|placed| &placed.unit.checks)
            .map(|check| &check.caller);
        let mentioned: HashSet<&str> = new
            .iter()
            .flat_map(|placed| &placed.unit.words)
            .chain(called)
            .map(String::as_str)
            .collect();
        let runs = |unit: &Unit| {
            !unit.skipped && (unit.is_test_or_hook() || mentioned.contains(unit.name.as_str()))
        };
        let (mut arrived, mut additions) = (Tally::of([]), 0);
        for edit in edits.iter().filter(|edit| runs(edit.new.unit)) {
            // A second copy of an assertion that the test already has replaces nothing.
            let is_fresh = |check: &&&Check| {
                check.can_fail()
                    && !edit
                        .old
                        .unit
                        .checks
                        .iter()
                        .take(MOST)
                        .any(|old| old.key == check.key)
            };
            additions += edit.gained.iter().filter(is_fresh).count()
                + usize::from(edit.delegates || edit.added_rows() > 0);
            edit.gained
                .iter()
                .for_each(|check| arrived.add(check.key.as_str(), 1));
        }
        for placed in added.iter().filter(|placed| runs(placed.unit)) {
            let unit = placed.unit;
            additions += unit.checks.iter().filter(|check| check.can_fail()).count();
            additions +=
                usize::from(unit.calls.iter().any(|call| call.may_assert) || rows(unit) > 0);
            let times = if placed.is_test() { 1 } else { MOST };
            unit.checks
                .iter()
                .for_each(|check| arrived.add(check.key.as_str(), times));
        }
        let known: HashSet<&String> = old
            .iter()
            .flat_map(|placed| &placed.unit.statements)
            .map(|(text, _)| text)
            .collect();
        let fresh = new
            .iter()
            .flat_map(|placed| &placed.unit.statements)
            .filter(|(text, _)| !known.contains(text));
        let unused = added
            .iter()
            .filter(|placed| !placed.is_test() && !mentioned.contains(placed.unit.name.as_str()));
        Self {
            arrived,
            new_values: fresh
                .flat_map(|(_, values)| values)
                .map(String::as_str)
                .collect(),
            helper_bodies: unused.map(|placed| (placed.body(), *placed)).collect(),
            additions,
            garbled: files
                .iter()
                .filter_map(|file| Some((file.index, file.garbled.as_deref()?)))
                .collect(),
            in_tests: new
                .iter()
                .filter(|placed| placed.unit.role != Role::Group)
                .flat_map(|placed| &placed.unit.words)
                .map(String::as_str)
                .collect(),
            found: Vec::new(),
        }
    }

    /// After a syntax error, what seems gone may still be in the file.
    fn is_misread(&self, file: usize, code: &str) -> bool {
        self.garbled
            .get(&file)
            .is_some_and(|text| text.contains(&without_blanks(code)))
    }

    /// The loss of a test whose body is still there, where its runner does not see it.
    pub(super) fn hidden(&self, test: &Placed<'a>) -> Option<Loss> {
        let unit = test.unit;
        let counts = test.is_test()
            && !unit.checks.is_empty()
            && !unit.skipped
            && !self.helper_bodies.is_empty();
        let hidden = self.helper_bodies.get(&counts.then(|| test.body())?)?;
        let message = format!(
            "the test `{}` is still there, but its runner no longer finds it",
            unit.name
        );
        Some(Loss {
            file: test.file,
            offset: (hidden.file == test.file).then_some(hidden.unit.offset),
            kind: Kind::Sure,
            message,
        })
    }

    /// Whether the same assertion arrived somewhere, or its values went into a table of cases.
    fn lives_on(&mut self, check: &'a Check) -> bool {
        if self.arrived.take(&check.key.as_str()) {
            self.additions = self.additions.saturating_sub(1);
            return true;
        }
        let values = &check.literals;
        let is_telling = values.len() > 1
            || values.iter().any(|value| {
                value.len() > 1
                    && !["true", "false", "nil", "None", "null"].contains(&value.as_str())
            });
        is_telling
            && self.additions > 0
            && values
                .iter()
                .all(|value| self.new_values.contains(value.as_str()))
    }

    pub(super) fn look_at_edit(&mut self, edit: &Edit<'a>) {
        let (old, new) = (edit.old.unit, edit.new.unit);
        let lost: Vec<&Check> = edit
            .lost
            .iter()
            .copied()
            .filter(|check| {
                !edit.still_checks(check)
                    && !self.is_misread(edit.new.file, &check.shown)
                    && !self.lives_on(check)
            })
            .collect();
        let mut things: Vec<String> = lost
            .iter()
            .map(|check| format!("`{}`", check.shown))
            .collect();
        if edit.gained.is_empty() && edit.replaced.is_empty() {
            let asserts_nothing =
                new.checks.is_empty() && !new.calls.iter().any(|call| call.may_assert);
            let dropped = edit
                .dropped_calls
                .iter()
                .filter(|call| call.may_assert || asserts_nothing);
            things.extend(dropped.map(|call| format!("a call to `{}`, which asserts,", call.name)));
        }
        if edit.added_rows() < 0 && edit.new.is_test() {
            let value = edit
                .dropped_value()
                .filter(|value| !self.new_values.contains(value));
            things.extend(value.map(|value| {
                format!(
                    "the case with `{}`",
                    value.chars().take(60).collect::<String>()
                )
            }));
        }
        if edit.delegates {
            return;
        }
        let subjects = lost
            .iter()
            .flat_map(|check| &check.subjects)
            .flat_map(|subject| words(subject));
        let named: Vec<&str> = old
            .words
            .difference(&new.words)
            .map(String::as_str)
            .chain(subjects)
            .take(MOST)
            .collect();
        let is_unbound = lost.iter().all(|check| {
            check
                .subjects
                .iter()
                .any(|subject| old.words.contains(subject) && !new.words.contains(subject))
        });
        let calls = new.calls.iter().take(MOST).map(|call| call.name.as_str());
        let unbound_calls: Vec<&str> = calls.filter(|_| is_unbound && !lost.is_empty()).collect();
        let place = if new.name.is_empty() {
            String::new()
        } else {
            format!(" from `{}`", new.name)
        };
        let kind = if old.skipped
            || new.role == Role::Group
            || lost.iter().any(|check| edit.may_hand_over(check))
        {
            Kind::Doubtful
        } else {
            Kind::Sure
        };
        for thing in things {
            let loss = Loss::at(
                &edit.new,
                new.offset,
                kind,
                format!("{thing} was removed{place}"),
            );
            self.found.push(Removal {
                loss,
                named: named.clone(),
                unbound_calls: unbound_calls.clone(),
            });
        }
    }

    pub(super) fn look_at_gone_test(&mut self, gone: &Placed<'a>, group_words: Vec<&'a str>) {
        let unit = gone.unit;
        let unaccounted = unit
            .checks
            .iter()
            .filter(|check| check.can_fail() && !self.lives_on(check))
            .count();
        if unaccounted == 0 && !unit.checks.is_empty() || self.is_misread(gone.file, &unit.name) {
            return;
        }
        let message = match (unit.name.as_str(), unit.checks.first()) {
            ("", Some(check)) => format!("the test of `{}` was removed", check.shown),
            (name, _) => format!("the test `{name}` was removed"),
        };
        let did_nothing = unit.skipped
            || unit.checks.is_empty() && unit.calls.iter().all(|call| call.name == "pass");
        let kind = if did_nothing {
            Kind::Doubtful
        } else {
            Kind::Sure
        };
        let own_words = unit.words.iter().map(String::as_str).take(MOST);
        self.found.push(Removal {
            loss: Loss {
                file: gone.file,
                offset: None,
                kind,
                message,
            },
            named: own_words.chain(group_words).collect(),
            unbound_calls: Vec::new(),
        });
    }

    pub(super) fn into_losses(self, shipped: &ShippedCode<'_>) -> Vec<Loss> {
        let mut losses = Vec::new();
        for Removal {
            mut loss,
            named,
            unbound_calls,
        } in self.found
        {
            let goes_with_code = shipped.shrinks()
                && named
                    .iter()
                    .any(|word| word.len() > 3 && shipped.is_edited_around(word));
            let is_no_longer_used = |word: &&str| !self.in_tests.contains(word);
            if let Some(name) = named
                .into_iter()
                .filter(is_no_longer_used)
                .find(|word| shipped.lost(word))
                .or(shipped.lost_file_of(loss.file))
            {
                loss.message += &format!(", along with `{}`", name.trim_end_matches('='));
                loss.kind = Kind::Doubtful;
            } else if self.additions > 0
                || goes_with_code
                || unbound_calls
                    .iter()
                    .any(|call| shipped.is_edited_around(call))
            {
                loss.kind = Kind::Doubtful;
            }
            losses.push(loss);
        }
        // One warning is enough to have a reviewer read a test.
        losses.dedup_by(|later, earlier| {
            later.offset.is_some()
                && (later.file, later.offset, later.kind)
                    == (earlier.file, earlier.offset, Kind::Doubtful)
        });
        losses
    }
}
