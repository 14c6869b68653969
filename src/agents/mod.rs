//! Running agent programs.

mod adapters;
mod agent;
pub mod diff;
mod failure;
mod fence;
mod locate;
pub mod lock_diff;
mod question;
pub mod reply;
mod roster;
mod sandbox;

pub use agent::Agent;
pub use fence::{FENCE_NOTE, fence};
pub use question::{Answer, Question};
pub use roster::Roster;
pub use sandbox::{Content, Edit, Sandbox, Wrote, apply, conflicts};
