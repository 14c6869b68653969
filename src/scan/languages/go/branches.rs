//! Go's `if err != nil` branches that do nothing about the error.

use tree_sitter::Node;

use super::names::{FUNCTIONS, is_error};
use crate::scan::fastpath::lexer::{Lexeme, Lexer};
use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::construct::{Body, Caught, Certainty, Construct};
use crate::scan::recognise::handler::handler;
use crate::scan::recognise::loss::{self, Loss};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::statement::{
    idle, is_constant, names_made_up_data, returns_made_up_data, together,
};
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::tokens::{Class, Token, texts};
use crate::syntax::tree::{children, statements};
use crate::syntax::words::{
    after, has_word, is_word_char, leading_word, slice, trailing_word, words,
};

/// The error that a condition compares with `nil`, and nothing else.
pub(super) fn tested_error<'t>(site: &Site<'t>, branch: Node<'_>) -> Option<&'t str> {
    compared_error(site, branch, "!=")
}

fn compared_error<'t>(site: &Site<'t>, branch: Node<'_>, operator: &str) -> Option<&'t str> {
    let condition = site.tokens(branch.child_by_field_name("condition")?);
    match texts(&condition).as_slice() {
        [name, by, "nil"] | ["nil", by, name] | ["(", name, by, "nil", ")"] => {
            Some(*name).filter(|name| *by == operator && is_error(name))
        }
        _ => None,
    }
}

pub(super) fn error_branch(site: &Site<'_>) -> Option<Construct> {
    let (error, block) = match tested_error(site, site.node) {
        Some(error) => (error, site.field("consequence")?),
        None => (
            compared_error(site, site.node, "==")?,
            site.field("alternative")
                .filter(|other| other.kind() == "block")?,
        ),
    };
    let all: Vec<Vec<Token<'_>>> = statements(block)
        .into_iter()
        .map(|statement| site.tokens(statement))
        .collect();
    let result = site
        .enclosing(FUNCTIONS)
        .map_or("", |function| site.field_text(function, "result"));
    let returns_error = words(result).next_back() == Some("error");
    let uses_error = all.iter().flatten().any(|token| token.text == error);
    let last = all.last().map_or(&[][..], Vec::as_slice);
    let ends_in_nil = matches!(
        texts(last).as_slice(),
        ["return", "nil"] | ["return", .., ",", "nil"]
    );
    let construct = |body| {
        handler(
            Caught::Everything,
            body,
            site.first_line(site.node),
            block.byte_range(),
            guarded(site, block),
        )
    };
    // To return no error is to claim success, which is more than going on without a value.
    let claims_success = returns_error && ends_in_nil;
    // With no call in sight, the error may have come from anything.
    let call = guarded_call(site, block).filter(|_| !claims_success);
    let construct =
        |body| construct(body).losing(call.map_or(Loss::Unknown, |call| loss::of_call(site, call)));
    if returns_made_up_data(last) {
        return Some(construct(Body::MadeUp));
    }
    let Some(body) = together(all.iter().map(|tokens| idle_in_go(tokens, error))) else {
        return (ends_in_nil && !uses_error).then(|| {
            construct(Body::Fallback).with(if returns_error {
                Certainty::Sure
            } else {
                Certainty::Harmless
            })
        });
    };
    let certainty = match body {
        Body::Constant if texts(last) == ["return"] && has_word(result, error) => {
            Certainty::Harmless
        }
        Body::Constant if texts(last) == ["return"] && returns_error => {
            Certainty::Doubtful("the function's own error may be set already")
        }
        Body::Constant if !returns_error => {
            Certainty::Doubtful("this function cannot return an error")
        }
        Body::Constant if !ends_in_nil => Certainty::Harmless,
        Body::Fallback if returns_error && !ends_in_nil => Certainty::Harmless,
        Body::Nothing if retries(site, error) => {
            Certainty::Doubtful("the error outlives this turn of the loop")
        }
        _ => Certainty::Sure,
    };
    // `return` and `return nil` differ, since only a change of signature makes one of the other.
    let body = if body == Body::Constant && !ends_in_nil {
        Body::Fallback
    } else {
        body
    };
    Some(construct(body).with(certainty))
}

fn idle_in_go(tokens: &[Token<'_>], error: &str) -> Option<Body> {
    let words = texts(tokens);
    let is_plain = |token: &Token<'_>| {
        token.text != "("
            && token.text != error
            && (token.class != Class::Word || !is_error(token.text))
    };
    match words.as_slice() {
        ["_", "=", ..] => None,
        ["return", .., ",", "nil"]
            if tokens.iter().all(is_plain) || is_constant(tokens.get(1..)?) =>
        {
            Some(Body::Constant)
        }
        _ => idle(tokens, Some(error)),
    }
}

