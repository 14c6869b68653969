//! The files of a change: how each is read, its text and its tree.

mod change;
mod document;
pub(crate) mod embedded;
mod file_kind;
mod loading;
pub(crate) mod notation;

pub(crate) use change::{ChangeView, ChangedFile, in_parallel};
pub use change::{File, Side, Source, source_text};
pub(crate) use document::{Document, Place};
pub(crate) use file_kind::FileKind;
pub(crate) use loading::{NO_RULE_READS, load};
