//! Finds Python's classes and statements without parsing, which its plain tokens and its indentation allow.

use crate::scan::fastpath::lexer::{Lexeme, Lexer, Lexis};
use crate::scan::fastpath::outline::Unit;
use crate::syntax::words::{after, leading_word, line_at, slice, trailing_word};

/// Words that go on with the statement above them.
const SEQUELS: &[&str] = &["elif", "else", "except", "finally"];

/// A logical line: where its first physical line starts, and where its code does.
struct Line {
    start: usize,
    code: usize,
}

/// The statements of the module and of its classes, each with its decorators and the comments below it.
pub(super) fn units(text: &str, lexis: &Lexis) -> Vec<Unit> {
    let lines = logical_lines(text, lexis).unwrap_or_default();
    let mut units: Vec<Unit> = Vec::new();
    // The depth and the index of each unit that has not ended.
    let (mut open, mut decorated) = (Vec::<(usize, usize)>::new(), None);
    let mut lines = lines.iter().peekable();
    while let Some(&Line { start, code }) = lines.next() {
        let (depth, source) = (code - start, after(text, code));
        let word = leading_word(source);
        let goes_on = |inside: usize| depth > inside || depth == inside && SEQUELS.contains(&word);
        while let Some((_, index)) = open.pop_if(|(inside, _)| !goes_on(*inside)) {
            if let Some(ended) = units.get_mut(index) {
                (ended.span.end, ended.hole.end) = (start, start);
            }
        }
        let outer = open.last().and_then(|(_, index)| units.get(*index));
        // A class's docstring stays with its head, since it may say that the methods are abstract.
        let is_docstring = |head| head == start && source.starts_with(['"', '\'']);
        if outer.is_some_and(|outer| {
            outer
                .head
                .as_ref()
                .is_none_or(|head| is_docstring(head.end))
        }) {
            continue;
        }
        let from = decorated.take().unwrap_or(start);
        if source.starts_with('@') {
            decorated = Some(from);
            continue;
        }
        let name = source
            .trim_start_matches("async ")
            .strip_prefix("def ")
            .unwrap_or_default();
        let name = (text.len() - name.len())..(text.len() - name.len() + leading_word(name).len());
        open.push((depth, units.len()));
        units.push(Unit {
            span: from..text.len(),
            hole: from..text.len(),
            head: (word == "class")
                .then(|| from..lines.peek().map_or(text.len(), |next| next.start)),
            name,
        });
    }
    units
}

fn logical_lines(text: &str, lexis: &Lexis) -> Option<Vec<Line>> {
    let (mut lines, mut at_start, mut continued) = (Vec::new(), true, false);
    let mut lexer = Lexer::new(text, 0, lexis);
    lexer.joins_lines = true;
    while let Some((lexeme, span)) = lexer.next() {
        match lexeme {
            Lexeme::Comment => continue,
            Lexeme::LineEnd => {
                at_start |= !std::mem::take(&mut continued);
                continue;
            }
            Lexeme::Ambiguous if slice(text, span.clone()) == "\\" => continued = true,
            Lexeme::Ambiguous | Lexeme::Close => return None,
            Lexeme::Open if lexer.skip_group().is_none() => return None,
            _ => {}
        }
        if std::mem::take(&mut at_start) {
            lines.push(Line {
                start: line_at(text, span.start).start,
                code: span.start,
            });
        }
        lexer.skip_inert();
    }
    (lexer.inside.is_none() && memchr::memchr(b'\x0c', text.as_bytes()).is_none()).then_some(lines)
}

/// Whether a formatted string seems to end inside `{}`, where its quote would start another string.
pub(super) fn ends_in_a_field(earlier: &str, string: &str) -> bool {
    let prefix = trailing_word(earlier);
    if prefix.len() > 2 || !prefix.contains(['f', 'F', 't', 'T']) {
        return false;
    }
    let (mut depth, mut quote, mut bytes) = (0_usize, None, string.bytes().peekable());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' | b'#' if depth > 0 => return true,
            _ if quote.is_some() => quote = quote.filter(|open| *open != byte),
            b'{' if depth == 0 && bytes.next_if_eq(&b'{').is_some() => {}
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            b'"' | b'\'' if depth > 0 => quote = Some(byte),
            _ => {}
        }
    }
    depth > 0
}
