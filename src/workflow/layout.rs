//! Which changed files are a change to source, as both workflows need to know.

use anyhow::Result;
use bstr::ByteSlice;

use crate::evidence::Subject;
use crate::git::{Entry, FileChange, Repo, RepoPath};
use crate::project::{self, RustParts, split_rust_tests};
use crate::running::parts::{Part, part_of};
use crate::text::sha256_hex;

pub fn is_code(path: &RepoPath) -> bool {
    project::is_code(&path.to_str_lossy())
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

/// The hash of the test modules inside a Rust source file.
pub fn inline_tests(repo: &Repo, entry: Option<&Entry>) -> Result<String> {
    Ok(sha256_hex(rust_parts(repo, entry)?.tests.as_bytes()))
}

/// Whether a Rust source file changed in its test modules and nowhere else.
fn changes_inline_tests_only(repo: &Repo, file: &FileChange) -> Result<bool> {
    if !file.path.as_bytes().ends_with(b".rs") || file.old.is_none() || file.new.is_none() {
        return Ok(false);
    }
    let (old, new) = (
        rust_parts(repo, file.old.as_ref())?,
        rust_parts(repo, file.new.as_ref())?,
    );
    Ok(old.code == new.code && old.tests != new.tests)
}

fn rust_parts(repo: &Repo, entry: Option<&Entry>) -> Result<RustParts> {
    match entry {
        Some(entry) => Ok(split_rust_tests(&repo.content(entry)?.to_str_lossy())),
        None => Ok(RustParts::default()),
    }
}
