//! What the comparison of settings finds.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Loosening {
    pub(crate) path: String,
    /// In the target; `None` for something that is no longer there.
    pub(crate) line: Option<usize>,
    pub(crate) blocks: bool,
    pub(crate) message: String,
}
