//! A node as a flat list of tokens, so that one test serves every grammar.

use tree_sitter::Node;

use super::tree::{is_comment, is_string, text_of, visit};
use super::words::is_word_char;

/// No construct that the rules know is longer; the cap keeps nested ones from costing their square.
const MOST_TOKENS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Word,
    Mark,
    /// A whole string literal with nothing interpolated.
    Text,
    /// A whole string literal with code in it.
    Template,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub(crate) text: &'t str,
    pub(crate) class: Class,
}

impl Token<'_> {
    pub(crate) fn is_string(&self) -> bool {
        matches!(self.class, Class::Text | Class::Template)
    }
}

/// The leaves of `node`, without comments and semicolons.
pub(crate) fn tokens<'t>(node: Node<'_>, source: &'t str) -> Vec<Token<'t>> {
    let mut found = Vec::new();
    visit(node, |node| {
        if found.len() >= MOST_TOKENS || is_comment(node) {
            return false;
        }
        let text = text_of(node, source);
        let class = if is_string(node) {
            if interpolates(node) {
                Class::Template
            } else {
                Class::Text
            }
        } else if node.child_count() > 0 && node.kind() != "variable_name" {
            return true;
        } else if text.starts_with(|c| is_word_char(c) || c == '$') {
            Class::Word
        } else {
            Class::Mark
        };
        if !matches!(text.trim(), "" | ";") {
            found.push(Token { text, class });
        }
        false
    });
    found
}

fn interpolates(string: Node<'_>) -> bool {
    let mut found = false;
    visit(string, |node| {
        let kind = node.kind();
        found |= kind.starts_with("interpolat")
            || kind.ends_with("substitution")
            || kind == "variable_name";
        !found
    });
    found
}

pub(crate) fn texts<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    tokens.iter().map(|token| token.text).collect()
}

/// The dotted name that `tokens` start with, whatever joins its parts: `std::cerr` is `["std", "cerr"]`.
pub(crate) fn leading_path<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    let (mut path, mut joined) = (Vec::new(), true);
    for token in tokens {
        match token.class {
            Class::Word if joined => {
                path.push(token.text);
                joined = false;
            }
            Class::Mark if matches!(token.text, "." | "::" | "->" | "?." | "\\") => joined = true,
            _ => break,
        }
    }
    path
}
