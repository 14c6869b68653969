//! Specs: a person approves what is wanted, and separate roles test it, build it and verify it.

mod approve;
mod document;
mod examine;
pub mod file;
mod gate;
mod lint;
mod prompt;
mod records;
mod red;
pub mod reply;
mod role;
mod span;
mod stage;
mod turn;
mod verify;
mod walk;
mod work;
mod writing;

use crate::evidence::Kind as RecordKind;
pub use document::{Document, Kind};
pub use gate::check;
pub use lint::{Remark, lint};
pub use records::{Approval, FailingTests, Verification};
pub use role::Role;
pub use stage::Stage;
pub use turn::{Options, Packet};
pub use verify::describe;
pub use work::Work;

pub const RECORDS: &[RecordKind] = &[
    RecordKind::of::<Approval>(),
    RecordKind::of::<FailingTests>(),
    RecordKind::of::<Verification>(),
];
