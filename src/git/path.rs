//! Paths as git stores them: bytes, relative to the top of the repository, with `/` between folders.

use std::borrow::Cow;
use std::fmt;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::fault;
use crate::text::{from_hex, hex};

/// The policy's path in a tree. A first push is judged from the commit that added it.
pub const POLICY_FILE: &str = "crucible.toml";

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Vec<u8>);

impl RepoPath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into())
    }

    /// From a path that is already relative to the top of the repository.
    pub fn from_relative(path: &Path) -> Self {
        Self(bstr::join(
            "/",
            path.iter().map(|part| part.as_encoded_bytes()),
        ))
    }

    /// A path that the user typed in the folder `root/prefix`.
    pub fn inside(root: &Path, prefix: &Path, typed: &Path) -> anyhow::Result<Self> {
        let outside = || {
            fault(
                format!("{} is outside {}", typed.display(), root.display()),
                "name a path inside it",
            )
        };
        let from_root = if typed.is_absolute() {
            below(root, typed).ok_or_else(outside)?
        } else {
            prefix.join(typed)
        };
        let mut names = Vec::new();
        for component in from_root
            .components()
            .filter(|component| *component != Component::CurDir)
        {
            match component {
                Component::Normal(name) => names.push(name),
                Component::ParentDir if !names.is_empty() => names.truncate(names.len() - 1),
                _ => return Err(outside()),
            }
        }
        Ok(Self::from_relative(&names.iter().collect::<PathBuf>()))
    }

    /// Whether a list of paths that narrows a run lets this one in. An empty list lets in everything.
    pub fn is_selected_by(&self, folders: &[Self]) -> bool {
        folders.is_empty() || folders.iter().any(|folder| self.is_under(folder))
    }

    /// As a user would type it at the top of the repository.
    pub fn as_argument(&self) -> String {
        match self.as_bytes() {
            [] => ".".to_owned(),
            _ => self.to_string(),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// For matching names and extensions; bytes that are not UTF-8 are replaced.
    pub fn to_str_lossy(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    pub fn to_path_buf(&self) -> PathBuf {
        self.0.to_path_lossy().into_owned()
    }

    /// Whether this is `folder` itself or below it. The empty path holds everything.
    pub fn is_under(&self, folder: &Self) -> bool {
        let rest = self.0.strip_prefix(folder.as_bytes());
        folder.0.is_empty() || rest.is_some_and(|rest| matches!(rest.first(), None | Some(b'/')))
    }
}

/// The user may reach the root through a link, as with `/tmp` on macOS.
fn below(root: &Path, absolute: &Path) -> Option<PathBuf> {
    let is_root =
        |folder: &&Path| *folder == root || folder.canonicalize().is_ok_and(|real| real == root);
    Some(
        absolute
            .strip_prefix(absolute.ancestors().find(is_root)?)
            .ok()?
            .to_path_buf(),
    )
}

impl From<&str> for RepoPath {
    fn from(path: &str) -> Self {
        Self::new(path)
    }
}

/// Bytes that are not UTF-8 show as `\xNN`. Control characters stay: pass the result to `text::printable`.
impl fmt::Display for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in <[u8]>::utf8_chunks(&self.0) {
            formatter.write_str(chunk.valid())?;
            chunk
                .invalid()
                .iter()
                .try_for_each(|byte| write!(formatter, "\\x{byte:02x}"))?;
        }
        Ok(())
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_bstr().fmt(formatter)
    }
}

/// A record must tell apart any two paths, so one that is not UTF-8 is stored as its bytes.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Text(String),
    Bytes { hex: String },
}

impl Serialize for RepoPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str().ok() {
            Some(text) => serializer.serialize_str(text),
            None => StoredPath::Bytes { hex: hex(&self.0) }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for RepoPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = match StoredPath::deserialize(deserializer)? {
            StoredPath::Text(text) => Some(text.into_bytes()),
            StoredPath::Bytes { hex } => from_hex(&hex),
        };
        let stays_inside = |bytes: &Vec<u8>| {
            !bytes.starts_with(b"/")
                && !bytes.contains(&0)
                && bytes.split_str("/").all(|part| part != b"..")
        };
        let path = bytes.filter(stays_inside).map(Self);
        path.ok_or_else(|| serde::de::Error::custom("a path is not inside the repository"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_survives_a_record() {
        for path in [
            RepoPath::from("a \"b\"\n.py"),
            RepoPath::new(b"caf\xe9.py".as_slice()),
        ] {
            let stored = serde_json::to_string(&path).unwrap();
            assert_eq!(serde_json::from_str::<RepoPath>(&stored).unwrap(), path);
        }
    }

    #[test]
    fn a_stored_path_cannot_point_outside() {
        for stored in [r#""../a""#, r#""/etc/passwd""#, r#"{"hex":"2e2e2f61"}"#] {
            assert!(
                serde_json::from_str::<RepoPath>(stored).is_err(),
                "{stored}"
            );
        }
    }

    #[test]
    fn a_folder_holds_whole_names_only() {
        assert!(RepoPath::from("src/a.rs").is_under(&"src".into()));
        assert!(!RepoPath::from("src2/a.rs").is_under(&"src".into()));
    }
}
