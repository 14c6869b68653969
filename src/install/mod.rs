//! Putting the gate into a repository, taking it out, and checking that it will run.

mod doctor;
mod edit;
mod hook_file;
mod init;
mod links;
mod shim;
mod site;
mod starter;
mod step;
mod uninstall;

pub use doctor::{Check, Health, diagnose, sees_every_pushed_ref};
pub use init::{Setup, init};
pub use site::late_fixes;
pub use starter::{Starter, When, has_policy};
pub use step::Steps;
pub use uninstall::{Removal, uninstall};
