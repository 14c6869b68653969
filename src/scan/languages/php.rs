//! PHP.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Form, Lexis};
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::cause::{Throwing, lost, starts_with_new};
use crate::scan::recognise::construct::Construct;
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::handler::{Clause, caught, swallowing};
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::language;
use crate::syntax::tree::children;
use crate::syntax::words::{line_at, slice, trailing_word};

pub(super) static PHP: LanguageProfile = LanguageProfile {
    language: &language::PHP,
    lexis: Lexis {
        line_comments: &["//", "#"],
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::string("\"", Form::ManyLines).interpolating("{"),
            Enclosure::string("'", Form::ManyLines),
        ],
        ambiguous: &["<<<", "?>", "#[", "`"],
        opaque: true,
        ..Lexis::C_LIKE
    },
    scopes: &[
        "function_definition",
        "method_declaration",
        "class_declaration",
        "trait_declaration",
    ],
    recognisers: &[
        ("catch_clause", |site| swallowing(site, clause)),
        ("throw_expression", |site| lost(site, &THROWING)),
        ("error_suppression_expression", silenced_call),
        ("function_definition", function),
        ("method_declaration", function),
    ],
    probes: &[
        zones::CATCH,
        Probe {
            needle: "@",
            zone: at_sign_zone,
        },
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: Some(Rescue {
        keyword: "catch",
        clause: "catch_clause",
        before: "<?php try {} ",
        after: "",
    }),
    outliner: None,
    examples: EXAMPLES,
};

const THROWING: Throwing = Throwing {
    clause,
    boundaries: &["anonymous_function", "arrow_function", "method_declaration"],
    rethrow_loses: None,
    creates: starts_with_new,
    needs_cause_key: false,
};

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    let types =
        children((node.kind() == "catch_clause").then(|| node.child_by_field_name("type"))??);
    // `RuntimeException` is one branch of PHP's errors, where in Java it is most of them.
    let names = types.into_iter().map(|name| site.text(name)).map(|name| {
        if name.ends_with("RuntimeException") {
            "Narrow"
        } else {
            name
        }
    });
    Some(Clause {
        caught: caught(names),
        variable: node.child_by_field_name("name").map(|name| site.text(name)),
        body: node.child_by_field_name("body"),
    })
}

/// `@trigger_error` is how libraries announce a deprecation.
fn silenced_call(site: &Site<'_>) -> Option<Construct> {
    let call = site.node.named_child(0)?;
    let callee = trailing_word(site.field_text(call, "function"));
    let construct = discard("`@` hides the call's errors", site.node, call);
    let is_used = site
        .parent()
        .is_none_or(|parent| parent.kind() != "expression_statement");
    (callee != "trigger_error")
        .then(|| construct.doubted_if(is_used, "the result may be checked instead"))
}

/// Any `@` but the tags that start a line of a doc block.
fn at_sign_zone(found: &Match<'_>) -> Option<Span> {
    let lead = slice(
        found.text,
        line_at(found.text, found.start).start..found.start,
    );
    (!matches!(lead.trim(), "*" | "/**")).then(|| zones::here(found))?
}

fn function(site: &Site<'_>) -> Option<Construct> {
    placeholder(site, site.field("body")?)
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix what the tool reports",
        bad: "<?php\n// @phpstan-ignore-next-line\n$name = $user->name;",
        good: "<?php\n$name = $user?->name;",
    },
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, or catch the one exception that you expect and handle it",
        bad: "<?php\ntry {\n    $store->save($order);\n} catch (\\Throwable $error) {\n}",
        good: "<?php\ntry {\n    $store->save($order);\n} catch (Conflict $error) {\n    $queue->retry($order, $error);\n}",
    },
    Example {
        rule: "discarded-error",
        fix: "remove the `@` and check the result",
        bad: "<?php\n@mkdir($folder);",
        good: "<?php\nif (!mkdir($folder)) {\n    throw new RuntimeException(\"cannot create $folder\");\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "pass the cause: `throw new SomeException('what failed', previous: $error)`",
        bad: "<?php\ntry {\n    load();\n} catch (IoError $error) {\n    throw new LoadFailed($error->getMessage());\n}",
        good: "<?php\ntry {\n    load();\n} catch (IoError $error) {\n    throw new LoadFailed('cannot load', previous: $error);\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body; if subclasses must, make the method `abstract`",
        bad: "<?php\nfunction area(int $width, int $height): int {\n    throw new LogicException('Not implemented');\n}",
        good: "<?php\nfunction area(int $width, int $height): int {\n    return $width * $height;\n}",
    },
];
