//! YAML as a data tree, with anchors, aliases and merge keys resolved within a budget.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::node::{MAX_COPIED, Node, Style, Value, check_depth};
use crate::syntax::words::slice;

/// The documents of a stream. A block scalar is placed at its first line of content.
pub(crate) fn parse(text: &str) -> Result<Vec<Node>> {
    let parsed = parse_indenting(text, |_| false);
    // YAML wants a closing bracket indented below its key, but the tools that read these files do not.
    if parsed.is_err() && text.lines().any(starts_with_closer) {
        return parse_indenting(text, starts_with_closer);
    }
    parsed
}

pub(super) fn last_document(text: &str) -> Result<Node> {
    Ok(parse(text)?.pop().unwrap_or_else(|| Node::scalar(1, "")))
}

fn starts_with_closer(line: &str) -> bool {
    line.trim_start().starts_with([']', '}'])
}

/// Parses with two more spaces before some lines. Spans are still those of `text`.
fn parse_indenting(text: &str, needs_indent: fn(&str) -> bool) -> Result<Vec<Node>> {
    // The parser counts characters, so `offsets` holds each one's byte in `text`.
    let (mut given, mut offsets, mut at) = (String::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if needs_indent(line) {
            given += "  ";
            offsets.extend([at, at]);
        }
        given += line;
        offsets.extend(line.char_indices().map(|(offset, _)| at + offset));
        at += line.len();
    }
    let mut builder = Builder::default();
    let mut parser = Parser::new_from_str(&given);
    while let Some(next) = parser.next_event() {
        let (event, span) = next.context("not valid YAML")?;
        let [start, end] = [span.start, span.end]
            .map(|marker| offsets.get(marker.index()).copied().unwrap_or(text.len()));
        let line = span.start.line();
        let mut token = Node::scalar(line, "");
        token.span = start..end;
        if slice(text, start..end).starts_with(['[', '{']) {
            token.style = Style::Bracketed;
        }
        builder
            .take(event, token)
            .with_context(|| format!("line {line}"))?;
    }
    Ok(builder.documents)
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<OpenCollection>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

/// A list or map that has not ended yet. A map's keys and values alternate in `children`.
struct OpenCollection {
    start: Node,
    anchor: usize,
    children: Vec<Node>,
}

impl Builder {
    /// `token` is an empty node at the event's place.
    fn take(&mut self, event: Event<'_>, token: Node) -> Result<()> {
        match event {
            Event::Scalar(text, style, anchor, _) => {
                self.finish(scalar(&text, style, token), anchor)
            }
            Event::Alias(anchor) => {
                let original = self.anchors.get(&anchor);
                let copy = Node {
                    span: token.span,
                    style: Style::Alias,
                    ..original
                        .context("an alias refers to the value that holds it")?
                        .clone()
                };
                self.charge(&copy)?;
                self.finish(copy, 0)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                check_depth(self.open.len())?;
                self.open.push(OpenCollection {
                    start: token,
                    anchor,
                    children: Vec::new(),
                });
                Ok(())
            }
            Event::SequenceEnd => self.close(Value::List, token.span.start),
            Event::MappingEnd => self.close(mapping, token.span.start),
            _ => Ok(()),
        }
    }

    fn close(&mut self, build: fn(Vec<Node>) -> Value, at: usize) -> Result<()> {
        let open = self.open.pop();
        let open = open.context("a collection ends before it starts")?;
        let mut node = open.start;
        node.span.end = at + usize::from(node.style == Style::Bracketed);
        node.value = build(open.children);
        self.finish(node, open.anchor)
    }

    fn finish(&mut self, node: Node, anchor: usize) -> Result<()> {
        if anchor != 0 {
            self.charge(&node)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.documents.push(node),
        }
        Ok(())
    }

    fn charge(&mut self, copy: &Node) -> Result<()> {
        let (size, depth) = copy.measure();
        self.copied += size;
        ensure!(
            self.copied <= MAX_COPIED,
            "aliases expand to more than {} MiB",
            MAX_COPIED >> 20
        );
        check_depth((self.open.len() + depth).saturating_sub(2))
    }
}

fn scalar(text: &str, style: ScalarStyle, mut node: Node) -> Node {
    node.style = match style {
        ScalarStyle::Plain => Style::Plain,
        ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => Style::Quoted,
        ScalarStyle::Literal | ScalarStyle::Folded => Style::Block,
    };
    node.line += usize::from(node.style == Style::Block);
    let is_null = node.style == Style::Plain && matches!(text, "~" | "null");
    if !is_null {
        node.value = Value::Text(text.to_owned());
    }
    node
}

/// A map's own keys beat merged ones, and an earlier merged map beats a later one.
fn mapping(children: Vec<Node>) -> Value {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let name = key.text().unwrap_or_default().to_owned();
        if name == "<<" {
            let maps = value.flattened().into_iter().rev();
            merged.extend(maps.flat_map(Node::entries).cloned());
        } else {
            value.key_span = key.span;
            own.push((name, value));
        }
    }
    merged.append(&mut own);
    Value::map(merged)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn merge_keys_yield_to_own_keys_and_to_earlier_maps() {
        let documents =
            parse("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 3\n  <<: [*a, *b]\n").unwrap();
        let values = ["c.x", "c.y", "c.z"].map(|path| documents[0].texts(path));
        assert_eq!(values, [["3"], ["1"], ["2"]]);
    }

    #[test]
    fn a_block_scalar_starts_at_its_content() {
        let documents = parse("a: 1\nrun: |\n  one\n  two\n").unwrap();
        let run = documents[0].get("run").unwrap();
        assert_eq!((run.line, run.text()), (3, Some("one\ntwo\n")));
    }

    #[test]
    fn a_closing_bracket_may_stand_under_its_key() {
        assert_eq!(
            parse("a:\n  b: [\n    x,\n  ]\n").unwrap()[0].texts("a.b"),
            ["x"]
        );
    }

    #[test]
    fn bombs_are_named_errors() {
        let levels = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        let wide = format!("a0: &a0 [x]\n{}", levels.collect::<String>());
        let chain = (1..200).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1));
        let tall = format!("a0: &a0 [x]\n{}", chain.collect::<String>());
        let cases = [
            (wide, "aliases expand"),
            (tall, "nest"),
            ("- ".repeat(50_000), "nest"),
            ("&a [*a]".into(), "alias"),
        ];
        for (text, cause) in cases {
            let error = format!("{:#}", parse(&text).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
