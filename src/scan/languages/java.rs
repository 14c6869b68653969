//! Java.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Lexis};
use crate::scan::fastpath::outline;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::annotation::silencing;
use crate::scan::recognise::cause::{Throwing, lost, starts_with_new};
use crate::scan::recognise::construct::Construct;
use crate::scan::recognise::handler::{Clause, caught, swallowing};
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tree::{child, children};
use crate::syntax::words::has_word;

pub(super) static JAVA: LanguageProfile = LanguageProfile {
    language: &language::JAVA,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::TRIPLE,
            Enclosure::DOUBLE,
            Enclosure::CHARACTER,
        ],
        ..Lexis::C_LIKE
    },
    scopes: &[
        "method_declaration",
        "constructor_declaration",
        "class_declaration",
        "interface_declaration",
        "enum_declaration",
        "record_declaration",
    ],
    recognisers: &[
        ("annotation", annotation),
        ("marker_annotation", annotation),
        ("catch_clause", |site| swallowing(site, clause)),
        ("throw_statement", |site| lost(site, &THROWING)),
        ("method_declaration", method),
    ],
    probes: &[
        Probe {
            needle: "suppress",
            zone: zones::with_arguments,
        },
        zones::CATCH,
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: Some(Rescue {
        keyword: "catch",
        clause: "catch_clause",
        before: "class A { void f() { try {} ",
        after: " } }",
    }),
    outliner: Some(outline::braces),
    examples: EXAMPLES,
};

const THROWING: Throwing = Throwing {
    clause,
    boundaries: &["lambda_expression", "class_body"],
    rethrow_loses: None,
    creates: starts_with_new,
    needs_cause_key: false,
};

fn annotation(site: &Site<'_>) -> Option<Construct> {
    silencing(
        site,
        &["SuppressWarnings", "SuppressFBWarnings", "SuppressLint"],
    )
}

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    let parameter =
        (node.kind() == "catch_clause").then(|| child(node, "catch_formal_parameter"))??;
    let types = children(child(parameter, "catch_type")?)
        .into_iter()
        .map(|name| site.text(name));
    Some(Clause {
        caught: caught(types),
        variable: Some(site.field_text(parameter, "name")),
        body: node.child_by_field_name("body"),
    })
}

fn method(site: &Site<'_>) -> Option<Construct> {
    let construct = placeholder(site, site.field("body")?)?;
    Some(construct.doubted_if(
        has_word(site.head(site.node), "default"),
        "it may be meant to be overridden",
    ))
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove it and fix what the compiler or the linter reports",
        bad: "@SuppressWarnings(\"rawtypes\")\nList names() {\n    return new ArrayList();\n}",
        good: "List<String> names() {\n    return new ArrayList<>();\n}",
    },
    Example {
        rule: "swallowed-error",
        fix: "declare it with `throws`, log it, or rethrow it as the cause of another exception",
        bad: "try {\n    store.save(order);\n} catch (IOException e) {\n}",
        good: "try {\n    store.save(order);\n} catch (IOException e) {\n    throw new UncheckedIOException(e);\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "pass the cause: `throw new SomeException(\"what failed\", e)`, or call `initCause(e)`",
        bad: "try {\n    load();\n} catch (IOException e) {\n    throw new IllegalStateException(e.getMessage());\n}",
        good: "try {\n    load();\n} catch (IOException e) {\n    throw new IllegalStateException(\"cannot load\", e);\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body; if subclasses must, make the method `abstract`",
        bad: "int area() {\n    throw new UnsupportedOperationException(\"Not implemented\");\n}",
        good: "int area() {\n    return width * height;\n}",
    },
];
