//! Specs: a person approves what is wanted, and separate roles test it, build it and verify it.

mod advance;
mod approve;
mod approved;
mod document;
mod examine;
pub mod file;
mod find;
mod gate;
mod lint;
mod local;
mod options;
mod prompt;
mod records;
pub mod red;
pub mod reply;
mod role;
mod span;
pub mod stage;
mod state;
mod test_command;
pub mod turn;
mod verify;
mod writing;

use crate::evidence::Kind as RecordKind;
pub use advance::advance;
pub use approve::approve;
pub use approved::approved_for_change;
pub use document::{Document, SpecKind};
pub use find::find;
pub use gate::check;
pub use lint::{Remark, lint};
pub use local::Packet;
pub use options::Options;
pub use records::{Approval, FailingTests, Verification};
pub use role::Role;
pub use span::abort;
pub use stage::Stage;
pub use state::SpecState;
pub use verify::describe;

pub const RECORDS: &[RecordKind] = &[
    RecordKind::of::<Approval>(),
    RecordKind::of::<FailingTests>(),
    RecordKind::of::<Verification>(),
];
