//! What reading a hook or its manager's settings shows.

/// Whether something runs the gate for an event.
#[derive(Debug, PartialEq, Eq)]
pub enum Firing {
    Last,
    /// Something that may change the commit runs afterwards.
    NotLast,
    /// It is there and has no effect, for this reason.
    Dead(String),
    Absent,
}
