//! Keeps a folder outside the repository at the content of some tree, and builds trees to put there.
//!
//! Git does the work with an index of the folder's own, so only what differs is written, and files come
//! out as in any checkout: with their line ends and filters. No hook runs.

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Entry, Git, IndexFile, Mode, ObjectId, Repo, RepoPath, Snapshot, nul_fields};
use crate::files::remove_if_present;

/// The user's settings must neither leave a file out nor let git overlook an edit.
const SETTINGS: [&str; 7] = [
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.untrackedCache=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "submodule.recurse=false",
    "index.skipHash=true",
];

pub struct Export<'a> {
    pub repo: &'a Repo,
    pub folder: PathBuf,
    /// Only one process at a time may use it.
    pub index: PathBuf,
}

impl Export<'_> {
    /// Makes every file of `tree` right, edited or not, and removes those of the tree before it.
    pub fn switch_to(&self, tree: &ObjectId) -> Result<()> {
        // A process that was killed leaves its lock.
        remove_if_present(&self.index.with_extension("lock"))?;
        self.git(&["read-tree", "--reset", "-u", tree.as_str()])?
            .run()
            .map(drop)
    }

    /// What lies in the folder beside the tree's files. A folder with none of those is one path.
    pub fn extra_paths(&self) -> Result<Vec<RepoPath>> {
        let listing = self.git(&["ls-files", "-z", "--others", "--directory"])?;
        Ok(paths_in(&listing.run()?))
    }

    /// The tree's files that were edited or removed in the folder.
    pub fn edited_paths(&self) -> Result<Vec<RepoPath>> {
        let mut edited = paths_in(&self.git(&["ls-files", "-z", "--modified"])?.run()?);
        let submodules = self.submodules()?;
        edited.retain(|path| submodules.iter().all(|(submodule, _)| submodule != path));
        Ok(edited)
    }

    /// Each submodule of the tree, with its commit.
    pub fn submodules(&self) -> Result<Vec<(RepoPath, ObjectId)>> {
        let mut found = Vec::new();
        if !self.folder.join(".gitmodules").is_file() {
            return Ok(found);
        }
        for line in nul_fields(&self.git(&["ls-files", "-z", "--stage"])?.run()?) {
            if let Some(rest) = line.strip_prefix(b"160000 ")
                && let Some((id, path)) = rest.split_once_str(" 0\t")
            {
                found.push((RepoPath::new(path), ObjectId::parse(id)?));
            }
        }
        Ok(found)
    }

    fn git(&self, args: &[&str]) -> Result<Git> {
        let settings = SETTINGS.iter().flat_map(|setting| ["-c", setting]);
        Ok(self
            .repo
            .git_in_scratch(settings)?
            .args(args)
            .current_dir(&self.folder)
            .env("GIT_DIR", self.repo.git_dir())
            .env("GIT_WORK_TREE", &self.folder)
            .env("GIT_INDEX_FILE", &self.index))
    }
}

impl Repo {
    /// `start` with other content at some paths, among the scratch objects. `None` removes a path.
    pub fn tree_with(
        &self,
        start: &Snapshot,
        edits: &[(RepoPath, Option<Entry>)],
    ) -> Result<Snapshot> {
        let start = self.write_tree(start)?;
        if edits.is_empty() {
            return Ok(Snapshot::Tree(start));
        }
        let mut lines = Vec::new();
        for (path, entry) in edits {
            let head = match entry {
                Some(entry) => format!("{} {}\t", entry.mode.as_str(), entry.id),
                None => format!("0 {start}\t"),
            };
            lines.extend([head.as_bytes(), path.as_bytes(), b"\0"].concat());
        }
        let index = IndexFile::private_copy(&self.scratch_dir()?.join("no-index"))?;
        let settings = SETTINGS.iter().flat_map(|setting| ["-c", setting]);
        let git = |args: &[&str]| {
            anyhow::Ok(index.bind(self.git_in_scratch(settings.clone())?.args(args)))
        };
        git(&["read-tree", start.as_str()])?.run()?;
        git(&["update-index", "-z", "--index-info"])?
            .stdin(lines)
            .run()?;
        let tree = git(&["write-tree", "--missing-ok"])?.run()?;
        Ok(Snapshot::Tree(ObjectId::parse(tree)?))
    }

    /// A plain file with these bytes, among the scratch objects.
    pub fn scratch_file(&self, bytes: &[u8]) -> Result<Entry> {
        let git = self.git_in_scratch(["hash-object", "-w", "--no-filters", "--stdin"])?;
        Ok(Entry {
            mode: Mode::File,
            id: ObjectId::parse(git.stdin(bytes).run()?)?,
        })
    }

    /// What git ignores in the work tree. A folder that is ignored whole is one path.
    pub fn ignored_paths(&self) -> Result<Vec<RepoPath>> {
        let listing = self
            .git(["ls-files", "-z", "--others", "--ignored"])
            .args(["--exclude-standard", "--directory"]);
        Ok(paths_in(&listing.run()?))
    }

    /// The commit at which the work tree has a submodule checked out, if it has no edits there.
    pub fn clean_submodule_commit(&self, path: &RepoPath) -> Result<Option<ObjectId>> {
        let folder = self.root()?.join(path.to_path_buf());
        let Some(nested) = super::workspace::WorkTree::at(&folder)? else {
            return Ok(None);
        };
        let state = nested.capture()?;
        if !state.paths.is_empty() {
            return Ok(None);
        }
        Ok(state.head)
    }
}

fn paths_in(listing: &[u8]) -> Vec<RepoPath> {
    nul_fields(listing)
        .map(|name| RepoPath::new(name.strip_suffix(b"/").unwrap_or(name)))
        .collect()
}
