//! Reads raw samples, in milliseconds, from benchmark tools' files. Their summaries are never used.
//!
//! A unit, column, row or benchmark that is not understood is an error that names it.

mod cell;
mod columns;
mod criterion;
mod detect;
mod format;
mod go;
mod headings;
pub mod json;
mod lists;
mod margins;
mod pairing;
mod refusal;
mod rows;
mod series;
mod source;
mod table;
mod tools;
mod unit;

pub use cell::DecimalMark;
#[cfg(any(test, fuzzing))]
pub use detect::parse;
pub use refusal::{invalid, mixed};
pub use series::Hints;
pub use source::import;
pub use unit::Unit;
