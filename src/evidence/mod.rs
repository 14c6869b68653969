//! Records in `.crucible/`: their encoding, store and signatures, waivers, and the journal.

mod canonical;
pub mod coverage;
pub mod covered;
pub mod edge;
pub mod journal;
mod note;
mod patch;
pub mod person;
pub mod recent;
mod record;
mod request;
mod signature;
pub mod spent;
mod store;
mod subject;
mod waiver;

pub use note::Note;
pub use record::{
    Envelope, FOLDER, Kind, NewerFormat, Record, Signers, Stored, folder_of, has_record_path,
};
pub use request::{Refusal, WaiverRequest};
pub use store::{History, commit, is_record, on_disk, read, remove, restore, save, seal};
pub use subject::Subject;
pub use waiver::{WaivedFinding, Waiver, is_waivable};

/// The kinds of record that belong to no one gate.
pub const RECORDS: &[Kind] = &[
    Kind::of::<Waiver>(),
    Kind::of::<WaiverRequest>(),
    Kind::of::<Refusal>(),
    Kind::of::<Note>(),
];
