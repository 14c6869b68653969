//! A document together with what the scan has found out about it.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::gather::{Facts, gather};
use super::skimmed::{Skimmed, lexis_of, profile_of_scripts};
use super::{excerpt, prefilter};
use crate::scan::fastpath::lexer::{Lexeme, Lexer};
use crate::scan::source::Document;
use crate::syntax::Span;

pub(crate) struct ScannedDocument {
    skimmed: Skimmed,
    facts: OnceLock<Facts>,
    /// The units that the file's other side holds unchanged. `facts` leaves out what is in them.
    shared: OnceLock<Vec<Span>>,
    differs: OnceLock<bool>,
}

impl Deref for ScannedDocument {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.skimmed
    }
}

impl ScannedDocument {
    pub(crate) fn new(document: Arc<Document>) -> Self {
        Self {
            skimmed: Skimmed::new(document),
            facts: OnceLock::new(),
            shared: OnceLock::new(),
            differs: OnceLock::new(),
        }
    }

    /// A copy without a tree, so that a large one is freed as soon as the copy is.
    pub(crate) fn unparsed(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            ..Self::new(Arc::new(self.skimmed.unparsed()))
        }
    }

    pub(crate) fn facts(&self) -> Result<&Facts> {
        if let Some(facts) = self.facts.get() {
            return Ok(facts);
        }
        let facts = gather(&self.skimmed, self.shared())?;
        Ok(self.facts.get_or_init(|| facts))
    }

    /// Whether the text leaves room for any construct.
    pub(crate) fn may_hold_constructs(&self) -> bool {
        let mut suspects = self.skimmed.suspects().iter();
        suspects.any(|suspect| !excerpt::covers(self.shared(), suspect.start))
    }

    /// Whether the edit from `old` can have changed any construct. A new side has only one old side.
    pub(crate) fn constructs_may_differ(old: &Self, new: &Self) -> bool {
        *new.differs.get_or_init(|| {
            if !prefilter::may_differ(&old.skimmed, &new.skimmed) {
                return false;
            }
            let [in_old, in_new] = excerpt::shared(&old.skimmed, &new.skimmed);
            old.shared.get_or_init(|| in_old);
            new.shared.get_or_init(|| in_new);
            old.may_hold_constructs() || new.may_hold_constructs()
        })
    }

    /// After a syntax error a grammar may recover differently on the two sides, far from any edit. This
    /// tells the places in `new` where only that can have made a construct appear.
    pub(crate) fn recovered_differently(old: &Self, new: &Self) -> impl Fn(usize) -> bool {
        let (old, new) = (&old.skimmed, &new.skimmed);
        let mut trees = [old, new].into_iter().filter_map(|side| side.known_tree());
        let mut same = None;
        if trees.any(|tree| tree.root_node().has_error()) {
            let [_, shared] = excerpt::shared(old, new);
            same = Some((prefilter::untouched(old, new), shared));
        }
        move |at| {
            same.as_ref()
                .is_some_and(|(untouched, shared)| untouched(at) || excerpt::covers(shared, at))
        }
    }

    #[cfg(test)]
    pub(crate) fn zones(&self) -> &[Span] {
        self.skimmed.zones()
    }

    fn shared(&self) -> &[Span] {
        self.shared.get().map_or(&[], Vec::as_slice)
    }

    /// The comments as far as the lexer can tell, for a side that need not be parsed.
    pub(crate) fn rough_comments(&self) -> Vec<Span> {
        let Some(lexis) = lexis_of(self) else {
            return Vec::new();
        };
        Lexer::new(&self.text, 0, lexis)
            .filter(|(lexeme, _)| *lexeme == Lexeme::Comment)
            .map(|(_, span)| span)
            .collect()
    }

    /// How the file's language says to fix a finding of a rule.
    pub(crate) fn fix_for(&self, rule: &str) -> Option<&'static str> {
        let examples = profile_of_scripts(self)?.examples;
        Some(examples.iter().find(|example| example.rule == rule)?.fix)
    }
}
