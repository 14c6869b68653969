//! Go's errors that are made from the text of another.

use tree_sitter::Node;

use super::branches::tested_error;
use super::names::{FUNCTIONS, is_error};
use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::cause::{NO_CAUSE, ONLY_TEXT};
use crate::scan::recognise::construct::{Certainty, Construct, ConstructKind};
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::tokens::{Token, texts};
use crate::syntax::tree::children;
use crate::syntax::words::{has_word, slice, trailing_word, words};

const FORMATTING: &[&str] = &["fmt.Errorf", "errors.Errorf", "xerrors.Errorf"];

pub(super) fn new_error(site: &Site<'_>) -> Option<Construct> {
    let callee = site.field_text(site.node, "function");
    if !FORMATTING.contains(&callee) && callee != "errors.New" {
        return None;
    }
    let construct = |how| {
        Construct::new(
            ConstructKind::LostCause(how),
            site.first_line(site.node),
            site.node.byte_range(),
        )
    };
    let mut arguments = children(site.field("arguments")?);
    if let [only] = arguments.as_slice()
        && site.field_text(*only, "function") == "fmt.Sprintf"
    {
        arguments = children(only.child_by_field_name("arguments")?);
    }
    let (format, values) = arguments.split_first()?;
    let format_tokens = site.tokens(*format);
    let verbs = verbs(
        &format_tokens
            .iter()
            .filter(|token| token.is_string())
            .map(|token| token.text)
            .collect::<String>(),
    );
    let value = |index: usize| {
        values
            .get(index)
            .map(|value| site.tokens(*value))
            .unwrap_or_default()
    };
    let wrapped: Vec<Vec<&str>> = verbs
        .iter()
        .filter(|(_, verb)| *verb == 'w')
        .map(|(index, _)| texts(&value(*index)))
        .collect();
    let is_lost = |tokens: &[Token<'_>]| {
        shown_error(site, tokens)
            .is_some_and(|name| !wrapped.iter().any(|kept| kept.last() == Some(&name)))
    };
    let in_format = format_tokens
        .split(|token| token.text == "+")
        .any(|part| part.len() > 1 && is_lost(part));
    if in_format
        || verbs
            .iter()
            .any(|(index, verb)| "vsq".contains(*verb) && is_lost(&value(*index)))
    {
        return Some(
            construct(ONLY_TEXT).doubted_if(!wrapped.is_empty(), "another error is wrapped"),
        );
    }
    let (error, branch) = enclosing_branch(site)?;
    let unused = !site.tokens(branch).iter().any(|token| token.text == error);
    unused.then(|| {
        construct(NO_CAUSE).with(Certainty::Doubtful("the cause may be left out on purpose"))
    })
}

/// The error in `err`, `r.err`, `ctx.Err()` or `err.Error()`.
fn shown_error<'t>(site: &Site<'t>, tokens: &[Token<'t>]) -> Option<&'t str> {
    match texts(tokens).as_slice() {
        [.., name, ".", "Error", "(", ")"] => Some(*name).filter(|name| is_error(name)),
        [_, ".", "Err", "(", ")"] => Some(")"),
        ["e"] => enclosing_branch(site)
            .map(|(error, _)| error)
            .filter(|error| *error == "e"),
        [name] if is_error(name) && !is_declared_otherwise(site, name) => Some(name),
        [_, ".", name @ ("err" | "Err")] => Some(name),
        _ => None,
    }
}

/// Whether a variable with an error's name is a `string` parameter or the value of `recover()`.
fn is_declared_otherwise(site: &Site<'_>, name: &str) -> bool {
    let nearby = site.enclosing(FUNCTIONS).map_or("", |function| {
        slice(
            site.source,
            function
                .start_byte()
                .max(site.node.start_byte().saturating_sub(4_000))
                ..site.node.start_byte(),
        )
    });
    [
        " string",
        " := recover()",
        " interface{}",
        " any",
        " []",
        " bytes.Buffer",
    ]
    .iter()
    .any(|rest| {
        nearby
            .match_indices(rest)
            .any(|(at, _)| trailing_word(slice(nearby, 0..at)) == name)
    })
}

/// The error and the block of the `if err != nil` that directly holds the site's statement.
fn enclosing_branch<'t>(site: &Site<'t>) -> Option<(&'t str, Node<'t>)> {
    let mut outer = site.outwards().skip_while(|node| node.kind() != "block");
    let (block, branch) = (outer.next()?, outer.next()?);
    (branch.child_by_field_name("consequence") == Some(block))
        .then(|| tested_error(site, branch))?
        .map(|error| (error, block))
}

/// Each verb of a format with the position of the argument that it takes.
fn verbs(format: &str) -> Vec<(usize, char)> {
    let (mut found, mut next, mut rest) = (Vec::new(), 0, format.chars());
    while rest.any(|c| c == '%') {
        while let Some(c) = rest.next() {
            match c {
                '[' => {
                    next = rest
                        .by_ref()
                        .take_while(|c| *c != ']')
                        .collect::<String>()
                        .parse::<u16>()
                        .map_or(next, |index| usize::from(index).saturating_sub(1))
                }
                '*' => next += 1,
                '+' | '-' | '#' | ' ' | '.' | '0'..='9' => {}
                '%' => break,
                verb => {
                    found.push((next, verb));
                    next += 1;
                    break;
                }
            }
        }
    }
    found
}

/// The call, when it names an error that is not plainly the last argument of a final `%w`.
pub(super) fn zone(found: &Match<'_>) -> Option<Span> {
    if !found.starts_word()
        || found.before().ends_with("t.")
            && trailing_word(found.before().trim_end_matches('.')) == "t"
    {
        return None;
    }
    let Some(arguments) = found.group('(') else {
        return Some(found.to_the_end());
    };
    let call = slice(found.text, arguments.clone());
    let values = call.rsplit_once('"').filter(|_| {
        call.matches('"').count() == 2
            && call
                .trim_start_matches(['(', ' ', '\t', '\n'])
                .starts_with('"')
    });
    let suspect = match values {
        Some((format, values)) => {
            let errors = words(values).filter(|word| is_error(word)).count();
            let last = values.trim_end_matches([')', ',', ' ', '\t', '\n']);
            let is_wrapped = format.ends_with("%w")
                && !format.contains(['[', '*'])
                && !values.contains('(')
                && is_error(trailing_word(last))
                && verbs(format).len() == last.matches(',').count();
            errors > usize::from(is_wrapped)
        }
        None => words(call).any(is_error) || has_word(call, "Err"),
    };
    suspect.then_some(found.start..arguments.end)
}
