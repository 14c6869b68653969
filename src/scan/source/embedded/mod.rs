//! Code inside another format: components, notebooks and the steps of CI files.

mod component;
mod notebook;
mod piece;
mod pipeline;

pub(crate) use component::{component_code, has_inline_script};
pub(crate) use notebook::notebook_cells;
pub(crate) use piece::Piece;
pub(crate) use pipeline::pipeline_steps;
