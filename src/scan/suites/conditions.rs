//! The conditions of `if` statements and the handlers of `try`, read from their tokens.

use std::collections::{HashMap, HashSet};

use super::frameworks::Framework;
use super::outline::{BLOCK, Statement};
use super::tokens::{
    Tokens, at, before, find_outside, from, is_literal, is_word, listed, until_close,
};

/// The condition of an `if`, or of a statement that ends in one, and the truth that enters its first branch.
pub(super) fn condition<'a, 't>(tokens: Tokens<'a, 't>) -> Option<(Tokens<'a, 't>, bool)> {
    let keyword = find_outside(tokens, &["if", "unless", "guard", "while"])?;
    let rest = from(tokens, keyword + 1);
    let inside = until_close(from(rest, 1));
    let is_wrapped = at(rest, 0) == "("
        && (is_word(at(rest, inside.len() + 2))
            && !listed("and or in is not", at(rest, inside.len() + 2)));
    let end = if is_wrapped {
        inside.len() + 2
    } else {
        find_outside(rest, &[BLOCK, ":", "else", "{"]).unwrap_or(rest.len())
    };
    Some((
        rest.get(..end)?,
        matches!(at(tokens, keyword), "if" | "while"),
    ))
}

/// Whether a statement is an `if` with no `else`.
pub(super) fn is_lone_if(tokens: Tokens<'_, '_>) -> bool {
    let tokens = head(tokens);
    matches!(at(tokens, 0), "if" | "unless")
        && find_outside(tokens, &["else", "elif", "elsif"]).is_none()
}

/// A long statement's start, where its keyword and condition are.
pub(super) fn head<'a, 't>(tokens: Tokens<'a, 't>) -> Tokens<'a, 't> {
    tokens.get(..200).unwrap_or(tokens)
}

/// The condition that leads into one branch of an `if` with `else if` parts. A final `else` negates the last.
pub(super) fn branch_condition<'a, 't>(
    tokens: Tokens<'a, 't>,
    branch: usize,
) -> Option<(Tokens<'a, 't>, bool)> {
    let mut parts = head(tokens).split_inclusive(|token| *token == BLOCK);
    let own = parts.clone().nth(branch).and_then(|part| {
        condition(part).or_else(|| {
            Some((
                part.strip_prefix(&["elif"])?.strip_suffix(&[":", BLOCK])?,
                true,
            ))
        })
    });
    own.or_else(|| {
        condition(parts.nth(branch.checked_sub(1)?)?).map(|(test, enters)| (test, !enters))
    })
}

/// Where the innermost function or callback around a statement ends.
pub(super) fn function_end(statements: &[Statement<'_>], statement: &Statement<'_>) -> usize {
    let opens_function = |outer: &Statement<'_>| {
        let tokens = head(&outer.tokens);
        outer.function.is_some()
            || tokens
                .iter()
                .any(|token| matches!(*token, "=>" | "func" | "function"))
                && !tokens
                    .iter()
                    .any(|token| listed("if for foreach while match switch", token))
    };
    let function = std::iter::successors(statement.parent, |index| statements.get(*index)?.parent)
        .find(|index| statements.get(*index).is_some_and(opens_function));
    let following = function.and_then(|index| {
        let mut later = statements.iter().skip(index + 1).take(2_000);
        later.find(|next| next.parent < Some(index))
    });
    following.map_or(usize::MAX, |next| next.offset)
}

/// Go's `if got := f(); got != want` without its first part. The semicolon is gone, so the variable shows where.
pub(super) fn after_initialiser<'a, 't>(test: Tokens<'a, 't>) -> Tokens<'a, 't> {
    let Some(assignment) = find_outside(test, &[":=", "="]) else {
        return test;
    };
    let value = from(test, assignment + 1);
    let ends_value = |index: &usize| {
        (is_word(at(value, *index)) || at(value, *index) == "!")
            && (matches!(before(value, *index), ")" | "]" | "}")
                || is_word(before(value, *index))
                || is_literal(before(value, *index)))
    };
    (1..value.len())
        .filter(ends_value)
        .find(|index| until_close(from(value, *index)).len() == value.len() - index)
        .map_or(test, |index| from(value, index))
}

/// Whether a handler for this type of error gets a failed assertion too.
pub(super) fn catches_assertions(error_type: &str, framework: &Framework) -> bool {
    listed("AssertionError BaseException Throwable", error_type)
        || error_type == "Exception" && !framework.is("java") && !framework.is("kotlin")
}

/// The `try` statements whose first handler catches a failed assertion and only prints. An empty one is `swallowed-error`.
pub(super) fn muffling_tries(
    statements: &[Statement<'_>],
    framework: &Framework,
) -> HashSet<usize> {
    let catches_failures = |tokens: Tokens<'_, '_>| {
        let clause = head(tokens)
            .split(|token| *token == BLOCK)
            .nth(1)
            .unwrap_or_default();
        let is_broad = |token: &&str| catches_assertions(token, framework);
        at(tokens, 0) == "try"
            && listed("catch except", at(clause, 0))
            && (framework.is("javascript") || clause.len() <= 2 || clause.iter().any(is_broad))
    };
    let mut only_prints: HashMap<usize, bool> = HashMap::new();
    for statement in statements.iter().filter(|statement| statement.branch == 1) {
        if let Some(parent) = statement.parent.filter(|parent| {
            statements
                .get(*parent)
                .is_some_and(|parent| catches_failures(&parent.tokens))
        }) {
            let prints = statement.tokens.iter().take(5).any(|token| {
                listed(
                    "print println printStackTrace console log logger logging warnings echo",
                    token,
                )
            });
            let gives_up = matches!(
                statement.tokens[..],
                ["return"] | ["return", "False" | "false" | "None"]
            );
            *only_prints.entry(parent).or_insert(true) &=
                prints || gives_up || statement.tokens.contains(&"print_exc");
        }
    }
    only_prints
        .into_iter()
        .filter_map(|(index, muffles)| muffles.then_some(index))
        .collect()
}
