//! Searches the files of a snapshot.

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::path::RepoPath;
use super::repo::Repo;
use super::snapshot::Snapshot;

impl Repo {
    /// The lines of text files that have one of these words, each with its path and number.
    pub fn lines_with_words(
        &self,
        snapshot: &Snapshot,
        words: &[&str],
    ) -> Result<Vec<(RepoPath, usize, String)>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let tree = self.write_tree(snapshot)?;
        let options = [
            "grep",
            "--no-color",
            "--no-column",
            "--no-recurse-submodules",
            "--full-name",
            "-znwFI",
            "-f",
            "-",
        ];
        let grep = self
            .git(options)
            .args([tree.as_str(), "--"])
            .stdin(words.join("\n"));
        let (_, output) = grep.start()?.finish_with(&[0, 1])?;
        let (mut found, mut rest) = (Vec::new(), output.as_slice());
        while let [name, number, tail] = rest.splitn_str(3, "\0").collect::<Vec<_>>()[..] {
            let (line, next) = tail.split_once_str("\n").unwrap_or((tail, b""));
            let path = name.split_once_str(":").map_or(name, |(_, path)| path);
            let number = number
                .to_str_lossy()
                .parse()
                .context("`git grep` gave no line number")?;
            found.push((
                RepoPath::new(path),
                number,
                line.to_str_lossy().into_owned(),
            ));
            rest = next;
        }
        Ok(found)
    }
}
