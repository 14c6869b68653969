//! C++, which also reads the headers that may be C.

use tree_sitter::Node;

use super::c;
use crate::scan::fastpath::lexer::Lexis;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::annotation::silencing;
use crate::scan::recognise::cause::{Throwing, lost};
use crate::scan::recognise::construct::Construct;
use crate::scan::recognise::handler::{Clause, caught, swallowing};
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tokens::{Token, leading_path};
use crate::syntax::tree::child;
use crate::syntax::words::trailing_word;

pub(super) static CPP: LanguageProfile = LanguageProfile {
    language: &language::CPP,
    lexis: Lexis {
        ambiguous: &[
            "#if", "#el", "#endif", "R\"", "u8R\"", "uR\"", "UR\"", "LR\"",
        ],
        ambiguous_ends: &[("R\"", "\"")],
        ..Lexis::C_LIKE
    },
    scopes: &["function_definition", "class_specifier", "struct_specifier"],
    recognisers: &[
        ("preproc_call", c::pragma),
        ("preproc_arg", c::pragma_operator),
        ("string_literal", c::pragma_operator),
        ("attribute", |site| silencing(site, &["suppress"])),
        ("cast_expression", c::cast_to_void),
        ("assignment_expression", ignored_result),
        ("catch_clause", |site| swallowing(site, clause)),
        ("throw_statement", |site| lost(site, &THROWING)),
        ("function_definition", c::function),
    ],
    probes: &[
        c::PRAGMA,
        c::VOID,
        Probe {
            needle: "suppress",
            zone: zones::with_arguments,
        },
        Probe {
            needle: "std::ignore",
            zone: |found| Some(zones::statement(found)),
        },
        zones::CATCH,
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: Some(Rescue {
        keyword: "catch",
        clause: "catch_clause",
        before: "void f() { try {} ",
        after: " }",
    }),
    outliner: None,
    examples: EXAMPLES,
};

const THROWING: Throwing = Throwing {
    clause,
    boundaries: &["lambda_expression", "function_definition"],
    rethrow_loses: Some("throwing the caught variable copies it, and cuts off its real type"),
    creates: names_an_exception,
    needs_cause_key: false,
};

fn names_an_exception(value: &[Token<'_>]) -> bool {
    let path = leading_path(value);
    path.first() == Some(&"std")
        || path.last().is_some_and(|name| {
            name.starts_with(char::is_uppercase)
                || name.ends_with("_error") && !name.starts_with("make")
        })
}

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    let parameter = child(
        (node.kind() == "catch_clause").then(|| node.child_by_field_name("parameters"))??,
        "parameter_declaration",
    );
    let variable = parameter
        .map(|parameter| trailing_word(site.field_text(parameter, "declarator")))
        .filter(|name| !name.is_empty());
    Some(Clause {
        caught: caught(parameter.map(|parameter| site.field_text(parameter, "type"))),
        variable,
        body: node.child_by_field_name("body"),
    })
}

fn ignored_result(site: &Site<'_>) -> Option<Construct> {
    let call = site.field("right").filter(|call| {
        call.kind() == "call_expression" && site.field_text(site.node, "left") == "std::ignore"
    })?;
    c::dropped_result(site, call, "the call's result is assigned to `std::ignore`")
}

const EXAMPLES: &[Example] = &[
    c::SUPPRESSION,
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, or clean up and `throw;`",
        bad: "void run() {\n    try {\n        apply();\n    } catch (...) {\n    }\n}",
        good: "void run() {\n    try {\n        apply();\n    } catch (...) {\n        undo();\n        throw;\n    }\n}",
    },
    c::DISCARD,
    Example {
        rule: "unwrapped-error",
        fix: "rethrow with a bare `throw;`, or use `std::throw_with_nested`",
        bad: "void load() {\n    try {\n        read();\n    } catch (const std::exception& e) {\n        throw std::runtime_error(e.what());\n    }\n}",
        good: "void load() {\n    try {\n        read();\n    } catch (const std::exception&) {\n        std::throw_with_nested(std::runtime_error(\"cannot load\"));\n    }\n}",
    },
    c::STUB,
];
