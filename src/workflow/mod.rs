//! What specs and reproductions share: starting the work, running its tests, and binding both to content.

pub mod binding;
pub mod command;
mod kind;
pub mod layout;
pub mod names;
mod output;
pub mod reproduce;
pub mod spec;
pub mod start;
mod step;

pub use kind::Workflow;
pub use step::StepResult;
