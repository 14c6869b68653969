//! Text searches for the places that may hold a construct, so that the rest need not be parsed.

use super::lexer::{Lexeme, Lexer, Lexis};
use crate::syntax::Span;
use crate::syntax::words::{after, before, is_word_char, line_at, slice};

/// A construct longer than this is taken to run to the end of the file.
pub(crate) const MOST_LEXEMES: usize = 4_000;

/// A text search for the places that may hold a construct.
pub(crate) struct Probe {
    /// Lower case; matched in any case.
    pub(crate) needle: &'static str,
    /// The text that decides what the match is, or `None` when it is plainly nothing. The match may be
    /// taken for code: in a string or a comment it is nothing anyway.
    pub(crate) zone: fn(&Match<'_>) -> Option<Span>,
}

/// One place where a probe's needle was found.
pub(crate) struct Match<'a> {
    pub(crate) text: &'a str,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) lexis: &'a Lexis,
}

impl Match<'_> {
    pub(crate) fn before(&self) -> &str {
        before(self.text, self.start)
    }

    pub(crate) fn after(&self) -> &str {
        after(self.text, self.end)
    }

    pub(crate) fn starts_word(&self) -> bool {
        !self.before().ends_with(is_word_char)
    }

    /// Whether the match is a whole word, in lower case.
    pub(crate) fn is_keyword(&self) -> bool {
        self.starts_word()
            && !self.after().starts_with(is_word_char)
            && !slice(self.text, self.start..self.end).contains(char::is_uppercase)
    }

    pub(crate) fn to_the_end(&self) -> Span {
        self.start..self.text.len()
    }

    /// The first group after the match that opens with `opener`, brackets included; `None` when the lexer
    /// cannot tell.
    pub(crate) fn group(&self, opener: char) -> Option<Span> {
        let (mut depth, mut start) = (0_usize, None);
        for (lexeme, span) in Lexer::new(self.text, self.end, self.lexis).take(MOST_LEXEMES) {
            match lexeme {
                Lexeme::Ambiguous => return None,
                Lexeme::Open => {
                    if depth == 0 && slice(self.text, span.clone()).starts_with(opener) {
                        start = Some(span.start);
                    }
                    depth += 1;
                }
                Lexeme::Close => {
                    depth = depth.checked_sub(1)?;
                    if let Some(start) = start.filter(|_| depth == 0) {
                        return Some(start..span.end);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Whether the match follows a comment's opener or stands in a string on its line. Either way it is not code.
    pub(crate) fn is_in_line_comment(&self) -> bool {
        let line = slice(self.text, line_at(self.text, self.start).start..self.start).trim_start();
        self.lexis
            .line_comments
            .iter()
            .any(|opener| line.starts_with(opener))
            && !line.contains(['"', '\'', '`', '{', '*', '?', '<'])
    }
}
