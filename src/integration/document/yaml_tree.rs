//! A YAML document as a tree whose nodes know where they stand in the text.
//!
//! The scan's YAML tree cannot serve an editor: it expands aliases, and keeps no ends or styles.

use anyhow::{Context, Result, bail, ensure};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle};
use serde_json::Value;

const MAX_DEPTH: usize = 64;

pub struct Node {
    /// Byte offset of the first token; for a flow collection, of its opening bracket.
    pub start: usize,
    /// Byte offset past a scalar or a closing bracket; for a block collection, of whatever follows.
    pub end: usize,
    pub kind: Kind,
    /// A list's items, or a mapping's keys and values in turn.
    pub children: Vec<Node>,
}

#[derive(PartialEq)]
pub enum Kind {
    Scalar(Value),
    List { flow: bool },
    Mapping { flow: bool },
}

impl Node {
    pub fn entries(&self) -> impl Iterator<Item = (&Node, &Node)> {
        let children = if matches!(self.kind, Kind::Mapping { .. }) {
            self.children.as_slice()
        } else {
            &[]
        };
        children
            .iter()
            .step_by(2)
            .zip(children.iter().skip(1).step_by(2))
    }

    pub fn entry(&self, name: &str) -> Option<(&Node, &Node)> {
        self.entries()
            .find(|(key, _)| matches!(&key.kind, Kind::Scalar(text) if text == name))
    }

    pub fn is_flow(&self) -> bool {
        matches!(
            self.kind,
            Kind::List { flow: true } | Kind::Mapping { flow: true }
        )
    }

    pub fn value(&self) -> Value {
        match &self.kind {
            Kind::Scalar(value) => value.clone(),
            Kind::List { .. } => self.children.iter().map(Node::value).collect(),
            Kind::Mapping { .. } => self
                .entries()
                .map(|(key, value)| (key.name(), value.value()))
                .collect(),
        }
    }

    fn name(&self) -> String {
        match self.value() {
            Value::String(text) => text,
            other => other.to_string(),
        }
    }
}

/// The last document in `text`: GitLab allows a header document before the pipeline.
pub fn parse(text: &str) -> Result<Option<Node>> {
    let offsets: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    let offset = |marker: Marker| offsets.get(marker.index()).copied().unwrap_or(text.len());
    let (mut open, mut root) = (Vec::<Node>::new(), None);
    for step in Parser::new_from_str(text) {
        let (event, span) = step.context("it is not valid YAML")?;
        let (start, end) = (offset(span.start), offset(span.end));
        let leaf = |kind| Node {
            start,
            end,
            kind,
            children: Vec::new(),
        };
        let opens_with = |bracket| {
            end > start
                && text
                    .get(start..)
                    .is_some_and(|rest| rest.starts_with(bracket))
        };
        let finished = match event {
            Event::Scalar(word, style, ..) => leaf(Kind::Scalar(scalar(&word, style))),
            // An alias is never expanded, so it cannot multiply the input.
            Event::Alias(anchor) => leaf(Kind::Scalar(format!("*{anchor}").into())),
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                ensure!(
                    open.len() < MAX_DEPTH,
                    "it is nested deeper than {MAX_DEPTH} levels"
                );
                open.push(leaf(match event {
                    Event::SequenceStart(..) => Kind::List {
                        flow: opens_with('['),
                    },
                    _ => Kind::Mapping {
                        flow: opens_with('{'),
                    },
                }));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(node) = open.pop() else {
                    bail!("it closes a collection that is not open")
                };
                Node {
                    end: start + usize::from(node.is_flow()),
                    ..node
                }
            }
            _ => continue,
        };
        match open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None => root = Some(finished),
        }
    }
    Ok(root.filter(|node| node.kind != Kind::Scalar(Value::Null)))
}

fn scalar(word: &str, style: ScalarStyle) -> Value {
    match (style, word) {
        (ScalarStyle::Plain, "" | "~" | "null") => Value::Null,
        (ScalarStyle::Plain, "true") => true.into(),
        (ScalarStyle::Plain, "false") => false.into(),
        _ => word.into(),
    }
}
