//! Hooks often read their own name, or look beside themselves. So a kept hook is started through a
//! folder of links next to the real one, in which it has its old name, neighbours and depth.

use std::fs;
#[cfg(unix)]
pub use std::os::unix::fs::symlink;
#[cfg(windows)]
pub use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::hook_file::{KEPT, with_suffix};
use super::site::{Folder, Site};
use crate::files::remove_if_present;

pub fn folder(site: &Site) -> Option<PathBuf> {
    if cfg!(unix) && site.folder == Folder::Private {
        return Some(with_suffix(&site.hooks, KEPT));
    }
    None
}

/// Makes that folder match the hooks folder, or removes it when no hook is kept.
pub fn update(site: &Site) -> Result<()> {
    let Some((links, real)) = folder(site).zip(site.hooks.file_name()) else {
        return Ok(());
    };
    let names = file_names(&site.hooks)?;
    let is_needed = names.iter().any(|name| name.ends_with(KEPT));
    let cannot = || format!("cannot update {}", links.display());
    for name in file_names(&links)? {
        let link = links.join(name);
        if link.is_symlink() {
            remove_if_present(&link)?;
        }
    }
    if !is_needed {
        let is_empty = links.is_dir() && file_names(&links)?.is_empty();
        return if is_empty {
            fs::remove_dir(&links).with_context(cannot)
        } else {
            Ok(())
        };
    }
    fs::create_dir_all(&links).with_context(cannot)?;
    for name in names
        .iter()
        .filter(|name| !names.contains(&format!("{name}{KEPT}")))
    {
        let link = links.join(name.strip_suffix(KEPT).unwrap_or(name));
        if !link.exists() {
            symlink(Path::new("..").join(real).join(name), &link).with_context(cannot)?;
        }
    }
    Ok(())
}

fn file_names(folder: &Path) -> Result<Vec<String>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let name = |entry: std::io::Result<fs::DirEntry>| {
        Ok(entry?.file_name().to_string_lossy().into_owned())
    };
    let names: std::io::Result<_> =
        fs::read_dir(folder).and_then(|entries| entries.map(name).collect());
    names.with_context(|| format!("cannot list {}", folder.display()))
}
