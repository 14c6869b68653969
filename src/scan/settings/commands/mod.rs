//! The checks that CI jobs, hooks and package scripts run, and whether a change drops or softens one.

mod compare;
mod files;
mod hooks;
mod pipelines;
mod run;
mod script;

pub(super) use files::compare_files;
