//! Tests and their assertions, in the usual frameworks of each language.
//!
//! A file becomes an `outline` of statements, the `reader` turns that into a `suite` with the help of the tables in
//! `frameworks`, and the suites of the two sides are compared across the whole change.

mod assertions;
mod check;
mod compare;
mod conditions;
mod declarations;
mod edit;
mod frameworks;
mod helpers;
mod loss;
mod new_skips;
mod outline;
mod pairing;
mod prefilter;
mod reader;
mod removed;
mod runner;
mod shipped;
mod skips;
mod slack;
mod strength;
mod suite;
mod survey;
mod suspects;
mod tally;
mod tokens;
mod weakened;

use anyhow::Result;

use crate::scan::source::{ChangeView, Place};
pub(crate) use loss::{Kind, Loss};
pub(crate) use new_skips::NewSkip;
use shipped::{ShippedCode, is_snapshot};
pub(crate) use skips::Mark;

/// The unconditional skips and focus marks that the change adds.
pub(crate) fn new_skips(view: &ChangeView<'_>) -> Vec<NewSkip> {
    let candidates = survey::candidates(view);
    if let Some(files) = survey::read_if_all_new(view, &candidates, suspects::possible_skips) {
        return new_skips::new_skips(&files);
    }
    let loud = survey::read_where(view, &candidates, |candidate, edit| {
        candidate.may_skip(edit)
    });
    let found = new_skips::new_skips(&loud);
    // Any other test file may be where a skip came from.
    if found.is_empty() {
        return found;
    }
    new_skips::new_skips(&survey::read_more(view, &candidates, loud, |_, edit| {
        edit.removes()
    }))
}

/// What the change takes away from its tests.
pub(crate) fn losses(view: &ChangeView<'_>) -> Vec<Loss> {
    let (candidates, shipped) = (survey::candidates(view), ShippedCode::new(view));
    let mut found = match survey::read_if_all_new(view, &candidates, suspects::possible_constants) {
        Some(files) => compare::losses(&files, &shipped),
        None => {
            let loud = survey::read_where(view, &candidates, |candidate, edit| {
                candidate.may_weaken(edit)
            });
            let found = compare::losses(&loud, &shipped);
            // Files that only grew cannot have lost anything, but what was lost may have moved there.
            if found.is_empty() || loud.len() == candidates.len() {
                found
            } else {
                compare::losses(
                    &survey::read_more(view, &candidates, loud, |_, _| true),
                    &shipped,
                )
            }
        }
    };
    let edited = view
        .files()
        .iter()
        .filter(|file| file.has_old && file.has_new && is_snapshot(&file.path));
    found.extend(edited.filter(|_| !shipped.is_changed()).map(|file| Loss {
        file: file.index,
        offset: None,
        kind: Kind::ExpectationEdited,
        message: "this expected output changed, and no source file did".to_owned(),
    }));
    found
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
