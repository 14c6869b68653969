//! The one way to run a child process other than git.

mod capture;
mod group;
mod interrupt;
mod job;
mod outcome;
mod windows;

pub use interrupt::{Deferral, defer_interrupts, sleep, stop_if_interrupted};
pub use job::{Job, NotStarted, Output};
#[cfg(any(test, fuzzing))]
pub use outcome::Captured;
pub use outcome::{Ending, Finished};

#[cfg(all(test, unix))]
mod tests;
#[cfg(all(test, windows))]
mod windows_tests;

/// Windows' flag for a child that Ctrl-C does not reach.
#[cfg(windows)]
pub const NEW_PROCESS_GROUP: u32 = 0x200;
