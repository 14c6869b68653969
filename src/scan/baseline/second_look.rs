//! Settles the level and the message of what is new, by what the old file shows.

use super::former::{FormerUse, Removed};
use super::marks::Marked;
use super::matcher::Item;
use super::occurrence::SecondLook;
use crate::report::Severity;
use crate::scan::facts::ScannedDocument;
use crate::syntax::words::slice;

/// Each search reads all the removed lines, so only this many are made in one file.
const MOST_LOOKS: usize = 1_000;

pub(super) fn take(new: &mut [Marked], before: &ScannedDocument, after: &ScannedDocument) {
    let removed = Removed::between(&before.text, &after.text);
    for mark in new
        .iter_mut()
        .filter(|mark| mark.found.second_look.is_some())
        .take(MOST_LOOKS)
    {
        let subject = slice(&after.text, mark.found.subject.clone());
        let message = match mark.found.second_look {
            Some(SecondLook::CodeIsOld) if mark.is_bare_on_other_side => {
                "this code's failure was not dropped before, and now it is"
            }
            Some(SecondLook::FormerUse) if mark.is_bare_on_other_side => {
                match removed.use_of(subject) {
                    Some(FormerUse::Checked) => {
                        "the call's error was checked before, and is now dropped"
                    }
                    Some(FormerUse::Ignored) => {
                        mark.found.severity = None;
                        continue;
                    }
                    None => continue,
                }
            }
            Some(SecondLook::FormerTypes(escape)) if removed.had_types(subject, escape) => {
                "the type checker saw this value before, and is now switched off for it"
            }
            _ => continue,
        };
        mark.report_as(Severity::Error, |_| message.to_owned());
    }
}

/// Where a directive's list grew, names the codes that were added, and points at the first.
pub(super) fn name_added_codes(old: &[Marked], new: &mut [Marked], after: &ScannedDocument) {
    let lists = new
        .iter_mut()
        .filter(|mark| mark.found.kind != "handler" && !mark.found.codes.is_empty());
    for mark in lists.take(MOST_LOOKS) {
        let is_there = |old: &&Marked| {
            let places = old.position().zip(mark.position());
            old.found.kind == mark.found.kind && places.is_some_and(|(old, new)| old.overlaps(new))
        };
        let Some(was) = old.iter().take(MOST_LOOKS).find(is_there) else {
            continue;
        };
        let (kept, added): (Vec<&String>, Vec<&String>) = mark
            .found
            .codes
            .iter()
            .partition(|code| was.found.codes.contains(code));
        let (Some(first), Some(hit), false) =
            (added.first(), mark.hits.last_mut(), kept.is_empty())
        else {
            continue;
        };
        if let Some(offset) = slice(&after.text, mark.found.span.clone()).find(first.as_str()) {
            let start = mark.found.span.start + offset;
            hit.place = Some(after.place(&(start..start + first.len())));
        }
        let names: Vec<String> = added.iter().map(|code| format!("`{code}`")).collect();
        hit.message = format!("this directive now also silences {}", names.join(", "));
    }
}
