//! Edits YAML and JSON as text, so that comments, quoting and indentation stay as they were.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::values::{Member, count, items, nest};
use crate::syntax::data::{Node, Style};

pub fn append(text: &str, root: &Node, path: &[&str], addition: &Value) -> Result<String> {
    if root.is_null() {
        return Ok(format!("{text}{}", block(&nest(path, addition), 0)));
    }
    let (node, missing) = descend(root, path);
    let addition = nest(missing, addition);
    let is_under_a_key = root.style != Style::Bracketed
        && !node.key_span.is_empty()
        && starts_line(text, node.key_span.start);
    let is_empty = node.is_null() || node.style == Style::Bracketed && members(node).is_empty();
    if node.style != Style::Alias && is_under_a_key && is_empty {
        fill(text, node, &addition)
    } else if node.style == Style::Alias || node.text().is_some() {
        bail!("it holds a plain value or an alias where the gate's entry belongs")
    } else if node.style == Style::Bracketed {
        extend_brackets(text, node, &addition)
    } else {
        let indent = indent_of(text, node);
        let at = block_end(text, node.span.end, indent);
        splice(text, at..at, &block(&addition, indent))
    }
}

pub fn remove(text: &str, root: &Node, path: &[&str], member: Member) -> Result<String> {
    let (node, _) = descend(root, path);
    let members = members(node);
    let at = match member {
        Member::Index(at) => Some(at),
        Member::Key(name) => node.entries().iter().position(|(key, _)| key == name),
    };
    let (at, own) = at
        .and_then(|at| Some((at, members.get(at)?)))
        .context("the entry is not there")?;
    if node.style == Style::Bracketed {
        let before = at.checked_sub(1).and_then(|at| members.get(at));
        let range = match (before, members.get(at + 1)) {
            (Some(before), _) => before.end..own.end,
            (None, Some(next)) => own.start..next.start,
            (None, None) => own.clone(),
        };
        return splice(text, range, "");
    }
    let next = members.get(at + 1).map_or(node.span.end, |next| next.start);
    let lines = line_start(text, own.start)..block_end(text, next, indent_of(text, node));
    let edited = splice(text, lines, "")?;
    if members.len() > 1 || node.key_span.is_empty() {
        return Ok(edited);
    }
    let at = after_colon(text, node)?;
    let empty = match member {
        Member::Index(_) => " []",
        Member::Key(_) => " {}",
    };
    splice(&edited, at..at, empty)
}

/// The span of each item of a list, or of each key with its value.
fn members(node: &Node) -> Vec<Range<usize>> {
    let items = node.items().iter().map(|item| item.span.clone());
    let entries = node.entries().iter();
    items
        .chain(entries.map(|(_, value)| value.key_span.start..value.span.end))
        .collect()
}

/// The deepest node on `path`, and the steps that are missing below it. An alias is not entered.
fn descend<'a, 'p>(root: &'a Node, path: &'p [&'p str]) -> (&'a Node, &'p [&'p str]) {
    let (mut node, mut missing) = (root, path);
    while node.style != Style::Alias
        && let Some((step, below)) = missing.split_first()
        && let Some((_, value)) = node.entries().iter().find(|(key, _)| key == step)
    {
        (node, missing) = (value, below);
    }
    (node, missing)
}

/// Replaces an empty value (`repos: []`, `jobs:`) by a block under its key.
fn fill(text: &str, empty: &Node, addition: &Value) -> Result<String> {
    let colon = after_colon(text, empty)?;
    let end = empty.span.end.max(colon);
    let at = line_end(text, end);
    let indent = empty.key_span.start - line_start(text, empty.key_span.start) + 2;
    let filled = splice(text, at..at, &block(addition, indent))?;
    splice(&filled, colon..end, "")
}

fn extend_brackets(text: &str, node: &Node, addition: &Value) -> Result<String> {
    let whole = addition.to_string();
    let added = whole
        .get(1..whole.len() - 1)
        .context("the gate's entry is not a collection")?;
    match members(node).last() {
        Some(last) => splice(text, last.end..last.end, &format!(", {added}")),
        None => splice(text, node.span.start + 1..node.span.start + 1, added),
    }
}

fn splice(text: &str, range: Range<usize>, with: &str) -> Result<String> {
    let parts = text.get(..range.start).zip(text.get(range.end..));
    let (head, tail) = parts.context("the place to edit lies outside the file")?;
    Ok(format!("{head}{with}{tail}"))
}

/// The offset past the colon of a value's key.
fn after_colon(text: &str, value: &Node) -> Result<usize> {
    let key = &value.key_span;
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
    let line = text
        .get(line_start(text, node.span.start)..)
        .unwrap_or_default();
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
        other => items(other).iter().map(item).collect(),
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
