//! Changes to the work tree's files: first worked out, then made.

use std::path::Path;

use anyhow::{Context, Result};

use super::hook_file::make_executable;
use super::site::{Site, about};
use super::step::{Action, Step};
use crate::files::{remove_if_present, safe_join, write_atomic_via};
use crate::integration::hosts::FileEdit;

/// A change to a file of the work tree, not yet made.
pub struct Edit {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub is_script: bool,
}

impl Site<'_> {
    /// Works an edit out, and fails now if it could not be made.
    pub fn plan(
        &self,
        path: &str,
        change: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<Edit> {
        let old = self.read(path)?;
        let new = about(path, change(old.as_deref()))?;
        if new != old {
            safe_join(self.repo.root()?, Path::new(path))?;
        }
        Ok(Edit {
            path: path.to_owned(),
            old,
            new,
            is_script: false,
        })
    }

    /// Adds an agent tool's files to `edits`. Tools share some files, which are written once.
    pub fn plan_files(&self, files: Vec<FileEdit>, edits: &mut Vec<Edit>) -> Result<()> {
        for FileEdit { path, content } in files {
            if edits.iter().all(|edit| edit.path != path) {
                edits.push(self.plan(&path, |_| Ok(content))?);
            }
        }
        Ok(())
    }

    pub fn apply(&self, edit: Edit) -> Result<Step> {
        let root = self.repo.root()?;
        let path = root.join(&edit.path);
        let action = match (&edit.old, &edit.new) {
            (old, new) if old == new => Action::Unchanged,
            (old, Some(text)) => {
                write_atomic_via(&self.repo.state_dir("install"), &path, text.as_bytes())?;
                if old.is_some() {
                    Action::Updated
                } else {
                    Action::Created
                }
            }
            (_, None) => {
                remove_if_present(&path)?;
                remove_empty_folders(&path, root)?;
                Action::Removed
            }
        };
        // Husky starts its scripts with `sh`, so one that was there keeps its mode.
        if edit.is_script && (action == Action::Created || path.parent() == Some(&self.hooks)) {
            make_executable(&path)?;
        }
        Ok(Step {
            action,
            path: edit.path,
            in_work_tree: true,
        })
    }
}

fn remove_empty_folders(removed: &Path, root: &Path) -> Result<()> {
    for folder in removed
        .ancestors()
        .skip(1)
        .take_while(|folder| *folder != root)
    {
        let cannot = || format!("cannot remove {}", folder.display());
        if std::fs::read_dir(folder)
            .with_context(cannot)?
            .next()
            .is_some()
        {
            break;
        }
        std::fs::remove_dir(folder).with_context(cannot)?;
    }
    Ok(())
}
