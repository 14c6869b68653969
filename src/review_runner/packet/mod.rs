//! What a role is given to read.

mod lists;
mod prompt;
mod related;
mod reply_form;

pub use prompt::{Reader, prompt};
