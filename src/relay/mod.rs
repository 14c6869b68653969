//! Checkpoints: an assignment handed from one agent to the next, bound to the workspace it was written for.

mod checkpoint;
mod gate;
mod handoff;
mod status;
mod store;
mod text;

pub use checkpoint::Assignment;
#[cfg(any(test, fuzzing))]
pub use checkpoint::Checkpoint;
pub use gate::check;
pub use handoff::{
    Answer, acknowledge, export, import, offer, read, read_file, refresh, save_export,
};
pub use status::{Listing, Status, list, open_here};
pub use store::drop_checkpoint;