/// Whether the error is assigned in a loop, not declared there, and the code after the loop uses it.
fn retries(site: &Site<'_>, error: &str) -> bool {
    site.enclosing(&["for_statement"]).is_some_and(|repeat| {
        let rest = site.enclosing(FUNCTIONS).map_or("", |function| {
            slice(site.source, repeat.end_byte()..function.end_byte())
        });
        let check = site
            .field("consequence")
            .map_or("", |block| slice(site.source, guarded(site, block)));
        has_word(rest, error) && !check.contains(":=") && check.contains(" = ")
    })
}

/// The statement that made the error: the `if`'s own, or the one before it.
fn guarded(site: &Site<'_>, block: Node<'_>) -> Span {
    let previous = || {
        let mut cursor = site.parent()?.walk();
        cursor.goto_first_child_for_byte(site.node.start_byte())?;
        std::iter::from_fn(|| cursor.goto_previous_sibling().then(|| cursor.node()))
            .find(|node| node.is_named() && !node.is_extra())
    };
    site.field("initializer")
        .or_else(previous)
        .map_or(site.node.start_byte()..block.start_byte(), |node| {
            node.byte_range()
        })
}

/// The outermost call of that statement. Only its error is tested.
fn guarded_call<'t>(site: &Site<'t>, block: Node<'_>) -> Option<Node<'t>> {
    let span = guarded(site, block);
    let statement = site
        .parent()?
        .descendant_for_byte_range(span.start, span.end)?;
    let value = statement.child_by_field_name("right")?.named_child(0)?;
    (value.kind() == "call_expression").then_some(value)
}

/// A `recover()` whose value nothing looks at.
pub(super) fn dropped_panic(site: &Site<'_>) -> Option<Construct> {
    if site.field_text(site.node, "function") != "recover" {
        return None;
    }
    let statement = site
        .outwards()
        .find(|node| node.kind() != "expression_list")?;
    let dropped =
        statement.kind() == "expression_statement" || site.field_text(statement, "left") == "_";
    let alone = site
        .enclosing(&["statement_list"])
        .is_some_and(|list| children(list).len() == 1);
    let span = site.node.byte_range();
    let construct = handler(
        Caught::Everything,
        Body::Nothing,
        span.clone(),
        span,
        statement.byte_range(),
    );
    dropped.then(|| {
        construct
            .losing(Loss::Unknown)
            .doubted_if(!alone, "the other statements may deal with the panic")
    })
}

/// The error that the operator at the match compares with `nil`.
fn error_at<'a>(found: &'a Match<'_>) -> Option<&'a str> {
    let (left, right) = (
        trailing_word(found.before().trim_end()),
        leading_word(found.after().trim_start()),
    );
    [(left, right), (right, left)]
        .into_iter()
        .find(|(name, other)| is_error(name) && *other == "nil")
        .map(|(name, _)| name)
}

/// All from `==` on, if its block may have an `else`.
pub(super) fn else_zone(found: &Match<'_>) -> Option<Span> {
    error_at(found)?;
    let rest = found
        .after()
        .trim_start_matches(|c: char| is_word_char(c) || c.is_whitespace() || c == ')');
    let may_have_else = || {
        found.group('{').is_none_or(|block| {
            let next = after(found.text, block.end).trim_start();
            next.starts_with("else") || next.starts_with("/*")
        })
    };
    ((rest.starts_with('{') || rest.starts_with("/*")) && may_have_else())
        .then(|| found.to_the_end())
}

/// From `!=` to the end of its block, unless that plainly uses the error.
pub(super) fn zone(found: &Match<'_>) -> Option<Span> {
    let error = error_at(found)?;
    let Some(block) = found.group('{') else {
        return Some(found.to_the_end());
    };
    let mut lexemes = Lexer::new(found.text, block.start, found.lexis)
        .take_while(|(_, span)| span.end <= block.end);
    let uses_error =
        lexemes.any(|(lexeme, span)| lexeme == Lexeme::Word && slice(found.text, span) == error);
    let code = slice(found.text, block.clone());
    let idle = zones::may_be_idle(found, block.start + 1);
    let suspect = if uses_error {
        idle && code.contains("rint")
    } else {
        idle || has_word(code, "nil") || code.contains("rror")
    };
    // The statement before it made the error, and decides the level.
    (suspect || names_made_up_data(code))
        .then(|| Some(zones::indented_block(found)?.start..block.end))?
}
