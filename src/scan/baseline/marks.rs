//! What is kept of an occurrence once its document is gone: the words by which it is recognised.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use anyhow::Result;

use super::hit::{Hit, RuleText};
use crate::scan::baseline::occurrence::Occurrence;
use crate::scan::facts::{SURROUNDINGS, ScannedDocument};
use crate::syntax::Span;
use crate::syntax::words::{lines_above, lines_below, slice, words};
use crate::text::file_name;

const MOST_WORDS: usize = 96;
const SEQUEL_WORDS: usize = 16;
const LEAD_WORDS: usize = 8;
const MOST_SUBJECT_BYTES: usize = 8_000;
/// Words that say nothing about which code this is, or that come and go with a `try` or a formatter.
const FILLERS: &[&str] = &[
    "try",
    "begin",
    "do",
    "end",
    "then",
    "if",
    "def",
    "fn",
    "fun",
    "func",
    "function",
    "let",
    "var",
    "val",
    "const",
    "pub",
    "public",
    "private",
    "static",
    "return",
    "await",
    "async",
    "self",
    "this",
    "new",
    "err",
    "_",
    "import",
    "from",
    "raise",
    "throw",
    "panic",
    "todo",
    "TODO",
    "unimplemented",
    "not",
    "Not",
    "implemented",
    "NotImplementedError",
    "NotImplementedException",
    "UnsupportedOperationException",
    "Error",
    "Errorf",
    "fmt",
    "map_err",
    "null",
    "nil",
    "None",
    "void",
    "pass",
];

pub(super) struct Marked {
    pub(super) kind: String,
    /// Those not yet accounted for; `None` is all.
    pub(super) codes: Option<Vec<String>>,
    pub(super) rank: u8,
    pub(super) is_wide: bool,
    /// The subject's words, each between spaces.
    pub(super) subject: String,
    /// Their hashes, sorted.
    pub(super) vocabulary: Vec<u64>,
    pub(super) scope: String,
    pub(super) file_name: String,
    /// A hash of the raw text around its start.
    pub(super) window: u64,
    /// A hash of the words from its start on, where enough follow to tell it by.
    pub(super) sequel: Option<u64>,
    /// The like for the words before it.
    pub(super) prequel: Option<u64>,
    /// A hash of the last few words before it, if it comes after its subject.
    pub(super) lead: Option<u64>,
    /// Hashes of the lines just above and below.
    pub(super) neighbours: [u64; 2],
    pub(super) starts_file: bool,
    /// Whether the other side of the file holds its subject with no such occurrence on it.
    pub(super) lingers: bool,
    /// Whether the other side of the file lacks the name of its scope.
    pub(super) scope_is_its_own: bool,
    /// Whether the file exists on this side only.
    pub(super) file_is_its_own: bool,
    pub(super) spent: bool,
    pub(super) hit: Option<Hit>,
    subject_span: Span,
}

impl Marked {
    /// Whether the subject is the function or type that names its scope.
    pub(super) fn declares(&self) -> bool {
        !self.scope.is_empty() && words(&self.subject).take(12).any(|word| word == self.scope)
    }

    pub(super) fn covers(&self, new: &Self) -> bool {
        match (&self.codes, &new.codes) {
            (Some(old), Some(new)) => new.iter().all(|code| old.contains(code)),
            (old, _) => old.is_none(),
        }
    }

    /// Whether this old occurrence can account for some part of a new one.
    pub(super) fn overlaps(&self, new: &Self) -> bool {
        let shares = |old: &Vec<String>| new.codes.iter().flatten().any(|code| old.contains(code));
        self.rank >= new.rank && self.codes.as_ref().is_none_or(shares)
    }

    /// Codes are spent one by one, so that a list may be split in two or two lists joined.
    pub(super) fn account_for(&mut self, new: &mut Self) {
        if let (Some(old_codes), Some(new_codes)) = (&mut self.codes, &mut new.codes) {
            let shared: HashSet<String> = new_codes
                .iter()
                .filter(|code| old_codes.contains(code))
                .cloned()
                .collect();
            old_codes.retain(|code| !shared.contains(code));
            new_codes.retain(|code| !shared.contains(code));
            (self.spent, new.spent) = (old_codes.is_empty(), new_codes.is_empty());
        } else {
            (self.spent, new.spent) = (true, true);
        }
    }
}

