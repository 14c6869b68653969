//! Borrows `node_modules`: a real folder with one link for each package.
//!
//! A workspace's own packages are links into the work tree, and these are pointed at the place.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::redirect::{Redirect, destination, entries, link};

/// What tools write there as they run. Each place gets its own.
const CACHES: [&str; 5] = [".cache", ".vite", ".vite-temp", ".vitest", ".tmp"];
const DEPENDENCY_KEYS: [&str; 3] = ["dependencies", "peerDependencies", "optionalDependencies"];

/// With `every_file`, installed packages lie in the place too, and find the workspace's packages there.
pub fn borrow(
    redirect: &Redirect,
    original: &Path,
    copy: &Path,
    every_file: bool,
) -> io::Result<()> {
    fs::create_dir(copy)?;
    for entry in entries(original)? {
        let name = entry.file_name().to_string_lossy().into_owned();
        let (from, to, kind) = (
            entry.path(),
            copy.join(entry.file_name()),
            entry.file_type()?,
        );
        if CACHES.contains(&name.as_str()) {
            continue;
        }
        if kind.is_symlink() {
            redirect.link_like(&from, &to)?;
        } else if kind.is_file() {
            // Among them are pnpm's scripts in `.bin`, which name the work tree.
            redirect.copy_text(&from, &to)?;
        } else if holds_packages(&name) {
            borrow(redirect, &from, &to, every_file)?;
        } else if every_file {
            redirect.link_every_file(&from, &to)?;
        } else {
            link(&from, &to)?;
        }
    }
    Ok(())
}

fn holds_packages(name: &str) -> bool {
    name.starts_with('@') && !name.contains('+')
        || [".bin", ".pnpm", "node_modules"].contains(&name)
}

/// Whether an installed package needs one of the workspace's own, as a plug-in needs the tool that is
/// developed here. Node resolves from a file's real path, so a link to that package would lead back.
pub fn installed_packages_lead_back(redirect: &Redirect, folders: &[PathBuf]) -> io::Result<bool> {
    let (mut own, mut installed) = (BTreeSet::new(), Vec::new());
    for folder in folders {
        for (name, path) in packages(folder)? {
            if !path.is_symlink() {
                installed.push(path);
            } else if is_own_package(redirect, &path)? {
                own.insert(name);
            }
        }
    }
    if own.is_empty() {
        return Ok(false);
    }
    for package in installed {
        if needs_any(&package, &own)? {
            tracing::debug!("{} needs a package of the workspace", package.display());
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_own_package(redirect: &Redirect, link: &Path) -> io::Result<bool> {
    Ok(destination(link)?
        .strip_prefix(&redirect.work_tree)
        .is_ok_and(|inside| inside.iter().all(|part| part != "node_modules")))
}

/// The name and path of each package in a `node_modules`, and in pnpm's store there.
fn packages(folder: &Path) -> io::Result<Vec<(String, PathBuf)>> {
    let mut found = Vec::new();
    if !folder.is_dir() {
        return Ok(found);
    }
    for entry in entries(folder)? {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name == ".pnpm" {
            for stored in entries(&entry.path())? {
                found.extend(packages(&stored.path().join("node_modules"))?);
            }
        } else if name.starts_with('@') {
            for (inner, path) in packages(&entry.path())? {
                found.push((format!("{name}/{inner}"), path));
            }
        } else if !name.starts_with('.') {
            found.push((name, entry.path()));
        }
    }
    Ok(found)
}

fn needs_any(package: &Path, names: &BTreeSet<String>) -> io::Result<bool> {
    let manifest = package.join("package.json");
    if !manifest.is_file() {
        return Ok(false);
    }
    let text = String::from_utf8_lossy(&fs::read(manifest)?).into_owned();
    let mentioned: Vec<&String> = names
        .iter()
        .filter(|name| text.contains(&format!("\"{name}\"")))
        .collect();
    if mentioned.is_empty() {
        return Ok(false);
    }
    // One that cannot be read may need anything that it mentions.
    let Ok(manifest) = serde_json::from_str::<Value>(&text) else {
        return Ok(true);
    };
    Ok(DEPENDENCY_KEYS.iter().any(|key| {
        mentioned
            .iter()
            .any(|name| manifest[key].get(name).is_some())
    }))
}
