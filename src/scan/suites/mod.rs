//! Tests and their assertions, in the usual frameworks of each language.
//!
//! A file becomes an `outline` of statements, the `reader` turns that into a `suite` with the help of the tables in
//! `frameworks`, and the suites of the two sides are compared across the whole change.

mod arrivals;
mod assertions;
mod conditions;
mod declarations;
mod definitions;
mod edits;
mod exchange;
mod frameworks;
mod losses;
mod new_skips;
mod outline;
mod pairing;
mod prefilter;
mod reader;
mod skips;
mod strength;
mod suite;
mod survey;
mod suspects;
mod tally;
mod tokens;

use std::collections::BTreeSet;

use anyhow::Result;

use crate::project::is_test_path;
pub(crate) use losses::{Kind, Loss};
pub(crate) use new_skips::NewSkip;
pub(crate) use skips::Mark;

use crate::scan::source::Place;
use crate::scan::source::{ChangeView, ChangedFile};
use crate::syntax::words::words;

/// The unconditional skips and focus marks that the change adds.
pub(crate) fn new_skips(view: &ChangeView<'_>) -> Vec<NewSkip> {
    let candidates = survey::candidates(view);
    if let Some(files) = survey::read_if_all_new(view, &candidates, suspects::possible_skips) {
        return new_skips::new_skips(&files);
    }
    let found = new_skips::new_skips(&survey::read_where(view, &candidates, |candidate, edit| {
        candidate.may_skip(edit)
    }));
    // Any other test file may be where a skip came from.
    if found.is_empty() {
        return found;
    }
    new_skips::new_skips(&survey::read_where(view, &candidates, |candidate, edit| {
        edit.removes() || candidate.may_skip(edit)
    }))
}

/// What the change takes away from its tests.
pub(crate) fn losses(view: &ChangeView<'_>) -> Result<Vec<Loss>> {
    let candidates = survey::candidates(view);
    if let Some(files) = survey::read_if_all_new(view, &candidates, suspects::possible_constants) {
        return Ok(losses::losses(&files));
    }
    let loud = survey::read_where(view, &candidates, |candidate, edit| {
        candidate.may_weaken(edit)
    });
    let mut found = losses::losses(&loud);
    // Files that only grew cannot have lost anything, but what was lost may have moved there.
    if !found.is_empty() && loud.len() < candidates.len() {
        found = losses::losses(&survey::read_where(view, &candidates, |_, _| true));
    }
    if !found.is_empty() && changes_source(view)? {
        found.retain(|loss| loss.kind != Kind::ExpectationEdited);
        excuse_by_source(view, &mut found);
    }
    Ok(found)
}

/// Where a statement of a changed file's new side stands.
pub(crate) fn place(
    view: &ChangeView<'_>,
    file: usize,
    offset: Option<usize>,
) -> Result<Option<Place>> {
    let Some((file, offset)) = view.files().get(file).zip(offset) else {
        return Ok(None);
    };
    Ok(file
        .after()?
        .map(|new| new.place(&(offset..new.text.len()))))
}

fn changes_source(view: &ChangeView<'_>) -> Result<bool> {
    let is_prose = |path: &str| {
        [".md", ".rst", ".txt"]
            .iter()
            .any(|ending| path.ends_with(ending))
    };
    for file in view
        .files()
        .iter()
        .filter(|file| !is_test_path(&file.path) && !is_prose(&file.path))
    {
        if !file.path.ends_with(".rs") || file.excluded || rust_source_differs(file)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn rust_source_differs(file: &ChangedFile<'_>) -> Result<bool> {
    let (Some(old), Some(new)) = (file.before()?, file.after()?) else {
        return Ok(true);
    };
    Ok(old.text.split("#[cfg(test)]").next() != new.text.split("#[cfg(test)]").next())
}

/// A test that goes along with something that it uses only warns.
fn excuse_by_source(view: &ChangeView<'_>, found: &mut [Loss]) {
    for loss in found.iter_mut().filter(|loss| loss.kind == Kind::Removed) {
        let file = view.files().get(loss.file).filter(|file| !file.has_new);
        let name = file.map_or("", |file| definitions::stem(&file.path));
        let subject = name
            .trim_start_matches("test_")
            .trim_end_matches("_test")
            .trim_end_matches("_spec")
            .trim_end_matches("Tests")
            .trim_end_matches("Test");
        let in_symbols: Vec<String> = loss
            .used
            .iter()
            .filter(|word| word.starts_with([':', '$']))
            .flat_map(|word| words(word))
            .map(str::to_owned)
            .collect();
        loss.used
            .extend(in_symbols.into_iter().chain([subject.to_owned()]));
    }
    let wanted: BTreeSet<&str> = found
        .iter()
        .filter(|loss| loss.kind == Kind::Removed)
        .flat_map(|loss| &loss.used)
        .map(String::as_str)
        .collect();
    let removed = if wanted.is_empty() {
        Default::default()
    } else {
        definitions::removed(view, &wanted)
    };
    for loss in found {
        let along = loss
            .used
            .iter()
            .find(|word| loss.kind == Kind::Removed && !word.is_empty() && removed.contains(*word));
        if let Some(name) = along {
            loss.message += &format!(", along with `{}`", name.trim_end_matches('='));
        }
        if along.is_some() || loss.kind == Kind::ErrorCheckRemoved {
            loss.kind = Kind::Doubtful;
        }
    }
}
