//! Tells from text alone that an edit cannot have weakened or skipped a test, to save parsing it.

use super::frameworks::Framework;
use super::suspects::{may_be_constant, may_bypass, possible_skips};
use super::tokens::{is_literal, listed};
use crate::scan::fastpath::lexer::Lexis;
use crate::syntax::tables::names;
use crate::syntax::words::{after, indentation, says, words};

const LEAVING: &str = "return continue next exit __END__";
/// Text that can put the lines below it out of use, or change the assertion above it.
const ENCLOSING: &[&str] = &["/*", "=begin", "#if", "#else", "<<", "?>"];
const QUOTES: &[&str] = &["\"\"\"", "'''", "`"];

/// What an edit did to the lines of a file, blank ones aside.
pub(super) struct Edit<'a> {
    new: &'a str,
    /// The lines that were added, with their offsets. `None` if any was removed or changed.
    added: Option<Vec<(usize, &'a str)>>,
    old: &'a str,
    /// Whether added lines come between old ones that belong together.
    splits: bool,
}

impl<'a> Edit<'a> {
    pub(super) fn new(old: &'a str, new: &'a str, framework: &Framework) -> Self {
        let (old, new) = if framework.is("rust") {
            without_shared_source(old, new)
        } else {
            (old, new)
        };
        let mut remaining = old
            .lines()
            .filter(|line| !line.trim().is_empty())
            .peekable();
        let (mut added, mut offset) = (Vec::new(), 0);
        let (mut previous, mut inserted, mut splits) = ("", 0, false);
        for whole in new.split_inclusive('\n') {
            let line = whole.trim_end_matches(['\r', '\n']);
            if remaining.next_if_eq(&line).is_some() {
                splits |= inserted < added.len()
                    && splits_apart(previous, added.split_at(inserted).1, line);
                (previous, inserted) = (line, added.len());
            } else if !line.trim().is_empty() {
                added.push((offset, line));
            }
            offset += whole.len();
        }
        Self {
            old,
            new,
            splits,
            added: remaining.next().is_none().then_some(added),
        }
    }

    pub(super) fn removes(&self) -> bool {
        self.added.is_none()
    }

    pub(super) fn may_skip(&self, framework: &Framework, lexis: &Lexis) -> bool {
        // An entry may be added to this list on a line of its own.
        if self.new.contains("collect_ignore") {
            return true;
        }
        let skips = possible_skips(self.new, framework, lexis);
        match self.added.as_ref().filter(|_| !self.may_change_flow()) {
            Some(added) => skips.iter().any(|skip| {
                let next =
                    added.partition_point(|(offset, line)| offset + line.len() <= skip.start);
                added
                    .get(next)
                    .is_some_and(|(offset, _)| *offset < skip.end)
            }),
            None => !skips.is_empty(),
        }
    }

    pub(super) fn may_weaken(&self, framework: &Framework, lexis: &Lexis) -> bool {
        let Some(added) = &self.added else {
            return true;
        };
        let redefines = |line: &str| {
            line.trim_start().starts_with("def test")
                && self.old.contains(line.split('(').next().unwrap_or(line))
        };
        let is_odd = |(offset, line): &(usize, &str)| {
            redefines(line)
                || says(
                    line,
                    &["should_panic", "retr", "flaky", ":build ", "+build "],
                )
                || may_bypass(line, framework)
                || is_alias(line)
                || may_be_constant(after(self.new, *offset), line, framework, lexis)
        };
        self.may_change_flow() || added.len() > 2_000 || added.iter().any(is_odd)
    }

    /// Whether added lines may stop old ones from running, or from meaning what they did.
    fn may_change_flow(&self) -> bool {
        let changes_flow = |(_, line): &(usize, &str)| {
            let code = line.trim_start();
            let is_constant_test = words(code).any(|word| listed("if unless while", word))
                && words(code).any(|word| listed("true false 0 1 nil none null", word))
                && words(code).count() < 4;
            is_constant_test
                || words(code).any(|word| names(LEAVING, word))
                || ENCLOSING.iter().any(|opener| code.contains(opener))
                || QUOTES
                    .iter()
                    .any(|quote| code.matches(quote).count() % 2 == 1)
                || ["||", "or ", "&& false", "if false", "if (false"]
                    .iter()
                    .any(|start| code.starts_with(start))
        };
        self.splits || !self.old.is_empty() && self.added.iter().flatten().any(changes_flow)
    }
}

/// Whether inserted lines part an annotation from its function, or put the old line below them into another block.
fn splits_apart(above: &str, inserted: &[(usize, &str)], below: &str) -> bool {
    let count = |brackets: &[u8]| {
        inserted
            .iter()
            .flat_map(|(_, line)| line.bytes())
            .filter(|byte| brackets.contains(byte))
            .count()
    };
    let outdents = inserted
        .iter()
        .any(|(_, line)| indentation(line) < indentation(below));
    ["#[", "@", "[", "*/", "/**"]
        .iter()
        .any(|start| above.trim_start().starts_with(start))
        || outdents
        || count(b"([{") != count(b")]}")
}

/// In Rust, tests follow the code in the same file. What lies before the first of them does not matter.
fn without_shared_source<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let tests = |text: &'a str| {
        let (source, tests) = text.split_at(text.find("#[cfg(test)]")?);
        let is_clean = !source.contains("test]")
            && !source.contains("::test(")
            && source.matches("/*").count() == source.matches("*/").count();
        (is_clean
            && source
                .trim_end()
                .lines()
                .next_back()
                .is_none_or(|line| !line.starts_with("#[")))
        .then_some(tests)
    };
    tests(old).zip(tests(new)).unwrap_or((old, new))
}

/// `want = got`.
fn is_alias(line: &str) -> bool {
    line.rsplit_once('=').is_some_and(|(_, value)| {
        let value = value.trim().trim_end_matches(';');
        !value.is_empty()
            && !is_literal(value)
            && value
                .chars()
                .all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$'))
    })
}
