//! The `discarded-error` rule.

use anyhow::Result;

use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::{Construct, ConstructKind};
use crate::scan::recognise::discard::UNKNOWN_TYPE;
use crate::scan::rules::rule::{Rule, on_constructs};
use crate::syntax::words::slice;

pub(super) static RULE: Rule = Rule {
    id: "discarded-error",
    summary: "An error or exit status that is thrown away unread",
    why: "The compiler, the linter or `set -e` would have made someone look at this failure. These forms exist to stop \
          that, so the step can fail for months without anyone knowing.",
    errors: &[
        "`_ = err`, and a call known to return an error assigned to `_`",
        "a call assigned to `_` whose error the file checked before the change",
        "`.ok();` or `.unwrap_or_default();` as a statement",
        "`|| true` and `|| :` in scripts and CI steps",
        "`|| exit 0` after a test, a linter or a build, or at the end of a script",
        "`set +e` over commands whose status nothing reads",
        "an unused `try?` in Swift, `runCatching` in Kotlin, or `@call()` in PHP",
    ],
    warnings: &[
        "a call whose type is unknown",
        "clean-up, such as `_ = f.Close()`, removing a temporary file, or `|| true` in a `cleanup` function",
        "`|| true` after a command whose status is an answer, such as `grep`",
        "any other `|| exit 0`, which may be a guard",
        "`set +e` that is never undone, although a status is read",
    ],
    passes: &[
        "a result that is bound, tested or returned",
        "`_` for a value that is not the error",
    ],
    fix: "check the result, and pass the failure on or handle it",
    samples: &[],
    check: on_constructs(find),
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    among_constructs(document, |construct| match construct.kind {
        ConstructKind::Discard(how) => Some(Occurrence {
            confirmed_by: checked_forms(construct, &document.text),
            ..Occurrence::of(construct, "discard", how)
        }),
        _ => None,
    })
}

/// How a call of unknown type is written in Go and Rust where its error is checked, which shows that it has one.
fn checked_forms(construct: &Construct, text: &str) -> Vec<String> {
    let call = slice(text, construct.subject.clone());
    if construct.certainty != UNKNOWN_TYPE {
        return Vec::new();
    }
    vec![
        format!("err := {call}"),
        format!("err = {call}"),
        format!(" {call}?"),
    ]
}
