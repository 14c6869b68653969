//! Putting the gate into a repository, taking it out, and checking that it will run.

mod doctor;
mod edit;
mod hook_file;
mod init;
mod lfs;
mod links;
mod npm;
mod shim;
mod shim_text;
mod site;
mod starter;
mod step;
mod uninstall;
mod work_trees;

pub use doctor::{Check, Health, diagnose, reasons_it_is_off, sees_every_pushed_ref};
pub use init::{Setup, init};
pub use lfs::upload_lfs_objects;
pub use site::late_fixes;
pub use starter::{Preset, Starter, When, has_policy};
pub use step::Steps;
pub use uninstall::{Removal, uninstall};
pub use work_trees::gate_new_work_tree;
