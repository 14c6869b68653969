//! Proofs: what ran, on which content, with the raw timings. Every figure is recomputed from those.

mod assess;
mod comparison;
mod content;
mod gate;
mod make;
mod measure;
mod pins;
mod plain;
mod plot;
mod problem;
mod record;
mod rerun;
mod scripts;
mod stats;
pub mod tests;
mod text;
pub mod timings;
mod verify;
mod watch;

pub use assess::Verification;
pub use gate::{check, required_names};
pub use make::{Maker, Options};
pub use measure::{Effort, Progress};
#[cfg(any(test, fuzzing))]
pub use plain::assess_plain;
pub use rerun::{Candidate, ensure_measured, rerun};
pub use verify::{verify_change, verify_files, verify_work_tree};

use crate::evidence::Kind;

pub const RECORDS: &[Kind] = &[Kind::of::<record::Proof>(), Kind::of::<tests::TestRun>()];
