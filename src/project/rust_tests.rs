//! Rust keeps tests in its source files. This tells the two apart from the text alone.

use crate::syntax::Span;
use crate::syntax::words::{after, before, is_word_char, slice, words};

/// A Rust file without its blank lines, parted at its test modules.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct RustParts {
    pub(crate) code: String,
    /// The lines inside the modules. Stored records hold a hash of this, so its form cannot change.
    pub(crate) tests: String,
}

/// The items that exist only for tests, in order and with all their attributes.
///
/// `#[cfg(test)] mod tests {…}` and `#[tokio::test] async fn a() {…}` are such; `#[cfg(not(test))] fn a() {…}` is not.
pub(crate) fn rust_test_ranges(text: &str) -> Vec<Span> {
    let (mut ranges, mut at) = (Vec::new(), 0);
    // The attributes read since the last other token.
    let mut attributes = 0..0;
    while let Some(mark) = next_mark(text, at) {
        at = mark + 1;
        if !after(text, mark).starts_with("#[") {
            continue;
        }
        if attributes.is_empty() || !slice(text, attributes.end..mark).trim().is_empty() {
            attributes.start = mark;
        }
        at = end_of_item(text, mark + 1, b"]");
        attributes.end = at;
        if is_test_attribute(slice(text, mark..at)) {
            at = end_of_item(text, at, b"};");
            ranges.push(attributes.start..at);
        }
    }
    ranges
}

pub(crate) fn split_rust_tests(text: &str) -> RustParts {
    let (mut parts, mut at) = (RustParts::default(), 0);
    for range in rust_test_ranges(text) {
        // Any other item, such as a `#[cfg(test)] fn`, can stand in for shipped code, and so counts as code.
        if let Some((head, body)) = slice(text, range.clone()).split_once('{')
            && words(head).nth_back(1) == Some("mod")
        {
            push_lines(&mut parts.code, slice(text, at..range.start));
            push_lines(&mut parts.tests, body.strip_suffix('}').unwrap_or(body));
            at = range.end;
        }
    }
    push_lines(&mut parts.code, after(text, at));
    parts
}

fn push_lines(part: &mut String, text: &str) {
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        part.extend([line, "\n"]);
    }
}

fn is_test_attribute(attribute: &str) -> bool {
    let path = attribute.split('(').next().unwrap_or(attribute);
    match words(attribute).collect::<Vec<_>>().as_slice() {
        ["cfg", "test"] | ["cfg", "all", "test", ..] => true,
        _ => matches!(words(path).next_back(), Some("test" | "rstest")),
    }
}

/// The offset past the first of `ends` that is outside all brackets, or of a bracket that closes an outer group.
fn end_of_item(text: &str, mut at: usize, ends: &[u8]) -> usize {
    let mut depth = 0_usize;
    while let Some(mark) = next_mark(text, at) {
        at = mark + 1;
        let byte = text.as_bytes()[mark];
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth == 0 => return mark,
            b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        if depth == 0 && ends.contains(&byte) {
            return at;
        }
    }
    text.len()
}

/// The next bracket, `;` or `#` that is in no comment or literal.
fn next_mark(text: &str, mut at: usize) -> Option<usize> {
    loop {
        let bytes = text.as_bytes().get(at..)?;
        at += bytes
            .iter()
            .position(|byte| b"()[]{};#/\"'".contains(byte))?;
        let rest = after(text, at);
        at += match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n')?,
            [b'/', b'*', ..] => comment_length(rest)?,
            [b'/', ..] => 1,
            [b'"' | b'#', ..] if starts_raw_string(text, at) => raw_string_length(rest)?,
            [b'"', ..] => quoted_length(rest)?,
            [b'\'', b'\\', ..] => quoted_length(rest)?,
            [b'\'', _, b'\'', ..] => 3,
            // A lifetime, or a character that is no mark anyway.
            [b'\'', ..] => 1,
            _ => return Some(at),
        };
    }
}

fn starts_raw_string(text: &str, at: usize) -> bool {
    let Some(lead) = before(text, at).strip_suffix('r') else {
        return false;
    };
    !lead.trim_end_matches(['b', 'c']).ends_with(is_word_char)
        && after(text, at).trim_start_matches('#').starts_with('"')
}

fn raw_string_length(literal: &str) -> Option<usize> {
    let (hashes, inside) = literal.split_once('"')?;
    Some(inside.find(&format!("\"{hashes}"))? + 2 * (hashes.len() + 1))
}

fn quoted_length(literal: &str) -> Option<usize> {
    let (bytes, mut at) = (literal.as_bytes(), 1);
    while bytes.get(at)? != bytes.first()? {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// Block comments nest.
fn comment_length(comment: &str) -> Option<usize> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match comment.as_bytes().get(at..at + 2)? {
            b"/*" => (depth + 1, at + 2),
            b"*/" => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_for_tests_end_where_their_brackets_do() {
        let items = [
            "#[cfg(test)]\nuse a::b;",
            "#[ignore]\n#[tokio::test(flavor = \"x\")]\nasync fn a() { '}'; '\\''; \"}\\\"\"; }",
            "#[cfg(all(test, unix))]\nmod t { r#\"\n}\"\"#; /* } /* } */ */ // }\n }",
        ];
        let code = "\n#[cfg(not(test))] fn f<'a>() { \"#[test]\"; } // #[test]\n";
        let text = items.join(code);
        let found = rust_test_ranges(&text)
            .into_iter()
            .map(|range| &text[range]);
        assert_eq!(found.collect::<Vec<_>>(), items);
    }

    #[test]
    fn code_after_a_test_module_is_still_code() {
        let parts = split_rust_tests(
            "fn a() {}\n\n#[cfg(test)]\nmod tests {\n    fn t() {\n\n    }\n}\nfn b() {}\n",
        );
        assert_eq!(parts.code, "fn a() {}\nfn b() {}\n");
        assert_eq!(parts.tests, "    fn t() {\n    }\n");
    }
}
