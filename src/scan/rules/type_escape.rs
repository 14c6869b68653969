//! The `type-escape` rule.

use anyhow::Result;

use crate::project::is_test_path;
use crate::report::Severity;
use crate::scan::baseline::occurrence::{Occurrence, SecondLook, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::ConstructKind;
use crate::scan::rules::rule::{Rule, Sample, on_constructs};

pub(super) static RULE: Rule = Rule {
    id: "type-escape",
    summary: "A cast or an annotation that switches the type checker off for a value",
    why: "The type checker found a mismatch, and the cast hides it as a directive would. The wrong value still arrives, \
        and every later use of it goes unchecked too.",
    errors: &[
        "an existing line that gains `as any`, `as unknown as T`, `as never`, `cast(Any, x)` or `(dynamic)`",
        "an existing annotation that is widened to `any`, `Any` or `dynamic`",
    ],
    warnings: &["the same in new code outside tests"],
    passes: &[
        "the same in a new test, which may pass bad input on purpose",
        "`as const`, a single `as unknown`, `dict[str, Any]` and `*args: Any`",
    ],
    fix: "give the value its real type, or narrow it with a check",
    samples: &[
        Sample {
            language: "typescript",
            bad: "send(book.get(owner) as any);",
            good: "const address = book.get(owner);\nif (!address) throw new Error(\"no address\");\nsend(address);",
        },
        Sample {
            language: "python",
            bad: "title = cast(Any, row).name",
            good: "title = row.name if row else \"untitled\"",
        },
    ],
    search: on_constructs(find),
    compare: None,
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    let in_new_code = (!is_test_path(&document.path)).then_some(Severity::Warning);
    among_constructs(document, |construct| {
        let ConstructKind::TypeEscape(escape) = construct.kind else {
            return None;
        };
        Some(Occurrence {
            severity: in_new_code,
            second_look: Some(SecondLook::FormerTypes(escape)),
            ..Occurrence::of(
                construct,
                format!("{escape:?}"),
                "the type checker is switched off for this value",
            )
        })
    })
}
