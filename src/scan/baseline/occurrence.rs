//! One thing that a rule found on one side of a change, with what is needed to know it again on the other.

use anyhow::Result;

use crate::report::Severity;
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::{Certainty, Construct};
use crate::syntax::Span;

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    /// Where a finding points.
    pub(crate) span: Span,
    /// The code that it guards or acts on. Its words tell a moved occurrence from a new one.
    pub(crate) subject: Span,
    /// The normalised construct. An old occurrence accounts only for a new one of the same kind.
    pub(crate) kind: String,
    /// What it covers, where that is a list; none means everything. A longer list is new.
    pub(crate) codes: Vec<String>,
    /// How bad this form of the construct is. A higher rank is new.
    pub(crate) rank: u8,
    /// Whether it covers a region or a file, so that narrower ones which replace it are not new.
    pub(crate) is_wide: bool,
    /// `None` is never reported, yet counts as old.
    pub(crate) severity: Option<Severity>,
    /// Texts of which one, in the old file, removes the doubt and makes a warning an error.
    pub(crate) confirmed_by: Vec<String>,
    pub(crate) message: String,
    /// `None` takes the fix of the language or of the rule.
    pub(crate) help: Option<String>,
}

impl Occurrence {
    /// A blocking occurrence with no codes and no rank.
    pub(crate) fn new(
        kind: impl Into<String>,
        span: Span,
        subject: Span,
        message: impl Into<String>,
    ) -> Self {
        let (kind, message) = (kind.into(), message.into());
        Self {
            span,
            subject,
            kind,
            codes: Vec::new(),
            rank: 0,
            is_wide: false,
            severity: Some(Severity::Error),
            confirmed_by: Vec::new(),
            message,
            help: None,
        }
    }

    /// Makes it an error if the old file confirms it.
    pub(crate) fn confirm(&mut self, old: &str) {
        if self.severity.is_some() && self.confirmed_by.iter().any(|text| old.contains(text)) {
            self.severity = Some(Severity::Error);
            self.message = "the call's error was checked before, and is now dropped".to_owned();
        }
    }

    /// An occurrence as sure as its construct.
    pub(crate) fn of(construct: &Construct, kind: impl Into<String>, message: &str) -> Self {
        let (severity, message) = match construct.certainty {
            Certainty::Sure => (Some(Severity::Error), message.to_owned()),
            Certainty::Doubtful(reason) => {
                (Some(Severity::Warning), format!("{message} ({reason})"))
            }
            Certainty::Harmless => (None, String::new()),
        };
        Self {
            severity,
            ..Self::new(
                kind,
                construct.span.clone(),
                construct.subject.clone(),
                message,
            )
        }
    }
}

/// What `judge` makes of the document's constructs.
pub(crate) fn among_constructs(
    document: &ScannedDocument,
    judge: impl Fn(&Construct) -> Option<Occurrence>,
) -> Result<Vec<Occurrence>> {
    Ok(document
        .facts()?
        .constructs
        .iter()
        .filter_map(judge)
        .collect())
}
