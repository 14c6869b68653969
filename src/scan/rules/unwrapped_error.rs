//! The `unwrapped-error` rule.

use anyhow::Result;

use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::ConstructKind;
use crate::scan::rules::rule::{Rule, on_constructs};

pub(super) static RULE: Rule = Rule {
    id: "unwrapped-error",
    summary: "A new error that loses the one that caused it",
    why: "Callers can no longer test for the original error, and its stack trace is gone. Whoever debugs the failure \
          gets a sentence in place of the facts.",
    errors: &[
        "`%v`, `%s` or `err.Error()` where Go needs `%w`",
        "a new exception thrown from a handler without the caught one as its cause",
        "`throw ex;` in C# and C++, `cause: nil` in Ruby",
        "`map_err(|_| ..)`, or a new error built from the text of the old one, in Rust",
    ],
    warnings: &[
        "Python's `raise X` without `from`",
        "`%w` on a sentinel beside `%v` on the cause",
        "an error made by a helper, which may attach the cause",
        "a Go or Rust error branch that returns a new error and never mentions the old one",
        "`map_err` to a plain string, or on an error that carries nothing, such as a poisoned lock",
    ],
    passes: &[
        "a cause passed by argument, by name, or attached before the throw",
        "a plain rethrow",
        "`raise` in Ruby, and `raise X from None`",
    ],
    fix: "pass the original error on as the cause of the new one",
    samples: &[],
    search: on_constructs(find),
    compare: None,
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    among_constructs(document, |construct| match construct.kind {
        ConstructKind::LostCause(how) => Some(Occurrence::of(construct, "lost cause", how)),
        _ => None,
    })
}
