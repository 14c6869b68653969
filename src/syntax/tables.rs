//! Tables that are written as words separated by white space.

/// Whether a table of words, separated by white space, holds this one in any case.
pub(crate) fn listed(table: &str, word: &str) -> bool {
    any_word(table, word, |known| {
        known.eq_ignore_ascii_case(word.as_bytes())
    })
}

/// Whether it holds this word exactly, where a trailing `*` matches any ending.
pub(crate) fn names(table: &str, word: &str) -> bool {
    any_word(table, word, |known| match known.strip_suffix(b"*") {
        Some(start) => word.as_bytes().starts_with(start),
        None => known == word.as_bytes(),
    })
}

/// Tries only the table's words that start with the same letter, since tables are searched for most tokens.
fn any_word(table: &str, word: &str, matches: impl Fn(&[u8]) -> bool) -> bool {
    let (table, Some(first)) = (table.as_bytes(), word.bytes().next()) else {
        return false;
    };
    memchr::memchr2_iter(
        first.to_ascii_lowercase(),
        first.to_ascii_uppercase(),
        table,
    )
    .any(|at| {
        let (before, rest) = table.split_at(at);
        before.last().is_none_or(u8::is_ascii_whitespace)
            && rest
                .split(u8::is_ascii_whitespace)
                .next()
                .is_some_and(&matches)
    })
}
