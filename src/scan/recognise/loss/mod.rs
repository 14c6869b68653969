//! What is lost if some code fails unnoticed. One answer serves handlers, discarded results and shell.

mod calls;
mod commands;
mod guarded;
mod kind;
mod names;

pub(crate) use calls::count_effects;
pub(crate) use guarded::{is_on_error_path, of_call, of_code};
pub(crate) use kind::Loss;
pub(crate) use names::parts;
