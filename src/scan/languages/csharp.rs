//! C#.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Lexis};
use crate::scan::fastpath::outline;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::annotation::{directive, pragma_region, silencing};
use crate::scan::recognise::cause::{Throwing, lost, starts_with_new};
use crate::scan::recognise::construct::{Caught, Construct};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::escape;
use crate::scan::recognise::handler::{Clause, caught, swallowing};
use crate::scan::recognise::loss::parts;
use crate::scan::recognise::placeholder::placeholder;
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tokens::texts;
use crate::syntax::tree::child;
use crate::syntax::words::has_word;

pub(super) static CSHARP: LanguageProfile = LanguageProfile {
    language: &language::CSHARP,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::DOUBLE.interpolating("{"),
            Enclosure::CHARACTER,
        ],
        ambiguous: &["@\"", "@$", "\"\"\"", "#"],
        ambiguous_ends: &[("@\"", "\""), ("@$\"", "\""), ("\"\"\"", "\"\"\"")],
        ..Lexis::C_LIKE
    },
    scopes: &[
        "method_declaration",
        "constructor_declaration",
        "local_function_statement",
        "property_declaration",
        "class_declaration",
        "struct_declaration",
    ],
    recognisers: &[
        ("preproc_pragma", pragma),
        ("preproc_nullable", pragma),
        ("attribute", |site| {
            silencing(
                site,
                &[
                    "SuppressMessage",
                    "UnconditionalSuppressMessage",
                    "ExcludeFromCodeCoverage",
                ],
            )
        }),
        ("catch_clause", idle_clause),
        ("throw_statement", |site| lost(site, &THROWING)),
        ("throw_expression", |site| lost(site, &THROWING)),
        ("assignment_expression", dropped_task),
        ("cast_expression", escape::in_csharp),
        ("variable_declaration", escape::in_csharp),
        ("parameter", escape::in_csharp),
        ("method_declaration", member),
        ("constructor_declaration", member),
        ("local_function_statement", member),
        ("operator_declaration", member),
        ("accessor_declaration", member),
        ("property_declaration", member),
    ],
    probes: &[
        Probe {
            needle: "dynamic",
            zone: zones::here,
        },
        Probe {
            needle: "pragma",
            zone: zones::here,
        },
        Probe {
            needle: "nullable",
            zone: |found| {
                found
                    .before()
                    .trim_end()
                    .ends_with('#')
                    .then(|| zones::whole_file(found))?
            },
        },
        Probe {
            needle: "suppress",
            zone: zones::with_arguments,
        },
        Probe {
            needle: "excludefromcode",
            zone: zones::with_arguments,
        },
        Probe {
            needle: "_",
            zone: |found| {
                (found.is_keyword() && found.after().trim_start().starts_with("= "))
                    .then(|| zones::statement(found))
            },
        },
        zones::CATCH,
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: Some(Rescue {
        keyword: "catch",
        clause: "catch_clause",
        before: "try {} ",
        after: "",
    }),
    outliner: Some(outline::braces),
    examples: EXAMPLES,
};

const THROWING: Throwing = Throwing {
    clause,
    boundaries: &[
        "lambda_expression",
        "local_function_statement",
        "anonymous_method_expression",
    ],
    rethrow_loses: Some("throwing the caught variable resets its stack trace"),
    creates: starts_with_new,
    needs_cause_key: false,
};

fn pragma(site: &Site<'_>) -> Option<Construct> {
    let tokens = site.tokens(site.node);
    let words: Vec<&str> = texts(&tokens)
        .into_iter()
        .map(|word| word.trim_start_matches('#').trim())
        .filter(|word| !matches!(*word, "" | ","))
        .collect();
    let (family, codes, closers) = match words.as_slice() {
        ["pragma", "warning", "disable", codes @ ..] => ("pragma", codes, ["restore"; 2]),
        ["nullable", "disable", ..] => ("nullable", &[][..], ["enable", "restore"]),
        _ => return None,
    };
    let (reach, subject) = pragma_region(site, family, &closers);
    let codes = codes.iter().map(|code| {
        code.trim_start_matches("CS")
            .trim_start_matches('0')
            .to_owned()
    });
    Some(directive(
        family,
        codes.collect(),
        reach,
        site.first_line(site.node),
        subject,
    ))
}

