//! Words and lines of source text. Offsets that are out of range or inside a character give empty results.

use super::Span;

#[inline]
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && c.is_alphanumeric()
}

pub(crate) fn slice(text: &str, span: Span) -> &str {
    text.get(span).unwrap_or_default()
}

pub(crate) fn before(text: &str, at: usize) -> &str {
    text.get(..at).unwrap_or_default()
}

pub(crate) fn after(text: &str, at: usize) -> &str {
    text.get(at..).unwrap_or_default()
}

pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_word_char(c))
        .filter(|word| !word.is_empty())
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    words(text).any(|found| found == word)
}

/// Whether a table holds the word, in any case.
pub(crate) fn is_listed(table: &[&str], word: &str) -> bool {
    table.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub(crate) fn leading_word(text: &str) -> &str {
    text.split(|c| !is_word_char(c)).next().unwrap_or_default()
}

pub(crate) fn trailing_word(text: &str) -> &str {
    text.rsplit(|c| !is_word_char(c)).next().unwrap_or_default()
}

/// Whether `text` holds one of the lower-case `phrases`, in any case.
pub(crate) fn says(text: &str, phrases: &[&str]) -> bool {
    let folded = text.to_ascii_lowercase();
    phrases.iter().any(|phrase| folded.contains(phrase))
}

/// The line around `at`, without its line feed.
pub(crate) fn line_at(text: &str, at: usize) -> Span {
    let (head, tail) = text.as_bytes().split_at(at.min(text.len()));
    let start = memchr::memrchr(b'\n', head).map_or(0, |feed| feed + 1);
    start..memchr::memchr(b'\n', tail).map_or(text.len(), |feed| head.len() + feed)
}

/// At most `reach` bytes on each side of `at`, so that a minified line is not searched once for each match in it.
pub(crate) fn around(text: &str, at: usize, reach: usize) -> Span {
    text.floor_char_boundary(at.saturating_sub(reach))..text.floor_char_boundary(at + reach)
}

/// The part of the line at `at` that lies [`around`] it.
pub(crate) fn line_near(text: &str, at: usize, reach: usize) -> Span {
    let near = around(text, at, reach);
    let line = line_at(slice(text, near.clone()), at - near.start);
    near.start + line.start..near.start + line.end
}

/// The lines after the one that holds `at`.
pub(crate) fn lines_below(text: &str, at: usize) -> impl Iterator<Item = Span> {
    let next = |line: &Span| (line.end < text.len()).then(|| line_at(text, line.end + 1));
    std::iter::successors(Some(line_at(text, at)), next).skip(1)
}

/// The lines before the one that holds `at`, nearest first.
pub(crate) fn lines_above(text: &str, at: usize) -> impl Iterator<Item = Span> {
    let previous = |line: &Span| line.start.checked_sub(1).map(|feed| line_at(text, feed));
    std::iter::successors(Some(line_at(text, at)), previous).skip(1)
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Whether a variable is named the way errors are: `err`, `readErr`, `err2`, `io_error`.
pub(crate) fn names_an_error(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let prefixed = ["err", "Err"]
        .iter()
        .filter_map(|prefix| stem.strip_prefix(prefix));
    let not_errors = ["stderr", "Stderr", "stdErr", "StdErr"];
    let other_things = [
        "Msg", "Message", "Str", "String", "Text", "Code", "Count", "Ch", "Chan", "Out", "Buf",
        "Type",
    ];
    let by_prefix = prefixed
        .into_iter()
        .any(|rest| rest.starts_with(char::is_uppercase) && !other_things.contains(&rest));
    let by_suffix = ["err", "Err", "error", "Error"]
        .iter()
        .any(|suffix| stem.ends_with(suffix));
    (by_prefix || by_suffix) && !not_errors.contains(&stem)
}

/// Whether two names of lints share the stem of a word, as a lint usually does with its former name.
pub(crate) fn is_respelling(old: &str, new: &str) -> bool {
    fn stems(lint: &str) -> impl Iterator<Item = &str> {
        let name = lint.rsplit(['/', ':']).next().unwrap_or(lint);
        name.split(['-', '_'])
            .filter_map(|word| word.get(..5))
            .filter(|stem| {
                stem.bytes().all(|byte| byte.is_ascii_alphabetic())
                    && !matches!(*stem, "prefe" | "unsaf" | "missi" | "repor")
            })
    }
    stems(old)
        .take(8)
        .any(|stem| stems(new).take(8).any(|other| other == stem))
}
