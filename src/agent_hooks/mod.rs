//! Answers the hooks of agent tools. It is a guard rail, not a sandbox.

mod answer;
mod feedback;
mod fields;
mod guard;
mod payload;
mod reply;
mod start;
mod stop;
mod workplace;
mod writes;

pub use answer::answer;
#[cfg(any(test, fuzzing))]
pub use guard::fake_project::guard_alone;