/// A `when` filter makes any type narrow.
fn is_filtered(site: &Site<'_>, clause: Node<'_>) -> bool {
    child(clause, "catch_filter_clause")
        .is_some_and(|filter| texts(&site.tokens(filter)) != ["when", "(", "true", ")"])
}

/// `when (Log(error))` is how a failure is logged without being caught.
fn only_looks(site: &Site<'_>) -> bool {
    let filter = child(site.node, "catch_filter_clause").map(|filter| site.tokens(filter));
    let is_log = |name: &str| parts(name).iter().any(|part| part == "log");
    filter.is_some_and(|tokens| {
        let words = texts(&tokens);
        matches!(words.as_slice(), ["when", "(", "false" | "False", ..])
            || words.iter().take(5).any(|word| is_log(word))
    })
}

fn idle_clause(site: &Site<'_>) -> Option<Construct> {
    if only_looks(site) {
        return None;
    }
    let declared = child(site.node, "catch_declaration");
    let is_narrow =
        caught(declared.map(|declared| site.field_text(declared, "type"))) != Caught::Everything;
    Some(swallowing(site, clause)?.doubted_if(
        is_narrow && is_filtered(site, site.node),
        "the filter picks out one expected case",
    ))
}

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    if node.kind() != "catch_clause" {
        return None;
    }
    let declaration = child(node, "catch_declaration");
    let caught = if is_filtered(site, node) {
        Caught::Kinds(1)
    } else {
        caught(declaration.map(|declaration| site.field_text(declaration, "type")))
    };
    let variable = declaration
        .and_then(|declaration| declaration.child_by_field_name("name"))
        .map(|name| site.text(name));
    Some(Clause {
        caught,
        variable,
        body: node.child_by_field_name("body"),
    })
}

/// `_ = SaveAsync();` loses whatever the task throws.
fn dropped_task(site: &Site<'_>) -> Option<Construct> {
    let call = site.field("right").filter(|call| {
        call.kind() == "invocation_expression" && site.field_text(site.node, "left") == "_"
    })?;
    let callee = site.field_text(call, "function");
    (callee.ends_with("Async") || callee == "Task.Run").then(|| {
        discard(
            "the task is assigned to `_`, with its errors",
            site.node,
            call,
        )
        .doubted_if(true, "the task may deal with its own errors")
    })
}

fn member(site: &Site<'_>) -> Option<Construct> {
    let construct = placeholder(
        site,
        site.field("body")
            .or_else(|| child(site.node, "arrow_expression_clause"))?,
    )?;
    let converts_back = site.field_text(site.node, "name") == "ConvertBack";
    let construct = construct.doubted_if(
        has_word(site.head(site.node), "virtual"),
        "it may be meant to be overridden",
    );
    Some(construct.doubted_if(converts_back, "it may mark an unsupported operation"))
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove it and fix what the compiler or the analyzer reports",
        bad: "#pragma warning disable CS8602\nint length = name.Length;",
        good: "int length = name?.Length ?? 0;",
    },
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, or log it and `throw;`",
        bad: "try { store.Save(order); }\ncatch (Exception) { }",
        good: "try { store.Save(order); }\ncatch (IOException error) { log.LogError(error, \"cannot save\"); throw; }",
    },
    Example {
        rule: "discarded-error",
        fix: "`await` the task",
        bad: "_ = store.SaveAsync(order);",
        good: "await store.SaveAsync(order);",
    },
    Example {
        rule: "unwrapped-error",
        fix: "rethrow with a bare `throw;`, or pass the caught exception as the inner one",
        bad: "try { Load(); }\ncatch (IOException error) { Undo(); throw error; }",
        good: "try { Load(); }\ncatch (IOException) { Undo(); throw; }",
    },
    Example {
        rule: "stub",
        fix: "write the body; if subclasses must, make the member `abstract`",
        bad: "int Area() => throw new NotImplementedException();",
        good: "int Area() => width * height;",
    },
];
