//! One tree for every configuration format, bounded in size and depth, with the line of each value.

use std::collections::HashSet;

/// No reader builds a deeper tree, so code that walks one may recurse.
pub(crate) const MAX_DEPTH: usize = 64;
/// The most values and bytes of text that aliases or variables may copy in one document.
pub(crate) const MAX_COPIED: usize = 4 << 20;

/// A value and the line on which it starts, counted from 1.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) line: usize,

    pub(crate) value: Value,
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
        Self { line, value }
    }

    pub(crate) fn scalar(line: usize, text: impl Into<String>) -> Self {
        Self::new(line, Value::Text(text.into()))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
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

    /// Every value at a dotted path. Lists on the way are entered, and `*` is any key.
    pub(crate) fn select(&self, path: &str) -> Vec<&Node> {
        let mut found = vec![self];
        for key in path.split('.').filter(|key| !key.is_empty()) {
            let maps = found.into_iter().flat_map(Node::flattened);
            found = match key {
                "*" => maps
                    .flat_map(|map| map.entries().iter().map(|(_, node)| node))
                    .collect(),
                _ => maps.filter_map(|map| map.get(key)).collect(),
            };
        }
        found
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

    /// What a copy costs against `MAX_COPIED`, and how deep it is.
    pub(crate) fn measure(&self) -> (usize, usize) {
        let own = size_of::<Node>() + self.text().map_or(0, str::len);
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
