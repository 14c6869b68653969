//! The probes that languages share: from a word in the text to all the text that decides what it is.

use super::statement::{may_start_idle, names_made_up_data};
use crate::scan::fastpath::lexer::{Lexeme, Lexer};
use crate::scan::fastpath::probe::{MOST_LEXEMES, Match, Probe};
use crate::syntax::Span;
use crate::syntax::words::{
    after, has_word, indentation, is_word_char, line_at, lines_above, lines_below, slice,
};

pub(crate) const CATCH: Probe = Probe {
    needle: "catch",
    zone: catch_clause,
};
pub(crate) const IMPLEMENT: Probe = Probe {
    needle: "implement",
    zone: unfinished_function,
};
pub(crate) const TODO: Probe = Probe {
    needle: "todo",
    zone: indented_block,
};
pub(crate) const FIXME: Probe = Probe {
    needle: "fixme",
    zone: indented_block,
};

/// Whether the code at `at` may start with a statement that does nothing about an error.
pub(crate) fn may_be_idle(found: &Match<'_>, at: usize) -> bool {
    let mut code = Lexer::new(found.text, at, found.lexis)
        .filter(|(lexeme, _)| !matches!(lexeme, Lexeme::Comment | Lexeme::LineEnd));
    code.next().is_none_or(|(lexeme, span)| {
        lexeme != Lexeme::Word || may_start_idle(slice(found.text, span))
    })
}

/// The match alone, for a construct that lies within a line or two.
pub(crate) fn here(found: &Match<'_>) -> Option<Span> {
    Some(found.start..line_at(found.text, found.end).end)
}

/// For a word whose construct the lexer cannot bound.
pub(crate) fn whole_file(found: &Match<'_>) -> Option<Span> {
    Some(0..found.text.len())
}

/// The match with the arguments that follow its word.
pub(crate) fn with_arguments(found: &Match<'_>) -> Option<Span> {
    let called = found
        .after()
        .trim_start_matches(is_word_char)
        .trim_start()
        .starts_with(['(', '/']);
    if called {
        Some(
            found
                .group('(')
                .map_or(found.to_the_end(), |group| found.start..group.end),
        )
    } else {
        here(found)
    }
}

/// The statement that starts at the match, up to the first line end outside brackets that nothing continues.
pub(crate) fn statement(found: &Match<'_>) -> Span {
    let (mut depth, mut last) = (0_usize, Lexeme::Mark);
    for (lexeme, span) in Lexer::new(found.text, found.start, found.lexis).take(MOST_LEXEMES) {
        let continues = || {
            last == Lexeme::Mark
                || after(found.text, span.end)
                    .trim_start()
                    .starts_with(['.', '?', '/'])
        };
        match lexeme {
            Lexeme::Ambiguous => break,
            Lexeme::Open => depth += 1,
            Lexeme::Close if depth > 0 => depth -= 1,
            Lexeme::Close => return found.start..span.end,
            Lexeme::Mark if depth == 0 && slice(found.text, span.clone()) == ";" => {
                return found.start..span.end;
            }
            Lexeme::LineEnd if depth == 0 && !continues() => return found.start..span.end,
            _ => {}
        }
        if !matches!(lexeme, Lexeme::Comment | Lexeme::LineEnd) {
            last = lexeme;
        }
    }
    found.to_the_end()
}

pub(crate) fn catch_clause(found: &Match<'_>) -> Option<Span> {
    if !found.is_keyword() || found.is_in_line_comment() {
        return None;
    }
    let Some(body) = found.group('{') else {
        return Some(found.to_the_end());
    };
    let code = slice(found.text, body.clone());
    let suspect = may_be_idle(found, body.start + 1)
        || has_word(code, "throw")
        || has_word(code, "reject")
        || code.contains("printStackTrace")
        || names_made_up_data(code);
    suspect.then(|| start_of_try(found)..body.end)
}

/// Where the `try` of the handler at the match starts, if the code is indented as usual. What it guards decides the level.
pub(crate) fn start_of_try(found: &Match<'_>) -> usize {
    let text = found.text;
    let depth = indentation(slice(text, line_at(text, found.start)));
    let is_start = |line: &Span| {
        let line = slice(text, line.clone());
        indentation(line) <= depth && (has_word(line, "try") || has_word(line, "do"))
    };
    let own_line = line_at(text, found.start).start..found.start;
    let mut lines = [own_line].into_iter().chain(lines_above(text, found.start));
    lines
        .by_ref()
        .take(MOST_LEXEMES)
        .find(is_start)
        .map_or(0, |line| line.start)
}

/// `not implemented` and its like, but not `implements` or `implementation`.
fn unfinished_function(found: &Match<'_>) -> Option<Span> {
    let follows = |text: &str| {
        found
            .after()
            .get(..text.len())
            .is_some_and(|next| next.eq_ignore_ascii_case(text))
    };
    let lead = found.before().trim_end_matches([' ', '_']);
    let negated = ["not", "yet", "un", "be"]
        .iter()
        .any(|word| after(lead, lead.len().saturating_sub(word.len())).eq_ignore_ascii_case(word));
    (follows("ed") && negated || follows(" me")).then(|| indented_block(found))?
}

/// The lines around the match that are indented at least as far, with the head above them. A function
/// that is not indented is bounded by blank lines instead.
pub(crate) fn indented_block(found: &Match<'_>) -> Option<Span> {
    let text = found.text;
    let depth = indentation(slice(text, line_at(text, found.start)));
    let bounds = |line: &Span, marks: &[char]| {
        let line = slice(text, line.clone());
        let is_code = !line.trim().is_empty() && !line.trim_start().starts_with(['#', '/', '*']);
        is_code
            && if depth > 0 {
                indentation(line) < depth
            } else {
                line.contains(marks)
            }
    };
    let start = lines_above(text, found.start)
        .take(MOST_LEXEMES)
        .find(|line| bounds(line, &['{', ':']));
    let end = lines_below(text, found.start)
        .take(MOST_LEXEMES)
        .find(|line| bounds(line, &['}', ':']));
    Some(start.map_or(0, |line| line.start)..end.map_or(text.len(), |line| line.end))
}
