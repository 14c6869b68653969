//! JavaScript, with JSX. TypeScript shares all of it but the grammar.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::{Enclosure, Form, Lexis};
use crate::scan::fastpath::outline::{self, Unit};
use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::cause::{Throwing, enclosing_clause, lost, lost_by, starts_with_type};
use crate::scan::recognise::construct::{Body, Caught, Construct};
use crate::scan::recognise::handler::{Clause, handler, idle_body, swallowing};
use crate::scan::recognise::loss::Loss;
use crate::scan::recognise::placeholder::{is_base_class, placeholder};
use crate::scan::recognise::profile::{Example, LanguageProfile, Rescue};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::scan::recognise::{dummy, escape};
use crate::syntax::Span;
use crate::syntax::language;
use crate::syntax::tree::children;
use crate::syntax::words::after;
use crate::syntax::words::{leading_word, slice, trailing_word};

pub(crate) static JAVASCRIPT: LanguageProfile = SHARED;

pub(super) const SHARED: LanguageProfile = LanguageProfile {
    language: &language::JAVASCRIPT,
    lexis: Lexis {
        enclosures: &[
            Enclosure::BLOCK_COMMENT,
            Enclosure::DOUBLE,
            Enclosure::SINGLE,
            Enclosure::string("`", Form::ManyLines).interpolating("${"),
        ],
        ambiguous_ends: &[("</", "<"), ("</", "/>")],
        regex_literals: true,
        ..Lexis::C_LIKE
    },
    scopes: &[
        "function_declaration",
        "generator_function_declaration",
        "method_definition",
        "arrow_function",
        "function_expression",
        "class_declaration",
    ],
    recognisers: &[
        ("catch_clause", |site| swallowing(site, clause)),
        ("call_expression", rejection_handler),
        ("call_expression", rejection),
        ("throw_statement", |site| lost(site, &THROWING)),
        ("function_declaration", function),
        ("generator_function_declaration", function),
        ("method_definition", function),
        ("arrow_function", named_function),
        ("function_expression", named_function),
        ("predefined_type", escape::in_typescript),
        ("expression_statement", voided_name),
    ],
    probes: &[
        Probe {
            needle: "any",
            zone: escape::zone,
        },
        Probe {
            needle: "never",
            zone: escape::zone,
        },
        Probe {
            needle: "unknown",
            zone: |found| escape::zone(found).filter(|_| found.before().trim_end().ends_with("as")),
        },
        Probe {
            needle: "void ",
            zone: dummy::zone,
        },
        Probe {
            needle: "catch",
            zone: catch_zone,
        },
        Probe {
            needle: "then",
            zone: then_zone,
        },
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
    outliner: Some(outside_jsx),
    examples: EXAMPLES,
};

const FUNCTIONS: &[&str] = &[
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
    "arrow_function",
    "function_expression",
];
const THROWING: Throwing = Throwing {
    clause,
    boundaries: FUNCTIONS,
    rethrow_loses: None,
    creates: starts_with_type,
    needs_cause_key: true,
};

/// The lexer would take the text between JSX tags for code.
fn outside_jsx(text: &str, lexis: &Lexis) -> Vec<Unit> {
    if text.contains("</") || text.contains("/>") {
        return Vec::new();
    }
    outline::braces(text, lexis)
}

/// A `catch` clause, or a function that is a promise's rejection handler.
fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    match node.kind() {
        "catch_clause" => Some(callback(site, node)),
        "arrow_function" | "function_expression" => {
            let call = site.outwards().skip_while(|outer| *outer != node).nth(2)?;
            (rejection_argument(site, call)? == node).then(|| callback(site, node))
        }
        _ => None,
    }
}

fn callback<'t>(site: &Site<'t>, node: Node<'t>) -> Clause<'t> {
    let listed = || {
        children(node.child_by_field_name("parameters")?)
            .into_iter()
            .next()
    };
    let parameter = node
        .child_by_field_name("parameter")
        .or_else(listed)
        .map(|parameter| leading_word(site.text(parameter)));
    Clause {
        caught: Caught::Everything,
        variable: parameter.filter(|name| !name.is_empty()),
        body: node.child_by_field_name("body"),
    }
}

/// The argument of `.catch(f)` or `.then(ok, f)`. Zod's `.catch` gives a schema its default.
fn rejection_argument<'t>(site: &Site<'t>, call: Node<'t>) -> Option<Node<'t>> {
    let callee = call.child_by_field_name("function")?;
    let position = ["catch", "then"]
        .iter()
        .position(|name| *name == site.field_text(callee, "property"))?;
    let receiver = site.field_text(callee, "object");
    let is_schema = leading_word(receiver) == "z" && !receiver.contains("Async")
        || trailing_word(receiver).ends_with("Schema");
    children(call.child_by_field_name("arguments")?)
        .get(position)
        .copied()
        .filter(|_| !is_schema)
}

