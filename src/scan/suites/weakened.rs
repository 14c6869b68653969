//! The forms in which a test that is still there asks for less.

use super::check::Check;
use super::declarations::Role;
use super::edit::Edit;
use super::helpers::MOST;
use super::loss::{Kind, Loss};
use super::pairing::Placed;
use super::strength::Form;
use super::suite::{Exit, Unit};
use super::tally::Tally;
use super::tokens::listed;
use crate::scan::baseline::matcher::Pair;
use crate::scan::recognise::loss::parts;
use crate::syntax::words::{has_word, says, words};

const PLATFORMS: &[&str] = &[
    "platform", "goos", "os.name", "windows", "darwin", "linux", "macos", "version",
];
const TIMES: &str = "elapsed duration time took ms seconds millis latency since";
/// What a runner is told when a test may fail a few times.
const RETRIES: &str = "flaky retry retries retryTimes reruns Retry RetryingTest RetryFact";

pub(super) fn in_edit(edit: &Edit<'_>) -> Vec<Loss> {
    let mut found: Vec<Loss> = edit
        .replaced
        .iter()
        .filter_map(|pair| replaced(edit, pair))
        .collect();
    // One warning is enough to have a reviewer read the test.
    let mut edits = 0;
    found.retain(|loss| {
        edits += usize::from(loss.kind == Kind::ExpectationEdited);
        loss.kind != Kind::ExpectationEdited || edits == 1
    });
    found.extend(
        edit.kept
            .iter()
            .find_map(|pair| now_conditional(edit, pair)),
    );
    found.extend(new_exits(edit));
    found.extend(
        [inverted(edit), retried(edit), hidden_by_a_tag(edit)]
            .into_iter()
            .flatten(),
    );
    found
}

fn replaced(edit: &Edit<'_>, Pair { old, new }: &Pair<&Check>) -> Option<Loss> {
    let (was, now) = (&old.shown, &new.shown);
    let still_pins = |other: &Check| {
        other.subjects == old.subjects && other.can_fail() && !other.is_vaguer_than(old)
    };
    let is_pinned = || {
        edit.new
            .unit
            .checks
            .iter()
            .take(MOST)
            .any(|other| still_pins(other) && other.literals == old.literals)
    };
    let (kind, message) = match new.form {
        // A new tautology has a finding of its own.
        Form::Constant if edit.new.is_test() && !edit.new.unit.counts_assertions() => return None,
        Form::Bypassed => (Kind::Sure, format!("`{was}` can no longer fail")),
        _ if !new.can_fail() => (
            Kind::Sure,
            format!("`{was}` became `{now}`, which cannot fail"),
        ),
        _ if new.is_vaguer_than(old) => {
            // With more checks than before, the test may say the same in several smaller steps.
            let is_recast = is_pinned()
                || edit.added_rows() > 0
                || !new.looks_at_all_of(old)
                || edit
                    .gained
                    .iter()
                    .take(MOST)
                    .any(|other| other.has_subject_of(old) && !other.is_vaguer_than(old));
            (
                if is_recast {
                    Kind::Doubtful
                } else {
                    Kind::Sure
                },
                format!("`{was}` became the vaguer `{now}`"),
            )
        }
        _ if new.is_looser_than(old) => {
            let is_a_time = parts(was).iter().any(|part| listed(TIMES, part));
            (
                if is_a_time {
                    Kind::Doubtful
                } else {
                    Kind::Sure
                },
                format!("`{was}` became the looser `{now}`"),
            )
        }
        _ if new.is_opposite_of(old) || new.expects_other_values_than(old) => (
            Kind::ExpectationEdited,
            format!("the expectation `{was}` became `{now}`"),
        ),
        _ => return None,
    };
    let is_own = edit
        .new
        .unit
        .checks
        .as_ptr_range()
        .contains(&std::ptr::from_ref(*new));
    Some(Loss::at(
        &edit.new,
        if is_own {
            new.offset
        } else {
            edit.new.unit.offset
        },
        kind,
        message,
    ))
}

/// Blocks: `if (reply.ok) { expect(reply.status).toBe(201) }`. Passes: the same after `expect(reply.ok).toBe(true)`.
fn now_conditional(edit: &Edit<'_>, Pair { old, new }: &Pair<&Check>) -> Option<Loss> {
    let condition = new
        .condition
        .as_ref()
        .filter(|_| old.condition.is_none() && old.can_fail())?;
    let mut earlier = edit
        .new
        .unit
        .checks
        .iter()
        .take(MOST)
        .filter(|check| check.offset < new.offset && check.condition.is_none());
    if earlier.any(|check| check.is_about(condition)) {
        return None;
    }
    let may_be_meant = says(condition, PLATFORMS) || edit.added_rows() > 0 || !edit.new.is_test();
    let kind = if may_be_meant {
        Kind::Doubtful
    } else {
        Kind::Sure
    };
    let message = format!("`{}` is now only checked if `{condition}`", new.shown);
    Some(Loss::at(&edit.new, new.offset, kind, message))
}

