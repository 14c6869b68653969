//! The `swallowed-error` rule.

use anyhow::Result;

use crate::project::is_test_path;
use crate::report::Severity;
use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::{Facts, ScannedDocument};
use crate::scan::recognise::construct::{Body, Caught, Construct, ConstructKind, Handler};
use crate::scan::recognise::loss::Loss;
use crate::scan::rules::rule::{Rule, on_constructs};
use crate::syntax::Span;
use crate::syntax::words::{slice, words};

pub(super) static RULE: Rule = Rule {
    id: "swallowed-error",
    summary: "A handler that catches an error and does nothing about it",
    why: "The program goes on as if the step had worked. The failure shows up later and elsewhere, as wrong data, with \
          nothing left to say where it began.",
    errors: &[
        "a handler that is empty, or only `pass`, `continue` or a comment, over a write, a send, a command or an unknown call",
        "a catch-all that does nothing or only returns a constant, where the language can name the type: `except Exception: pass`",
        "`.catch(() => {})` over such calls, and Go's `if err != nil { return nil }` where that `nil` is the function's error",
        "a handler that is emptied, or put round code whose failure was not dropped before",
        "an old handler that is stretched over more code, or catches more",
        "a handler in shipped code that returns mock or sample data",
    ],
    warnings: &[
        "a handler over code that only reads, parses or cleans up",
        "a handler that runs while another error is on its way out",
        "a narrow handler that returns a default, or explains an unknown call in a comment",
        "a handler that only catches a missing import or attribute, or that answers `false`",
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
    search: on_constructs(find),
    compare: None,
};

/// A handler in these languages catches everything, however careful its author.
const WITHOUT_ERROR_TYPES: &[&str] = &["javascript", "typescript", "go", "rust", "shell"];
/// Types with many kinds of error below them.
const FAMILIES: &[&str] = &[
    "OSError",
    "IOError",
    "EnvironmentError",
    "LookupError",
    "ArithmeticError",
    "RuntimeError",
    "IOException",
    "SystemCallError",
    "runtime_error",
];

/// Types that only say that something is not there, or was called off.
const ABSENCE: &[&str] = &[
    "ImportError",
    "ModuleNotFoundError",
    "AttributeError",
    "StopIteration",
    "StopAsyncIteration",
    "CancelledError",
    "KeyboardInterrupt",
    "LoadError",
];

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    let facts = document.facts()?;
    let language = document.kind.scripts();
    let can_name_types =
        language.is_some_and(|language| !WITHOUT_ERROR_TYPES.contains(&language.id));
    among_constructs(document, |construct| {
        let ConstructKind::Handler(handler) = &construct.kind else {
            return None;
        };
        if handler.body == Body::MadeUp && is_test_path(&document.path) {
            return None;
        }
        let explained = construct.loss != Some(Loss::Effect)
            && is_explained(&document.text, facts, &handler.extent);
        let (blocks, message) = judge(handler, explained)?;
        let mut found = Occurrence::of(construct, "handler", message);
        if !blocks {
            found.severity = found.severity.and(Some(Severity::Warning));
        }
        found.rank = u8::from(blocks);
        found.guards_code = true;
        found.whole.end = found.whole.end.max(handler.extent.end);
        if let Caught::Kinds(kinds) = handler.caught {
            // One code for each kind caught, so that catching more is new and renaming a type is not.
            found.codes = (0..kinds).map(|kind| kind.to_string()).collect();
            let named = words(slice(&document.text, construct.span.clone()));
            found.families = named
                .filter(|name| FAMILIES.contains(name))
                .map(|name| name.replace("IOError", "OSError"))
                .collect();
        }
        let found =
            if handler.body == Body::Constant && !can_name_types && answers_no(document, handler) {
                found.doubted("the caller is told that it failed")
            } else if only_catches_absence(document, construct) {
                found.doubted("only a missing value is caught")
            } else {
                found
            };
        let is_careless =
            handler.body == Body::MadeUp || handler.caught == Caught::Everything && can_name_types;
        Some(if is_careless && !construct.is_on_error_path {
            found
        } else {
            found.weighed_by_loss(construct)
        })
    })
}

/// `catch { return false; }`
fn answers_no(document: &ScannedDocument, handler: &Handler) -> bool {
    words(slice(&document.text, handler.extent.clone())).next_back() == Some("false")
}

/// `except (ImportError, AttributeError):` hides no failed write, whatever it guards.
fn only_catches_absence(document: &ScannedDocument, construct: &Construct) -> bool {
    let head = slice(&document.text, construct.span.clone())
        .split([':', '#'])
        .next()
        .unwrap_or_default();
    let mut types = words(head)
        .filter(|word| word.starts_with(char::is_uppercase))
        .peekable();
    construct.loss != Some(Loss::Effect)
        && types.peek().is_some()
        && types.all(|name| ABSENCE.contains(&name))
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
        Body::MadeUp => (true, "the error is hidden behind made-up data"),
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
