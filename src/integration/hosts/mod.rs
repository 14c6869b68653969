//! The files that connect an agent tool to the gate: hook settings, skills and reviewers.

mod guides;
mod hook_table;
mod host;
mod plan;
mod settings;

pub use host::Host;
pub use plan::{FileEdit, Status, after_install, install, is_as_init_writes, status, uninstall};
