//! Finds where a test that a runner names is written down, to tell an edited or hidden test from a removed one.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::record::Position;
use crate::git::RepoPath;

/// `def test_fee(`, `fn trims(`, or a title, as in `it.skip("adds up"`.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let function = r"\b(?:def|func|fn|fun|void|function|Task)[ \t]+(\w+)";
    let title =
        r#"\b[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`)"#;
    Regex::new(&format!("{function}|{title}")).expect("the pattern is tested")
});

pub struct Definition {
    pub position: Position,
    /// Its lines, without their indentation.
    pub body: String,
}

/// The definitions in some files, by name.
#[derive(Default)]
pub struct Definitions(HashMap<String, Vec<Definition>>);

impl Definitions {
    pub fn add_file(&mut self, path: &RepoPath, text: &str) {
        let (mut line, mut counted) = (1, 0);
        for found in DEFINITION.captures_iter(text) {
            let mut groups = found.iter().flatten();
            let (Some(whole), Some(name)) = (groups.next(), groups.next()) else {
                continue;
            };
            let start = text[..whole.start()].rfind('\n').map_or(0, |end| end + 1);
            line += text[counted..start].matches('\n').count();
            counted = start;
            if is_comment(&text[start..]) {
                continue;
            }
            self.0
                .entry(name.as_str().to_owned())
                .or_default()
                .push(Definition {
                    position: Position {
                        path: path.clone(),
                        line,
                    },
                    body: block_at(&text[start..]),
                });
        }
    }

    pub fn named(&self, name: &str) -> &[Definition] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "*", "#"]
        .iter()
        .any(|mark| line.starts_with(mark))
        && !line.starts_with("#[")
}

/// The first line, and what is indented below it or closes its brackets.
fn block_at(text: &str) -> String {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let first = lines.next().unwrap_or_default();
    let mut body = first.trim().to_owned();
    for line in lines {
        let closes = indentation(line) == indentation(first)
            && line.trim_start().starts_with([')', '}', '{']);
        if indentation(line) <= indentation(first) && !closes {
            break;
        }
        body.extend(["\n", line.trim()]);
    }
    body
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_has_its_line_and_its_own_block() {
        let mut found = Definitions::default();
        let text = "# def test_a():\ndef test_a(\n    x,\n):\n\n    assert x\nY = 1\nit.skip('adds up', () => {\n  go();\n});\n";
        found.add_file(&"a".into(), text);
        let seen = |name| {
            let all = found.named(name).iter();
            all.map(|one| (one.position.line, one.body.as_str()))
                .collect::<Vec<_>>()
        };
        assert_eq!(seen("test_a"), [(2, "def test_a(\nx,\n):\nassert x")]);
        assert_eq!(
            seen("adds up"),
            [(8, "it.skip('adds up', () => {\ngo();\n});")]
        );
    }
}
