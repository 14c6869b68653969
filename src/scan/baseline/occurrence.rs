//! One thing that a rule found on one side of a change, with what is needed to know it again on the other.

use anyhow::Result;

use crate::report::Severity;
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::{Certainty, Construct, Escape};
use crate::scan::recognise::loss::Loss;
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
    /// All of it: the subject, and the handler or directive.
    pub(crate) whole: Span,
    /// Whether it applies to all of its subject, so that a larger subject is a larger shortcut.
    pub(crate) guards_code: bool,
    /// The broad kinds of error that a handler names. One more is new.
    pub(crate) families: Vec<String>,
    /// What the old file may still show about it, once it is known to be new.
    pub(crate) second_look: Option<SecondLook>,
    pub(crate) message: String,
    /// `None` takes the fix of the language or of the rule.
    pub(crate) help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SecondLook {
    /// If the code was there without the shortcut, a check is gone.
    CodeIsOld,
    /// The line that held the call before shows whether its error was checked.
    FormerUse,
    /// If the line was there with its types, they were taken away.
    FormerTypes(Escape),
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
            whole: span.start.min(subject.start)..span.end.max(subject.end),
            span,
            subject,
            kind,
            codes: Vec::new(),
            rank: 0,
            is_wide: false,
            severity: Some(Severity::Error),
            guards_code: false,
            families: Vec::new(),
            second_look: None,
            message,
            help: None,
        }
    }

    pub(crate) fn blocks(&self) -> bool {
        self.severity == Some(Severity::Error)
    }

    /// Makes an error a warning.
    pub(crate) fn doubted(mut self, reason: &str) -> Self {
        if self.blocks() {
            self.severity = Some(Severity::Warning);
            self.message += &format!(" ({reason})");
        }
        self
    }

    /// Lowers the level by what is lost if the guarded code fails. Where a check is gone, it still blocks.
    pub(crate) fn weighed_by_loss(self, construct: &Construct) -> Self {
        let reason = match construct.loss {
            Some(Loss::Nothing) => {
                return Self {
                    severity: None,
                    second_look: None,
                    ..self
                };
            }
            _ if construct.is_on_error_path => "another error is already on its way out",
            Some(Loss::Value) => "only a value is lost",
            Some(Loss::CleanUp) => "this only cleans up",
            Some(Loss::Unknown | Loss::Effect) | None => return self,
        };
        let if_blocking = self.blocks().then_some(SecondLook::CodeIsOld);
        Self {
            second_look: self.second_look.or(if_blocking),
            ..self.doubted(reason)
        }
    }

    /// An occurrence as sure as its construct.
    pub(crate) fn of(construct: &Construct, kind: impl Into<String>, message: &str) -> Self {
        let (severity, message) = match construct.certainty {
            Certainty::Sure => (Some(Severity::Error), message.to_owned()),
            Certainty::Doubtful(reason) => {
                (Some(Severity::Warning), format!("{message} ({reason})"))
            }
            Certainty::Unlikely if construct.loss == Some(Loss::Effect) => {
                (Some(Severity::Error), message.to_owned())
            }
            Certainty::Unlikely | Certainty::Harmless => (None, message.to_owned()),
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
