//! Function bodies that only stand in for the real one.

use tree_sitter::Node;

use super::statement::idle;
use crate::scan::recognise::construct::{Body, Certainty, Construct, ConstructKind};
use crate::scan::recognise::site::Site;
use crate::syntax::tokens::{Class, Token, leading_path, texts};
use crate::syntax::tree::{is_comment, statements, visit};
use crate::syntax::words::{says, words};

const UNFINISHED: &[&str] = &[
    "not implemented",
    "not yet implemented",
    "unimplemented",
    "notimplemented",
    "not_implemented",
    "implement me",
    "to be implemented",
];
const MARKERS: &[&str] = &[
    "NotImplementedError",
    "NotImplementedException",
    "NotImplemented",
    "todo",
    "unimplemented",
    "TODO",
];
/// Words and calls that end a function with a failure.
const FAILING: &[&str] = &[
    "throw",
    "raise",
    "fail",
    "panic",
    "unreachable",
    "bail",
    "Err",
    "error",
    "fatalError",
    "preconditionFailure",
    "assertionFailure",
    "assert",
    "abort",
    "exit",
    "die",
    "trigger_error",
];
const LEFT_TO_OTHERS: &[&str] = &[
    "subclass",
    "sub-class",
    "overrid",
    "abstract",
    "derived",
    "child class",
    "must implement",
    "must be implemented",
    "should implement",
];
const UNSUPPORTED: &[&str] = &[
    "support",
    "available",
    "not allowed",
    "cannot",
    "can't",
    "implemented on",
    "implemented for",
];
const LONGEST_BODY: usize = 12;
const LONGEST_TEXT: usize = 64 << 10;

/// The function at the site, when `body` is a placeholder.
pub(crate) fn placeholder(site: &Site<'_>, body: Node<'_>) -> Option<Construct> {
    (body.byte_range().len() <= LONGEST_TEXT).then(|| of_statements(site, &statements(body)))?
}

pub(crate) fn of_statements(site: &Site<'_>, statements: &[Node<'_>]) -> Option<Construct> {
    if statements.len() > LONGEST_BODY
        || !says(site.text(site.node), &["implement", "todo", "fixme"])
    {
        return None;
    }
    let all: Vec<Vec<Token<'_>>> = statements
        .iter()
        .map(|statement| site.tokens(*statement))
        .collect();
    let acts: Vec<(&Node<'_>, &Vec<Token<'_>>)> = statements
        .iter()
        .zip(&all)
        .filter(|(_, tokens)| !is_padding(tokens))
        .collect();
    if !acts.iter().all(|(_, tokens)| {
        fails(tokens) || matches!(idle(tokens, None), Some(Body::Constant | Body::Prints))
    }) {
        return None;
    }
    let construct = |at: Node<'_>| {
        Construct::new(
            ConstructKind::Placeholder,
            site.first_line(at),
            site.node.byte_range(),
        )
    };
    if let Some((statement, tokens)) = acts.iter().find(|(_, tokens)| admits_it(tokens)) {
        let message: String = tokens
            .iter()
            .filter(|token| token.is_string())
            .map(|token| token.text)
            .collect();
        let construct = construct(**statement).doubted_if(
            says(
                site.text(site.node)
                    .split_once(['{', ':', '\n'])
                    .map_or("", |(_, body)| body),
                LEFT_TO_OTHERS,
            ),
            "it may be meant to be overridden",
        );
        return Some(
            construct.doubted_if(is_refusal(&message), "it may mark an unsupported operation"),
        );
    }
    let note = note(site)?;
    let is_plain = says(
        site.text(note),
        &["implement", "stub", "placeholder", "fill in"],
    ) || words(site.text(note)).count() == 1
        || acts.is_empty();
    let certainty = if is_plain {
        Certainty::Sure
    } else {
        Certainty::Doubtful("the note may be about something else")
    };
    let only_prints = acts
        .iter()
        .any(|(_, tokens)| idle(tokens, None) == Some(Body::Prints) || fails(tokens));
    (is_plain || !only_prints).then(|| construct(note).with(certainty))
}

