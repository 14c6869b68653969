//! Renames the files that agent tools obey, so that an agent can read them and no tool loads them.

use bstr::ByteSlice;

use crate::git::RepoPath;
use crate::project::{AgentFile, agent_file};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

const SUFFIX: &[u8] = b".under-review";

/// Where a project's file lies in the sandbox.
pub(super) fn place(path: &RepoPath, access: Access) -> RepoPath {
    rename(path, access, |name| [name, SUFFIX].concat())
}

/// The reverse of [`place`].
pub(super) fn origin(placed: &RepoPath, access: Access) -> RepoPath {
    rename(placed, access, |name| {
        name.strip_suffix(SUFFIX).unwrap_or(name).to_vec()
    })
}

fn rename(path: &RepoPath, access: Access, renamed: impl Fn(&[u8]) -> Vec<u8>) -> RepoPath {
    let mut parent: &[u8] = b"";
    let names = path.as_bytes().split_str("/").map(|name| {
        let obeyed = is_obeyed(std::mem::replace(&mut parent, name), name, access);
        if obeyed { renamed(name) } else { name.to_vec() }
    });
    RepoPath::new(bstr::join("/", names))
}

/// A name that already has the suffix gets another, so no two paths share a place.
fn is_obeyed(parent: &[u8], mut name: &[u8], access: Access) -> bool {
    while let Some(shorter) = name.strip_suffix(SUFFIX) {
        name = shorter;
    }
    match agent_file(&parent.to_str_lossy(), &name.to_str_lossy()) {
        Some(AgentFile::Settings) => true,
        Some(_) => access == Access::Read,
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn obeyed_files_move_at_any_depth_and_come_back() {
        for (path, placed) in [
            ("src/Claude.MD", "src/Claude.MD.under-review"),
            (
                "a/.claude/settings.json",
                "a/.claude.under-review/settings.json",
            ),
            (".github/hooks/x.json", ".github/hooks.under-review/x.json"),
            (
                "AGENTS.md.under-review",
                "AGENTS.md.under-review.under-review",
            ),
            ("src/hooks/x.under-review", "src/hooks/x.under-review"),
        ] {
            assert_eq!(place(&path.into(), Access::Read), placed.into());
            assert_eq!(origin(&placed.into(), Access::Read), path.into());
        }
    }
}
