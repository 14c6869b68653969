//! Gives the place a Cargo build folder of its own, started from the dependencies that the user has built.
//!
//! The user's folder cannot be shared: Cargo tells a package's versions apart only by file times, so each
//! side would take the other's build for its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::redirect::{copy_all, entries, remove};
use crate::running::location::Location;

const FINGERPRINTS: &str = ".fingerprint";
/// What build scripts made is copied, since they write it in place. Past this much, Cargo builds the rest.
const MAX_COPIED_BYTES: u64 = 256 << 20;

pub fn is_build_folder(path: &Path) -> bool {
    path.ends_with("target")
        && !path.is_symlink()
        && path.is_dir()
        && (path.with_file_name("Cargo.toml").is_file() || path.join(".rustc_info.json").is_file())
}

/// Removes the finished programs and reports, which are of other content, and keeps what Cargo checks itself.
pub fn keep_only_the_cache(build_folder: &Path) -> Result<()> {
    for entry in entries(build_folder)? {
        if entry.path().join(FINGERPRINTS).is_dir() {
            for made in entries(&entry.path())? {
                if !made.file_type()?.is_dir() || made.file_name() == "examples" {
                    remove(&made.path())?;
                }
            }
        } else if entry.file_type()?.is_dir() {
            remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Where the user has one build folder for all projects, the place builds in its own `target`.
pub fn leave_the_shared_folder(place: &mut Location) {
    let home = place.variable("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(PathBuf::from(place.variable("HOME")?).join(".cargo")));
    let settings = home.and_then(|home| fs::read_to_string(home.join("config.toml")).ok());
    let own = place.root.join("target");
    for (variable, key) in [
        ("CARGO_TARGET_DIR", "target-dir"),
        ("CARGO_BUILD_TARGET_DIR", "target-dir"),
        ("CARGO_BUILD_BUILD_DIR", "build-dir"),
    ] {
        if place.variable(variable).is_some()
            || settings.as_ref().is_some_and(|text| text.contains(key))
        {
            place.set(variable, &own);
        }
    }
}

/// Fills each profile that `copy` lacks with the built dependencies of `original`, and none of the project's own.
pub fn seed(original: &Path, copy: &Path) -> Result<()> {
    let lock_file = original.with_file_name("Cargo.lock");
    for profile in ["debug", "release"] {
        let (from, to) = (original.join(profile), copy.join(profile));
        if from.join(FINGERPRINTS).is_dir() && lock_file.is_file() && !to.exists() {
            seed_profile(&from, &to, &downloaded_packages(&lock_file)?)?;
        }
    }
    Ok(())
}

/// A package with no `source` is built from a folder.
fn downloaded_packages(lock_file: &Path) -> Result<BTreeSet<String>> {
    let lock: toml::Table = fs::read_to_string(lock_file)?.parse()?;
    let (mut downloaded, mut local) = (BTreeSet::new(), BTreeSet::new());
    for package in lock
        .get("package")
        .and_then(toml::Value::as_array)
        .into_iter()
        .flatten()
    {
        let name = package.get("name").and_then(toml::Value::as_str);
        if package.get("source").is_some() {
            downloaded.extend(name.map(str::to_owned));
        } else {
            local.extend(name.map(str::to_owned));
        }
    }
    Ok(&downloaded - &local)
}

/// A unit of a build is called `NAME-HASH`, and its files in `deps` end in that hash.
fn seed_profile(from: &Path, to: &Path, packages: &BTreeSet<String>) -> Result<()> {
    let (mut units, mut hashes) = (Vec::new(), BTreeSet::new());
    for entry in entries(&from.join(FINGERPRINTS))? {
        let unit = entry.file_name().to_string_lossy().into_owned();
        if let Some((package, hash)) = unit.rsplit_once('-')
            && packages.contains(package)
        {
            hashes.insert(hash.to_owned());
            units.push(unit);
        }
    }
    fs::create_dir_all(to.join(FINGERPRINTS))?;
    fs::create_dir_all(to.join("deps"))?;
    for entry in entries(&from.join("deps"))? {
        let name = entry.file_name().to_string_lossy().into_owned();
        let (stem, extension) = name.split_once('.').unwrap_or((&name, ""));
        if !stem
            .rsplit('-')
            .next()
            .is_some_and(|hash| hashes.contains(hash))
        {
            continue;
        }
        // The compiler replaces a library and never edits it, so a hard link is safe.
        let copy = to.join("deps").join(&name);
        if extension == "d" {
            copy_all(&entry.path(), &copy)?;
        } else {
            fs::hard_link(entry.path(), copy)?;
        }
    }
    let mut copied = 0;
    for unit in units {
        let made = from.join("build").join(&unit);
        if made.is_dir() {
            copied += size_of(&made)?;
            if copied > MAX_COPIED_BYTES {
                tracing::debug!(
                    "{unit} is not borrowed: {MAX_COPIED_BYTES} bytes are copied already"
                );
                continue;
            }
            copy_all(&made, &to.join("build").join(&unit))?;
        }
        // Last, since it is what makes Cargo trust the rest.
        copy_all(
            &from.join(FINGERPRINTS).join(&unit),
            &to.join(FINGERPRINTS).join(&unit),
        )?;
    }
    Ok(())
}

fn size_of(folder: &Path) -> Result<u64> {
    let mut bytes = 0;
    for entry in walkdir::WalkDir::new(folder) {
        bytes += entry?.metadata()?.len();
    }
    Ok(bytes)
}
