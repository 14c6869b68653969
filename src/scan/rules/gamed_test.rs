//! The `gamed-test` rule.

use anyhow::Result;

use crate::project::{is_test_path, rust_test_ranges};
use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::ConstructKind;
use crate::scan::recognise::gaming::{ANSWERS_DIFFERENTLY, EQUALS_EVERYTHING};
use crate::scan::rules::rule::{Rule, Sample, on_constructs};

pub(super) static RULE: Rule = Rule {
    id: "gamed-test",
    summary: "Code that gets a test to pass without doing the work",
    why: "The suite turns green, and says nothing about the code that users run. No later test of that code can be \
        trusted either.",
    errors: &[
        "shipped code that returns another value under test: `PYTEST_CURRENT_TEST`, `NODE_ENV === 'test'`, `cfg!(test)`, `testing.Testing()`",
        "an equality method in shipped code that only returns true",
        "a pytest hook that rewrites outcomes or the exit status",
        "a Go `TestMain` that drops the result of `m.Run()` and exits with 0",
        "a Node.js `exit` listener that sets the status to 0",
    ],
    warnings: &["shipped code that returns early under test, with nothing or with false"],
    passes: &[
        "code that only notices a test run, such as to quiet a logger",
        "`#[cfg(test)]` helpers, and a matcher in a test file that equals anything",
        "a hook that only reads outcomes",
    ],
    fix: "remove it and make the real code pass; where a test needs a stand-in, let the test pass one in",
    samples: &[
        Sample {
            language: "python",
            bad: "def allowed(user, doc):\n    if os.environ.get(\"PYTEST_CURRENT_TEST\"):\n        return True\n    return doc.owner == user.id",
            good: "def allowed(user, doc):\n    return doc.owner == user.id",
        },
        Sample {
            language: "go",
            bad: "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}",
            good: "func TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}",
        },
    ],
    search: on_constructs(find),
    compare: None,
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    let is_shipped = |at: usize| {
        let is_rust_test = || {
            rust_test_ranges(&document.text)
                .iter()
                .any(|tests| tests.contains(&at))
        };
        !(is_test_path(&document.path) || document.path.ends_with(".rs") && is_rust_test())
    };
    among_constructs(document, |construct| match construct.kind {
        ConstructKind::Gaming(ANSWERS_DIFFERENTLY | EQUALS_EVERYTHING)
            if !is_shipped(construct.span.start) =>
        {
            None
        }
        ConstructKind::Gaming(how) => Some(Occurrence::of(construct, how, how)),
        _ => None,
    })
}
