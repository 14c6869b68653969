//! A plain file as a list of its lines, without blank ones and `#` comments.

use super::node::{Node, Value};

pub(super) fn read(text: &str) -> Node {
    let mut kept = Vec::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if !line.is_empty() && !line.starts_with('#') {
            kept.push(Node::scalar(number, line));
        }
    }
    Node::new(1, Value::List(kept))
}
