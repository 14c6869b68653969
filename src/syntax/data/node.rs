//! One tree for every data format, bounded in size and depth, with the place of each value.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use crate::syntax::Span;

/// No reader builds a deeper tree, so code that walks one may recurse.
const MAX_DEPTH: usize = 64;
/// The most values and bytes of text that aliases or variables may copy in one document.
pub(super) const MAX_COPIED: usize = 4 << 20;
/// What a copied value counts for, beside its text.
pub(super) const COST_OF_A_VALUE: usize = 40;
/// The first key of an XML element that has attributes as well as text.
pub(super) const OWN_TEXT: &str = "#text";

pub(super) fn check_depth(depth: usize) -> Result<()> {
    ensure!(depth < MAX_DEPTH, "values nest more than {MAX_DEPTH} deep");
    Ok(())
}

/// A value and its place. Only YAML and JSON have spans and styles.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// The line on which it starts, counted from 1.
    pub(crate) line: usize,
    /// An indented list or map ends where the next token starts.
    pub(crate) span: Span,
    /// The span of its key, if it is in a map.
    pub(crate) key_span: Span,
    pub(crate) style: Style,
    pub(crate) value: Value,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// A bare scalar, or an indented list or map.
    Plain,
    Quoted,
    /// The lines under YAML's `|` or `>`.
    Block,
    /// A list in `[]` or a map in `{}`.
    Bracketed,
    /// YAML's `*name`. What is inside it has the places of the original.
    Alias,
}

/// Every scalar is text, because INI has nothing else and tools coerce freely. Null is empty text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// Equality ignores places, so that a moved section equals itself.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Node {
    pub(crate) fn new(line: usize, value: Value) -> Self {
        Self {
            line,
            span: 0..0,
            key_span: 0..0,
            style: Style::Plain,
            value,
        }
    }

    pub(crate) fn scalar(line: usize, text: impl Into<String>) -> Self {
        Self::new(line, Value::Text(text.into()))
    }

    /// Null for no values, the value itself for one, and else a list.
    pub(super) fn one_or_list(line: usize, mut values: Vec<Node>) -> Self {
        if values.len() > 1 {
            return Self::new(line, Value::List(values));
        }
        values.pop().unwrap_or_else(|| Self::scalar(line, ""))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match (&self.value, self.entries()) {
            (Value::Text(text), _) => Some(text),
            (_, [(key, own), ..]) if key == OWN_TEXT => own.text(),
            _ => None,
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        self.text() == Some("") && matches!(self.style, Style::Plain | Style::Alias)
    }

    /// The items of the list under a key.
    pub(crate) fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// The entries of the map under a key.
    pub(crate) fn entries_of(&self, key: &str) -> &[(String, Node)] {
        self.get(key).map_or(&[], Node::entries)
    }

    /// A list's items; anything else has none.
    pub(crate) fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// A map's entries; anything else has none.
    pub(crate) fn entries(&self) -> &[(String, Node)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The value of a key, whatever its case and its choice of `-` or `_`.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entries()
            .iter()
            .rev()
            .find(|(name, _)| same_key(name, key))
            .map(|(_, node)| node)
    }

    pub(crate) fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// Every value at a dotted path. Lists on the way are entered, `*` is any key, and `**` any number of keys.
    pub(crate) fn select(&self, path: &str) -> Vec<&Node> {
        let mut found = vec![self];
        for key in path.split('.').filter(|key| !key.is_empty()) {
            let maps = found.into_iter().flat_map(Node::flattened);
            found = match key {
                "*" => maps
                    .flat_map(|map| map.entries().iter().map(|(_, node)| node))
                    .collect(),
                "**" => maps.flat_map(Node::maps_within).collect(),
                _ => maps.filter_map(|map| map.get(key)).collect(),
            };
        }
        found
    }

    /// Every value at any of the dotted paths.
    pub(crate) fn select_all(&self, paths: &[&str]) -> Vec<&Node> {
        paths.iter().flat_map(|path| self.select(path)).collect()
    }

    fn maps_within(&self) -> Vec<&Node> {
        let values = self.entries().iter().map(|(_, node)| node);
        let inner = values.chain(self.items()).flat_map(Node::maps_within);
        match self.value {
            Value::Map(_) => std::iter::once(self).chain(inner).collect(),
            _ => inner.collect(),
        }
    }

    /// The value itself, or the items of a list and of the lists inside it.
    pub(crate) fn flattened(&self) -> Vec<&Node> {
        match &self.value {
            Value::List(items) => items.iter().flat_map(Node::flattened).collect(),
            _ => vec![self],
        }
    }

    /// The scalars at a dotted path, whether written as one value or as a list.
    pub(crate) fn texts(&self, path: &str) -> Vec<&str> {
        self.select(path)
            .into_iter()
            .flat_map(Node::flattened)
            .filter_map(Node::text)
            .collect()
    }

    pub(crate) fn flag(&self) -> Option<bool> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn flag_of(&self, key: &str) -> Option<bool> {
        self.get(key)?.flag()
    }

    pub(crate) fn number(&self) -> Option<f64> {
        self.text()?.trim().trim_end_matches('%').parse().ok()
    }

    /// Bare `true`, `false` and null keep their types. Every other scalar is a string.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            _ if self.is_null() => serde_json::Value::Null,
            Value::Text(text) => match (self.style, text.as_str()) {
                (Style::Plain, "true") => true.into(),
                (Style::Plain, "false") => false.into(),
                _ => text.as_str().into(),
            },
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|(key, node)| (key.clone(), node.to_json()))
                .collect(),
        }
    }

    /// What a copy costs against `MAX_COPIED`, and how deep it is.
    pub(super) fn measure(&self) -> (usize, usize) {
        let own = COST_OF_A_VALUE + self.text().map_or(0, str::len);
        let items = self.items().iter().map(|node| (0, node));
        let entries = self.entries().iter().map(|(key, node)| (key.len(), node));
        items
            .chain(entries)
            .fold((own, 1), |(size, depth), (key, node)| {
                let (inner_size, inner_depth) = node.measure();
                (size + key + inner_size, depth.max(inner_depth + 1))
            })
    }
}

impl Value {
    /// A map in which the last entry of each key wins.
    pub(crate) fn map(entries: Vec<(String, Node)>) -> Self {
        let mut seen = HashSet::new();
        let mut kept: Vec<_> = entries
            .into_iter()
            .rev()
            .filter(|(key, _)| seen.insert(key.clone()))
            .collect();
        kept.reverse();
        Self::Map(kept)
    }
}

fn same_key(left: &str, right: &str) -> bool {
    let fold = |byte: u8| {
        if byte == b'_' {
            b'-'
        } else {
            byte.to_ascii_lowercase()
        }
    };
    left.len() == right.len() && left.bytes().map(fold).eq(right.bytes().map(fold))
}