/// Marks the occurrences of one side. Those of the new side, for which `report` is given, get their hit.
pub(super) fn mark(
    document: Option<&ScannedDocument>,
    other: Option<&ScannedDocument>,
    found: Vec<Occurrence>,
    report: Option<(RuleText, usize)>,
) -> Result<Vec<Marked>> {
    let Some(document) = document.filter(|_| !found.is_empty()) else {
        return Ok(Vec::new());
    };
    let facts = document.facts()?;
    let text = document.text.as_str();
    let mut twins: HashMap<String, usize> = HashMap::new();
    let marked = |mut occurrence: Occurrence| {
        occurrence.codes.sort();
        occurrence.codes.dedup();
        let Span { start, end } = occurrence.subject;
        let head = start..text.floor_char_boundary(end.min(start + MOST_SUBJECT_BYTES));
        let subject_words: Vec<&str> = code_words(text, head, &facts.comments)
            .take(MOST_WORDS)
            .collect();
        let mut vocabulary: Vec<u64> = subject_words.iter().map(hash).collect();
        vocabulary.sort_unstable();
        vocabulary.dedup();
        let (subject, at) = (spaced(subject_words), occurrence.span.start);
        let scope = if occurrence.is_wide {
            ""
        } else {
            facts.scope_at(start)
        }
        .to_owned();
        let hit = report
            .zip(occurrence.severity)
            .map(|((rule, file), severity)| {
                let key = format!(
                    "{}\n{:?}\n{}\n{scope}\n{subject}",
                    occurrence.kind, occurrence.codes, occurrence.rank
                );
                let twin = twins.entry(key.clone()).or_default();
                *twin += 1;
                let help = occurrence
                    .help
                    .take()
                    .unwrap_or_else(|| document.fix_for(rule.id).unwrap_or(rule.fix).to_owned());
                let (place, message) = (
                    Some(document.place(&occurrence.span)),
                    std::mem::take(&mut occurrence.message),
                );
                Hit {
                    file,
                    place,
                    severity,
                    message,
                    help,
                    identity: format!("{key}\n{twin}"),
                }
            });
        let earlier = slice(text, text.floor_char_boundary(at.saturating_sub(1_000))..at);
        Marked {
            kind: occurrence.kind,
            codes: Some(occurrence.codes).filter(|codes| !codes.is_empty()),
            rank: occurrence.rank,
            is_wide: occurrence.is_wide,
            subject,
            vocabulary,
            scope,
            file_name: file_name(&document.path)
                .split('.')
                .next()
                .unwrap_or_default()
                .to_owned(),
            window: hash(
                text.as_bytes()
                    .get(at.saturating_sub(SURROUNDINGS)..text.len().min(at + SURROUNDINGS)),
            ),
            sequel: run_of(words(slice(text, at..text.floor_char_boundary(at + 1_000)))),
            prequel: run_of(words(earlier).rev()),
            lead: (start < at)
                .then(|| hash(words(earlier).rev().take(LEAD_WORDS).collect::<Vec<_>>())),
            neighbours: [0; 2],
            starts_file: start == 0,
            lingers: false,
            scope_is_its_own: true,
            file_is_its_own: other.is_none(),
            spent: false,
            hit,
            subject_span: start..end,
        }
    };
    Ok(found.into_iter().map(marked).collect())
}

/// Notes, for what is left on each side of a file, whether its subject and its scope are on the other side.
pub(super) fn compare_sides(
    (before, old): (&ScannedDocument, &mut [Marked]),
    (after, new): (&ScannedDocument, &mut [Marked]),
) {
    if old.is_empty() && new.is_empty() {
        return;
    }
    let (old_text, new_text) = (unguarded(before, old), unguarded(after, new));
    note(old, before, (&old_text, &new_text), after);
    note(new, after, (&new_text, &old_text), before);
}

fn note(
    marks: &mut [Marked],
    own: &ScannedDocument,
    (own_text, other_text): (&str, &str),
    other: &ScannedDocument,
) {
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
    let line_words = |line: Span| {
        Some(slice(&own.text, line))
            .filter(|line| !line.trim().is_empty())
            .map(|line| hash(words(line).take(MOST_WORDS).collect::<Vec<_>>()))
    };
    for mark in marks.iter_mut().take(2_000) {
        let Span { start, end } = mark.subject_span;
        let above = lines_above(&own.text, start).find_map(line_words);
        mark.neighbours = [
            above,
            lines_below(&own.text, end.saturating_sub(1)).find_map(line_words),
        ]
        .map(Option::unwrap_or_default);
    }
    for mark in marks {
        mark.lingers = surplus
            .get(&mark.subject)
            .is_some_and(|surplus| *surplus > 0);
        mark.scope_is_its_own =
            !mark.scope.is_empty() && !words(&mark.scope).all(|word| names.contains(word));
    }
}

/// The words of a document outside its comments and outside the subjects of `marks`.
fn unguarded(document: &ScannedDocument, marks: &[Marked]) -> String {
    let mut holes = document.rough_comments();
    holes.extend(
        marks
            .iter()
            .filter(|mark| !mark.is_wide)
            .map(|mark| mark.subject_span.clone()),
    );
    holes.sort_by_key(|hole| hole.start);
    spaced(code_words(&document.text, 0..document.text.len(), &holes))
}

/// The telling words of `span` outside `holes`, which are sorted.
fn code_words<'t>(text: &'t str, span: Span, holes: &'t [Span]) -> impl Iterator<Item = &'t str> {
    let first = holes.partition_point(|hole| hole.start < span.start);
    let (mut at, end) = (span.start, span.end);
    let holes = holes
        .iter()
        .skip(first)
        .take_while(move |hole| hole.start < end)
        .cloned()
        .chain(std::iter::once(end..end));
    let pieces = holes.map(move |hole| {
        let piece = slice(text, at..hole.start);
        at = at.max(hole.end);
        piece
    });
    pieces
        .flat_map(words)
        .filter(|word| !FILLERS.contains(word))
}

fn run_of<'t>(words: impl Iterator<Item = &'t str>) -> Option<u64> {
    let run: Vec<&str> = words.take(SEQUEL_WORDS).collect();
    (run.len() == SEQUEL_WORDS).then(|| hash(run))
}

fn spaced<'t>(words: impl IntoIterator<Item = &'t str>) -> String {
    words
        .into_iter()
        .flat_map(|word| [" ", word, " "])
        .collect()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
