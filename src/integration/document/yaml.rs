//! Edits YAML and JSON as text, so that comments, quoting and indentation stay as they were.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::yaml_tree::{Kind, Node, parse};
use super::{Member, count, nest};

pub fn append(text: &str, path: &[&str], addition: &Value) -> Result<String> {
    let Some(root) = parse(text)? else {
        return Ok(format!("{text}{}", block(&nest(path, addition), 0)));
    };
    let (key, node, rest) = descend(&root, path);
    let addition = nest(rest, addition);
    let in_block = !root.is_flow() && key.is_some_and(|key| starts_line(text, key.start));
    match (key, &node.kind) {
        (Some(key), Kind::Scalar(Value::Null)) if in_block => fill(text, key, node, &addition),
        (Some(key), _) if in_block && node.is_flow() && node.children.is_empty() => {
            fill(text, key, node, &addition)
        }
        (_, Kind::Scalar(_)) => {
            bail!("it holds a plain value or an alias where the gate's entry belongs")
        }
        _ if node.is_flow() => extend_flow(text, node, &addition),
        _ => {
            let indent = indent_of(text, node);
            let at = block_end(text, node.end, indent);
            splice(text, at..at, &block(&addition, indent))
        }
    }
}

pub fn remove(text: &str, path: &[&str], member: Member) -> Result<String> {
    let root = parse(text)?.context("it is empty")?;
    let (key, node, _) = descend(&root, path);
    let members: Vec<(&Node, &Node)> = match member {
        Member::Index(_) => node.children.iter().map(|item| (item, item)).collect(),
        Member::Key(_) => node.entries().collect(),
    };
    let at = match member {
        Member::Index(at) => Some(at),
        Member::Key(name) => members.iter().position(|(key, _)| key.value() == name),
    };
    let (at, (first, last)) = at
        .and_then(|at| Some((at, *members.get(at)?)))
        .context("the entry is not there")?;
    if node.is_flow() {
        let before = at.checked_sub(1).and_then(|at| members.get(at));
        let range = match (before, members.get(at + 1)) {
            (Some((_, before)), _) => before.end..last.end,
            (None, Some((next, _))) => first.start..next.start,
            (None, None) => first.start..last.end,
        };
        return splice(text, range, "");
    }
    let next = members.get(at + 1).map_or(node.end, |(next, _)| next.start);
    let lines = line_start(text, first.start)..block_end(text, next, indent_of(text, node));
    let edited = splice(text, lines, "")?;
    match key {
        Some(key) if members.len() == 1 => {
            let at = after_colon(text, key)?;
            splice(
                &edited,
                at..at,
                if matches!(member, Member::Index(_)) {
                    " []"
                } else {
                    " {}"
                },
            )
        }
        _ => Ok(edited),
    }
}

/// The deepest node on `path` with its key, and the steps that are missing below it.
fn descend<'a, 'p>(
    root: &'a Node,
    path: &'p [&'p str],
) -> (Option<&'a Node>, &'a Node, &'p [&'p str]) {
    let (mut key, mut node, mut rest) = (None, root, path);
    while let Some((step, below)) = rest.split_first()
        && let Some(entry) = node.entry(step)
    {
        (key, node, rest) = (Some(entry.0), entry.1, below);
    }
    (key, node, rest)
}

/// Replaces an empty value (`repos: []`, `jobs:`) by a block under its key.
fn fill(text: &str, key: &Node, empty: &Node, addition: &Value) -> Result<String> {
    let colon = after_colon(text, key)?;
    let end = empty.end.max(colon);
    let at = line_end(text, end);
    let indent = key.start - line_start(text, key.start) + 2;
    splice(
        &splice(text, at..at, &block(addition, indent))?,
        colon..end,
        "",
    )
}

fn extend_flow(text: &str, node: &Node, addition: &Value) -> Result<String> {
    let whole = addition.to_string();
    let members = whole
        .get(1..whole.len() - 1)
        .context("the gate's entry is not a collection")?;
    match node.children.last() {
        Some(last) => splice(text, last.end..last.end, &format!(", {members}")),
        None => splice(text, node.start + 1..node.start + 1, members),
    }
}

fn splice(text: &str, range: Range<usize>, with: &str) -> Result<String> {
    let parts = text.get(..range.start).zip(text.get(range.end..));
    let (head, tail) = parts.context("the place to edit lies outside the file")?;
    Ok(format!("{head}{with}{tail}"))
}

fn after_colon(text: &str, key: &Node) -> Result<usize> {
    let colon = text.get(key.end..).and_then(|rest| rest.find(':'));
    Ok(key.end + colon.context("a key has no colon")? + 1)
}

fn line_start(text: &str, at: usize) -> usize {
    text.get(..at)
        .and_then(|head| head.rfind('\n'))
        .map_or(0, |newline| newline + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text.get(at..)
        .and_then(|tail| tail.find('\n'))
        .map_or(text.len(), |newline| at + newline + 1)
}

fn starts_line(text: &str, at: usize) -> bool {
    text.get(line_start(text, at)..at)
        .is_some_and(|lead| lead.trim().is_empty())
}

/// The column of a block collection's keys or dashes.
fn indent_of(text: &str, node: &Node) -> usize {
    let line = text.get(line_start(text, node.start)..).unwrap_or_default();
    line.len() - line.trim_start_matches(' ').len()
}

/// Where a block ends, given the token after it: blank lines and outer comments belong to what follows.
fn block_end(text: &str, next_token: usize, indent: usize) -> usize {
    let mut end = line_start(text, next_token);
    for line in text
        .get(..end)
        .unwrap_or_default()
        .split_inclusive('\n')
        .rev()
    {
        let content = line.trim_start();
        if !(content.is_empty() || content.starts_with('#') && line.len() - content.len() <= indent)
        {
            break;
        }
        end -= line.len();
    }
    end
}

/// A list or a mapping in block style.
fn block(value: &Value, indent: usize) -> String {
    let pad = " ".repeat(indent);
    let item = |item: &Value| match inline(item) {
        Some(short) => format!("{pad}- {short}\n"),
        None => format!("{pad}- {}", block(item, indent + 2).trim_start()),
    };
    let entry = |(key, value): (&String, &Value)| match inline(value) {
        Some(short) => format!("{pad}{key}: {short}\n"),
        None => format!("{pad}{key}:\n{}", block(value, indent + 2)),
    };
    match value {
        Value::Object(entries) => entries.iter().map(entry).collect(),
        other => super::items(other).iter().map(item).collect(),
    }
}

/// The one-line form of a scalar, or of a list of single words.
fn inline(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if is_plain(text) => Some(text.clone()),
        Value::Array(items) => {
            let words = items
                .iter()
                .map(|item| item.as_str().filter(|text| is_word(text)));
            Some(format!(
                "[{}]",
                words.collect::<Option<Vec<_>>>()?.join(", ")
            ))
        }
        Value::Object(_) if count(value) > 0 => None,
        other => Some(other.to_string()),
    }
}

fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with([':', ' '])
        && ![": ", " #", "\n"]
            .iter()
            .any(|special| text.contains(special))
}

fn is_word(text: &str) -> bool {
    is_plain(text)
        && text
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}
