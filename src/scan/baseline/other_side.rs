//! Looks on the other side of a file for the code under each occurrence that is still unpaired.

use std::collections::{HashMap, HashSet};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::marks::Marked;
use super::wording::{code_words, spaced};
use crate::scan::facts::ScannedDocument;
use crate::syntax::words::{slice, words};

/// Notes for each mark whether its subject and its scope are on the other side.
pub(super) fn compare(
    (before, old): (&ScannedDocument, &mut [Marked]),
    (after, new): (&ScannedDocument, &mut [Marked]),
) {
    if old.is_empty() && new.is_empty() {
        return;
    }
    let (old_text, new_text) = (unguarded(before, old), unguarded(after, new));
    note(old, (&old_text, &new_text), after);
    note(new, (&new_text, &old_text), before);
}

fn note(marks: &mut [Marked], (own_text, other_text): (&str, &str), other: &ScannedDocument) {
    let subjects: Vec<&str> = marks
        .iter()
        .map(|mark| mark.subject.as_str())
        .filter(|subject| !subject.is_empty())
        .collect::<HashSet<_>>()
        .into_iter()
        .collect();
    let mut surplus: HashMap<String, isize> = HashMap::new();
    let searcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(&subjects);
    for (text, weight) in [(other_text, 1), (own_text, -1)] {
        for found in searcher
            .iter()
            .flat_map(|searcher| searcher.find_overlapping_iter(text))
            .take(1_000_000)
        {
            *surplus
                .entry(slice(text, found.range()).to_owned())
                .or_default() += weight;
        }
    }
    let names: HashSet<&str> = if marks.iter().all(|mark| mark.scope.is_empty()) {
        HashSet::new()
    } else {
        words(&other.text).collect()
    };
    for mark in marks {
        mark.is_bare_on_other_side = surplus
            .get(&mark.subject)
            .is_some_and(|surplus| *surplus > 0);
        mark.scope_is_on_other_side =
            !mark.scope.is_empty() && words(&mark.scope).all(|word| names.contains(word));
    }
}

/// The words of a document outside its comments and outside the subjects of `marks`.
fn unguarded(document: &ScannedDocument, marks: &[Marked]) -> String {
    let mut holes = document.rough_comments();
    holes.extend(
        marks
            .iter()
            .filter(|mark| !mark.found.is_wide)
            .map(|mark| mark.found.subject.clone()),
    );
    holes.sort_by_key(|hole| hole.start);
    spaced(code_words(&document.text, 0..document.text.len(), &holes))
}
