//! Borrows a virtual environment, and points the project's own install in it at the place.
//!
//! The copy is a real folder with one link for each package. For interpreters that have no virtual
//! environment, `sitecustomize.py` does the pointing as Python starts.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bstr::ByteSlice;
use serde_json::Value;

use super::redirect::{Redirect, entries, link};
use crate::error::fault;
use crate::process::Job;
use crate::running::location::Location;
use crate::text::{from_hex, shell_quote};

const START_UP: &str = include_str!("sitecustomize.py");
/// A larger file in `bin` is a program, not a script that names the interpreter.
const MAX_SCRIPT_BYTES: u64 = 64 << 10;
/// Where a project keeps its packages, below its own folder.
const SOURCE_FOLDERS: [&str; 4] = ["src", "", "lib", "python"];

pub fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

/// The environment that `python` means in the work tree, if that is a virtual one.
pub fn active_environment(work_tree: &Location) -> Option<PathBuf> {
    let python = work_tree.find_program("python3");
    let on_path = python.and_then(|python| Some(python.parent()?.parent()?.to_owned()));
    let named = work_tree.variable("VIRTUAL_ENV").map(PathBuf::from);
    named
        .into_iter()
        .chain(on_path)
        .find(|folder| is_environment(folder))
}

/// Poetry names its environment after the project's folder, so in the place it would make an empty one.
pub fn poetry_environment(work_tree: &Location) -> Result<Option<PathBuf>> {
    if !work_tree.root.join("poetry.lock").is_file() || work_tree.find_program("poetry").is_none() {
        return Ok(None);
    }
    let answer = Job::argv(&["poetry", "env", "info", "--path"])
        .folder(&work_tree.root)
        .timeout(Duration::from_secs(60))
        .run()?;
    Ok(Some(PathBuf::from(answer.stdout.text().trim())).filter(|folder| is_environment(folder)))
}

/// Writes the start-up module in `folder`, and has every Python load it.
pub fn redirect_at_start_up(
    redirect: &Redirect,
    folder: &Path,
    place: &mut Location,
) -> Result<()> {
    let file = folder.join("sitecustomize.py");
    // Left alone when it is right, so that Python's compiled copy stays valid.
    if !fs::read(&file).is_ok_and(|present| present == START_UP.as_bytes()) {
        fs::create_dir_all(folder)?;
        fs::write(file, START_UP)?;
    }
    place.set("CRUCIBLE_WORK_TREE", &redirect.work_tree);
    place.set("CRUCIBLE_PLACE", &redirect.place);
    // `uv run` would install the place into the borrowed environment.
    place.set("UV_NO_SYNC", "1");
    place.put_first("PYTHONPATH", folder)
}

pub fn borrow(redirect: &Redirect, original: &Path, copy: &Path) -> Result<()> {
    fs::create_dir(copy)?;
    for entry in entries(original)? {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let (from, to) = (entry.path(), copy.join(entry.file_name()));
        if from.is_symlink() && name == "lib64" {
            link(&fs::read_link(&from)?, &to)?;
        } else if !from.is_dir() {
            link(&from, &to)?;
        } else if name == "bin" {
            borrow_scripts(original, copy)?;
        } else if name == "site-packages" {
            borrow_packages(redirect, &from, &to)?;
        } else if ["lib", "python", "pypy"]
            .iter()
            .any(|start| name.starts_with(start))
        {
            borrow(redirect, &from, &to)?;
        } else {
            link(&from, &to)?;
        }
    }
    Ok(())
}

/// A script such as `bin/pytest` names its interpreter by its full path, and is made to name the copy's.
fn borrow_scripts(environment: &Path, copy: &Path) -> Result<()> {
    let to_copy = Redirect {
        work_tree: environment.to_owned(),
        place: copy.to_owned(),
    };
    fs::create_dir(copy.join("bin"))?;
    for entry in entries(&environment.join("bin"))? {
        let (from, to) = (entry.path(), copy.join("bin").join(entry.file_name()));
        let found = entry.metadata()?;
        if !found.is_file() || found.len() > MAX_SCRIPT_BYTES || from.ends_with("python") {
            link(&from, &to)?;
            continue;
        }
        let script = fs::read(&from)?;
        let (first_line, rest) = script.split_once_str("\n").unwrap_or_default();
        if script.contains(&0) {
            link(&from, &to)?;
        } else if first_line.starts_with(b"#!") && first_line.contains_str("python") {
            // A `#!` line can hold no space and no long path. These lines are both shell and Python.
            let python = copy.join("bin/python").to_string_lossy().into_owned();
            let start = format!(
                "#!/bin/sh\n'''exec' {} \"$0\" \"$@\"\n' '''\n",
                shell_quote(&python)
            );
            fs::write(&to, [start.as_bytes(), rest].concat())?;
            fs::set_permissions(&to, found.permissions())?;
        } else {
            to_copy.copy_text(&from, &to)?;
        }
    }
    Ok(())
}

