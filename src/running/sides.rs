//! Parts a change into its tests and its source, and puts one version's tests on the other's source.

use anyhow::Result;

use super::parts::{Part, part_of};
use super::test_files::{Language, belongs_to_tests, language_of};
use super::tree::text_of;
use crate::git::{Entry, FileChange, Repo, RepoPath, Snapshot};
use crate::policy::Policy;
use crate::project::rust_test_ranges;

#[derive(Default)]
pub struct Sides {
    /// Test files, their data and their runner's own settings.
    pub tests: Vec<FileChange>,
    /// Rust source files whose tests changed. One whose code changed too is also in `source`.
    pub inline_tests: Vec<FileChange>,
    pub source: Vec<FileChange>,
}

impl Sides {
    pub fn of(repo: &Repo, policy: &Policy, files: &[FileChange]) -> Result<Self> {
        let mut sides = Self::default();
        for file in files {
            if belongs_to_tests(policy, &file.path) {
                sides.tests.push(file.clone());
                continue;
            }
            if part_of(policy, &file.path) != Part::Source {
                continue;
            }
            if language_of(&file.path) == Some(Language::Rust) {
                let (old, new) = (
                    text_of(repo, file.old.as_ref())?,
                    text_of(repo, file.new.as_ref())?,
                );
                if test_text(&old) != test_text(&new) {
                    sides.inline_tests.push(file.clone());
                    if file.old.is_some() && file.new.is_some() && has_same_code(&old, &new) {
                        continue;
                    }
                }
            }
            sides.source.push(file.clone());
        }
        Ok(sides)
    }

    pub fn changes_tests(&self) -> bool {
        !self.tests.is_empty() || !self.inline_tests.is_empty()
    }

    /// The new version, with the old one's tests.
    pub fn old_tests_on(&self, repo: &Repo, new: &Snapshot) -> Result<Snapshot> {
        let mut edits: Vec<_> = self
            .tests
            .iter()
            .map(|file| (file.path.clone(), file.old.clone()))
            .collect();
        for file in &self.inline_tests {
            edits.extend(mixed_file(repo, &file.path, &file.new, &file.old)?);
        }
        repo.tree_with(new, &edits)
    }

    /// The old version, with the new one's tests.
    pub fn new_tests_on(&self, repo: &Repo, old: &Snapshot) -> Result<Snapshot> {
        let mut edits: Vec<_> = self
            .tests
            .iter()
            .map(|file| (file.path.clone(), file.new.clone()))
            .collect();
        for file in &self.inline_tests {
            edits.extend(mixed_file(repo, &file.path, &file.old, &file.new)?);
        }
        repo.tree_with(old, &edits)
    }
}

/// `None` where the source side lacks the file: its tests have no module to live in.
fn mixed_file(
    repo: &Repo,
    path: &RepoPath,
    code: &Option<Entry>,
    tests: &Option<Entry>,
) -> Result<Option<(RepoPath, Option<Entry>)>> {
    if code.is_none() {
        return Ok(None);
    }
    let mixed = with_tests_of(
        &text_of(repo, code.as_ref())?,
        &text_of(repo, tests.as_ref())?,
    );
    Ok(Some((
        path.clone(),
        Some(repo.scratch_file(mixed.as_bytes())?),
    )))
}

/// The items of a Rust file that exist only for tests.
pub fn test_text(source: &str) -> String {
    let items: Vec<&str> = rust_test_ranges(source)
        .into_iter()
        .map(|range| &source[range])
        .collect();
    items.join("\n")
}

fn has_same_code(old: &str, new: &str) -> bool {
    without_tests(old)
        .split_whitespace()
        .eq(without_tests(new).split_whitespace())
}

fn without_tests(source: &str) -> String {
    let mut code = source.to_owned();
    for range in rust_test_ranges(source).into_iter().rev() {
        code.replace_range(range, "");
    }
    code
}

/// The code of one Rust file with the tests of another.
///
/// Items at the top level are exchanged wholesale. An indented one belongs to the block around it, so
/// those are exchanged in order, and only if both files have as many.
fn with_tests_of(code: &str, tests: &str) -> String {
    let (top, mut nested): (Vec<_>, Vec<_>) = rust_test_ranges(tests)
        .into_iter()
        .partition(|range| starts_a_line(tests, range.start));
    let own = rust_test_ranges(code);
    if own
        .iter()
        .filter(|range| !starts_a_line(code, range.start))
        .count()
        != nested.len()
    {
        tracing::debug!(
            "the indented test items of a Rust file cannot be paired, and stay with the source"
        );
        nested.clear();
    }
    let mut mixed = code.to_owned();
    for range in own.into_iter().rev() {
        if starts_a_line(code, range.start) {
            mixed.replace_range(range, "");
        } else if let Some(other) = nested.pop() {
            mixed.replace_range(range, &tests[other]);
        }
    }
    for range in top {
        mixed.extend(["\n", &tests[range], "\n"]);
    }
    mixed
}

fn starts_a_line(text: &str, offset: usize) -> bool {
    offset == 0 || text[..offset].ends_with('\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(version: &str) -> String {
        format!(
            "mod a {{\n    fn {version}() {{}}\n    #[test] fn inner_{version}() {{}}\n}}\n#[cfg(test)]\nmod tests {{ fn outer_{version}() {{}} }}\nfn last() {{}}\n"
        )
    }

    #[test]
    fn tests_are_exchanged_in_their_own_blocks() {
        let mixed = with_tests_of(&file("new"), &file("old"));
        assert!(has_same_code(&mixed, &file("new")), "{mixed}");
        assert_eq!(test_text(&mixed), test_text(&file("old")));
        assert!(mixed.contains("fn inner_old() {}\n}"), "{mixed}");
    }
}
