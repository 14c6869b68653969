//! A Makefile or a justfile as a map: each target to the list of its recipe's lines, and each variable to its text.

use super::node::{Node, Value};

pub(super) fn read(text: &str) -> Node {
    let mut entries: Vec<(String, Node)> = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.starts_with(['\t', ' ']) {
            if let Some((_, last)) = entries.last_mut()
                && let Value::List(recipe) = &mut last.value
            {
                recipe.push(Node::scalar(number, line.trim()));
            }
        } else if !line.starts_with('#')
            && let Some((name, value)) = entry(line)
        {
            entries.push((name.to_owned(), Node::new(number, value)));
        }
    }
    Node::new(1, Value::Map(entries))
}

/// `test: build` starts a rule; `MIN := 80` and `MIN ?= 80` set a variable.
fn entry(line: &str) -> Option<(&str, Value)> {
    let (name, rest) = line.split_at(line.find([':', '='])?);
    let Some(value) = rest.trim_start_matches(':').strip_prefix('=') else {
        return Some((name.trim(), Value::List(Vec::new())));
    };
    let name = name.trim_start_matches("export ").trim_end_matches('?');
    let value = value.split(" #").next().unwrap_or(value);
    Some((name.trim(), Value::Text(value.trim().to_owned())))
}
