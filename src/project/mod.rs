//! What a path or a command is to a project: a test, code, a CI file, a check.

pub(crate) mod checks;
mod test_paths;

pub(crate) use test_paths::{is_test_name, is_test_path};