fn borrow_packages(redirect: &Redirect, original: &Path, copy: &Path) -> Result<()> {
    fs::create_dir(copy)?;
    let listed = entries(original)?;
    for entry in &listed {
        if let Some(project) = copied_project(redirect, &entry.path())? {
            link_to_sources(redirect, &project, &entry.path(), copy)?;
        }
    }
    for entry in listed {
        let name = entry.file_name().to_string_lossy().into_owned();
        let (from, to) = (entry.path(), copy.join(entry.file_name()));
        if to.is_symlink() || name == "__pycache__" {
            continue;
        }
        if names_sources(&name) && from.is_file() {
            redirect.copy_text(&from, &to)?;
        } else if entry.file_type()?.is_symlink() {
            redirect.link_like(&from, &to)?;
        } else {
            link(&from, &to)?;
        }
    }
    Ok(())
}

/// Whether an editable install may keep the path of its sources in this file.
/// `_shop.pth` and `__editable___shop_finder.py` may; `six.py` does not.
fn names_sources(name: &str) -> bool {
    name.ends_with(".pth")
        || name.ends_with(".egg-link")
        || name.ends_with(".py") && name.contains("editable")
}

/// The work tree's folder from which `pip install .` copied a distribution, if `metadata` describes one.
fn copied_project(redirect: &Redirect, metadata: &Path) -> Result<Option<PathBuf>> {
    let file = metadata.join("direct_url.json");
    if metadata
        .extension()
        .is_none_or(|ending| ending != "dist-info")
        || !file.is_file()
    {
        return Ok(None);
    }
    let origin: Value = serde_json::from_slice(&fs::read(file)?)?;
    let url = origin["url"].as_str().unwrap_or_default();
    let Some(folder) = url.strip_prefix("file://").map(unescape) else {
        return Ok(None);
    };
    let is_copy = origin["dir_info"].is_object() && origin["dir_info"]["editable"] != true;
    if is_copy && folder.starts_with(&redirect.work_tree) {
        return Ok(Some(folder));
    }
    Ok(None)
}

/// `/my%20shop` is `/my shop`.
fn unescape(url_path: &str) -> PathBuf {
    let mut parts = url_path.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (code, rest) = part.split_at_checked(2).unwrap_or(("", part));
        bytes.extend(from_hex(code).unwrap_or_default());
        bytes.extend(rest.as_bytes());
    }
    bytes.to_path_lossy().into_owned()
}

/// An installed copy is some other version of the project, so its packages become links to the place's.
fn link_to_sources(
    redirect: &Redirect,
    project: &Path,
    metadata: &Path,
    packages: &Path,
) -> Result<()> {
    let record = fs::read_to_string(metadata.join("RECORD"))?;
    let names: BTreeSet<&str> = record
        .lines()
        .filter_map(|line| line.split(',').next())
        .filter(|file| file.ends_with(".py") && !file.starts_with(".."))
        .filter_map(|file| file.split('/').next())
        .collect();
    for name in names {
        let mut candidates = SOURCE_FOLDERS
            .iter()
            .map(|folder| project.join(folder).join(name));
        let Some(source) = candidates.find(|source| source.exists()) else {
            return Err(fault(
                format!(
                    "`{name}` is installed as a copy of this project, so a run would use that copy and not the content asked for"
                ),
                "install the project as editable: `pip install -e .`",
            ));
        };
        if !packages.join(name).is_symlink() {
            link(&redirect.path(&source), &packages.join(name))?;
        }
    }
    Ok(())
}
