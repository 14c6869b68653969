//! Under husky each work tree has a hooks folder of its own, and a new one has none.

use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;

use super::hook_file::is_present;
use super::shim;
use super::site::{Author, Folder, Site};
use super::step::Steps;
use crate::files::write_atomic;
use crate::git::hooks::Event;
use crate::git::{Repo, nul_fields};

/// What `hook post-checkout` does.
pub fn gate_new_work_tree(repo: &Repo) -> Result<()> {
    fill_husky_folder(&Site::survey(repo)?, &mut Steps::default())
}

/// Puts the gate's hooks where husky has put none. Husky replaces them when it is installed.
pub fn fill_husky_folder(site: &Site, done: &mut Steps) -> Result<()> {
    if !matches!(site.folder, Folder::Husky(_)) {
        return Ok(());
    }
    let ignore = site.hooks.join(".gitignore");
    if !is_present(&ignore) {
        write_atomic(&ignore, b"*")?;
    }
    for event in Event::LOCAL {
        let hook = site.hook(event);
        if matches!(site.author(&hook)?, Author::Nobody | Author::Gate) {
            shim::install(site, event, &hook, done)?;
        }
    }
    Ok(())
}

/// The repository's other work trees, if they do not share this one's hooks.
pub fn others(site: &Site) -> Result<Vec<Repo>> {
    let mut repos = Vec::new();
    if !matches!(site.folder, Folder::Husky(_)) {
        return Ok(repos);
    }
    let listing = site
        .repo
        .git(["worktree", "list", "--porcelain", "-z"])
        .run()?;
    for path in nul_fields(&listing).filter_map(|field| field.strip_prefix(b"worktree ")) {
        let folder = PathBuf::from(path.to_path_lossy());
        if folder.join(".git").exists()
            && let Some(repo) = Repo::find_from(&folder)?
            && repo.git_dir() != site.repo.git_dir()
            && repo.common_dir() == site.repo.common_dir()
        {
            repos.push(repo);
        }
    }
    Ok(repos)
}
