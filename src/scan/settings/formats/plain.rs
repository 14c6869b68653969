//! Formats that any text satisfies: INI, lists of lines, Makefiles and the settings of an XML project file.

use super::LineStarts;
use crate::syntax::data::{Node, Value};

fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines())
}

pub(super) fn lines(text: &str) -> Node {
    let kept = numbered(text)
        .filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    Node::new(
        1,
        Value::List(
            kept.map(|(number, line)| Node::scalar(number, line.trim()))
                .collect(),
        ),
    )
}

/// A map of sections. A value with continuation lines is a list of its lines; keys before any section are in `""`.
pub(super) fn ini(text: &str) -> Node {
    let mut sections = vec![(String::new(), 1, Vec::<(String, Vec<Node>)>::new())];
    let mut key_indent = usize::MAX;
    for (number, raw) in numbered(text) {
        let line = without_comment(raw).trim();
        let indent = raw.len() - raw.trim_start().len();
        let Some((_, _, entries)) = sections.last_mut().filter(|_| !line.is_empty()) else {
            continue;
        };
        if let Some((_, values)) = entries.last_mut().filter(|_| indent > key_indent) {
            values.push(Node::scalar(number, line));
        } else if let Some(name) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            sections.push((name.trim().to_owned(), number, Vec::new()));
        } else if let Some((key, value)) = line.split_once(['=', ':']) {
            entries.push((
                key.trim().to_owned(),
                vec![Node::scalar(number, value.trim())],
            ));
            key_indent = indent;
        }
    }
    let section = |(name, line, entries): (String, usize, Vec<(String, Vec<Node>)>)| {
        let entries = entries
            .into_iter()
            .map(|(key, values)| (key, one_or_list(values)));
        (name, Node::new(line, Value::Map(entries.collect())))
    };
    Node::new(1, Value::Map(sections.into_iter().map(section).collect()))
}

fn one_or_list(mut values: Vec<Node>) -> Node {
    let line = values.first().map_or(1, |first| first.line);
    values.retain(|value| value.text() != Some(""));
    match values.len() {
        0 | 1 => values.pop().unwrap_or_else(|| Node::scalar(line, "")),
        _ => Node::new(line, Value::List(values)),
    }
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', ';']) {
        ""
    } else {
        line.split(" #").next().unwrap_or(line)
    }
}

/// A map from each target to its recipe's lines, with the variables that the file sets left unexpanded.
pub(super) fn makefile(text: &str) -> Node {
    let mut targets: Vec<(String, Node)> = Vec::new();
    for (number, line) in numbered(text) {
        if line.starts_with(['\t', ' ']) {
            if let Some((
                _,
                Node {
                    value: Value::List(recipe),
                    ..
                },
            )) = targets.last_mut()
            {
                recipe.push(Node::scalar(number, line.trim()));
            }
        } else if let Some((name, rest)) = line
            .split_once([':', '='])
            .filter(|_| !line.starts_with('#'))
        {
            let is_rule = line.as_bytes().get(name.len()) == Some(&b':') && !rest.starts_with('=');
            let value = if is_rule {
                Value::List(Vec::new())
            } else {
                Value::Text(String::new())
            };
            targets.push((name.trim().to_owned(), Node::new(number, value)));
        }
    }
    Node::new(1, Value::Map(targets))
}

/// A flat list of one-entry maps: `<A>text</A>` gives `A`, and `<A b="text">` gives `A@b`.
pub(super) fn xml(text: &str) -> Node {
    let lines = LineStarts::new(text);
    let mut found = Vec::new();
    let mut rest = text;
    while let Some((_, opened)) = rest.split_once('<') {
        let line = lines.line(text.len() - opened.len());
        let is_comment = opened.starts_with("!--");
        let Some((tag, after)) = opened.split_once(if is_comment { "-->" } else { ">" }) else {
            break;
        };
        rest = after;
        if is_comment || tag.starts_with(['/', '?']) {
            continue;
        }
        let (name, attributes) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
        let mut add = |key: String, value: &str| {
            found.push(Node::new(
                line,
                Value::Map(vec![(key, Node::scalar(line, value.trim()))]),
            ))
        };
        add(name.to_owned(), after.split('<').next().unwrap_or_default());
        let mut pieces = attributes.split(['"', '\'']);
        while let (Some(key), Some(value)) = (pieces.next(), pieces.next()) {
            add(
                format!("{name}@{}", key.trim().trim_end_matches('=').trim()),
                value,
            );
        }
    }
    Node::new(1, Value::List(found))
}
