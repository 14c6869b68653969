//! The hook managers that `npm install` sets up. They may not have run in this clone yet.

use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;
use serde_json::Value;
use tracing::debug;

use crate::files::read_if_present;
use crate::git::{Repo, nul_fields};
use crate::integration::{husky, simple_git_hooks};

const MAX_PACKAGE_BYTES: u64 = 4 << 20;
/// Packages further down are examples and fixtures, as a rule.
const PACKAGES: [&str; 3] = [
    "package.json",
    ":(glob)*/package.json",
    ":(glob)*/*/package.json",
];

#[derive(Default)]
pub struct NpmManagers {
    /// The folder of husky's scripts.
    pub husky: Option<String>,
    /// The file that holds the settings of simple-git-hooks.
    pub simple_git_hooks: Option<String>,
}

impl NpmManagers {
    pub fn find(repo: &Repo, root: &Path) -> Result<Self> {
        let listing = repo
            .git([
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
                "--",
            ])
            .args(PACKAGES)
            .env("GIT_LITERAL_PATHSPECS", "0")
            .run()?;
        let mut paths: Vec<_> = nul_fields(&listing)
            .map(|path| path.to_str_lossy())
            .collect();
        paths.sort_by_key(|path| path.matches('/').count());
        let mut found = Self::default();
        for path in paths {
            let bytes = read_if_present(&root.join(&*path), MAX_PACKAGE_BYTES)?.unwrap_or_default();
            match serde_json::from_str::<Value>(bytes.to_str_lossy().trim_start_matches('\u{feff}'))
            {
                Ok(package) => found.add(root, path.trim_end_matches("package.json"), &package),
                Err(cause) => {
                    debug!(%path, %cause, "npm cannot read this package either, so it sets up no hooks")
                }
            }
        }
        if found.husky.is_none() && root.join(husky::USUAL_FOLDER).is_dir() {
            found.husky = Some(husky::USUAL_FOLDER.to_owned());
        }
        Ok(found)
    }

    /// `folder` is empty, or ends in a slash. The package nearest to the top has the say.
    fn add(&mut self, root: &Path, folder: &str, package: &Value) {
        if self.husky.is_none() {
            self.husky = husky::folder(package, folder.is_empty());
        }
        if self.simple_git_hooks.is_some() || folder.matches('/').count() > 1 {
            return;
        }
        for name in simple_git_hooks::CONFIGS {
            let path = format!("{folder}{name}");
            let holds_settings = match name {
                "package.json" => package[simple_git_hooks::NAME].is_object(),
                _ => root.join(&path).is_file(),
            };
            if holds_settings {
                self.simple_git_hooks = Some(path);
                return;
            }
        }
    }
}
