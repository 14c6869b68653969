//! Small questions about a path in the repository.

use bstr::ByteSlice;

use crate::git::RepoPath;

/// The folder that holds `path`; `None` for the top.
pub fn parent(path: &RepoPath) -> Option<RepoPath> {
    let bytes = path.as_bytes();
    if bytes.is_empty() {
        return None;
    }
    Some(RepoPath::new(&bytes[..bytes.rfind_byte(b'/').unwrap_or(0)]))
}

/// The folders above `path`, nearest first. The last is the top.
pub fn folders_above(path: &RepoPath) -> impl Iterator<Item = RepoPath> + use<> {
    std::iter::successors(parent(path), parent)
}

pub fn child(folder: &RepoPath, name: &str) -> RepoPath {
    RepoPath::from_relative(&folder.to_path_buf().join(name))
}

pub fn name_of(path: &RepoPath) -> String {
    crate::text::file_name(&path.to_str_lossy()).to_owned()
}

pub fn extension_of(path: &RepoPath) -> String {
    let name = name_of(path);
    name.rsplit_once('.').unwrap_or_default().1.to_owned()
}
