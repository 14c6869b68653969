//! The review and its gate, through the real binary and real git.

#[path = "../support/mod.rs"]
pub mod support;

mod coverage;
mod gate;
mod histories;
mod packets;
mod passes;
mod project;
mod qa;
mod rounds;
mod run;
mod settings;
mod spent;
mod witnesses;
