//! Tells a project's tests from its source, as both workflows need.

use anyhow::Result;
use bstr::ByteSlice;

use crate::evidence::{FOLDER, Subject};
use crate::git::{Entry, FileChange, Repo, RepoPath};
use crate::policy::Policy;
use crate::project::is_test_path;
use crate::text::sha256_hex;

/// What running tests leaves behind in a project that forgot to ignore it.
const LITTER: [&str; 7] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".coverage",
    ".DS_Store",
];
const CODE_EXTENSIONS: &str =
    "c cc cpp cs go h hpp java js jsx cjs mjs kt php py rb rs sh swift ts tsx vue svelte";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Source,
    Test,
    Spec,
    Evidence,
    Litter,
}

pub fn part_of(policy: &Policy, path: &RepoPath) -> Part {
    let workflow = &policy.workflow;
    let name = path.to_str_lossy();
    if path.is_under(&FOLDER.into()) && name.ends_with(".json") {
        Part::Evidence
    } else if name.split('/').any(|part| LITTER.contains(&part))
        && (name.ends_with(".pyc") || !is_code(path))
    {
        Part::Litter
    } else if path.is_under(&workflow.specs.trim_end_matches('/').into()) && name.ends_with(".md") {
        Part::Spec
    } else if workflow.test_paths.matches(path)
        || (is_test_path(&name) && !workflow.source_paths.matches(path))
    {
        Part::Test
    } else {
        Part::Source
    }
}

pub fn is_code(path: &RepoPath) -> bool {
    path.to_str_lossy()
        .rsplit_once('.')
        .is_some_and(|(_, extension)| CODE_EXTENSIONS.split(' ').any(|known| known == extension))
}

/// Whether a change to a source file could be what makes a test fail or pass. A new log or report cannot.
pub fn alters_code(file: &FileChange) -> bool {
    file.old.is_some() || is_code(&file.path)
}

/// The files that change more than tests.
pub fn source_changes<'a>(
    subject: &Subject,
    files: &'a [FileChange],
) -> Result<Vec<&'a FileChange>> {
    let mut source = Vec::new();
    for file in files
        .iter()
        .filter(|file| part_of(&subject.policy, &file.path) == Part::Source)
    {
        if !changes_inline_tests_only(subject.repo, file)? {
            source.push(file);
        }
    }
    Ok(source)
}

/// A Rust file's code, and its `#[cfg(test)]` modules.
#[derive(Debug, Default, PartialEq, Eq)]
struct Halves {
    code: Vec<u8>,
    tests: Vec<u8>,
}

/// The hash of the test modules inside a Rust source file.
pub fn inline_tests(repo: &Repo, entry: Option<&Entry>) -> Result<String> {
    Ok(sha256_hex(&halves(repo, entry)?.tests))
}

/// Whether a Rust source file changed in its test modules and nowhere else.
fn changes_inline_tests_only(repo: &Repo, file: &FileChange) -> Result<bool> {
    if !file.path.as_bytes().ends_with(b".rs") || file.old.is_none() || file.new.is_none() {
        return Ok(false);
    }
    let (old, new) = (
        halves(repo, file.old.as_ref())?,
        halves(repo, file.new.as_ref())?,
    );
    Ok(old.code == new.code && old.tests != new.tests)
}

fn halves(repo: &Repo, entry: Option<&Entry>) -> Result<Halves> {
    entry.map_or_else(
        || Ok(Halves::default()),
        |entry| Ok(split(&repo.content(entry)?)),
    )
}

/// Relies on rustfmt's layout: a module ends at the next line that is not indented.
fn split(source: &[u8]) -> Halves {
    let mut halves = Halves::default();
    let mut lines = source
        .lines()
        .filter(|line| !line.trim().is_empty())
        .peekable();
    while let Some(line) = lines.next() {
        let opens_module = |next: &&[u8]| next.starts_with(b"mod ") && next.ends_with(b"{");
        if line == b"#[cfg(test)]" && lines.next_if(opens_module).is_some() {
            while let Some(inner) =
                lines.next_if(|inner| inner.starts_with(b" ") || inner.starts_with(b"\t"))
            {
                halves.tests.extend([inner, b"\n"].concat());
            }
            lines.next_if(|closing| *closing == b"}");
        } else {
            halves.code.extend([line, b"\n"].concat());
        }
    }
    halves
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_after_a_test_module_is_still_code() {
        let plain = split(b"fn a() {}\n");
        let tested = split(b"fn a() {}\n\n#[cfg(test)]\nmod tests {\n    fn t() {\n    }\n}\n");
        let smuggled =
            split(b"fn a() {}\n#[cfg(test)]\nmod tests {\n    fn t() {}\n}\nfn b() {}\n");
        assert_eq!(plain.code, tested.code);
        assert_ne!(plain.tests, tested.tests);
        assert_ne!(plain.code, smuggled.code);
    }

    #[test]
    fn a_spec_is_no_test_and_code_cannot_hide_among_litter() {
        let part = |path: &str| part_of(&Policy::default(), &path.into());
        assert_eq!(
            ["specs/a.md", "specs/a_spec.rb", "tests/__pycache__/a.pyc"].map(part),
            [Part::Spec, Part::Test, Part::Litter]
        );
        assert_eq!(
            ["src/__pycache__/a.py", ".crucible/a.py"].map(part),
            [Part::Source; 2]
        );
    }
}
