//! Running agent programs.

mod adapters;
mod agent;
mod failure;
mod fence;
mod json;
mod locate;
mod question;
mod roster;
mod sandbox;

pub use agent::Agent;
pub use fence::{FENCE_NOTE, fence};
pub use json::find_json;
pub use question::{Answer, Question};
pub use roster::Roster;
pub use sandbox::{Content, Edit, Sandbox, Wrote, apply, conflicts};
