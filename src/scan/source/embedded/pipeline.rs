//! The shell scripts in the steps of a CI file.

use super::piece::Piece;
use crate::syntax::Span;
use crate::syntax::data::{Node, Style, yaml};
use crate::syntax::language::SHELL;
use crate::syntax::words::{after, slice};

/// Keys whose value is a shell script, or a list of them.
const SCRIPT_KEYS: &[&str] = &[
    "run",
    "script",
    "before_script",
    "after_script",
    "command",
    "commands",
    "bash",
    "install",
];
/// Keys under which `script` and its like are some action's input.
const INPUT_KEYS: &[&str] = &["with", "env", "variables", "inputs"];

/// If the file is not valid YAML, each line that has `||` is taken for a script, so nothing is hidden.
pub(crate) fn pipeline_steps(text: &str) -> Vec<Piece> {
    let documents = match yaml::parse(text) {
        Ok(documents) => documents,
        Err(error) => {
            tracing::debug!("a CI file is searched line by line: {error:#}");
            return loose_lines(text);
        }
    };
    let mut scripts = Vec::new();
    for document in &documents {
        find_scripts(document, &mut scripts);
        // GitLab keeps lists of commands under hidden keys, for jobs to refer to.
        let hidden = document
            .entries()
            .iter()
            .filter(|(key, _)| key.starts_with('.'));
        scripts.extend(hidden.flat_map(|(_, commands)| commands.items()));
    }
    // An alias repeats the places of its original.
    scripts.sort_by_key(|script| script.span.start);
    scripts.dedup_by_key(|script| script.span.start);
    let pieces = scripts.into_iter().filter_map(|script| {
        let start = script.span.start + usize::from(script.style == Style::Quoted);
        Some(step(script.text()?, text, start..script.span.end))
    });
    pieces.collect()
}

fn find_scripts<'a>(node: &'a Node, scripts: &mut Vec<&'a Node>) {
    for item in node.items() {
        find_scripts(item, scripts);
    }
    for (key, value) in node.entries() {
        if SCRIPT_KEYS.contains(&key.as_str()) {
            let lines = value.flattened().into_iter();
            scripts.extend(lines.filter(|line| line.style != Style::Alias));
        }
        if !INPUT_KEYS.contains(&key.as_str()) {
            find_scripts(value, scripts);
        }
    }
}

fn step(script: &str, file: &str, written: Span) -> Piece {
    let mut piece = Piece::empty(&SHELL);
    piece.push_quoted(script, file, written);
    piece.text = without_expressions(&piece.text);
    piece
}

/// The runner replaces `${{ a || true }}` before any shell sees it.
fn without_expressions(script: &str) -> String {
    let mut parts = script.split("${{");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let length = part.find("}}").map_or(0, |end| end + 2);
        plain.push_str(&"x".repeat(length + 3));
        plain.push_str(after(part, length));
    }
    plain
}

fn loose_lines(text: &str) -> Vec<Piece> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let span = at..at + line.trim_end().len();
        if line.contains("||") {
            pieces.push(step(slice(text, span.clone()), text, span));
        }
        at += line.len();
    }
    pieces
}
