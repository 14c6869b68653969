//! The files of a change: how each is read, its text and its tree.

mod change;
mod changed_file;
mod document;
pub(crate) mod embedded;
mod file_kind;
mod files;
mod loading;
pub(crate) mod notation;
mod notes;

pub(crate) use change::{ChangeView, in_parallel};
pub(crate) use changed_file::ChangedFile;
pub use changed_file::source_text;
pub(crate) use document::{Document, Place};
pub(crate) use file_kind::FileKind;
pub use files::{File, Side, Source};
pub(crate) use loading::{NO_RULE_READS, load, unread};
