//! Kotlin.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Lexis};
use crate::scan::fastpath::outline;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::annotation::silencing;
use crate::scan::recognise::cause::{Throwing, lost, starts_with_type};
use crate::scan::recognise::construct::{Body, Caught, Construct};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::handler::{Clause, caught, handler, swallowing};
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tree::{child, children};
use crate::syntax::words::{has_word, trailing_word};

pub(super) static KOTLIN: LanguageProfile = LanguageProfile {
    language: &language::KOTLIN,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::TRIPLE.raw().interpolating("${"),
            Enclosure::DOUBLE.interpolating("${"),
            Enclosure::CHARACTER,
        ],
        ambiguous: &["`"],
        ambiguous_ends: &[("\"\"\"\"", "\"\"\"")],
        ..Lexis::C_LIKE
    },
    scopes: &[
        "function_declaration",
        "class_declaration",
        "object_declaration",
    ],
    recognisers: &[
        ("annotation", annotation),
        ("file_annotation", annotation),
        ("catch_block", |site| swallowing(site, clause)),
        ("throw_expression", |site| lost(site, &THROWING)),
        ("call_expression", dropped_result),
        ("call_expression", empty_on_failure),
        ("function_declaration", function),
        ("getter", function),
    ],
    probes: &[
        Probe {
            needle: "suppress",
            zone: zones::with_arguments,
        },
        Probe {
            needle: "runcatching",
            zone: zones::whole_file,
        },
        Probe {
            needle: "onfailure",
            zone: zones::whole_file,
        },
        zones::CATCH,
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: Some(Rescue {
        keyword: "catch",
        clause: "catch_block",
        before: "fun f() {\ntry {} ",
        after: "\n}",
    }),
    outliner: Some(outline::braces),
    examples: EXAMPLES,
};

const THROWING: Throwing = Throwing {
    clause,
    boundaries: &["function_declaration"],
    rethrow_loses: None,
    creates: starts_with_type,
    needs_cause_key: false,
};

fn annotation(site: &Site<'_>) -> Option<Construct> {
    silencing(
        site,
        &[
            "Suppress",
            "SuppressWarnings",
            "SuppressLint",
            "SuppressFBWarnings",
        ],
    )
}

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    let name = (node.kind() == "catch_block").then(|| child(node, "user_type"))??;
    Some(Clause {
        caught: caught([site.text(name)]),
        variable: child(node, "identifier").map(|name| site.text(name)),
        body: child(node, "block"),
    })
}

fn callee<'t>(site: &Site<'t>, call: Node<'_>) -> &'t str {
    call.named_child(0)
        .filter(|_| call.kind() == "call_expression")
        .map_or("", |callee| trailing_word(site.text(callee)))
}

/// A `runCatching` that stands as a statement, and is not the value of a lambda or a branch.
fn dropped_result(site: &Site<'_>) -> Option<Construct> {
    let receiver = || site.node.named_child(0)?.named_child(0);
    let call = if callee(site, site.node) == "getOrNull" {
        receiver()?
    } else {
        site.node
    };
    let parent = site.parent().filter(|parent| {
        callee(site, call) == "runCatching"
            && matches!(parent.kind(), "block" | "lambda_literal" | "source_file")
    })?;
    let ends_function = site.outwards().nth(1).is_some_and(|outer| {
        matches!(
            outer.kind(),
            "function_body" | "for_statement" | "while_statement" | "finally_block"
        )
    });
    let is_value = children(parent).last() == Some(&site.node)
        && !ends_function
        && parent.kind() != "source_file";
    let construct = discard(
        "the result of `runCatching` is dropped with its error",
        call.named_child(0)?,
        call,
    );
    (!is_value).then_some(construct)
}

fn empty_on_failure(site: &Site<'_>) -> Option<Construct> {
    let lambda = (callee(site, site.node) == "onFailure")
        .then(|| child(site.node, "annotated_lambda"))??
        .named_child(0)?;
    let is_empty = children(lambda)
        .iter()
        .all(|part| part.kind() == "lambda_parameters");
    let tried = site.node.start_byte()..lambda.start_byte();
    is_empty.then(|| {
        handler(
            Caught::Everything,
            Body::Nothing,
            lambda.byte_range(),
            lambda.byte_range(),
            tried,
        )
    })
}

fn function(site: &Site<'_>) -> Option<Construct> {
    let construct = placeholder(site, child(site.node, "function_body")?)?;
    let is_open = child(site.node, "modifiers")
        .is_some_and(|modifiers| has_word(site.text(modifiers), "open"));
    Some(construct.doubted_if(
        is_open && !site.text(site.node).contains("TODO("),
        "it may be meant to be overridden",
    ))
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the annotation and fix what the compiler or the linter reports",
        bad: "@Suppress(\"MagicNumber\")\nfun monthly(yearly: Int) = yearly / 12",
        good: "const val MONTHS = 12\n\nfun monthly(yearly: Int) = yearly / MONTHS",
    },
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, or catch the one exception that you expect and handle it",
        bad: "fun save() {\n    try {\n        store.save(order)\n    } catch (e: Exception) {\n    }\n}",
        good: "fun save() {\n    try {\n        store.save(order)\n    } catch (e: Conflict) {\n        queue.retry(order, e)\n    }\n}",
    },
    Example {
        rule: "discarded-error",
        fix: "call it directly, or handle the result with `onFailure` or `getOrThrow`",
        bad: "fun save() {\n    runCatching { store.save(order) }\n}",
        good: "fun save() {\n    runCatching { store.save(order) }.onFailure { queue.retry(order, it) }\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "pass the cause: `throw SomeException(\"what failed\", e)`",
        bad: "fun load() {\n    try {\n        read()\n    } catch (e: IOException) {\n        throw LoadFailed(e.message)\n    }\n}",
        good: "fun load() {\n    try {\n        read()\n    } catch (e: IOException) {\n        throw LoadFailed(\"cannot load\", e)\n    }\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body; if subclasses must, make the function `abstract`",
        bad: "fun area(): Int = TODO()",
        good: "fun area(): Int = width * height",
    },
];
