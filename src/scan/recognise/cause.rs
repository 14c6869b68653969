//! Whether an error thrown from a handler keeps the caught one as its cause.

use tree_sitter::Node;

use super::handler::{Clause, ClauseReader};
use crate::scan::recognise::construct::{Construct, ConstructKind};
use crate::scan::recognise::site::Site;
use crate::syntax::tokens::{Class, Token, leading_path, texts};
use crate::syntax::tree::visit;
use crate::syntax::words::{has_word, names_an_error};

/// Calls that turn their arguments into text.
const STRINGIFIERS: &[&str] = &[
    "String",
    "format",
    "Format",
    "formatted",
    "sprintf",
    "valueOf",
    "stringify",
    "toString",
    "ToString",
    "inspect",
    "get_class",
    "strval",
];
/// Members of an error that are errors themselves.
const CAUSES: &[&str] = &[
    "cause",
    "getCause",
    "getPrevious",
    "InnerException",
    "InnerExceptions",
    "GetBaseException",
    "getTargetException",
    "getException",
    "underlyingError",
    "errors",
    "error",
];
/// JavaScript's own errors, which ignore a second argument that is not `{ cause }`.
const PLAIN_ERRORS: &[&str] = &[
    "Error",
    "TypeError",
    "RangeError",
    "SyntaxError",
    "ReferenceError",
    "EvalError",
    "URIError",
];
/// A longer handler is not searched for the origin of a thrown variable.
const MOST_STEPS: usize = 200;

