//! Finds the constructs of a document, parsing as little of it as it can.

mod excerpt;
mod gather;
mod macros;
mod prefilter;
mod scanned;
mod skimmed;

pub(crate) use excerpt::tree_around;
pub(crate) use gather::Facts;
pub(crate) use prefilter::SURROUNDINGS;
pub(crate) use scanned::ScannedDocument;
