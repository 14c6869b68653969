//! What is kept of an occurrence once its document is gone: the words by which it is recognised.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use anyhow::Result;

use super::hit::{Hit, RuleInFile};
use super::matcher::{DiffPosition, Item, WordSet, hash};
use super::occurrence::Occurrence;
use super::wording::{code_words, spaced};
use crate::policy::scan::Level;
use crate::report::Severity;
use crate::scan::facts::{SURROUNDINGS, ScannedDocument};
use crate::syntax::Span;
use crate::syntax::words::{lines_above, lines_below, slice, words};

const MOST_WORDS: usize = 96;
const LEAD_WORDS: usize = 8;
const MOST_SUBJECT_BYTES: usize = 8_000;
/// How many lines away a neighbour may be.
const NEIGHBOURHOOD: usize = 8;

pub(super) struct Marked {
    pub(super) found: Occurrence,
    pub(super) path: Arc<str>,
    /// The policy's level for the rule in its file. Debt that only warned there cannot pay for an error.
    pub(super) level: Level,
    /// The subject's words, each between spaces.
    pub(super) subject: String,
    words: WordSet,
    pub(super) scope: String,
    /// A hash of the raw text around its start, which tells apart two with the same subject.
    pub(super) window: u64,
    /// A hash of the last few words before it, if it comes after its subject.
    pub(super) lead: Option<u64>,
    /// The words of the nearest line of code above and below, as `subject` holds them.
    pub(super) neighbours: [String; 2],
    /// The words of its file, if that may have been renamed.
    pub(super) lone_file: Option<Arc<WordSet>>,
    pub(super) position: Option<DiffPosition>,
    /// Whether the other side of the file holds its subject with no such occurrence on it.
    pub(super) is_bare_on_other_side: bool,
    /// Whether the other side of the file still has the name of its scope.
    pub(super) scope_is_on_other_side: bool,
    /// What is reported if it stays new. There are several where two directives stand on one subject.
    pub(super) hits: Vec<Hit>,
}

impl Marked {
    pub(super) fn is_reported(&self) -> bool {
        self.found.severity.is_some() && !self.hits.is_empty()
    }

    /// Whether the subject is the function or type that names its scope.
    pub(super) fn declares(&self) -> bool {
        !self.scope.is_empty() && words(&self.subject).take(12).any(|word| word == self.scope)
    }

    pub(super) fn report_as(&mut self, severity: Severity, message: impl Fn(&str) -> String) {
        self.found.severity = Some(severity);
        for hit in &mut self.hits {
            (hit.severity, hit.message) = (severity, message(&hit.message));
        }
    }
}

impl fmt::Display for Marked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start: Vec<&str> = words(&self.subject).take(6).collect();
        write!(
            formatter,
            "{} on `{}` in {}",
            self.found.kind,
            start.join(" "),
            self.path
        )
    }
}

impl Item for Marked {
    fn position(&self) -> Option<&DiffPosition> {
        self.position.as_ref()
    }

    fn words(&self) -> &WordSet {
        &self.words
    }
}

/// Marks the occurrences of one side.
pub(super) fn mark(
    rule: RuleInFile,
    document: Option<&ScannedDocument>,
    found: Vec<Occurrence>,
) -> Result<Vec<Marked>> {
    let Some(document) = document.filter(|_| !found.is_empty()) else {
        return Ok(Vec::new());
    };
    let (facts, text) = (document.facts()?, document.text.as_str());
    let path: Arc<str> = document.path.as_str().into();
    let lone_file = rule
        .may_be_renamed
        .then(|| Arc::new(WordSet::of(code_words(text, 0..text.len(), &[]))));
    let words_of = |span: Span, is_subject: bool| {
        let head =
            span.start..text.floor_char_boundary(span.end.min(span.start + MOST_SUBJECT_BYTES));
        // A subject that is itself a comment is known by that comment's words.
        let first = facts.comments_within(&(span.start..span.start + 1)).next();
        let is_comment = first.is_some_and(|comment| span.end <= comment.end);
        code_words(
            text,
            head,
            if is_comment && is_subject {
                &[]
            } else {
                &facts.comments
            },
        )
        .take(MOST_WORDS)
    };
    let line_of_code =
        |line: Span| Some(spaced(words_of(line, false))).filter(|words| !words.is_empty());
    let mut marks = Vec::new();
    for mut found in found {
        found.codes.sort();
        found.codes.dedup();
        let at = found.span.start;
        let earlier = slice(text, text.floor_char_boundary(at.saturating_sub(1_000))..at);
        let above = lines_above(text, found.whole.start)
            .take(NEIGHBOURHOOD)
            .find_map(line_of_code);
        let below = lines_below(text, found.whole.end.saturating_sub(1))
            .take(NEIGHBOURHOOD)
            .find_map(line_of_code);
        let subject: Vec<&str> = words_of(found.subject.clone(), true).collect();
        marks.push(Marked {
            path: Arc::clone(&path),
            level: rule.level,
            subject: spaced(subject.iter().copied()),
            words: WordSet::of(subject),
            scope: if found.is_wide {
                ""
            } else {
                facts.scope_at(found.subject.start)
            }
            .to_owned(),
            window: hash(
                text.as_bytes()
                    .get(at.saturating_sub(SURROUNDINGS)..text.len().min(at + SURROUNDINGS)),
            ),
            lead: (found.subject.start < at)
                .then(|| hash(words(earlier).rev().take(LEAD_WORDS).collect::<Vec<_>>())),
            neighbours: [above, below].map(Option::unwrap_or_default),
            lone_file: lone_file.clone(),
            position: None,
            is_bare_on_other_side: false,
            scope_is_on_other_side: false,
            hits: Vec::new(),
            found,
        });
    }
    Ok(marks)
}

/// Gives each mark of the new side its hit. Waivers are bound to the identity, so its form must not change.
pub(super) fn add_hits(rule: RuleInFile, document: &ScannedDocument, marks: &mut [Marked]) {
    let mut twins: HashMap<String, usize> = HashMap::new();
    for mark in marks {
        let Marked {
            found,
            scope,
            subject,
            ..
        } = &*mark;
        if found.severity.is_none() && found.second_look.is_none() {
            continue;
        }
        let key = format!(
            "{}\n{:?}\n{}\n{scope}\n{subject}",
            found.kind, found.codes, found.rank
        );
        let twin = twins.entry(key.clone()).or_default();
        *twin += 1;
        let help = found
            .help
            .as_deref()
            .or(document.fix_for(rule.id))
            .unwrap_or(rule.fix);
        mark.hits = vec![Hit {
            file: rule.file,
            place: Some(document.place(&found.span)),
            severity: found.severity.unwrap_or(Severity::Warning),
            message: found.message.clone(),
            help: help.to_owned(),
            codes: found.codes.clone(),
            identity: format!("{key}\n{twin}"),
        }];
    }
}

/// Makes one mark of those of a kind on one subject, so that a list of codes may be split in two or two lists joined.
pub(super) fn merge_lists(marks: &mut Vec<Marked>) {
    marks.dedup_by(|later, earlier| {
        let (one, other) = (&mut earlier.found, &mut later.found);
        let are_lists = !one.codes.is_empty() && !other.codes.is_empty();
        let is_same = are_lists && one.kind == other.kind && one.subject == other.subject;
        if is_same {
            one.codes.append(&mut other.codes);
            one.rank = one.rank.max(other.rank);
            earlier.hits.append(&mut later.hits);
        }
        is_same
    });
}
