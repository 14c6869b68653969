//! A rough lexer that knows only comments, strings and brackets, and says so when it meets something else.

use crate::syntax::Span;
use crate::syntax::words::{after, before, slice};

/// The comments and strings of a language.
pub(crate) struct Lexis {
    pub(crate) line_comments: &'static [&'static str],
    /// Block comments and strings. A longer opener goes before one that it starts with.
    pub(crate) enclosures: &'static [Enclosure],
    /// Code that may start a token which this lexer cannot follow, such as a raw string.
    pub(crate) ambiguous: &'static [&'static str],
    /// Pairs of texts: in a file that holds the first, a change that holds the second may end such a token.
    pub(crate) ambiguous_ends: &'static [(&'static str, &'static str)],
    /// Given the text before a string and the string, whether it may really end elsewhere.
    pub(crate) may_run_on: fn(&str, &str) -> bool,
    /// Whether `/` may start a regular expression.
    pub(crate) regex_literals: bool,
    /// Whether here-documents and the like make the lexer useless for judging a change.
    pub(crate) opaque: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Enclosure {
    pub(crate) open: &'static str,
    pub(crate) close: &'static str,
    pub(crate) form: Form,
    pub(crate) escapes: bool,
    /// What starts code inside it.
    pub(crate) interpolation: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Comment,
    OneLine,
    ManyLines,
    /// One character; otherwise the opener is a mark, as in a lifetime or a digit separator.
    Character,
}

impl Enclosure {
    pub(crate) const BLOCK_COMMENT: Self = Self::comment("/*", "*/");
    pub(crate) const DOUBLE: Self = Self::string("\"", Form::OneLine);
    pub(crate) const SINGLE: Self = Self::string("'", Form::OneLine);
    pub(crate) const CHARACTER: Self = Self::string("'", Form::Character);
    pub(crate) const TRIPLE: Self = Self::string("\"\"\"", Form::ManyLines);

    pub(crate) const fn comment(open: &'static str, close: &'static str) -> Self {
        Self {
            open,
            close,
            form: Form::Comment,
            escapes: false,
            interpolation: None,
        }
    }

    pub(crate) const fn string(quote: &'static str, form: Form) -> Self {
        Self {
            open: quote,
            close: quote,
            form,
            escapes: true,
            interpolation: None,
        }
    }

    pub(crate) const fn raw(self) -> Self {
        Self {
            escapes: false,
            ..self
        }
    }

    pub(crate) const fn interpolating(self, opener: &'static str) -> Self {
        Self {
            interpolation: Some(opener),
            ..self
        }
    }
}

