//! Ruby.

use tree_sitter::Node;

use crate::scan::fastpath::lexer::Lexis;
use crate::scan::fastpath::probe::Probe;
use crate::scan::recognise::cause::{NO_CAUSE, enclosing_clause};
use crate::scan::recognise::construct::{Body, Caught, Construct, ConstructKind};
use crate::scan::recognise::handler::{Clause, caught, handler, idle_body, swallowing};
use crate::scan::recognise::placeholder::{is_base_class, of_statements, placeholder};
use crate::scan::recognise::profile::{Example, LanguageProfile};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::language;
use crate::syntax::tokens::texts;
use crate::syntax::tree::{child, children};

pub(super) static RUBY: LanguageProfile = LanguageProfile {
    language: &language::RUBY,
    lexis: Lexis {
        opaque: true,
        ..Lexis::HASH
    },
    scopes: &["method", "singleton_method", "class", "module"],
    recognisers: &[
        ("rescue", |site| swallowing(site, clause)),
        ("rescue_modifier", modifier),
        ("call", suppressing),
        ("call", raise_without_cause),
        ("method", method),
        ("singleton_method", method),
    ],
    probes: &[
        Probe {
            needle: "rescue",
            zone: zones::whole_file,
        },
        Probe {
            needle: "suppress",
            zone: zones::whole_file,
        },
        zones::IMPLEMENT,
        zones::TODO,
        zones::FIXME,
    ],
    rescue: None,
    outliner: None,
    examples: EXAMPLES,
};

fn clause<'t>(site: &Site<'t>, node: Node<'t>) -> Option<Clause<'t>> {
    let types = (node.kind() == "rescue").then(|| {
        node.child_by_field_name("exceptions")
            .map(children)
            .unwrap_or_default()
    })?;
    let variable = node
        .child_by_field_name("variable")
        .and_then(|variable| variable.named_child(0))
        .map(|name| site.text(name));
    Some(Clause {
        caught: caught(types.into_iter().map(|name| site.text(name))),
        variable,
        body: node.child_by_field_name("body"),
    })
}

fn modifier(site: &Site<'_>) -> Option<Construct> {
    let body = idle_body(
        site,
        &Clause {
            caught: Caught::Everything,
            variable: None,
            body: site.field("handler"),
        },
    )?;
    let span = child(site.node, "rescue")?.start_byte()..site.node.end_byte();
    Some(handler(
        Caught::Everything,
        body,
        span.clone(),
        span,
        site.field("body")?.byte_range(),
    ))
}

/// Active Support's `suppress(Exception) { ... }`.
fn suppressing(site: &Site<'_>) -> Option<Construct> {
    let block = site
        .field("block")
        .filter(|_| site.field_text(site.node, "method") == "suppress")?;
    let types = children(site.field("arguments")?);
    let everything = !types.is_empty()
        && caught(types.into_iter().map(|name| site.text(name))) == Caught::Everything;
    everything.then(|| {
        handler(
            Caught::Everything,
            Body::Nothing,
            site.first_line(site.node),
            site.first_line(site.node),
            block.byte_range(),
        )
    })
}

/// Ruby keeps the cause unless it is told not to.
fn raise_without_cause(site: &Site<'_>) -> Option<Construct> {
    let arguments = site
        .field("arguments")
        .filter(|_| matches!(site.field_text(site.node, "method"), "raise" | "fail"))?;
    let drops = texts(&site.tokens(arguments))
        .windows(3)
        .any(|pair| pair == ["cause", ":", "nil"]);
    (drops && enclosing_clause(site, clause, &["method"]).is_some()).then(|| {
        Construct::new(
            ConstructKind::LostCause(NO_CAUSE),
            site.first_line(site.node),
            site.node.byte_range(),
        )
    })
}

fn method(site: &Site<'_>) -> Option<Construct> {
    let construct = match site.field("body") {
        Some(body) => placeholder(site, body),
        None => of_statements(site, &[]),
    }?;
    let owner = site.enclosing(&["class", "module"]);
    let is_mixed_in =
        site.node.kind() == "method" && owner.is_some_and(|owner| owner.kind() == "module");
    let is_base = is_mixed_in
        || owner.is_some_and(|owner| is_base_class(site.field_text(owner, "name")))
        || site.text(site.node).contains("self.class");
    Some(construct.doubted_if(is_base, "it may be meant to be overridden"))
}

const EXAMPLES: &[Example] = &[
    Example {
        rule: "suppression",
        fix: "remove the directive and fix the offence",
        bad: "eval(text) # rubocop:disable Security/Eval",
        good: "JSON.parse(text)",
    },
    Example {
        rule: "swallowed-error",
        fix: "let it propagate, or rescue the one error that you expect and handle it",
        bad: "gateway.charge(total) rescue nil",
        good: "begin\n  gateway.charge(total)\nrescue CardDeclined => error\n  order.decline(error)\nend",
    },
    Example {
        rule: "unwrapped-error",
        fix: "leave out `cause: nil`; Ruby then keeps the cause by itself",
        bad: "begin\n  load\nrescue IOError\n  raise LoadFailed, \"cannot load\", cause: nil\nend",
        good: "begin\n  load\nrescue IOError\n  raise LoadFailed, \"cannot load\"\nend",
    },
    Example {
        rule: "stub",
        fix: "write the body, or leave the method out until it is needed",
        bad: "def area\n  raise NotImplementedError\nend",
        good: "def area\n  width * height\nend",
    },
];
