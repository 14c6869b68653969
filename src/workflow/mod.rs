//! What specs and reproductions share: starting the work, running its tests, and binding both to content.

pub mod binding;
pub mod layout;
pub mod names;
mod notes;
mod output;
pub mod reproduce;
mod ruling;
pub mod spec;
pub mod start;
pub mod trial;

pub use ruling::Ruling;
