//! Takes the old occurrences from the new ones, first within each file and then across the change.

pub(crate) mod hit;
mod likeness;
mod marks;
pub(crate) mod matcher;
pub(crate) mod occurrence;

use std::collections::HashMap;

use anyhow::Result;

use crate::report::Severity;
use crate::scan::baseline::occurrence::Occurrence;
use crate::scan::facts::ScannedDocument;
use hit::{Hit, RuleText};
use marks::Marked;

/// Pairs tried in one pass that has no key to narrow it. What is unmatched by then counts as new.
const MOST_COMPARISONS: usize = 2_000_000;

/// The occurrences of one rule in one file that its other side does not account for.
pub(super) struct Leftovers {
    old: Vec<Marked>,
    new: Vec<Marked>,
    /// The file, while it is still unknown what of these lingers on its other side. That is costly to
    /// find out, and matters only if something may have moved.
    pub(super) unweighed: Option<usize>,
}

impl Leftovers {
    pub(super) fn has_new(&self) -> bool {
        self.new.iter().any(|new| new.hit.is_some())
    }

    pub(super) fn has_old(&self) -> bool {
        !self.old.is_empty()
    }

    pub(super) fn weigh(&mut self, before: &ScannedDocument, after: &ScannedDocument) {
        marks::compare_sides((before, &mut self.old), (after, &mut self.new));
    }
}

type OneSide<'a> = (Option<&'a ScannedDocument>, Vec<Occurrence>);

pub(super) fn within_file(
    rule: RuleText,
    file: usize,
    (before, old): OneSide<'_>,
    (after, mut new): OneSide<'_>,
) -> Result<Leftovers> {
    if let Some(before) = before {
        let doubted = new
            .iter_mut()
            .filter(|found| !found.confirmed_by.is_empty());
        doubted
            .take(1_000)
            .for_each(|found| found.confirm(&before.text));
    }
    let mut left = Leftovers {
        old: marks::mark(before, after, old, None)?,
        new: marks::mark(after, before, new, Some((rule, file)))?,
        unweighed: None,
    };
    left.pair(
        |mark| (mark.window, mark.subject.clone(), mark.scope.clone()),
        |_, _| true,
    );
    left.pair(
        |mark| (mark.subject.clone(), mark.scope.clone()),
        |_, _| true,
    );
    // Text that is the same all around is the same occurrence, which is what lets the prefilter skip it.
    left.pair(|mark| mark.window, |_, _| true);
    left.pair(
        |mark| mark.subject.clone(),
        |_, new| !new.subject.is_empty(),
    );
    // A formatter that joins lines, as in `def f(): ...`, changes the subject of a comment at their end.
    left.pair(|mark| mark.lead, |_, new| new.lead.is_some());
    if let (Some(before), Some(after)) = (before, after) {
        if left.old.is_empty() || left.new.is_empty() {
            left.unweighed = (left.has_old() || !left.new.is_empty()).then_some(file);
            return Ok(left);
        }
        left.weigh(before, after);
        let wide: Vec<&Marked> = left
            .old
            .iter()
            .filter(|old| old.is_wide)
            .take(1_000)
            .collect();
        left.new
            .retain(|new| !wide.iter().any(|old| likeness::narrowed(old, new)));
        left.pair(|mark| mark.scope.clone(), likeness::edited_in_place);
        left.pair(|_| (), likeness::moved_within_file);
    }
    Ok(left)
}

/// What is new once moves between files are accounted for, in the order of the files.
pub(super) fn across_files(files: Vec<Leftovers>) -> Vec<Hit> {
    let mut all = Leftovers {
        old: Vec::new(),
        new: Vec::new(),
        unweighed: None,
    };
    for file in files {
        all.old
            .extend(file.old.into_iter().filter(|old| !old.lingers));
        all.new.extend(file.new);
    }
    all.pair(
        |mark| {
            (
                mark.subject.clone(),
                mark.scope.clone(),
                mark.file_name.clone(),
            )
        },
        likeness::moved_unchanged,
    );
    all.pair(|mark| mark.subject.clone(), likeness::moved_unchanged);
    let surroundings: [fn(&Marked) -> Option<u64>; 2] = [|mark| mark.sequel, |mark| mark.prequel];
    for words in surroundings {
        all.pair(words, |old, new| {
            words(old).is_some() && likeness::in_renamed_file(old, new)
        });
    }
    all.pair(|mark| mark.file_name.clone(), likeness::moved_and_edited);
    all.pair(|_| (), likeness::moved_and_edited);
    all.doubt(likeness::lint_renamed, "it may follow a renamed lint");
    all.doubt(likeness::rewritten, "it may have moved with rewritten code");
    all.new.into_iter().filter_map(|new| new.hit).collect()
}

impl Leftovers {
    /// Lets each old occurrence turn one new one that `alike` accepts into a warning.
    fn doubt(&mut self, alike: fn(&Marked, &Marked) -> bool, reason: &str) {
        let blocks = |new: &&mut Marked| {
            new.hit
                .as_ref()
                .is_some_and(|hit| hit.severity == Severity::Error)
        };
        let most = MOST_COMPARISONS / self.old.len().max(1);
        for new in self.new.iter_mut().filter(blocks).take(most) {
            let fits = |old: &&mut Marked| {
                !old.spent && old.kind == new.kind && old.rank >= new.rank && alike(old, new)
            };
            if let Some((old, hit)) = self.old.iter_mut().find(fits).zip(new.hit.as_mut()) {
                (old.spent, hit.severity) = (true, Severity::Warning);
                hit.message += &format!(" ({reason})");
            }
        }
    }

    /// Lets each old occurrence account for a new one with the same key that `alike` accepts.
    fn pair<K: std::hash::Hash + Eq>(
        &mut self,
        key: impl Fn(&Marked) -> K,
        alike: impl Fn(&Marked, &Marked) -> bool,
    ) {
        if self.old.is_empty() || self.new.is_empty() {
            return;
        }
        let mut groups: HashMap<(String, K), Vec<&mut Marked>> = HashMap::new();
        for old in self.old.iter_mut().rev() {
            groups
                .entry((old.kind.clone(), key(old)))
                .or_default()
                .push(old);
        }
        let mut budget = MOST_COMPARISONS;
        // Equal forms go first, so that a stronger old one is not spent on a weaker new one.
        for equal_only in [true, false] {
            for new in self.new.iter_mut().filter(|new| !new.spent) {
                let Some(group) = groups.get_mut(&(new.kind.clone(), key(new))) else {
                    continue;
                };
                for old in group.iter_mut().rev().filter(|old| !old.spent) {
                    if budget == 0 || new.spent {
                        break;
                    }
                    budget -= 1;
                    if (!equal_only || old.rank == new.rank && old.codes == new.codes)
                        && old.overlaps(new)
                        && alike(old, new)
                    {
                        old.account_for(new);
                    }
                }
                while group.pop_if(|old| old.spent).is_some() {}
            }
        }
        self.old.retain(|old| !old.spent);
        self.new.retain(|new| !new.spent);
    }
}
