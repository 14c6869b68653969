//! Code that is cut out of a file, to be parsed on its own.

use crate::syntax::Span;
use crate::syntax::language::Language;
use crate::syntax::words::slice;

/// How far the next word of a quoted script is looked for.
const WIDEST_GAP: usize = 400;

/// Code to parse on its own, and where its bytes lie in the file that holds it.
pub(crate) struct Piece {
    pub(crate) language: &'static Language,
    /// Picks among a language's grammars.
    pub(crate) extension: Option<&'static str>,
    pub(crate) text: String,
    /// Pairs of an offset in `text` and the offset of the same byte in the file, in order.
    anchors: Vec<(usize, usize)>,
}

impl Piece {
    pub(super) fn empty(language: &'static Language) -> Self {
        Self {
            language,
            extension: None,
            text: String::new(),
            anchors: Vec::new(),
        }
    }

    /// Adds the value of a YAML or JSON string. Quoting changes the space between words and seldom the words, so
    /// each is looked up in the `written` part of the file.
    pub(super) fn push_quoted(&mut self, code: &str, file: &str, written: Span) {
        let mut at = written.start;
        self.anchors.push((self.text.len(), at));
        for spaced in code.split_inclusive(char::is_whitespace) {
            let word = spaced.trim_end();
            let end = written.end.min(at + word.len() + WIDEST_GAP);
            if !word.is_empty()
                && let Some(gap) = slice(file, at..file.floor_char_boundary(end)).find(word)
            {
                self.anchors.push((self.text.len(), at + gap));
                at += gap + word.len();
            }
            self.text += spaced;
        }
    }

    /// Code that stands at `at` in the file, between texts that make it whole.
    pub(crate) fn wrapped(
        language: &'static Language,
        before: &str,
        code: &str,
        after: &str,
        at: usize,
    ) -> Self {
        Self {
            language,
            extension: None,
            text: [before, code, after].concat(),
            anchors: vec![(before.len(), at)],
        }
    }

    pub(crate) fn in_host(&self, span: &Span) -> Span {
        let offset = |at: usize| {
            let anchor = self
                .anchors
                .partition_point(|(start, _)| *start <= at)
                .saturating_sub(1);
            self.anchors
                .get(anchor)
                .map_or(at, |(start, host)| host + at.saturating_sub(*start))
        };
        let start = offset(span.start);
        start..if span.is_empty() {
            start
        } else {
            start.max(offset(span.end - 1) + 1)
        }
    }
}
