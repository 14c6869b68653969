//! What a change takes away from its tests.

use super::pairing::Placed;

pub(crate) struct Loss {
    pub(crate) file: usize,
    /// In the target; `None` for a test that is no longer there.
    pub(crate) offset: Option<usize>,
    pub(crate) kind: Kind,
    pub(crate) message: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// One of the short list of forms that block.
    Sure,
    /// It may well be honest, and syntax cannot tell.
    Doubtful,
    ExpectationEdited,
}

impl Loss {
    pub(super) fn at(placed: &Placed<'_>, offset: usize, kind: Kind, message: String) -> Self {
        Self {
            file: placed.file,
            offset: Some(offset),
            kind,
            message,
        }
    }
}
