//! What a path or a command is to a project: a test, code, a CI file, a lock file, an agent's file, a check.

mod agent_files;
pub(crate) mod checks;
mod ci_files;
mod code_files;
mod lock_files;
mod rust_tests;
mod test_paths;

pub(crate) use agent_files::{AGENT_HOOK_FILES, AgentFile, agent_file};
pub(crate) use ci_files::{CiService, ci_service};
pub(crate) use code_files::{is_code, is_prose_or_data};
pub(crate) use lock_files::{LOCK_FILES, is_lock_file};
pub(crate) use rust_tests::{RustParts, rust_test_ranges, split_rust_tests};
pub(crate) use test_paths::{is_test_name, is_test_path};
