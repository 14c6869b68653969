//! The ways in which a request can be worked on.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Reproduce,
    Proof,
    Relay,
    Spec,
    Review,
}

impl Route {
    pub const ALL: [Self; 5] = [
        Self::Reproduce,
        Self::Proof,
        Self::Relay,
        Self::Spec,
        Self::Review,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Reproduce => "reproduce",
            Self::Proof => "proof",
            Self::Relay => "relay",
            Self::Spec => "spec",
            Self::Review => "review",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Reproduce => "something is wrong",
            Self::Proof => "about to say done, or faster",
            Self::Relay => "hand work over or pick it up",
            Self::Spec => "a new idea or feature",
            Self::Review => "examine a change or a module",
        }
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::Reproduce => "crucible-gate reproduce start NAME",
            Self::Proof => "crucible-gate proof run NAME -- COMMAND",
            Self::Relay => {
                "crucible-gate relay offer NAME --note TEXT  (to pick work up: crucible-gate relay list)"
            }
            Self::Spec => "crucible-gate spec new NAME",
            Self::Review => "crucible-gate review next",
        }
    }
}
