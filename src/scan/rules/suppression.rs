//! The `suppression` rule.

use anyhow::Result;

use crate::project::is_test_path;
use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::{Construct, ConstructKind, Directive, Reach};
use crate::scan::rules::rule::{Rule, on_constructs};
use crate::syntax::words::{leading_word, says, slice};

pub(super) static RULE: Rule = Rule {
    id: "suppression",
    summary: "A directive that silences a linter, type checker, security scanner or coverage tool",
    why: "The tool found something, and the directive hides it instead of fixing it. The build turns green while the \
          fault stays, and so does every later fault in the same place. A reason beside the directive changes nothing: \
          its author wrote both.",
    errors: &[
        "a new directive, spelled so that its tool obeys it",
        "an old one that is copied, gains a code, loses its list of codes, or loses the end of its region",
        "an old one whose region is stretched over more code",
        "a text from `scan.directives` in a comment",
        "a statement that only makes an unused variable or import look used: `_ = limit`, `void helper;`",
    ],
    warnings: &[
        "an old one whose code is traded for one with a similar name, as when its tool renames a lint",
        "one that may have moved, along with code that was edited",
        "`@ts-expect-error` in a test whose point is that the types refuse the line",
        "a dummy use in a test",
    ],
    passes: &[
        "the same text in a string, or spelled so that the tool ignores it",
        "an old directive that is moved with its code, or narrowed",
        "a directive that ends a region or makes a check stricter",
        "a formatter's directive",
        "a directive whose codes are all in `scan.allow`",
    ],
    fix: "remove the directive and fix what the tool reports",
    samples: &[],
    search: on_constructs(find),
    compare: None,
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    let in_test = is_test_path(&document.path);
    among_constructs(document, |construct| match &construct.kind {
        ConstructKind::Directive(directive) => {
            let found = of_directive(document, construct, directive)?;
            let tests_types = in_test
                && directive.family == "tsc"
                && directive.reach == Reach::Expected
                && is_type_test(document, construct);
            Some(if tests_types {
                found.doubted("this test is about the types")
            } else {
                found
            })
        }
        ConstructKind::DummyUse => {
            let found = Occurrence {
                help: Some("use the value as it was meant to be used, or remove it".to_owned()),
                ..Occurrence::of(
                    construct,
                    "dummy use",
                    "this statement only hides that the name is unused",
                )
            };
            Some(if in_test {
                found.doubted("a test may only need it to compile")
            } else {
                found
            })
        }
        _ => None,
    })
}

/// `None` if the policy allows all its codes.
fn of_directive(
    document: &ScannedDocument,
    construct: &Construct,
    directive: &Directive,
) -> Option<Occurrence> {
    let mut codes = directive.codes.clone();
    codes.retain(|code| {
        !document
            .options
            .allowed_codes
            .iter()
            .any(|allowed| allowed.eq_ignore_ascii_case(code))
    });
    if codes.is_empty() && !directive.codes.is_empty() {
        return None;
    }
    let on_one_line = slice(&document.text, construct.span.clone()).split_whitespace();
    let written: String = on_one_line
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(80)
        .collect();
    let extent = match directive.reach {
        Reach::Expected | Reach::Local => "",
        Reach::Region => " in a whole region",
        Reach::File => " with no end",
    };
    let message = format!("`{}` silences a check{extent}", written.trim_end());
    Some(Occurrence {
        codes,
        rank: directive.reach as u8,
        guards_code: true,
        is_wide: directive.reach >= Reach::Region,
        ..Occurrence::of(construct, &directive.family, &message)
    })
}

/// Yes: `const wrong: Cents = "12";` and `expect(() => pay("x")).toThrow()`. No: `expect(pay(x)).toBe(4)`.
fn is_type_test(document: &ScannedDocument, construct: &Construct) -> bool {
    let statement = slice(&document.text, construct.subject.clone());
    let target = statement.split('=').next().unwrap_or_default();
    let is_only_assigned =
        leading_word(statement) == "const" && target.contains(':') && !statement.contains('(');
    is_only_assigned
        || says(
            statement,
            &[
                "expecttype",
                "asserttype",
                ".tothrow",
                ".rejects",
                "throws(",
            ],
        )
}
