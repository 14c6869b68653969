//! Language-neutral descriptions of the code that rules judge.

use crate::syntax::Span;

#[derive(Clone, Debug)]
pub(crate) struct Construct {
    pub(crate) kind: ConstructKind,
    /// Where a finding points.
    pub(crate) span: Span,
    /// The code that it guards or acts on, by which it is known again after a move.
    pub(crate) subject: Span,
    pub(crate) certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    Sure,
    /// Only a warning, for this reason.
    Doubtful(&'static str),
    /// Never reported, but old: a later edit elsewhere in the file does not turn it into new debt.
    Harmless,
}

#[derive(Clone, Debug)]
pub(crate) enum ConstructKind {
    Directive(Directive),
    Handler(Handler),
    /// An error thrown away, and how.
    Discard(&'static str),
    /// A new error without its cause, and how it was lost.
    LostCause(&'static str),
    Placeholder,
}

#[derive(Clone, Debug)]
pub(crate) struct Directive {
    /// The same for all spellings that can stand in for each other.
    pub(crate) family: String,
    /// The checks that it silences; none means all.
    pub(crate) codes: Vec<String>,
    pub(crate) reach: Reach,
}

/// How much a directive silences, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// One place, and the tool complains once nothing is wrong there.
    Expected,
    Local,
    Region,
    File,
}

#[derive(Clone, Debug)]
pub(crate) struct Handler {
    pub(crate) caught: Caught,
    pub(crate) body: Body,
    /// Where a comment would explain it.
    pub(crate) extent: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Caught {
    Everything,
    /// This many named kinds of error.
    Kinds(usize),
}

/// What a handler that does not deal with its error does instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    Nothing,
    Constant,
    /// Leaves with a value or a jump that may or may not tell the caller.
    Fallback,
    Prints,
}

impl Construct {
    pub(crate) fn new(kind: ConstructKind, span: Span, subject: Span) -> Self {
        Self {
            kind,
            span,
            subject,
            certainty: Certainty::Sure,
        }
    }

    pub(crate) fn with(self, certainty: Certainty) -> Self {
        Self { certainty, ..self }
    }

    /// Makes a sure construct a warning when `condition` holds.
    pub(crate) fn doubted_if(self, condition: bool, reason: &'static str) -> Self {
        if condition && self.certainty == Certainty::Sure {
            self.with(Certainty::Doubtful(reason))
        } else {
            self
        }
    }
}
