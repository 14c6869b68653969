//! The files in which package managers pin dependencies.

use crate::text::file_name;

/// File names, in which a leading `*` matches anything.
pub(crate) const LOCK_FILES: &[&str] = &[
    "*.lock",
    "*.lockfile",
    ".terraform.lock.hcl",
    "Package.resolved",
    "bun.lockb",
    "go.sum",
    "go.work.sum",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "packages.lock.json",
    "pnpm-lock.yaml",
    "pylock.toml",
];

pub(crate) fn is_lock_file(path: &str) -> bool {
    let name = file_name(path);
    LOCK_FILES
        .iter()
        .any(|known| match known.strip_prefix('*') {
            Some(ending) => name.ends_with(ending),
            None => name == *known,
        })
}
