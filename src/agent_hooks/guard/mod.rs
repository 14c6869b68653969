//! Decides whether a shell command or an edit is a way round the gate. It does no I/O itself.

mod check;
mod denial;
mod files;
mod git;
mod paths;
mod programs;
mod surroundings;
mod wrapped;

pub(super) use denial::Denial;
pub(super) use surroundings::{Guard, Surroundings};

#[cfg(any(test, fuzzing))]
pub mod fake_project;
#[cfg(test)]
mod tests;
