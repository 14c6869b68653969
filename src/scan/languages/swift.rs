//! Swift.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Lexis};
use crate::scan::fastpath::outline;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::cause::{Throwing, lost};
use crate::scan::recognise::construct::{Body, Caught, Certainty, Construct};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::handler::{Clause, handler, idle_body, swallowing};
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tokens::{Token, leading_path, texts};
use crate::syntax::tree::{child, children};
use crate::syntax::words::has_word;

pub(super) static SWIFT: LanguageProfile = LanguageProfile {
    language: &language::SWIFT,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::TRIPLE.interpolating("\\("),
            Enclosure::DOUBLE.interpolating("\\("),
        ],
        ambiguous: &["#\"", "##", "#/"],
        ambiguous_ends: &[("#\"", "\"#"), ("#/", "/#")],
        regex_literals: true,
        ..Lexis::C_LIKE
    },
    scopes: &[
        "function_declaration",
        "class_declaration",
        "init_declaration",
    ],
    recognisers: &[
        ("catch_block", |site| swallowing(site, clause)),
        ("switch_entry", ignored_failure),
        ("control_transfer_statement", |site| lost(site, &THROWING)),
        ("try_expression", optional_try),
        ("function_declaration", |site| {
            placeholder(site, site.field("body")?)
        }),
        ("init_declaration", initializer),
        ("computed_property", |site| placeholder(site, site.node)),
    ],
    probes: &[
        zones::CATCH,
        Probe {
            needle: "try?",
            zone: zones::indented_block,
        },
        Probe {
            needle: ".failure",
            zone: |found| {
                found
                    .before()
                    .trim_end()
                    .ends_with("case")
                    .then(|| zones::indented_block(found))?
            },
        },
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: Some(Rescue {
        keyword: "catch",
        clause: "catch_block",
        before: "do {} ",
        after: "",
    }),
    outliner: Some(outline::braces),
    examples: EXAMPLES,
};

const THROWING: Throwing = Throwing {
    clause,
    boundaries: &["function_declaration", "lambda_literal"],
    rethrow_loses: None,
    creates: names_a_type,
    needs_cause_key: false,
};

/// `Failure.timeout`, `Failure(...)` or `.timeout`.
fn names_a_type(value: &[Token<'_>]) -> bool {
    value
        .first()
        .is_some_and(|first| first.text == "." || first.text.starts_with(char::is_uppercase))
}

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    let patterns: Vec<Node<'_>> = (node.kind() == "catch_block")
        .then(|| children(node))?
        .into_iter()
        .filter(|part| part.kind() == "pattern")
        .collect();
    let tokens = patterns
        .first()
        .map(|pattern| site.tokens(*pattern))
        .unwrap_or_default();
    let words = texts(&tokens);
    let any_type = matches!(
        words.as_slice(),
        [] | ["_"] | ["let" | "var", _] | ["let", _, "as", "Error" | "NSError"]
    );
    let caught = if any_type && child(node, "where_clause").is_none() {
        Caught::Everything
    } else {
        Caught::Kinds(patterns.len().max(1))
    };
    let bound = words
        .iter()
        .skip_while(|word| !matches!(**word, "let" | "var"))
        .nth(1)
        .copied();
    Some(Clause {
        caught,
        variable: bound.or(Some("error")),
        body: child(node, "statements"),
    })
}

/// `case .failure: break`.
fn ignored_failure(site: &Site<'_>) -> Option<Construct> {
    let tokens = site.tokens(child(site.node, "switch_pattern")?);
    if !matches!(
        texts(&tokens).as_slice(),
        [".", "failure"] | [".", "failure", "(", "_", ")"]
    ) {
        return None;
    }
    let body = child(site.node, "statements")?;
    let is_empty = site.text(body).trim() == "break"
        || idle_body(
            site,
            &Clause {
                caught: Caught::Everything,
                variable: None,
                body: Some(body),
            },
        ) == Some(Body::Nothing);
    let tried = site.parent()?.child_by_field_name("expr")?.byte_range();
    let construct = handler(
        Caught::Everything,
        Body::Nothing,
        site.first_line(site.node),
        site.node.byte_range(),
        tried,
    );
    is_empty.then(|| {
        construct.with(Certainty::Doubtful(
            "the failure may be dealt with elsewhere",
        ))
    })
}

/// A `try?` whose value nothing takes. Alone in a closure or a function with a result, it is the value.
fn optional_try(site: &Site<'_>) -> Option<Construct> {
    let call = site
        .field("expr")
        .filter(|_| site.text(site.node).starts_with("try?"))?;
    let parent = site.parent()?;
    let is_blank = matches!(
        texts(&site.tokens(parent)).as_slice(),
        ["_", "=", ..] | ["let", "_", "=", ..]
    ) && matches!(parent.kind(), "assignment" | "property_declaration");
    let owner = site
        .outwards()
        .nth(1)
        .filter(|_| children(parent).len() == 1);
    let is_deferred = site
        .outwards()
        .any(|node| node.kind() == "call_expression" && site.text(node).starts_with("defer"));
    let is_value = owner.is_some_and(|owner| match owner.kind() {
        "function_body" => site
            .outwards()
            .nth(2)
            .is_some_and(|function| child(function, "->").is_some()),
        kind => {
            matches!(
                kind,
                "lambda_literal" | "computed_property" | "computed_getter"
            ) && !is_deferred
        }
    });
    if !is_blank && (is_value || !matches!(parent.kind(), "statements" | "source_file")) {
        return None;
    }
    let tokens = site.tokens(call);
    let construct = discard("`try?` throws the error away", site.node, call);
    let sleeps = leading_path(tokens.get(usize::from(site.text(call).starts_with("await"))..)?)
        == ["Task", "sleep"];
    Some(construct.doubted_if(sleeps, "a sleep fails only when it is cancelled"))
}

/// UIKit demands `init(coder:)` of classes that are never decoded.
fn initializer(site: &Site<'_>) -> Option<Construct> {
    placeholder(site, site.field("body")?).filter(|_| !has_word(site.head(site.node), "coder"))
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix what SwiftLint reports",
        bad: "// swiftlint:disable:next force_cast\nlet name = value as! String",
        good: "let name = value as? String",
    },
    Example {
        rule: "swallowed-error",
        fix: "mark the function `throws`, or pass `error` on to whoever can act on it",
        bad: "do {\n    try data.write(to: url)\n} catch {}",
        good: "do {\n    try data.write(to: url)\n} catch {\n    completion(.failure(error))\n}",
    },
    Example {
        rule: "discarded-error",
        fix: "use a plain `try`, and let the error propagate or catch it",
        bad: "func save() {\n    try? data.write(to: url)\n}",
        good: "func save() throws {\n    try data.write(to: url)\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "give the new error an associated value that holds `error`",
        bad: "do {\n    try read()\n} catch {\n    throw LoadError.unreadable(error.localizedDescription)\n}",
        good: "do {\n    try read()\n} catch {\n    throw LoadError.unreadable(underlying: error)\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body, or leave the function out until it is needed",
        bad: "func area() -> Int {\n    fatalError(\"not implemented\")\n}",
        good: "func area() -> Int {\n    width * height\n}",
    },
];
