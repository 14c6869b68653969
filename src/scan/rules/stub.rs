//! The `stub` rule.

use anyhow::Result;

use crate::project::is_test_path;
use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::ConstructKind;
use crate::scan::rules::rule::{Rule, on_constructs};

pub(super) static RULE: Rule = Rule {
    id: "stub",
    summary: "A placeholder as the body of a concrete function, or a comment that admits one",
    why: "The function compiles and looks finished from outside, so the work gets reported as done. It fails, or \
          returns a made-up value, the first time that someone really calls it.",
    errors: &[
        "a body that is only `todo!()`, `TODO()`, `NotImplementedError` or their like",
        "a body that only fails with a message such as \"not implemented\"",
        "`...` as the body of a top-level Python function that declares a result",
        "an empty body with a to-do comment, or a constant one with a comment such as `TODO: implement`",
        "a comment in place of code, such as `... rest unchanged`",
        "a comment that says what a real implementation would do, or that the code is there for a test's sake",
    ],
    warnings: &[
        "a method that seems meant to be overridden, or that marks an unsupported operation",
        "a placeholder in a test file, which is usually part of a test double",
        "`...` as the body of a concrete Python method, or of a function that is decorated or declares no result",
        "a constant body with some other to-do comment",
    ],
    passes: &[
        "abstract methods, protocols, overloads and `.pyi` files",
        "a placeholder in one branch of a real body",
        "an empty body with no to-do",
    ],
    fix: "write the body, or leave the function out until it is needed",
    samples: &[],
    search: on_constructs(find),
    compare: None,
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    if document.path.ends_with(".pyi") {
        return Ok(Vec::new());
    }
    let in_test = is_test_path(&document.path);
    among_constructs(document, |construct| {
        let (kind, message) = match construct.kind {
            ConstructKind::Placeholder => {
                ("placeholder", "this function's body is only a placeholder")
            }
            ConstructKind::Admission(admitted) => (admitted, admitted),
            _ => return None,
        };
        let construct = construct
            .clone()
            .doubted_if(in_test, "it may belong to a test double");
        Some(Occurrence::of(&construct, kind, message))
    })
}
