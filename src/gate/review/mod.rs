//! The `review` gate, and the stores that it shares with a review in progress.

mod check;
mod finding_store;
mod missing;
mod verdict_index;

pub use check::{check, split_exempt};
pub use finding_store::FindingStore;
pub use verdict_index::{MISSING, VerdictIndex};
