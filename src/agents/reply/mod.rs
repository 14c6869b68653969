//! The one reader of replies. Every role's reply passes through `ReplyText` before its own fields are read.

mod json;
pub mod prose;
mod reader;
mod thoughts;
pub mod verdict_line;

pub use reader::{JsonAnswer, PACKET_MARK, ReplyText};
pub(super) use thoughts::without_thoughts;
