//! The committed files through which hook managers, CI and agent tools call the gate, each as an
//! edit of its text. `init`, `uninstall` and the exemption for the adopting commit all use these edits.

pub mod attributes;
pub mod document;
mod file;
mod firing;
pub mod framework;
pub mod hosts;
pub mod husky;
pub mod lefthook;
pub mod pipeline;
pub mod script;
pub mod simple_git_hooks;

pub use file::{Integration, IntegrationKind};
pub use firing::Firing;

/// True when the whole change to this file is one that `init` makes.
pub fn written_by_init(path: &crate::git::RepoPath, old: Option<&[u8]>, new: &[u8]) -> bool {
    let path = path.to_str_lossy();
    old != Some(new)
        && (file::is_as_init_writes(&path, old, new) || hosts::is_as_init_writes(&path, old, new))
}