/// Whether a message says that the call is not allowed, rather than not written.
fn is_refusal(message: &str) -> bool {
    let denies = words(message).any(|word| {
        ["not", "no", "never", "undefined", "instead"]
            .iter()
            .any(|denial| word.eq_ignore_ascii_case(denial))
    });
    let promises = says(message, &["yet", "todo"]);
    !promises
        && (says(message, UNSUPPORTED)
            || denies
                && !says(message, UNFINISHED)
                && !says(message, &["done", "written", "ready", "finished"]))
}

/// Doc strings, `pass`, and the statements that only quiet a warning about an unused parameter.
fn is_padding(tokens: &[Token<'_>]) -> bool {
    let quiets = matches!(texts(tokens).as_slice(), ["let", "_", "=", ..] | [":"])
        && !tokens.iter().any(|token| MARKERS.contains(&token.text));
    let no_call = !tokens
        .windows(2)
        .any(|pair| matches!(pair, [name, open] if name.class == Class::Word && open.text == "("));
    quiets && no_call
        || matches!(tokens, [only] if only.is_string())
        || idle(tokens, None) == Some(Body::Nothing)
}

fn fails(tokens: &[Token<'_>]) -> bool {
    let value = if tokens.first().is_some_and(|token| token.text == "return") {
        tokens.get(1..).unwrap_or_default()
    } else {
        tokens
    };
    let path = leading_path(value);
    let makes_error = texts(value).windows(3).any(|call| {
        matches!(
            call,
            ["errors", ".", "New"] | ["fmt", ".", "Errorf"] | ["Promise", ".", "reject"]
        )
    });
    let is_marker = path
        .last()
        .is_some_and(|name| matches!(*name, "todo" | "unimplemented" | "TODO"))
        && value
            .iter()
            .find(|token| token.text == "!" || token.text == "(")
            .is_some_and(|next| next.text == "!" || path.last() == Some(&"TODO"))
        && path.first() != Some(&"context");
    let returns_error = makes_error && value.len() < tokens.len();
    returns_error
        || is_marker
        || matches!(path.as_slice(), [name] | ["std", name] if FAILING.contains(name))
}

fn admits_it(tokens: &[Token<'_>]) -> bool {
    tokens.iter().any(|token| match token.class {
        Class::Word => MARKERS.contains(&token.text) && fails(tokens),
        Class::Text | Class::Template => {
            (says(token.text, UNFINISHED) || opens_with_todo(token.text))
                && idle(tokens, None) != Some(Body::Constant)
        }
        Class::Mark => false,
    })
}

/// `TODO` or `todo: ...`, but not `todo list is full`.
fn opens_with_todo(text: &str) -> bool {
    let mut rest = words(text);
    let first = rest.next().unwrap_or_default();
    matches!(first, "TODO" | "FIXME")
        || first.eq_ignore_ascii_case("todo")
            && rest
                .next()
                .is_none_or(|next| next == "implement" || says(text, &["todo:"]))
}

/// A comment in the function which says that it is unfinished.
fn note<'t>(site: &Site<'t>) -> Option<Node<'t>> {
    let mut found = None;
    visit(site.node, |node| {
        if is_comment(node)
            && (opens_with_todo(site.text(node))
                || says(
                    site.text(node),
                    &["implement me", "not implemented yet", "not yet implemented"],
                ))
        {
            found.get_or_insert(node);
        }
        found.is_none()
    });
    found
}

/// Whether a class's head or name says that others are to complete it.
pub(crate) fn is_base_class(name: &str) -> bool {
    ["Base", "Abstract", "Mixin", "Interface", "Protocol"]
        .iter()
        .any(|part| {
            name.trim_start_matches('_')
                .strip_prefix(part)
                .is_some_and(|rest| {
                    !rest.starts_with(|c: char| c.is_lowercase() || c.is_ascii_digit())
                })
                || name.ends_with(part)
        })
}
