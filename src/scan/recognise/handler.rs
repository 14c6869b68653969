//! `catch`, `except` and `rescue` clauses.

use tree_sitter::Node;

use super::statement::{idle, returns_made_up_data, together};
use crate::scan::recognise::construct::{Body, Caught, Construct, ConstructKind, Handler};
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::tree::{children, statements};
use crate::syntax::words::{slice, trailing_word, words};

const ROOT_ERRORS: &[&str] = &[
    "Exception",
    "BaseException",
    "Throwable",
    "RuntimeException",
    "SystemException",
    "StandardError",
    "exception",
];

/// A handler as its language reads it.
pub(crate) struct Clause<'t> {
    pub(crate) caught: Caught,
    /// The name of the caught error.
    pub(crate) variable: Option<&'t str>,
    pub(crate) body: Option<Node<'t>>,
}

/// Reads a node as a handler, if it is one.
pub(crate) type ClauseReader = for<'t> fn(&Site<'t>, Node<'t>) -> Option<Clause<'t>>;

/// What a list of caught types amounts to. No type at all catches everything.
pub(crate) fn caught<'a>(types: impl IntoIterator<Item = &'a str>) -> Caught {
    let types: Vec<&str> = types.into_iter().collect();
    if types.is_empty() || types.iter().any(|name| is_root_error(name)) {
        Caught::Everything
    } else {
        Caught::Kinds(types.len())
    }
}

/// `java.lang.Exception` is the root; `MyLibrary::Exception` is not.
fn is_root_error(name: &str) -> bool {
    let standard = [
        "java", "lang", "kotlin", "System", "global", "builtins", "std",
    ];
    let mut parts = words(name).rev();
    parts.next().is_some_and(|last| ROOT_ERRORS.contains(&last))
        && parts.all(|part| standard.contains(&part))
}

/// The clause at the site, when it does nothing about its error. It guards what its `try` holds before it.
pub(crate) fn swallowing(site: &Site<'_>, read: ClauseReader) -> Option<Construct> {
    let clause = read(site, site.node)?;
    let attempt = site.parent()?;
    let first_clause = children(attempt)
        .into_iter()
        .find(|node| node.kind() == site.node.kind())?;
    let subject = attempt.start_byte()..first_clause.start_byte();
    let expected =
        clause.caught != Caught::Everything && ends_by_failing(slice(site.source, subject.clone()));
    let construct = handler(
        clause.caught,
        idle_body(site, &clause)?,
        site.first_line(site.node),
        site.node.byte_range(),
        subject,
    );
    Some(construct.doubted_if(expected, "the test fails unless this error is thrown"))
}

pub(crate) fn idle_body(site: &Site<'_>, clause: &Clause<'_>) -> Option<Body> {
    let body = clause.body.map(statements).unwrap_or_default();
    if body
        .last()
        .is_some_and(|last| returns_made_up_data(&site.tokens(*last)))
    {
        return Some(Body::MadeUp);
    }
    together(
        body.into_iter()
            .map(|statement| idle(&site.tokens(statement), clause.variable)),
    )
}

pub(crate) fn handler(
    caught: Caught,
    body: Body,
    span: Span,
    extent: Span,
    subject: Span,
) -> Construct {
    Construct::new(
        ConstructKind::Handler(Handler {
            caught,
            body,
            extent,
        }),
        span,
        subject,
    )
}

/// Whether a `try` block ends in a test's `fail()`, which makes its handler the expected path.
fn ends_by_failing(attempt: &str) -> bool {
    let last = attempt.trim_end().trim_end_matches('}').trim_end();
    let starts = last
        .rsplit(['\n', ';', '{'])
        .map(str::trim)
        .filter(|part| !part.is_empty() && !part.starts_with(['"', '+', ')']));
    starts.take(1).any(|statement| {
        let callee = trailing_word(statement.split('(').next().unwrap_or_default());
        matches!(
            callee,
            "fail" | "Fail" | "FAIL" | "XCTFail" | "flunk" | "AssertionError"
        ) || statement.starts_with("assert False")
    })
}
