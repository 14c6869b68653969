//! Walks over syntax trees. None of them recurses, since the depth of a tree is the file's to choose.

use tree_sitter::Node;

use super::Span;
use super::words::slice;

/// Nodes that only hold statements.
const BLOCKS: &[&str] = &[
    "block",
    "statement_block",
    "statement_list",
    "statements",
    "compound_statement",
    "function_body",
    "computed_property",
    "body_statement",
    "block_body",
    "then",
    "arrow_expression_clause",
];

pub(crate) fn text_of<'t>(node: Node<'_>, text: &'t str) -> &'t str {
    slice(text, node.byte_range())
}

pub(crate) fn is_comment(node: Node<'_>) -> bool {
    node.is_named() && node.kind().ends_with("comment")
}

pub(crate) fn is_block(node: Node<'_>) -> bool {
    node.is_named() && BLOCKS.contains(&node.kind())
}

pub(crate) fn is_string(node: Node<'_>) -> bool {
    let kind = node.kind();
    node.is_named()
        && (kind.contains("string")
            || kind.starts_with("heredoc")
            || kind.starts_with("char")
            || kind == "nowdoc")
}

/// The named children that are not comments.
pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk())
        .filter(|child| !is_comment(*child))
        .collect()
}

pub(crate) fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk())
        .find(|child| child.kind() == kind)
}

/// The statements of a block, through any blocks nested directly in it. Anything else is its own statement.
pub(crate) fn statements(body: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![body]);
    while let Some(node) = pending.pop() {
        if is_block(node) {
            pending.extend(children(node).into_iter().rev())
        } else {
            found.push(node)
        }
    }
    found
}

/// Calls `enter` on `root` and what lies below it, in source order; `false` skips a node's children.
pub(crate) fn visit<'t>(root: Node<'t>, mut enter: impl FnMut(Node<'t>) -> bool) {
    let mut cursor = root.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

/// The nodes from `root` down to the leaf at `at`, or to the first one after it.
pub(crate) fn path_to(root: Node<'_>, at: usize) -> Vec<Node<'_>> {
    let (mut cursor, mut path) = (root.walk(), vec![root]);
    while cursor.goto_first_child_for_byte(at).is_some() {
        path.push(cursor.node());
    }
    path
}

/// The simple statement, or the head of the compound one, that holds the byte `at`.
pub(crate) fn statement_at(root: Node<'_>, at: usize) -> Option<Span> {
    let path = path_to(root, at);
    let holds_statements = |node: Node<'_>| {
        let lists = [
            "declaration_list",
            "class_body",
            "do_group",
            "field_declaration_list",
        ];
        node == root || is_block(node) || lists.contains(&node.kind())
    };
    let statement = path.windows(2).rev().find_map(|pair| match pair {
        [parent, node] if holds_statements(*parent) && node.is_named() => Some(*node),
        _ => None,
    })?;
    let body = ["body", "consequence"]
        .iter()
        .find_map(|field| statement.child_by_field_name(field));
    let span = statement.start_byte()..body.map_or(statement.end_byte(), |body| body.start_byte());
    span.contains(&at).then_some(span)
}
