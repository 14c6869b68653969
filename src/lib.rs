//! A git hook and CI gate for code that coding agents write.
//!
//! The command line is the interface; [`run`] is its entry point.

mod agent_hooks;
mod agents;
mod cli;
mod error;
mod evidence;
mod files;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
mod fuzzing;
mod gate;
mod git;
mod install;
mod integration;
mod overview;
mod policy;
mod process;
mod project;
mod proof;
mod relay;
mod report;
mod review;
mod review_runner;
mod route;
mod running;
mod scan;
mod syntax;
mod text;
mod workflow;

/// Runs the command in this process's arguments: 0 passed, 1 refused, 2 could not decide.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
