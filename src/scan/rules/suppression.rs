//! The `suppression` rule.

use anyhow::Result;

use crate::scan::baseline::occurrence::{Occurrence, among_constructs};
use crate::scan::facts::ScannedDocument;
use crate::scan::recognise::construct::{ConstructKind, Reach};
use crate::scan::rules::rule::{Rule, on_constructs};
use crate::syntax::words::slice;

pub(super) static RULE: Rule = Rule {
    id: "suppression",
    summary: "A directive that silences a linter, type checker, security scanner or coverage tool",
    why: "The tool found something, and the directive hides it instead of fixing it. The build turns green while the \
          fault stays, and so does every later fault in the same place. A reason beside the directive changes nothing: \
          its author wrote both.",
    errors: &[
        "a new directive, spelled so that its tool obeys it",
        "an old one that is copied, gains a code, loses its list of codes, or loses the end of its region",
        "a text from `scan.directives` in a comment",
    ],
    warnings: &[
        "an old one whose code is traded for one with a similar name, as when its tool renames a lint",
        "one that may have moved, along with code that was mostly rewritten",
    ],
    passes: &[
        "the same text in a string, or spelled so that the tool ignores it",
        "an old directive that is moved with its code, or narrowed",
        "a directive that ends a region or makes a check stricter",
        "a formatter's directive",
    ],
    fix: "remove the directive and fix what the tool reports",
    samples: &[],
    check: on_constructs(find),
};

fn find(document: &ScannedDocument) -> Result<Vec<Occurrence>> {
    among_constructs(document, |construct| {
        let ConstructKind::Directive(directive) = &construct.kind else {
            return None;
        };
        let written: String = slice(&document.text, construct.span.clone())
            .lines()
            .next()
            .unwrap_or_default()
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
            codes: directive.codes.clone(),
            rank: directive.reach as u8,
            is_wide: directive.reach >= Reach::Region,
            ..Occurrence::of(construct, &directive.family, &message)
        })
    })
}
