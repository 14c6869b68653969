//! Casts and annotations that switch the type checker off for a value.

use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::construct::{Construct, ConstructKind, Escape};
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::tree::children;
use crate::syntax::words::{is_word_char, line_near, slice, trailing_word};

/// How much of a long line, on each side, an escape is known by.
const REACH: usize = 200;

fn escape(site: &Site<'_>, how: Escape) -> Construct {
    let span = site.node.byte_range();
    let line = line_near(site.source, span.start, REACH);
    Construct::new(ConstructKind::TypeEscape(how), span, line)
}

/// `x as any`, `<any>x`, `x as unknown as T`, `x as never`, `x: any` and `x: any[]`.
pub(crate) fn in_typescript(site: &Site<'_>) -> Option<Construct> {
    let mut holders = site
        .outwards()
        .map(|node| node.kind())
        .filter(|kind| *kind != "array_type");
    let how = match (site.text(site.node), holders.next()?, holders.next()?) {
        ("any" | "never", "as_expression", _) | ("any", "type_arguments", "type_assertion") => {
            Escape::Cast
        }
        ("unknown", "as_expression", "as_expression" | "parenthesized_expression") => {
            let rest = slice(site.source, site.node.end_byte()..site.source.len());
            rest.trim_start_matches([')', ' '])
                .starts_with("as ")
                .then_some(Escape::Cast)?
        }
        ("any", "type_annotation", _) => Escape::Annotation,
        _ => return None,
    };
    Some(escape(site, how))
}

/// `cast(Any, x)`.
pub(crate) fn python_cast(site: &Site<'_>) -> Option<Construct> {
    if trailing_word(site.field_text(site.node, "function")) != "cast" {
        return None;
    }
    let target = site.text(*children(site.field("arguments")?).first()?);
    is_any(target).then(|| escape(site, Escape::Cast))
}

/// `x: Any` and `-> Any`. `*args: Any` only passes values on.
pub(crate) fn python_annotation(site: &Site<'_>) -> Option<Construct> {
    let holder = site.parent().filter(|_| is_any(site.text(site.node)))?;
    let holders = [
        "typed_parameter",
        "typed_default_parameter",
        "function_definition",
        "assignment",
    ];
    (holders.contains(&holder.kind()) && !site.text(holder).starts_with('*'))
        .then(|| escape(site, Escape::Annotation))
}

fn is_any(written: &str) -> bool {
    matches!(
        written.trim_matches(['"', '\'']),
        "Any" | "typing.Any" | "t.Any"
    )
}

/// `(dynamic)x` and `dynamic x`.
pub(crate) fn in_csharp(site: &Site<'_>) -> Option<Construct> {
    let how = if site.node.kind() == "cast_expression" {
        Escape::Cast
    } else {
        Escape::Annotation
    };
    (site.field_text(site.node, "type") == "dynamic").then(|| escape(site, how))
}

/// A whole word where a type can stand, which `any(rows)` and prose are not.
pub(crate) fn zone(found: &Match<'_>) -> Option<Span> {
    let is_word = found.starts_word() && !found.after().starts_with(is_word_char);
    let lead = found.before().trim_end().trim_end_matches(['"', '\'']);
    let follows_type_mark = lead.ends_with([':', '<', '(', '>'])
        || found.before().ends_with('.')
        || trailing_word(lead) == "as";
    (is_word && follows_type_mark && !found.after().starts_with('('))
        .then_some(found.start..found.end)
}
