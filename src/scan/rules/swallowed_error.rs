//! The `swallowed-error` rule.

use anyhow::Result;

use crate::report::Severity;
use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::{Facts, ScannedDocument};
use crate::scan::recognise::construct::{Body, Caught, ConstructKind, Handler};
use crate::scan::rules::rule::{Rule, on_constructs};
use crate::syntax::Span;
use crate::syntax::words::{slice, words};

pub(super) static RULE: Rule = Rule {
    id: "swallowed-error",
    summary: "A handler that catches an error and does nothing about it",
    why: "The program goes on as if the step had worked. The failure shows up later and elsewhere, as wrong data, with \
          nothing left to say where it began.",
    errors: &[
        "a handler that is empty, or only `pass`, `continue` or a comment",
        "a catch-all that only returns a constant",
        "`suppress(Exception)`, `rescue nil`, `.catch(() => {})`",
        "Go's `if err != nil { return nil }` where that `nil` is the function's error",
    ],
    warnings: &[
        "a narrow handler that returns a default or explains itself in a comment",
        "a handler that only prints, breaks, or returns a variable",
        "an empty narrow handler after a test's `fail()`",
        "a Go error branch that drops the error in a function that cannot return one",
    ],
    passes: &[
        "a handler that logs, rethrows, or passes the error on",
        "explicit narrow idioms: `suppress(FileNotFoundError)`, `errors.Is(err, fs.ErrNotExist)`, `Err(e) if e.kind() == NotFound`",
    ],
    fix: "let the error propagate, or catch only the kind that you expect and handle it",
    samples: &[],
    check: on_constructs(find),
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    let facts = document.facts()?;
    among_constructs(document, |construct| {
        let ConstructKind::Handler(handler) = &construct.kind else {
            return None;
        };
        let (blocks, message) = judge(
            handler,
            is_explained(&document.text, facts, &handler.extent),
        )?;
        let found = Occurrence::of(construct, "handler", message);
        // One code for each kind caught, so that catching more is new and renaming a type is not.
        let kinds = match handler.caught {
            Caught::Everything => 0,
            Caught::Kinds(kinds) => kinds,
        };
        let severity = found
            .severity
            .map(|severity| if blocks { severity } else { Severity::Warning });
        Some(Occurrence {
            codes: (0..kinds).map(|kind| kind.to_string()).collect(),
            rank: u8::from(blocks),
            severity,
            ..found
        })
    })
}

/// Whether a handler blocks, and what to say about it.
fn judge(handler: &Handler, explained: bool) -> Option<(bool, &'static str)> {
    let everything = handler.caught == Caught::Everything;
    Some(match handler.body {
        Body::Nothing if everything => (true, "every error is caught here and dropped"),
        Body::Nothing if explained => (false, "the error is dropped, as the comment explains"),
        Body::Nothing => (true, "the error is caught here and dropped"),
        Body::Constant if everything => (
            true,
            "every error is turned into a constant, and the caller never learns of it",
        ),
        Body::Constant => (false, "the error is turned into a default"),
        Body::Fallback if everything => {
            (false, "the handler moves on without looking at the error")
        }
        Body::Fallback => return None,
        Body::Prints => (false, "the error is only printed"),
    })
}

/// Whether the handler holds a comment that is neither a directive nor a to-do.
fn is_explained(text: &str, facts: &Facts, extent: &Span) -> bool {
    facts.comments_within(extent).any(|comment| {
        let next = facts.constructs.get(
            facts
                .constructs
                .partition_point(|construct| construct.span.start < comment.start),
        );
        let is_directive = next.is_some_and(|construct| construct.span.start == comment.start);
        !is_directive
            && words(slice(text, comment.clone()))
                .next()
                .is_some_and(|first| !matches!(first, "TODO" | "FIXME"))
    })
}
