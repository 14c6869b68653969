//! Code inside another format: the script blocks of components and the steps of CI files.

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::syntax::Span;
use crate::syntax::language::Language;
use crate::syntax::language::{JAVASCRIPT, SHELL, TYPESCRIPT};
use crate::syntax::words::{after, line_at, slice};

/// Keys whose value is a shell script, or a list of them.
const SCRIPT_KEYS: &[&str] = &[
    "run",
    "script",
    "before_script",
    "after_script",
    "command",
    "commands",
    "bash",
    "install",
];
/// Keys under which `script` and its like are some action's input.
const INPUT_KEYS: &[&str] = &["with", "env", "variables", "inputs"];

/// Code to parse on its own, and where its bytes lie in the file that holds it.
pub(crate) struct Piece {
    pub(crate) language: &'static Language,
    /// Picks among a language's grammars.
    pub(crate) extension: Option<&'static str>,
    pub(crate) text: String,
    /// From each first offset here on, bytes lie from the second on in the host.
    anchors: Vec<(usize, usize)>,
}

impl Piece {
    pub(crate) fn wrapped(
        language: &'static Language,
        before: &str,
        code: &str,
        after: &str,
        at: usize,
    ) -> Self {
        Self {
            language,
            extension: None,
            text: [before, code, after].concat(),
            anchors: vec![(before.len(), at)],
        }
    }

    pub(crate) fn in_host(&self, span: &Span) -> Span {
        let offset = |at: usize| {
            let anchor = self
                .anchors
                .partition_point(|(start, _)| *start <= at)
                .saturating_sub(1);
            self.anchors
                .get(anchor)
                .map_or(at, |(start, host)| host + at.saturating_sub(*start))
        };
        let start = offset(span.start);
        start..if span.is_empty() {
            start
        } else {
            start.max(offset(span.end - 1) + 1)
        }
    }
}

pub(crate) fn script_blocks(text: &str) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while let Some(open) = after(text, at).find('<').map(|offset| at + offset) {
        let rest = after(text, open);
        at = open + 1;
        if rest.starts_with("<!--") {
            at = rest.find("-->").map_or(at, |end| open + end);
        } else if rest
            .strip_prefix("<script")
            .is_some_and(|rest| rest.starts_with(|c: char| c == '>' || c.is_whitespace()))
        {
            let start = open + tag_length(rest);
            at = after(text, start)
                .find("</script")
                .map_or(text.len(), |length| start + length);
            let tag: String = slice(text, open..start)
                .chars()
                .filter(|c| !matches!(c, '"' | '\'' | ' '))
                .collect();
            let (language, extension) = match () {
                () if tag.contains("lang=tsx") => (&TYPESCRIPT, Some("tsx")),
                () if tag.contains("lang=ts") || tag.contains("typescript") => (&TYPESCRIPT, None),
                () => (&JAVASCRIPT, None),
            };
            pieces.push(Piece {
                extension,
                ..Piece::wrapped(language, "", slice(text, start..at), "", start)
            });
        }
    }
    pieces
}

/// An attribute such as `generic="T extends A<B>"` may hold a `>`.
fn tag_length(tag: &str) -> usize {
    let mut quote = None;
    let end = tag.find(|c| {
        match quote {
            Some(open) if open == c => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            _ => {}
        }
        c == '>' && quote.is_none()
    });
    end.map_or(tag.len(), |end| end + 1)
}

/// The scripts of a CI file. From a YAML error on, each remaining line is taken for one, so nothing is hidden.
pub(crate) fn pipeline_steps(text: &str) -> Vec<Piece> {
    let line_starts: Vec<usize> = std::iter::once(0)
        .chain(text.match_indices('\n').map(|(feed, _)| feed + 1))
        .collect();
    let offset = |line: usize, column: usize| {
        let start = line_starts
            .get(line.saturating_sub(1))
            .copied()
            .unwrap_or(text.len());
        after(text, start)
            .char_indices()
            .nth(column)
            .map_or(text.len(), |(length, _)| start + length)
    };
    let (mut pieces, mut open, mut read) = (Vec::new(), Vec::<Collection>::new(), 0);
    for event in Parser::new_from_str(text) {
        let Ok((event, span)) = event else {
            pieces.extend(loose_lines(text, read));
            break;
        };
        let in_script = open.last().is_some_and(Collection::wants_script);
        match event {
            Event::MappingStart(..) => {
                let is_input = open.last().is_some_and(|outer| {
                    outer
                        .key
                        .as_deref()
                        .is_some_and(|key| INPUT_KEYS.contains(&key))
                });
                open.push(Collection {
                    is_map: true,
                    is_script: false,
                    is_input,
                    key: None,
                });
                continue;
            }
            Event::SequenceStart(anchor, _) => {
                let is_template = anchor > 0
                    && open.last().is_some_and(|outer| {
                        outer.key.as_deref().is_some_and(|key| key.starts_with('.'))
                    });
                open.push(Collection {
                    is_map: false,
                    is_script: in_script || is_template,
                    is_input: false,
                    key: None,
                });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.truncate(open.len().saturating_sub(1)),
            Event::Scalar(value, style, ..) => {
                if let Some(map) = open
                    .last_mut()
                    .filter(|outer| outer.is_map && outer.key.is_none())
                {
                    map.key = Some(value.into_owned());
                    continue;
                }
                if in_script {
                    let quoted =
                        matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
                    read = offset(span.end.line(), span.end.col());
                    pieces.push(step(
                        &value,
                        text,
                        offset(span.start.line(), span.start.col()) + usize::from(quoted)..read,
                    ));
                }
            }
            Event::Alias(_) => {}
            _ => continue,
        }
        if let Some(outer) = open.last_mut() {
            outer.key = None;
        }
    }
    pieces
}

/// A map or list that has not ended yet.
struct Collection {
    is_map: bool,
    is_script: bool,
    is_input: bool,
    /// The key whose value comes next.
    key: Option<String>,
}

impl Collection {
    fn wants_script(&self) -> bool {
        self.is_script
            || !self.is_input
                && self
                    .key
                    .as_deref()
                    .is_some_and(|key| SCRIPT_KEYS.contains(&key))
    }
}

/// YAML changes the space between a script's words and seldom the words, so each is looked up in turn.
fn step(script: &str, host: &str, written: Span) -> Piece {
    let (mut anchors, mut at, mut script_at) = (vec![(0, written.start)], written.start, 0);
    for word in script.split_inclusive(char::is_whitespace) {
        let near = slice(
            host,
            at..host.floor_char_boundary(written.end.min(at + word.len() + 400)),
        );
        if let Some(found) = near
            .find(word.trim_end())
            .filter(|_| !word.trim_end().is_empty())
        {
            anchors.push((script_at, at + found));
            at += found + word.trim_end().len();
        }
        script_at += word.len();
    }
    Piece {
        language: &SHELL,
        extension: None,
        text: without_expressions(script),
        anchors,
    }
}

/// The runner replaces `${{ a || true }}` before any shell sees it.
fn without_expressions(script: &str) -> String {
    let mut parts = script.split("${{");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let length = part.find("}}").map_or(0, |end| end + 2);
        plain.push_str(&"x".repeat(length + 3));
        plain.push_str(after(part, length));
    }
    plain
}

fn loose_lines(text: &str, from: usize) -> impl Iterator<Item = Piece> {
    let mut lines: Vec<Span> = after(text, from)
        .match_indices("||")
        .map(|(at, _)| line_at(text, from + at))
        .take(10_000)
        .collect();
    lines.dedup();
    lines
        .into_iter()
        .map(|line| step(slice(text, line.clone()), text, line))
}
