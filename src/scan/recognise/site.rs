//! A syntax node with its surroundings, as recognisers see it.

use std::cell::OnceCell;
use std::collections::HashMap;

use tree_sitter::Node;

use crate::syntax::Span;
use crate::syntax::tokens::{Token, tokens};
use crate::syntax::tree::{text_of, visit};
use crate::syntax::words::{line_at, slice};

pub(crate) struct Site<'t> {
    pub(crate) node: Node<'t>,
    /// From the root down to the parent. `Node::parent` would search from the root every time.
    pub(crate) ancestors: &'t [Node<'t>],
    pub(crate) source: &'t str,
    pub(crate) declarations: &'t Declarations<'t>,
}

/// The functions and types of a file, indexed on first use.
pub(crate) struct Declarations<'t> {
    root: Node<'t>,
    source: &'t str,
    kinds: &'static [&'static str],
    by_name: OnceCell<HashMap<String, Vec<Declared>>>,
}

pub(crate) struct Declared {
    pub(crate) kind: String,
    /// The type that it returns, as written.
    pub(crate) result: String,
}

impl<'t> Declarations<'t> {
    pub(crate) fn new(root: Node<'t>, source: &'t str, kinds: &'static [&'static str]) -> Self {
        Self {
            root,
            source,
            kinds,
            by_name: OnceCell::new(),
        }
    }

    pub(crate) fn named(&self, name: &str) -> &[Declared] {
        self.index().get(name).map_or(&[], Vec::as_slice)
    }

    fn index(&self) -> &HashMap<String, Vec<Declared>> {
        self.by_name.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            visit(self.root, |node| {
                let declares = self.kinds.contains(&node.kind());
                if let Some(name) = node.child_by_field_name("name").filter(|_| declares) {
                    let result = ["result", "return_type"]
                        .iter()
                        .find_map(|field| node.child_by_field_name(field));
                    let result = result
                        .map_or("", |result| text_of(result, self.source))
                        .to_owned();
                    index
                        .entry(text_of(name, self.source).to_owned())
                        .or_default()
                        .push(Declared {
                            kind: node.kind().to_owned(),
                            result,
                        });
                }
                !declares || node.child_by_field_name("parameters").is_none()
            });
            index
        })
    }
}

impl<'t> Site<'t> {
    pub(crate) fn text(&self, node: Node<'_>) -> &'t str {
        text_of(node, self.source)
    }

    pub(crate) fn tokens(&self, node: Node<'_>) -> Vec<Token<'t>> {
        tokens(node, self.source)
    }

    pub(crate) fn field(&self, name: &str) -> Option<Node<'t>> {
        self.node.child_by_field_name(name)
    }

    /// The text of a field of `node`, or nothing.
    pub(crate) fn field_text(&self, node: Node<'_>, name: &str) -> &'t str {
        node.child_by_field_name(name)
            .map_or("", |field| self.text(field))
    }

    pub(crate) fn parent(&self) -> Option<Node<'t>> {
        self.ancestors.last().copied()
    }

    /// The ancestors, nearest first.
    pub(crate) fn outwards(&self) -> impl Iterator<Item = Node<'t>> {
        self.ancestors.iter().rev().copied()
    }

    pub(crate) fn enclosing(&self, kinds: &[&str]) -> Option<Node<'t>> {
        self.outwards().find(|node| kinds.contains(&node.kind()))
    }

    /// The text of a declaration before its body.
    pub(crate) fn head(&self, node: Node<'_>) -> &'t str {
        let end = node
            .child_by_field_name("body")
            .map_or(self.first_line(node).end, |body| body.start_byte());
        slice(self.source, node.start_byte()..end)
    }

    pub(crate) fn first_line(&self, node: Node<'_>) -> Span {
        node.start_byte()
            ..node
                .end_byte()
                .min(line_at(self.source, node.start_byte()).end)
    }
}
