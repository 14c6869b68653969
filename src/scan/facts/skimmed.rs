//! What a document's text shows without a parse: where constructs may be, and where its functions are.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use memchr::memmem;

use crate::scan::directives;
use crate::scan::fastpath::lexer::Lexis;
use crate::scan::fastpath::outline::Unit;
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::languages::profile_of;
use crate::scan::recognise::profile::LanguageProfile;
use crate::scan::recognise::{admission, gaming};
use crate::scan::source::{Document, FileKind};
use crate::syntax::Span;
use crate::syntax::words::before;

/// With more units or suspects than this, choosing among them could cost more than a whole parse.
pub(super) const MOST_UNITS: usize = 5_000;

pub(super) struct Skimmed {
    document: Arc<Document>,
    probed: OnceLock<Probed>,
    outline: OnceLock<Vec<Unit>>,
}

impl Deref for Skimmed {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

impl Skimmed {
    pub(super) fn new(document: Arc<Document>) -> Self {
        Self {
            document,
            probed: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub(super) fn zones(&self) -> &[Span] {
        &self.probed.get_or_init(|| probe(self)).zones
    }

    pub(super) fn suspects(&self) -> &[Span] {
        &self.probed.get_or_init(|| probe(self)).suspects
    }

    pub(super) fn outline(&self) -> &[Unit] {
        self.outline
            .get_or_init(|| outline(self).unwrap_or_default())
    }
}

fn outline(document: &Document) -> Option<Vec<Unit>> {
    let profile = profile_of(document.language()?)?;
    let units = profile.outliner?(&document.text, &profile.lexis);
    if units.len() > MOST_UNITS {
        return None;
    }
    Some(units)
}

/// The profile of the file's code, wherever in it that is.
pub(super) fn profile_of_scripts(document: &Document) -> Option<&'static LanguageProfile> {
    profile_of(document.kind.scripts()?)
}

pub(super) fn lexis_of(document: &Document) -> Option<&'static Lexis> {
    match document.kind {
        FileKind::Comments(notation) => Some(&notation.lexis),
        _ => Some(&profile_of_scripts(document)?.lexis),
    }
}

/// With more matches than this, bounding each could cost more than a parse.
const MOST_MATCHES: usize = 2_000;

/// What the probes found in one text.
#[derive(Default)]
struct Probed {
    zones: Vec<Span>,
    /// For each zone, the text whose functions have to be parsed.
    suspects: Vec<Span>,
}

impl Probed {
    /// The function that holds the needle holds the construct, unless the needle bears on the whole file.
    fn add_construct(&mut self, found: &Match<'_>, zone: Span) {
        if zone.len() == found.text.len() {
            self.add_directive(found, zone);
        } else {
            self.suspects.push(found.start..found.end);
            self.zones.push(zone);
        }
    }

    /// A directive is also about the code below it.
    fn add_directive(&mut self, found: &Match<'_>, zone: Span) {
        let end = before(found.text, zone.end).trim_end().len();
        self.suspects.push(found.start..end.max(found.end));
        self.zones.push(zone);
    }
}

fn probe(document: &Document) -> Probed {
    let text = document.text.as_str();
    let Some(lexis) = lexis_of(document) else {
        return Probed::default();
    };
    // JSON may spell any letter as an escape, which no probe would find.
    if matches!(document.kind, FileKind::Notebook) {
        let all = 0..text.len();
        return Probed {
            zones: vec![all.clone()],
            suspects: vec![all],
        };
    }
    let folded = text.to_ascii_lowercase();
    let matches = |needle: &str, most: usize| -> Vec<Match<'_>> {
        let starts = memmem::find_iter(folded.as_bytes(), needle).take(most);
        starts
            .map(|start| Match {
                text,
                start,
                end: start + needle.len(),
                lexis,
            })
            .collect()
    };
    let mut probed = Probed::default();
    let mut probe = |needle: &str,
                     zone: fn(&Match<'_>) -> Option<Span>,
                     add: fn(&mut Probed, &Match<'_>, Span)| {
        let matches = matches(needle, MOST_MATCHES);
        // Scripts inside another format are quoted and indented in ways that probes do not know.
        if matches.len() == MOST_MATCHES
            || !matches.is_empty()
                && document.kind.scripts().is_some()
                && document.language().is_none()
        {
            probed.zones.push(0..text.len());
            probed.suspects.push(0..text.len());
            return;
        }
        for found in &matches {
            if let Some(zone) = zone(found) {
                add(&mut probed, found, zone);
            }
        }
    };
    for Probe { needle, zone } in profile_of_scripts(document)
        .into_iter()
        .flat_map(|profile| profile.probes)
    {
        probe(needle, *zone, Probed::add_construct);
    }
    for needle in directives::needles(document.language().map(|language| language.id)) {
        probe(needle, directives::spelled_zone, Probed::add_directive);
    }
    for own in &document.options.directives {
        probe(
            &own.to_ascii_lowercase(),
            directives::zone,
            Probed::add_directive,
        );
    }
    // These look for common words, and each match costs little, so they have no cap.
    if document.kind.scripts().is_some() {
        for Probe { needle, zone } in admission::PROBES.iter().chain(gaming::PROBES) {
            for found in &matches(needle, usize::MAX) {
                if let Some(zone) = zone(found) {
                    probed.add_construct(found, zone);
                }
            }
        }
    }
    probed
}
