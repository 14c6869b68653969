//! Reads a shell script into the commands that it would run. Nothing is executed.

mod failure;
mod invocation;
pub(crate) mod powershell;
mod script;
mod words;
mod wrappers;

pub(crate) use failure::Failure;
pub(crate) use invocation::{Invocation, program_name};
pub(crate) use script::read;
pub(crate) use wrappers::past_wrappers;

#[cfg(test)]
mod tests;
