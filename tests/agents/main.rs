//! Running agents, and answering their hooks. `real/` holds the suite for the real tools.
#![cfg(unix)]

#[path = "../support/mod.rs"]
pub mod support;

mod choosing;
mod endpoint;
mod hook_events;
mod hook_guard;
mod host_files;
mod running;
mod systems;
mod tools;