/// How a language throws.
pub(crate) struct Throwing {
    pub(crate) clause: ClauseReader,
    /// Functions, which a throw inside does not leave.
    pub(crate) boundaries: &'static [&'static str],
    /// Whether throwing the caught variable again loses something, as it does in C# and C++.
    pub(crate) rethrow_loses: Option<&'static str>,
    /// Whether a value is a new error. Otherwise it may be a helper's, which may keep the cause.
    pub(crate) creates: fn(&[Token<'_>]) -> bool,
    pub(crate) needs_cause_key: bool,
}

pub(crate) fn starts_with_new(value: &[Token<'_>]) -> bool {
    value.first().is_some_and(|token| token.text == "new")
}

pub(crate) fn starts_with_type(value: &[Token<'_>]) -> bool {
    starts_with_new(value)
        || leading_path(value)
            .last()
            .is_some_and(|name| name.starts_with(char::is_uppercase))
}

/// The nearest handler around the site, within its function.
pub(crate) fn enclosing_clause<'t>(
    site: &Site<'t>,
    read: ClauseReader,
    boundaries: &[&str],
) -> Option<Clause<'t>> {
    for node in site.outwards() {
        let clause = read(site, node);
        if clause.is_some() || boundaries.contains(&node.kind()) {
            return clause;
        }
    }
    None
}

/// The `throw` at the site, when it is in a handler and drops what that caught.
pub(crate) fn lost(site: &Site<'_>, throwing: &Throwing) -> Option<Construct> {
    let clause = enclosing_clause(site, throwing.clause, throwing.boundaries)?;
    let tokens = site.tokens(site.node);
    let (_, thrown) = tokens
        .split_first()
        .filter(|(keyword, value)| keyword.text == "throw" && !value.is_empty())?;
    lost_by(site, throwing, &clause, thrown)
}

/// The site, when it fails with `thrown` in place of what `clause` caught.
pub(crate) fn lost_by<'t>(
    site: &Site<'t>,
    throwing: &Throwing,
    clause: &Clause<'t>,
    thrown: &[Token<'t>],
) -> Option<Construct> {
    let construct = |how| {
        Construct::new(
            ConstructKind::LostCause(how),
            site.first_line(site.node),
            site.node.byte_range(),
        )
    };
    let steps = steps(site, clause.body?);
    let mut carriers = carriers(&steps, clause.variable);
    carriers.extend(bindings(site, &carriers));
    let value = match thrown {
        [name] if Some(name.text) == clause.variable => {
            return throwing.rethrow_loses.map(construct);
        }
        [name] if name.class == Class::Word => {
            origin(name.text, &steps, &carriers).filter(|value| (throwing.creates)(value))?
        }
        _ => thrown,
    };
    if keeps(value, &carriers, throwing.needs_cause_key) {
        return None;
    }
    let sure = (throwing.creates)(value) || value.first().is_some_and(Token::is_string);
    let called = value.iter().any(|token| token.text == "(");
    let how = if mentions(value, &carriers) {
        ONLY_TEXT
    } else {
        NO_CAUSE
    };
    // As with Rust's variants, a project's own error may have no room for more than text.
    let is_own_type = throwing.needs_cause_key
        && value
            .iter()
            .find(|token| token.text != "new")
            .is_some_and(|name| !PLAIN_ERRORS.contains(&name.text));
    (sure || called).then(|| {
        construct(how)
            .doubted_if(!sure, "the helper may attach the cause")
            .doubted_if(
                is_own_type && how == ONLY_TEXT,
                "this error may only hold text",
            )
    })
}

pub(crate) const ONLY_TEXT: &str = "the new error keeps only the text of its cause";
pub(crate) const NO_CAUSE: &str = "the new error does not carry the one that caused it";

/// The assignments and calls of a handler before the site, as tokens.
fn steps<'t>(site: &Site<'t>, body: Node<'t>) -> Vec<Vec<Token<'t>>> {
    let mut steps = Vec::new();
    visit(body, |node| {
        if node.start_byte() >= site.node.start_byte() || steps.len() >= MOST_STEPS {
            return false;
        }
        let parts = [
            "call",
            "invocation",
            "assignment",
            "declarator",
            "property_declaration",
        ];
        let is_step = node.end_byte() <= site.node.start_byte()
            && parts.iter().any(|part| node.kind().contains(part));
        if is_step {
            steps.push(site.tokens(node));
        }
        !is_step
    });
    steps
}

/// The variable that a step assigns to, and the value.
fn assignment<'a, 't>(step: &'a [Token<'t>]) -> Option<(&'t str, &'a [Token<'t>])> {
    let (target, value) = step.split_at(
        step.iter()
            .take_while(|token| token.text != "(")
            .position(|token| token.text == "=")?,
    );
    let name = target
        .iter()
        .find(|token| token.class == Class::Word && !matches!(token.text, "let" | "var" | "val"))?;
    Some((name.text, value.get(1..)?))
}

/// The caught variable, and those that were given the whole of it.
fn carriers<'t>(steps: &[Vec<Token<'t>>], variable: Option<&'t str>) -> Vec<&'t str> {
    let mut carriers: Vec<&str> = variable.into_iter().collect();
    for (name, value) in steps.iter().filter_map(|step| assignment(step)) {
        if holds_whole(value, &carriers) {
            carriers.push(name);
        }
    }
    carriers
}

/// The names that conditions around the site give to the error: `e instanceof IOException disk`, `val why = e.cause`.
fn bindings<'t>(site: &Site<'t>, carriers: &[&str]) -> Vec<&'t str> {
    let heads = site.outwards().take(12).filter(|node| {
        ["if_", "when_", "switch_"]
            .iter()
            .any(|start| node.kind().starts_with(start))
    });
    let mut names = Vec::new();
    for head in heads.filter_map(|node| node.named_child(0)) {
        let tokens = site.tokens(head);
        if !mentions(&tokens, carriers) {
            continue;
        }
        let words = texts(&tokens);
        for (index, word) in words.iter().enumerate() {
            let later = tokens
                .iter()
                .skip(index + 1)
                .take_while(|token| token.class == Class::Word || token.text == ".");
            match *word {
                "val" | "let" | "var" => names.extend(words.get(index + 1)),
                "instanceof" | "is" => names.extend(later.skip(1).last().map(|token| token.text)),
                _ => {}
            }
        }
    }
    names
}

