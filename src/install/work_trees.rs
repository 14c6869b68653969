//! Under husky each work tree has a hooks folder of its own, and a new one has none.

use anyhow::Result;

use super::hook_file::is_present;
use super::shim;
use super::site::{Author, Folder, Site};
use super::step::Steps;
use crate::files::write_atomic;
use crate::git::Repo;
use crate::git::hooks::Event;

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
    match site.folder {
        Folder::Husky(_) => site.repo.other_work_trees(),
        _ => Ok(Vec::new()),
    }
}
