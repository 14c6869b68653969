//! What every section reports when a new policy demands less.

/// One way in which a new policy demands less than the old one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loosening {
    /// The dotted key, such as `rules.stub`.
    pub key: String,
    /// What happened to it, with the new value, since a waiver is bound to this text: `goes from error to off`.
    pub what: String,
}

impl Loosening {
    pub fn new(key: impl Into<String>, what: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            what: what.into(),
        }
    }
}