/// The value that a thrown variable was given, unless some step joins it with the caught error.
fn origin<'a, 't>(
    name: &str,
    steps: &'a [Vec<Token<'t>>],
    carriers: &[&str],
) -> Option<&'a [Token<'t>]> {
    let joined = steps
        .iter()
        .any(|step| texts(step).contains(&name) && holds_whole(step, carriers));
    let mut assignments = steps.iter().filter_map(|step| assignment(step));
    assignments
        .find(|(target, _)| *target == name && !joined)
        .map(|(_, value)| value)
}

fn keeps(value: &[Token<'_>], carriers: &[&str], needs_cause_key: bool) -> bool {
    let words = texts(value);
    let constructor = words.iter().find(|word| **word != "new");
    let plain = needs_cause_key && constructor.is_some_and(|name| PLAIN_ERRORS.contains(name));
    let wrongly_passed =
        |pair: &[&str]| matches!(pair, ["(" | ",", name] if carriers.first() == Some(name));
    let is_only_text = |given: &[Token<'_>]| {
        mentions(given, carriers)
            && !holds_whole(given, carriers)
            && given
                .iter()
                .any(|token| token.text == "message" || STRINGIFIERS.contains(&token.text))
    };
    let given = words
        .iter()
        .rposition(|word| *word == "cause")
        .and_then(|key| value.get(key + 1..));
    let names_cause = needs_cause_key && given.is_some_and(|given| !is_only_text(given));
    names_cause || holds_whole(value, carriers) && !(plain && words.windows(2).any(wrongly_passed))
}

pub(crate) fn mentions(value: &[Token<'_>], names: &[&str]) -> bool {
    value.iter().any(|token| {
        names
            .iter()
            .any(|name| has_word(token.text, name.trim_start_matches('$')))
    })
}

/// Whether one of `carriers` appears as itself: not a member of it, and not turned into text.
pub(crate) fn holds_whole(value: &[Token<'_>], carriers: &[&str]) -> bool {
    let text = |index: Option<usize>| {
        index
            .and_then(|index| value.get(index))
            .map_or("", |token| token.text)
    };
    let mut calls: Vec<&str> = Vec::new();
    for (index, token) in value.iter().enumerate() {
        let (previous, next) = (text(index.checked_sub(1)), text(Some(index + 1)));
        match token.text {
            "(" => calls.push(previous),
            ")" => calls.truncate(calls.len().saturating_sub(1)),
            name if token.class == Class::Word && carriers.contains(&name) => {
                let is_member = matches!(previous, "." | "?." | "->") && !is_cast(value, index);
                let is_key = next == ":" && matches!(previous, "(" | "{" | ",");
                let as_text = previous == "+"
                    || next == "+"
                    || calls.iter().any(|call| STRINGIFIERS.contains(call));
                let tested = matches!(next, "instanceof" | "is" | "===" | "==" | "!=" | "&&")
                    || previous == "typeof";
                if !(is_member || is_key || as_text || tested || takes_part(value, index)) {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

fn is_cast(value: &[Token<'_>], index: usize) -> bool {
    value.get(index + 1).is_some_and(|next| next.text == "as")
}

/// Whether the variable at `index`, perhaps cast, is followed by a member that is not an error.
fn takes_part(value: &[Token<'_>], index: usize) -> bool {
    let following: Vec<&str> = value
        .iter()
        .skip(index + 1)
        .take(5)
        .map(|token| token.text)
        .collect();
    let member = match following.as_slice() {
        ["as", _, ")", "." | "?.", member, ..] | ["." | "?." | "->", member, ..] => member,
        _ => return false,
    };
    !(CAUSES.contains(member) || names_an_error(member) || matches!(*member, "into" | "clone"))
}
