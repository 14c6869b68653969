//! The review's rules, free of I/O: findings, rounds, whose turn it is, and what amounts to a verdict.

mod finding;
mod open;
pub mod passes;
pub mod reply;
mod role;
pub mod rounds;
mod selection;
pub mod session;
mod summary;
mod verdict;

pub use finding::{Finding, Weight, Witness, WitnessResult, WitnessRun};
pub use open::OpenFinding;
pub use reply::{FindingsReply, FixReply, JudgeReply};
pub use role::Role;
pub use selection::{Selection, Source};
pub use summary::{PassSummary, State, Summary, Tally, tally};
pub use verdict::Verdict;

/// The kinds of record that this gate reads.
pub const RECORDS: &[crate::evidence::Kind] = &[crate::evidence::Kind::of::<Verdict>()];