impl Lexis {
    pub(crate) const C_LIKE: Self = Self {
        line_comments: &["//"],
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::DOUBLE,
            Enclosure::CHARACTER,
        ],
        ambiguous: &[],
        ambiguous_ends: &[],
        may_run_on: |_, _| false,
        regex_literals: false,
        opaque: false,
    };
    pub(crate) const HASH: Self = Self {
        line_comments: &["#"],
        enclosures: &[Enclosure::DOUBLE, Enclosure::SINGLE],
        ..Self::C_LIKE
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lexeme {
    Word,
    Text,
    Comment,
    Open,
    Close,
    Mark,
    LineEnd,
    /// What follows may be misread.
    Ambiguous,
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    lexis: &'a Lexis,
    /// The bytes that start no comment, string, bracket, line end or ambiguous token.
    inert: [bool; 256],
    /// The comment or string that the text starts in or, once it is used up, ends in.
    pub(crate) inside: Option<&'static Enclosure>,
    /// Whether a `\` carries a one-line string on to the next line. Only a lexer that starts at the top can follow that.
    pub(crate) joins_lines: bool,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, at: usize, lexis: &'a Lexis) -> Self {
        let mut inert = [true; 256];
        let openers = lexis.enclosures.iter().map(|enclosure| &enclosure.open);
        let firsts = openers
            .chain(lexis.line_comments)
            .chain(lexis.ambiguous)
            .filter_map(|opener| opener.bytes().next());
        for byte in firsts.chain(*b"()[]{}\\/\n") {
            inert[usize::from(byte)] = false;
        }
        Self {
            text,
            at,
            lexis,
            inert,
            inside: None,
            joins_lines: false,
        }
    }

    /// Moves past the bracket that closes the one just read, and returns it; `None` when that is unsure.
    pub(crate) fn skip_group(&mut self) -> Option<Span> {
        let mut depth = 0_usize;
        loop {
            self.skip_inert();
            match self.next()? {
                (Lexeme::Ambiguous, span) if slice(self.text, span.clone()) != "\\" => return None,
                (Lexeme::Open, _) => depth += 1,
                (Lexeme::Close, span) if depth == 0 => return Some(span),
                (Lexeme::Close, _) => depth -= 1,
                _ => {}
            }
        }
    }

    /// Moves past words and marks on this line, for a caller that has no use for them.
    pub(crate) fn skip_inert(&mut self) {
        let rest = self.rest();
        self.at += rest
            .iter()
            .position(|&byte| !self.inert[usize::from(byte)])
            .unwrap_or(rest.len());
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline]
    fn sees(&self, prefix: &str) -> bool {
        let rest = self.rest();
        rest.first() == prefix.as_bytes().first()
            && (prefix.len() == 1 || rest.starts_with(prefix.as_bytes()))
    }

    fn rest_of_line(&self) -> &'a [u8] {
        let rest = self.rest();
        rest.split_at(memchr::memchr(b'\n', rest).unwrap_or(rest.len()))
            .0
    }

    /// A comment, a string or an ambiguous token that starts here.
    fn special(&mut self) -> Option<Lexeme> {
        let lexis = self.lexis;
        if lexis.ambiguous.iter().any(|marker| self.sees(marker)) {
            self.at += 1;
            return Some(Lexeme::Ambiguous);
        }
        if let Some(enclosure) = lexis
            .enclosures
            .iter()
            .find(|enclosure| self.opens(enclosure))
        {
            let start = self.at;
            self.at += enclosure.open.len();
            let lexeme = self.enclosed(enclosure);
            let may_run_on =
                (lexis.may_run_on)(before(self.text, start), slice(self.text, start..self.at));
            return Some(if may_run_on {
                Lexeme::Ambiguous
            } else {
                lexeme
            });
        }
        lexis
            .line_comments
            .iter()
            .any(|opener| self.sees(opener))
            .then(|| {
                self.at += self.rest_of_line().len();
                Lexeme::Comment
            })
    }

    fn code(&mut self, first: u8) -> Lexeme {
        let lexis = self.lexis;
        if !self.inert[usize::from(first)]
            && let Some(lexeme) = self.special()
        {
            return lexeme;
        }
        let word = self
            .rest()
            .iter()
            .take_while(|&&byte| !byte.is_ascii() || byte.is_ascii_alphanumeric() || byte == b'_')
            .count();
        self.at += word.max(1);
        match first {
            _ if word > 0 => Lexeme::Word,
            b'(' | b'[' | b'{' => Lexeme::Open,
            b')' | b']' | b'}' => Lexeme::Close,
            b'\n' => Lexeme::LineEnd,
            b'\\' if self.sees("\n") || self.sees("\r\n") => Lexeme::Ambiguous,
            b'/' if lexis.regex_literals && self.rest_of_line().contains(&b'/') => {
                Lexeme::Ambiguous
            }
            _ => Lexeme::Mark,
        }
    }

    fn opens(&self, enclosure: &Enclosure) -> bool {
        let is_character = || {
            let mut inner = after(self.text, self.at + 1).chars();
            inner.next() == Some('\\') || inner.next() == Some('\'')
        };
        self.sees(enclosure.open) && (enclosure.form != Form::Character || is_character())
    }

    fn enclosed(&mut self, enclosure: &'static Enclosure) -> Lexeme {
        let mut lexeme = if enclosure.form == Form::Comment {
            Lexeme::Comment
        } else {
            Lexeme::Text
        };
        let one_line = matches!(enclosure.form, Form::OneLine | Form::Character);
        let first = |mark: &str| mark.bytes().next().unwrap_or(b'\\');
        let inner = if enclosure.form == Form::Comment {
            enclosure.open
        } else {
            enclosure.interpolation.unwrap_or_default()
        };
        let (close, inner) = (first(enclosure.close), first(inner));
        loop {
            let is_plain =
                |&&byte: &&u8| byte != close && byte != inner && byte != b'\\' && byte != b'\n';
            self.at += self.rest().iter().take_while(is_plain).count();
            let Some(&byte) = self.rest().first() else {
                break;
            };
            if self.sees(enclosure.close) {
                self.at += enclosure.close.len();
                return lexeme;
            }
            let is_cut = self.sees("\\\r") || self.sees("\\\n") && !self.joins_lines;
            if one_line && (byte == b'\n' || is_cut) {
                return Lexeme::Ambiguous;
            }
            if enclosure.form == Form::Comment && self.sees(enclosure.open)
                || self.hides_code(enclosure)
            {
                lexeme = Lexeme::Ambiguous;
            }
            self.at = self.text.len().min(
                self.at
                    + if enclosure.escapes && byte == b'\\' {
                        2
                    } else {
                        1
                    },
            );
        }
        self.inside = Some(enclosure);
        lexeme
    }

    /// Whether an interpolation starts here that is more than a plain expression on one line.
    fn hides_code(&self, enclosure: &Enclosure) -> bool {
        enclosure
            .interpolation
            .filter(|opener| self.sees(opener))
            .is_some_and(|opener| {
                let (open, close) = if opener.ends_with('(') {
                    (b'(', b')')
                } else {
                    (b'{', b'}')
                };
                let mut inner = self.rest().iter().skip(opener.len());
                inner.find(|&&byte| byte == open || byte == close || b"\"'`/\n".contains(&byte))
                    != Some(&close)
            })
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Lexeme, Span);

    fn next(&mut self) -> Option<Self::Item> {
        if self.inside.is_none() {
            self.at += self
                .rest()
                .iter()
                .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'))
                .count();
        }
        let (start, first) = (self.at, *self.rest().first()?);
        let lexeme = match self.inside.take() {
            Some(enclosure) => self.enclosed(enclosure),
            None => self.code(first),
        };
        Some((lexeme, start..self.at))
    }
}
