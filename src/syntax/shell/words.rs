//! Turns a node of the shell grammar into the words that the shell would pass on.

use std::cell::Cell;
use std::collections::HashMap;

use tree_sitter::Node;

use crate::syntax::tree::text_of;

/// The longest value kept for a variable: `A=$A$A`, repeated, must not fill the memory.
const LONGEST_VALUE: usize = 4096;
const MOST_EXPANDED_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Default)]
pub(super) struct Variables {
    values: HashMap<String, String>,
    expanded_bytes: Cell<usize>,
}

impl Variables {
    pub(super) fn set(&mut self, name: &str, value: &str) {
        self.values
            .insert(name.to_owned(), value.chars().take(LONGEST_VALUE).collect());
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// Whether expanding has stopped for sheer size, so that the words are not to be trusted.
    pub(super) fn overflowed(&self) -> bool {
        self.expanded_bytes.get() > MOST_EXPANDED_BYTES
    }

    /// An unquoted expansion may be several words.
    pub(super) fn words(&self, node: Node, source: &str) -> Vec<String> {
        let word = self.word(node, source);
        match node.kind() {
            "simple_expansion" | "expansion" | "command_substitution" => {
                word.split_whitespace().map(str::to_owned).collect()
            }
            "concatenation" => expand_braces(word),
            _ => vec![word],
        }
    }

    /// What cannot be known without running anything stays as it was written.
    pub(super) fn word(&self, node: Node, source: &str) -> String {
        let text = text_of(node, source);
        match node.kind() {
            "concatenation" | "translated_string" => children(node)
                .into_iter()
                .map(|part| self.word(part, source))
                .collect(),
            "array" => {
                let items = children(node).into_iter().filter(Node::is_named);
                items
                    .map(|item| self.word(item, source))
                    .collect::<Vec<_>>()
                    .join(" ")
            }
            "string" => self.double_quoted(node, source),
            "raw_string" => unwrap(text, "'", "'").to_owned(),
            "ansi_c_string" => ansi_c(unwrap(text, "$'", "'")),
            "simple_expansion" | "expansion" => self.expand(text),
            "command_substitution" => known_output(text).unwrap_or_else(|| "$(…)".to_owned()),
            _ => unescape(text, |_| true),
        }
    }

    fn double_quoted(&self, node: Node, source: &str) -> String {
        let literal = |from, to| {
            unescape(source.get(from..to).unwrap_or_default(), |c| {
                "$`\"\\".contains(c)
            })
        };
        let mut word = String::new();
        let mut from = node.start_byte() + 1;
        for part in children(node)
            .into_iter()
            .filter(|part| part.is_named() && part.kind() != "string_content")
        {
            // The grammar counts the blanks before an expansion as part of it.
            let blanks = text_of(part, source).find(['$', '`']).unwrap_or(0);
            word += &literal(from, part.start_byte() + blanks);
            word += &self.word(part, source);
            from = part.end_byte();
        }
        word + &literal(from, node.end_byte().saturating_sub(1))
    }

    fn expand(&self, text: &str) -> String {
        let inside = unwrap(text.trim_start().trim_start_matches('$'), "{", "}");
        let (name, default) = inside
            .split_once(":-")
            .map_or((inside, None), |(name, default)| (name, Some(default)));
        let usual = (name == "GIT_DIR").then_some(".git");
        match self.get(name.trim_end_matches("[@]")).or(default).or(usual) {
            Some(value) if !self.overflowed() => {
                self.expanded_bytes.update(|bytes| bytes + value.len());
                value.to_owned()
            }
            _ => format!("${name}"),
        }
    }
}

/// All children, with operators and keywords.
pub(super) fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn unwrap<'a>(text: &'a str, open: &str, close: &str) -> &'a str {
    text.strip_prefix(open)
        .and_then(|rest| rest.strip_suffix(close))
        .unwrap_or(text)
}

fn unescape(text: &str, is_escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::new();
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let escaped = characters.next_if(|next| c == '\\' && is_escapable(*next));
        plain.push(escaped.unwrap_or(c));
    }
    plain
}

/// The escapes of `$'…'` that can spell a flag or part two commands.
fn ansi_c(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, radix, most) = match piece.split_at_checked(1) {
            Some(("x", digits)) => (digits, 16, 2),
            Some(("u", digits)) => (digits, 16, 4),
            Some(("n", rest)) => {
                plain.extend(["\n", rest]);
                continue;
            }
            _ => (piece, 8, 3),
        };
        let values: Vec<u32> = digits
            .chars()
            .take(most)
            .map_while(|c| c.to_digit(radix))
            .collect();
        plain.extend(
            values
                .iter()
                .copied()
                .reduce(|sum, digit| sum * radix + digit)
                .and_then(char::from_u32),
        );
        plain += digits.get(values.len()..).unwrap_or_default();
    }
    plain
}

/// One group of `{a,b}`.
fn expand_braces(word: String) -> Vec<String> {
    const MOST: usize = 64;
    let group = word
        .split_once('{')
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match group {
        Some((before, (choices, after))) if choices.contains(',') => choices
            .splitn(MOST, ',')
            .map(|choice| format!("{before}{choice}{after}"))
            .collect(),
        _ => vec![word],
    }
}

/// The output of the few substitutions that people use to name a program or git's folders.
fn known_output(substitution: &str) -> Option<String> {
    let words = shlex::split(unwrap(
        unwrap(substitution.trim_start(), "$(", ")"),
        "`",
        "`",
    ))?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    Some(match words.as_slice() {
        ["echo" | "printf", "--" | "%s", rest @ ..]
        | ["echo" | "which", rest @ ..]
        | ["command", "-v", rest @ ..] => rest.join(" "),
        ["pwd"] | ["git", "rev-parse", "--show-toplevel"] => ".".to_owned(),
        ["git", "rev-parse", .., "--git-path", path] => format!(".git/{path}"),
        [
            "git",
            "rev-parse",
            ..,
            "--git-dir" | "--git-common-dir" | "--absolute-git-dir",
        ] => ".git".to_owned(),
        ["git", "config", .., key] if key.eq_ignore_ascii_case("core.hooksPath") => {
            ".git/hooks".to_owned()
        }
        _ => return None,
    })
}
