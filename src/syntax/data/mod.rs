//! One tree for every data format.

mod node;
pub(crate) mod yaml;

pub(crate) use node::{MAX_COPIED, MAX_DEPTH, Node, Value};
