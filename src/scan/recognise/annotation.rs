//! Annotations, attributes and pragmas that silence a tool.

use tree_sitter::Node;

use crate::scan::recognise::construct::{Construct, ConstructKind, Directive, Reach};
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::tokens::{Class, Token, leading_path};
use crate::syntax::tree::children;
use crate::syntax::words::{after, has_word, line_at, slice};

pub(crate) fn directive(
    family: &str,
    codes: Vec<String>,
    reach: Reach,
    span: Span,
    subject: Span,
) -> Construct {
    let blanket = codes
        .iter()
        .any(|code| code.eq_ignore_ascii_case("all") || code == "warnings");
    let codes = if blanket { Vec::new() } else { codes };
    Construct::new(
        ConstructKind::Directive(Directive {
            family: family.to_owned(),
            codes,
            reach,
        }),
        span,
        subject,
    )
}

/// The annotation at the site, when its name is one of `names`. What it lists before any reason is its codes.
pub(crate) fn silencing(site: &Site<'_>, names: &[&str]) -> Option<Construct> {
    let tokens = site.tokens(site.node);
    let (head, arguments) = tokens.split_at(
        tokens
            .iter()
            .position(|token| token.text == "(")
            .unwrap_or(tokens.len()),
    );
    let name = head
        .iter()
        .rfind(|token| token.class == Class::Word)?
        .text
        .trim_end_matches("Attribute");
    if !names.contains(&name) {
        return None;
    }
    let whole_file = site.node.kind() == "file_annotation"
        || site
            .parent()
            .is_some_and(|parent| parent.kind() == "global_attribute");
    let (reach, subject) = if whole_file {
        (Reach::File, 0..site.source.len())
    } else {
        (Reach::Local, annotated(site))
    };
    Some(directive(
        "annotation",
        codes(arguments),
        reach,
        site.node.byte_range(),
        subject,
    ))
}

fn codes(arguments: &[Token<'_>]) -> Vec<String> {
    let listed: Vec<Token<'_>> = arguments
        .iter()
        .copied()
        .take_while(|token| !token.text.eq_ignore_ascii_case("justification"))
        .collect();
    let strings: Vec<String> = listed
        .iter()
        .filter(|token| token.is_string())
        .map(|token| token.text.trim_matches('"').to_owned())
        .collect();
    let constant = || leading_path(listed.get(1..).unwrap_or_default()).join(".");
    if strings.is_empty() && listed.len() > 2 {
        vec![constant()]
    } else {
        strings
    }
}

/// The declaration or expression under an annotation, without its modifiers.
fn annotated(site: &Site<'_>) -> Span {
    let decorates = |node: &Node<'_>| {
        ["modifiers", "attribute", "annotation", "decorator"]
            .iter()
            .any(|part| node.kind().contains(part))
    };
    let owner = site
        .outwards()
        .find(|node| !decorates(node))
        .unwrap_or(site.node);
    let first = children(owner)
        .into_iter()
        .find(|node| node.start_byte() >= site.node.end_byte() && !decorates(node));
    first.map_or(site.node.end_byte(), |node| node.start_byte())..owner.end_byte()
}

/// How far the pragma at the site reaches: to the next `#` line that holds `keyword` and one of `closers`.
pub(crate) fn pragma_region(site: &Site<'_>, keyword: &str, closers: &[&str]) -> (Reach, Span) {
    let (text, start) = (site.source, site.first_line(site.node).end);
    let lines = after(text, start)
        .match_indices(keyword)
        .take(500)
        .map(|(at, _)| line_at(text, start + at));
    let mut closing = lines.filter(|line| {
        closers
            .iter()
            .any(|closer| has_word(slice(text, line.clone()), closer))
    });
    match closing.find(|line| {
        slice(text, line.clone())
            .trim_start()
            .starts_with(['#', '_'])
    }) {
        Some(line) => (Reach::Region, start..line.start),
        None => (
            Reach::File,
            if site.node.start_byte() == 0 {
                0
            } else {
                start
            }..text.len(),
        ),
    }
}
