//! Whether reviewed edges lead from one content of a file to another. Free of I/O: content comes through `Blobs`.

mod graph;
mod moved;
#[cfg(test)]
mod tests;

pub use graph::Graph;
pub use moved::Blobs;
