//! Language-neutral descriptions of the code that rules judge.

use crate::scan::recognise::loss::Loss;
use crate::syntax::Span;

/// Why `step || echo failed` is only a warning in new code. Over a step that was checked, it blocks.
pub(crate) const PRINTED: &str = "it is printed";

#[derive(Clone, Debug)]
pub(crate) struct Construct {
    pub(crate) kind: ConstructKind,
    /// Where a finding points.
    pub(crate) span: Span,
    /// The code that it guards or acts on, by which it is known again after a move.
    pub(crate) subject: Span,
    pub(crate) certainty: Certainty,
    /// What is lost if the subject fails. Where a recogniser leaves it out, the subject's calls tell.
    pub(crate) loss: Option<Loss>,
    /// Another error is already on its way out.
    pub(crate) is_on_error_path: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Certainty {
    Sure,
    /// Only a warning, for this reason.
    Doubtful(&'static str),
    /// The result's type is unknown, and unlikely to be an error. Only a write, a send or a command is reported.
    Unlikely,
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
    /// A comment that says that code is left out or made up, and what it admits.
    Admission(&'static str),
    /// A statement that only makes a name look used.
    DummyUse,
    TypeEscape(Escape),
    /// Code that gets a test to pass without doing the work, and how.
    Gaming(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Escape {
    /// `value as any`
    Cast,
    /// `order: any`
    Annotation,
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
    /// Returns mock or sample data.
    MadeUp,
}

impl Construct {
    pub(crate) fn new(kind: ConstructKind, span: Span, subject: Span) -> Self {
        Self {
            kind,
            span,
            subject,
            certainty: Certainty::Sure,
            loss: None,
            is_on_error_path: false,
        }
    }

    pub(crate) fn losing(self, loss: Loss) -> Self {
        Self {
            loss: Some(loss),
            ..self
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
