//! One tree for every data format.

mod format;
mod ini;
mod json;
mod lines;
mod makefile;
mod node;
mod script;
mod toml;
mod xml;
pub(crate) mod yaml;

pub(crate) use format::Format;
pub(crate) use json::lenient_json;
pub(crate) use node::{Node, Style, Value};