fn rejection_handler(site: &Site<'_>) -> Option<Construct> {
    let (argument, callee) = (
        rejection_argument(site, site.node)?,
        site.field("function")?,
    );
    let body = match site.text(argument) {
        _ if FUNCTIONS.contains(&argument.kind()) => idle_body(site, &callback(site, argument))?,
        name if matches!(trailing_word(name), "noop" | "NOOP" | "noOp")
            || name == "Function.prototype" =>
        {
            Body::Nothing
        }
        name if name.starts_with("console.") => Body::Prints,
        _ => return None,
    };
    let span = callee.child_by_field_name("property")?.start_byte()..site.node.end_byte();
    let promise = callee.child_by_field_name("object")?;
    let construct = handler(
        Caught::Everything,
        body,
        span,
        argument.byte_range(),
        promise.byte_range(),
    );
    // A promise in a variable may stand for anything.
    Some(if promise.kind() == "call_expression" {
        construct
    } else {
        let is_awaited = after(site.source, site.node.end_byte())
            .contains(&format!("await {}", site.text(promise)))
            || after(site.source, site.node.end_byte())
                .contains(&format!("return {};", site.text(promise)));
        construct
            .losing(Loss::Unknown)
            .doubted_if(is_awaited, "the promise is awaited later")
    })
}

/// `void name;`
fn voided_name(site: &Site<'_>) -> Option<Construct> {
    let value = site
        .node
        .named_child(0)
        .filter(|value| site.field_text(*value, "operator") == "void")?;
    dummy::dummy_use(site, value.child_by_field_name("argument")?)
}

/// `reject(error)` in a handler is a `throw`.
fn rejection(site: &Site<'_>) -> Option<Construct> {
    if !matches!(
        site.field_text(site.node, "function"),
        "reject" | "Promise.reject"
    ) {
        return None;
    }
    let error = *children(site.field("arguments")?).first()?;
    let handler = enclosing_clause(site, clause, FUNCTIONS)?;
    lost_by(site, &THROWING, &handler, &site.tokens(error))
}

fn function(site: &Site<'_>) -> Option<Construct> {
    let construct = placeholder(site, site.field("body")?)?;
    let class = site
        .enclosing(&["class_declaration", "abstract_class_declaration"])
        .map_or("", |class| site.field_text(class, "name"));
    Some(construct.doubted_if(is_base_class(class), "it may be meant to be overridden"))
}

/// A callback passed straight to a call is no function of the program's own.
fn named_function(site: &Site<'_>) -> Option<Construct> {
    let holders = [
        "variable_declarator",
        "assignment_expression",
        "export_statement",
        "public_field_definition",
        "field_definition",
        "pair",
    ];
    let holder = site
        .parent()
        .filter(|parent| holders.contains(&parent.kind()))?;
    let construct = Construct {
        subject: holder.byte_range(),
        ..function(site)?
    };
    Some(construct.doubted_if(
        holder.kind() == "pair",
        "it may be a default that callers replace",
    ))
}

fn catch_zone(found: &Match<'_>) -> Option<Span> {
    if found.is_keyword() && found.before().trim_end().ends_with('.') && !found.is_in_line_comment()
    {
        let end = found
            .group('(')
            .map_or(found.text.len(), |arguments| arguments.end);
        return Some(zones::indented_block(found)?.start..end);
    }
    zones::catch_clause(found)
}

/// Only a second argument handles a rejection.
fn then_zone(found: &Match<'_>) -> Option<Span> {
    if !found.is_keyword()
        || !found.before().trim_end().ends_with('.')
        || !found.after().trim_start().starts_with(['(', '<', '?'])
    {
        return None;
    }
    let Some(arguments) = found.group('(') else {
        return Some(found.to_the_end());
    };
    slice(found.text, arguments.clone())
        .contains(',')
        .then_some(found.start..arguments.end)
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix what the tool reports",
        bad: "// eslint-disable-next-line eqeqeq\nconst same = a == b;",
        good: "const same = a === b;",
    },
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, report it, or test for the error you expect and `throw` the rest",
        bad: "try {\n  await unlink(path);\n} catch {}",
        good: "try {\n  await unlink(path);\n} catch (error) {\n  if (error.code !== \"ENOENT\") throw error;\n}",
    },
    Example {
        rule: "unwrapped-error",
        fix: "keep the cause: `throw new Error(\"what failed\", { cause: error })`",
        bad: "try {\n  load();\n} catch (error) {\n  throw new Error(`cannot load: ${error.message}`);\n}",
        good: "try {\n  load();\n} catch (error) {\n  throw new Error(\"cannot load\", { cause: error });\n}",
    },
    Example {
        rule: "stub",
        fix: "write the body, or leave the function out until it is needed",
        bad: "function area(width, height) {\n  throw new Error(\"Not implemented\");\n}",
        good: "function area(width, height) {\n  return width * height;\n}",
    },
];
