//! Reading text as code or as data. Nothing here knows what the gate looks for.

pub(crate) mod data;
pub(crate) mod hunks;
pub(crate) mod language;
pub(crate) mod limit;
pub(crate) mod lines;
pub(crate) mod parse;
pub(crate) mod shell;
pub(crate) mod tables;
pub(crate) mod tokens;
pub(crate) mod tree;
mod watchdog;
pub(crate) mod words;

/// A range of bytes in a file's decoded text.
pub(crate) type Span = std::ops::Range<usize>;
