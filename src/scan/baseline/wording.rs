//! The words by which a piece of code is known again, however it is indented or wrapped.

use crate::syntax::Span;
use crate::syntax::words::{slice, words};

/// Words that say nothing about which code this is, or that come and go with a `try` or a formatter.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "try", "begin", "do", "end", "then", "if", "def", "fn", "fun", "func", "function", "let",
    "var", "val", "const", "pub", "public", "private", "static", "return", "await", "async", "self", "this", "new", "err", "_",
    "import", "from", "raise", "throw", "panic", "todo", "TODO", "unimplemented", "not", "Not", "implemented", "NotImplementedError", "NotImplementedException",
    "UnsupportedOperationException", "Error", "Errorf", "fmt", "map_err", "null", "nil", "None", "void", "pass",
];

/// The telling words of `span` outside `holes`, which are sorted.
pub(super) fn code_words<'t>(
    text: &'t str,
    span: Span,
    holes: &'t [Span],
) -> impl Iterator<Item = &'t str> {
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

/// Each word between spaces, so that a search finds whole words only.
pub(super) fn spaced<'t>(words: impl IntoIterator<Item = &'t str>) -> String {
    words
        .into_iter()
        .flat_map(|word| [" ", word, " "])
        .collect()
}
