//! YAML as a document tree, with anchors, aliases and merge keys resolved within a budget.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::node::{MAX_COPIED, MAX_DEPTH, Node, Value};

/// The documents of a stream. A block scalar is placed at its first line of content.
pub(crate) fn parse(text: &str) -> Result<Vec<Node>> {
    parse_strictly(text).or_else(|error| {
        with_closers_indented(text).map_or(Err(error), |mended| parse_strictly(&mended))
    })
}

/// YAML wants a closing bracket indented below its key, but the tools that read these files do not.
fn with_closers_indented(text: &str) -> Option<String> {
    let is_closer = |line: &str| line.trim_start().starts_with([']', '}']);
    let mend = |line| [if is_closer(line) { "  " } else { "" }, line];
    text.lines()
        .any(is_closer)
        .then(|| text.split_inclusive('\n').flat_map(mend).collect())
}

fn parse_strictly(text: &str) -> Result<Vec<Node>> {
    let mut builder = Builder::default();
    let mut parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    while let Some(next) = parser.next_event() {
        let (event, span) = next.context("not valid YAML")?;
        let line = span.start.line();
        builder
            .take(event, line)
            .with_context(|| format!("line {line}"))?;
    }
    Ok(builder.documents)
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

/// A list or map that has not ended yet. A map's keys and values alternate in `children`.
struct Open {
    line: usize,
    anchor: usize,
    children: Vec<Node>,
}

impl Builder {
    fn take(&mut self, event: Event<'_>, line: usize) -> Result<()> {
        match event {
            Event::Scalar(text, style, anchor, _) => {
                let null = style == ScalarStyle::Plain && matches!(&*text, "~" | "null");
                let value = Value::Text(if null {
                    String::new()
                } else {
                    text.into_owned()
                });
                let line =
                    line + usize::from(matches!(style, ScalarStyle::Literal | ScalarStyle::Folded));
                self.finish(Node { line, value }, anchor)
            }
            Event::Alias(anchor) => {
                let node = self
                    .anchors
                    .get(&anchor)
                    .context("an alias refers to the value that holds it")?
                    .clone();
                self.charge(&node)?;
                self.finish(node, 0)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                ensure!(
                    self.open.len() < MAX_DEPTH,
                    "values nest more than {MAX_DEPTH} deep"
                );
                self.open.push(Open {
                    line,
                    anchor,
                    children: Vec::new(),
                });
                Ok(())
            }
            Event::SequenceEnd => self.close(Value::List),
            Event::MappingEnd => self.close(mapping),
            _ => Ok(()),
        }
    }

    fn close(&mut self, build: fn(Vec<Node>) -> Value) -> Result<()> {
        let Open {
            line,
            anchor,
            children,
        } = self
            .open
            .pop()
            .context("a collection ends before it starts")?;
        self.finish(
            Node {
                line,
                value: build(children),
            },
            anchor,
        )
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
        ensure!(
            self.open.len() + depth <= MAX_DEPTH + 1,
            "values nest more than {MAX_DEPTH} deep"
        );
        Ok(())
    }
}

/// A map's own keys beat merged ones, and an earlier merged map beats a later one.
fn mapping(children: Vec<Node>) -> Value {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        match key.text() {
            Some("<<") => merged.extend(
                value
                    .flattened()
                    .into_iter()
                    .rev()
                    .flat_map(Node::entries)
                    .cloned(),
            ),
            key => own.push((key.unwrap_or_default().to_owned(), value)),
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
