//! What a rule is, and what it hands back.

use anyhow::Result;

use crate::scan::baseline::hit::Hit;
use crate::scan::baseline::occurrence::Occurrence;
use crate::scan::facts::ScannedDocument;
use crate::scan::source::ChangeView;

pub(crate) struct Rule {
    pub(crate) id: &'static str,
    /// One line, without a full stop.
    pub(crate) summary: &'static str,
    /// Why it matters, in a short paragraph.
    pub(crate) why: &'static str,
    /// What blocks, what is only a warning, and what looks alike but passes.
    pub(crate) errors: &'static [&'static str],
    pub(crate) warnings: &'static [&'static str],
    pub(crate) passes: &'static [&'static str],
    /// The proper fix, where the file's language has no advice of its own.
    pub(crate) fix: &'static str,
    /// Examples beside those that the languages hold.
    pub(crate) samples: &'static [Sample],
    /// Finds the same things on both sides; the engine subtracts the old from the new.
    pub(crate) search: Option<Search>,
    /// Compares the sides itself.
    pub(crate) compare: Option<Comparison>,
}

/// A bad and a good way to write something.
pub(crate) struct Sample {
    /// A language's id, or a format such as `json`.
    pub(crate) language: &'static str,
    pub(crate) bad: &'static str,
    pub(crate) good: &'static str,
}

pub(crate) type Comparison = fn(&ChangeView<'_>) -> Result<Vec<Hit>>;

pub(crate) struct Search {
    /// `false` promises, without parsing, that `find` would return nothing.
    pub(crate) may_hold: fn(&ScannedDocument) -> bool,
    /// `false` promises, without parsing, that the old and the new side hold the same occurrences.
    pub(crate) may_differ: fn(&ScannedDocument, &ScannedDocument) -> bool,
    pub(crate) find: fn(&ScannedDocument) -> Result<Vec<Occurrence>>,
}

/// The search of a rule that judges the constructs which languages recognise.
pub(super) const fn on_constructs(
    find: fn(&ScannedDocument) -> Result<Vec<Occurrence>>,
) -> Option<Search> {
    Some(Search {
        may_hold: ScannedDocument::may_hold_constructs,
        may_differ: ScannedDocument::constructs_may_differ,
        find,
    })
}