fn new_exits(edit: &Edit<'_>) -> Vec<Loss> {
    let (old, new) = (edit.old.unit, edit.new.unit);
    if !edit.new.is_test() || new.exits.len() <= old.exits.len() {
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
    let is_about = |check: &Check| check.is_about(&exit.condition);
    let dodges = bypassed.any(is_about) && !earlier.iter().take(MOST).any(is_about);
    Some(if dodges { Kind::Sure } else { Kind::Doubtful })
}

/// `#[should_panic]` on a test that is otherwise the same makes a failed assertion its way to pass.
fn inverted(edit: &Edit<'_>) -> Option<Loss> {
    let (old, new) = (edit.old.unit, edit.new.unit);
    let expects_panic = |unit: &Unit| unit.words.contains("should_panic");
    let is_inverted = expects_panic(new)
        && !expects_panic(old)
        && old.checks.iter().any(Check::can_fail)
        && old.statements.get(1..) == new.statements.get(1..);
    let message = || format!("`{}` now passes when one of its assertions fails", new.name);
    is_inverted.then(|| Loss::at(&edit.new, new.offset, Kind::Sure, message()))
}

/// Blocks: `@pytest.mark.flaky(reruns=5)` and `jest.retryTimes(3)`. Passes: `fetcher(call, { retry: 3 })`.
fn retried(edit: &Edit<'_>) -> Option<Loss> {
    let retries = |unit: &Unit| {
        let is_for_runner = |(index, text): &(usize, &String)| {
            *index == 0 && !unit.name.is_empty()
                || [
                    "jest .",
                    "this . retries",
                    "test . describe . configure",
                    "pytestmark",
                ]
                .iter()
                .any(|start| text.starts_with(start))
        };
        let told = unit
            .statements
            .iter()
            .map(|(text, _)| text)
            .enumerate()
            .filter(is_for_runner);
        told.map(|(_, text)| text.replace(&unit.name, ""))
            .any(|text| RETRIES.split(' ').any(|word| has_word(&text, word)))
    };
    let is_new = edit.old.unit.role == edit.new.unit.role
        && edit.new.unit.role != Role::Helper
        && retries(edit.new.unit)
        && !retries(edit.old.unit);
    let message = "a failure is now retried until the test passes".to_owned();
    is_new.then(|| Loss::at(&edit.new, edit.new.unit.offset, Kind::Sure, message))
}

/// A Go test that moves under a build tag or into a file for one platform, unless it asked for that before.
fn hidden_by_a_tag(edit: &Edit<'_>) -> Option<Loss> {
    let (old, new) = (edit.old.unit, edit.new.unit);
    let tag = new
        .only_under
        .as_ref()
        .filter(|_| edit.new.is_test() && old.only_under.is_none())?;
    let asked_for_it = old
        .words
        .iter()
        .any(|word| word == "GOOS" || word == "Skip" || words(tag).any(|part| part == word));
    let message = format!("`{}` now only runs under `{tag}`", new.name);
    Some(Loss::at(
        &edit.new,
        new.offset,
        if asked_for_it {
            Kind::Doubtful
        } else {
            Kind::Sure
        },
        message,
    ))
}

/// Assertions that are true as written, and new tests that catch their own failures.
pub(super) fn unable_to_fail(
    old: &[Placed<'_>],
    new: &[Placed<'_>],
    added: &[Placed<'_>],
) -> Vec<Loss> {
    let mut known = Tally::of(
        old.iter()
            .flat_map(|placed| &placed.unit.checks)
            .filter(|check| !check.can_fail())
            .map(|check| &check.key),
    );
    let runs = |placed: &&Placed<'_>| placed.is_test() && !placed.unit.skipped;
    let mut found = Vec::new();
    for placed in new.iter().filter(runs) {
        let kind = if placed.unit.counts_assertions() {
            Kind::Doubtful
        } else {
            Kind::Sure
        };
        for check in placed
            .unit
            .checks
            .iter()
            .filter(|check| check.form == Form::Constant && !known.take(&&check.key))
        {
            found.push(Loss::at(
                placed,
                check.offset,
                kind,
                format!("`{}` cannot fail", check.shown),
            ));
        }
    }
    for placed in added.iter().filter(runs) {
        let checks = &placed.unit.checks;
        if let Some(first) = checks.first().filter(|first| {
            checks.iter().all(|check| check.form == Form::Bypassed) && !known.take(&&first.key)
        }) {
            found.push(Loss::at(
                placed,
                first.offset,
                Kind::Sure,
                format!("no assertion of `{}` can make it fail", placed.unit.name),
            ));
        }
    }
    found
}
