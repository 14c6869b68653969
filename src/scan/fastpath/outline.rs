//! A file's functions and classes, found without parsing.

use super::lexer::{Lexeme, Lexer, Lexis};
use crate::syntax::Span;
use crate::syntax::words::slice;

/// Lists units in the order of their starts. It leaves out those that it is not sure of.
pub(crate) type Outliner = fn(&str, &Lexis) -> Vec<Unit>;

/// A function, a class or a statement outside any function.
#[derive(Clone, Debug)]
pub(crate) struct Unit {
    pub(crate) span: Span,
    /// The part that the file still parses without.
    pub(crate) hole: Span,
    /// For one that holds other units, the text that opens it.
    pub(crate) head: Option<Span>,
    /// Empty for a statement.
    pub(crate) name: Span,
}

const FUNCTIONS: &[&str] = &["func", "fn", "fun", "function"];
const CONTAINERS: &[&str] = &[
    "class",
    "enum",
    "extension",
    "impl",
    "interface",
    "mod",
    "namespace",
    "object",
    "record",
    "struct",
    "trait",
];
const CONTROLS: &[&str] = &[
    "catch", "do", "else", "finally", "for", "foreach", "guard", "if", "lock", "match", "new",
    "switch", "try", "using", "when", "while",
];

/// What the words before a `{` have shown it to open.
#[derive(Clone, Copy, Default, PartialEq)]
enum Opens {
    #[default]
    Unknown,
    /// There were parentheses or an arrow, and no keyword.
    Method,
    Function,
    Container,
    Control,
}

/// The text between the end of one declaration and the next `{`.
#[derive(Default)]
struct Head {
    start: usize,
    opens: Opens,
    name: Option<Span>,
    last_word: Span,
    /// Whether a line has ended since the keyword, so that another declaration may have begun.
    is_past_keyword: bool,
}

impl Head {
    fn word(&mut self, word: &str, span: Span) {
        let is_open = matches!(self.opens, Opens::Unknown | Opens::Method) || self.is_past_keyword;
        let opens = if FUNCTIONS.contains(&word) {
            Opens::Function
        } else if is_open && CONTAINERS.contains(&word) {
            Opens::Container
        } else if is_open && CONTROLS.contains(&word) {
            Opens::Control
        } else {
            self.last_word = span;
            return;
        };
        *self = Self {
            start: self.start,
            opens,
            ..Self::default()
        };
    }

    fn parameters(&mut self) {
        if self.opens == Opens::Unknown {
            self.opens = Opens::Method;
        }
        // A method's name is the last, after its annotations; a function's is the first, before its results.
        if !self.last_word.is_empty() && (self.opens == Opens::Method || self.name.is_none()) {
            self.name = Some(self.last_word.clone());
        }
    }
}

/// The outliner for languages whose blocks are in braces. A function's hole is the inside of its body.
pub(crate) fn braces(text: &str, lexis: &Lexis) -> Vec<Unit> {
    let (mut units, mut containers, mut head) = (Vec::<Unit>::new(), Vec::new(), Head::default());
    let mut lexer = Lexer::new(text, 0, lexis);
    while let Some((lexeme, span)) = lexer.next() {
        let token = slice(text, span.clone());
        let mut end = span.end;
        match (lexeme, token) {
            (Lexeme::Open, "{") if head.opens == Opens::Container => {
                containers.push(units.len());
                units.push(Unit {
                    span: head.start..text.len(),
                    hole: 0..0,
                    head: Some(head.start..end),
                    name: 0..0,
                });
            }
            (Lexeme::Open, _) => {
                let Some(close) = lexer.skip_group() else {
                    break;
                };
                if token == "(" {
                    head.parameters();
                }
                if token != "{" {
                    continue;
                }
                if matches!(head.opens, Opens::Method | Opens::Function) {
                    units.push(Unit {
                        span: head.start..close.end,
                        hole: end..close.start,
                        head: None,
                        name: head.name.unwrap_or_default(),
                    });
                }
                end = close.end;
            }
            (Lexeme::Close, "}") => match containers.pop().and_then(|at| units.get_mut(at)) {
                Some(container) => container.span.end = end,
                None => break,
            },
            (Lexeme::Close | Lexeme::Ambiguous, _) => break,
            (Lexeme::Mark, ";") => {}
            _ => {
                head.is_past_keyword |= lexeme == Lexeme::LineEnd;
                if lexeme == Lexeme::Word {
                    head.word(token, span);
                }
                continue;
            }
        }
        head = Head {
            start: end,
            ..Head::default()
        };
    }
    units
}

#[cfg(test)]
mod tests {
    use super::*;

    fn functions(text: &str) -> Vec<(&str, &str)> {
        let units = braces(text, &Lexis::C_LIKE)
            .into_iter()
            .filter(|unit| unit.head.is_none());
        units
            .map(|unit| (slice(text, unit.name), slice(text, unit.hole)))
            .collect()
    }

    #[test]
    fn functions_are_found_inside_types_and_not_inside_functions() {
        let text = "impl A for B { fn a() -> impl C { fn b() {1} } } func (r *T) c() (int) {2}
            class D(val x: X) { @Get(\"}\") void d() {3} } try { e() {4} } catch (e) {5} x = {6}";
        assert_eq!(
            functions(text),
            [("a", " fn b() {1} "), ("c", "2"), ("d", "3")]
        );
    }

    #[test]
    fn nothing_is_listed_after_text_that_the_lexer_cannot_follow() {
        assert_eq!(
            functions("void a() {1} void b() { \"open\n } void c() {2}"),
            [("a", "1")]
        );
    }
}
