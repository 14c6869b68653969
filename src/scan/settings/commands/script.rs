//! Hands the text of a step to the shell reader.

use anyhow::Result;

use crate::syntax::data::Node;
use crate::syntax::shell::{self, Invocation};

/// The commands of a script, given as one text or as a list of lines. Each has its line in the file.
pub(super) fn commands(script: &Node) -> Result<Vec<Invocation>> {
    let (mut text, mut lines) = (String::new(), Vec::new());
    for node in script.flattened() {
        for (number, line) in (node.line..).zip(node.text().unwrap_or_default().lines()) {
            text += &with_placeholders_escaped(line);
            text.push('\n');
            lines.push(number);
        }
    }
    let mut commands = shell::read(&text, &Invocation::default())?;
    commands.retain(|command| !command.is_wrapper);
    for command in &mut commands {
        command.line = lines.get(command.line).copied().unwrap_or(script.line);
    }
    Ok(commands)
}

/// A tool fills in `${{ matrix.os }}`, `{{flags}}` and `{posargs}` before the shell sees them. Each becomes one word.
fn with_placeholders_escaped(line: &str) -> String {
    let (mut escaped, mut rest) = (String::new(), line);
    while let Some(open) = rest.find('{') {
        let (lead, opened) = rest.split_at(open);
        let length = placeholder_length(lead, opened);
        let Some(length) = length else {
            escaped.extend([lead, "{"]);
            rest = &opened[1..];
            continue;
        };
        let start = lead.strip_suffix('$').unwrap_or(lead).len();
        escaped += &rest[..start];
        for letter in rest[start..open + length].chars() {
            if "${}()|&;<>*!#".contains(letter) {
                escaped.extend(['\\', letter]);
            } else if !" '\"`".contains(letter) {
                escaped.push(letter);
            }
        }
        rest = &opened[length..];
    }
    escaped + rest
}

fn placeholder_length(lead: &str, opened: &str) -> Option<usize> {
    const LONGEST: usize = 1_000;
    let near = &opened[..opened.floor_char_boundary(LONGEST)];
    if near.starts_with("{{") {
        return Some(near.find("}}")? + 2);
    }
    let is_named = !lead.ends_with('$') && near[1..].starts_with(char::is_alphabetic);
    let close = near.find('}')?;
    (is_named && !near[..close].contains(['\'', '"', ';'])).then_some(close + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_one_word_whatever_it_holds() {
        let script = Node::scalar(7, "a\n{envpython} ${{ x || 'y' }} {posargs:-v z} ${HOME}");
        let last = commands(&script).unwrap().pop().unwrap();
        assert_eq!(
            last.words,
            ["{envpython}", "${{x||y}}", "{posargs:-vz}", "$HOME"]
        );
        assert_eq!(last.line, 8);
    }
}
