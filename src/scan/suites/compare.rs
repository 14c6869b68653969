//! Compares the tests of the two sides of a whole change.

use std::collections::{HashMap, HashSet};

use super::declarations::Role;
use super::edit::Edit;
use super::helpers::{Helpers, MOST};
use super::loss::{Kind, Loss};
use super::pairing::{Placed, pair, units};
use super::removed::Removals;
use super::shipped::ShippedCode;
use super::suite::Unit;
use super::survey::TestFile;
use super::weakened;
use crate::scan::source::Side;

pub(super) fn losses(files: &[TestFile], shipped: &ShippedCode<'_>) -> Vec<Loss> {
    let (old, new) = (units(files, Side::Old), units(files, Side::New));
    let (old_helpers, helpers) = (Helpers::new(&old), Helpers::new(&new));
    let pairing = pair(files);
    let edits: Vec<Edit<'_>> = pairing
        .pairs
        .iter()
        .map(|pair| Edit::new(pair, &old_helpers, &helpers))
        .collect();
    let mut found = weakened::unable_to_fail(&old, &new, &pairing.new);
    let mut removals = Removals::new(files, &edits, &pairing.new, &old, &new);
    for edit in edits.iter().filter(|edit| !edit.new.unit.skipped) {
        if let Some(loss) = removals
            .hidden(&edit.old)
            .filter(|_| edit.old.body() != edit.new.body())
        {
            found.push(loss);
            continue;
        }
        let weakened = weakened::in_edit(edit);
        if weakened.is_empty() && edit.lost.is_empty() && edit.added_rows() == 0 {
            found.extend(edited_value(edit, shipped));
        }
        found.extend(weakened);
        removals.look_at_edit(edit);
    }
    let groups: HashMap<(usize, &str), &Unit> = pairing
        .old
        .iter()
        .filter(|gone| gone.unit.role == Role::Group && !gone.unit.name.is_empty())
        .map(|gone| ((gone.file, gone.unit.name.as_str()), gone.unit))
        .collect();
    // Of two tests that do the same, one may go.
    let bodies: HashSet<String> = new
        .iter()
        .filter(|placed| placed.is_test() && !pairing.old.is_empty())
        .map(Placed::body)
        .collect();
    for gone in pairing
        .old
        .iter()
        .filter(|gone| gone.is_test() && !bodies.contains(&gone.body()))
    {
        // What a test exercises is often named only in the set-up of its groups.
        let outer = |unit: &Unit| groups.get(&(gone.file, unit.group.as_str())).copied();
        let around = std::iter::successors(outer(gone.unit), |group| outer(group)).take(8);
        let group_words = around
            .flat_map(|group| group.words.iter().take(MOST))
            .map(String::as_str);
        match removals.hidden(gone) {
            Some(loss) => found.push(loss),
            None => removals.look_at_gone_test(gone, group_words.collect()),
        }
    }
    found.extend(removals.into_losses(shipped));
    found
}

/// A value in a table or a constant that changes, in a test that is otherwise as it was, while no source does.
fn edited_value(edit: &Edit<'_>, shipped: &ShippedCode<'_>) -> Option<Loss> {
    let (old, new) = (edit.old.unit, edit.new.unit);
    let has_same_steps = old.statements.len() == new.statements.len()
        && edit.replaced.is_empty()
        && edit.gained.is_empty();
    let is_outside_checks = |(text, _): &&(String, Vec<String>)| {
        !old.checks
            .iter()
            .take(MOST)
            .any(|check| text.contains(&check.caller))
    };
    let value = edit.dropped_value().filter(|_| has_same_steps)?;
    let is_data = old
        .statements
        .iter()
        .filter(is_outside_checks)
        .any(|(_, values)| values.iter().any(|known| known == value));
    (is_data && !shipped.is_changed()).then(|| {
        let value: String = value.chars().take(60).collect();
        let message = format!("the value `{value}` in a test changed, and no source file did");
        Loss::at(&edit.new, new.offset, Kind::ExpectationEdited, message)
    })
}
