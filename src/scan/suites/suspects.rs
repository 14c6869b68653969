//! Finds by text the places that may skip a test or hold an assertion that is true as written.

use super::assertions::{WORDING, assertions, is_asserter};
use super::conditions::{catches_assertions, condition};
use super::frameworks::Framework;
use super::skips::judge;
use super::strength::{Claim, EQUALITIES, Form};
use super::tokens::{Tokens, at, is_literal, is_word};
use crate::scan::fastpath::lexer::{Lexeme, Lexer, Lexis};
use crate::syntax::Span;
use crate::syntax::tables::{listed, names};
use crate::syntax::words::{after, leading_word, slice, words};

/// Words that skip or focus in some framework's options, beside those of its tables.
const OPTIONS: &str = "enabled cfg build hide todo DISABLED_ \"[. ][. \"! \"f:";
const MOST_TOKENS: usize = 200;

pub(super) fn possible_skips(text: &str, framework: &Framework, lexis: &Lexis) -> Vec<Span> {
    let (when_true, when_false) = framework.skips_if;
    let options = if framework.is("python") {
        "__test__ collect_ignore"
    } else {
        OPTIONS
    };
    let tables = [
        framework.skips,
        when_true,
        when_false,
        framework.skipping_words,
        framework.focusing_words,
        options,
    ];
    let mut found = Vec::new();
    for needle in tables.into_iter().flat_map(str::split_ascii_whitespace) {
        let may_skip = |at: &usize| {
            let is_whole = needle.ends_with(['_', '.', '!', ':'])
                || !after(text, at + needle.len()).starts_with(char::is_alphanumeric);
            let is_idle = needle == "cfg" && after(text, *at).starts_with("cfg(test)")
                || needle == "build" && !framework.is("go");
            let has_a_real_condition = || {
                (names(when_true, needle) || names(when_false, needle))
                    && statement(after(text, *at), lexis).is_some_and(|tokens| {
                        tokens.get(1) == Some(&"(") && judge(&tokens, 0, framework).is_none()
                    })
            };
            is_whole && !is_idle && !has_a_real_condition()
        };
        let starts = memchr::memmem::find_iter(text.as_bytes(), needle).filter(may_skip);
        found.extend(starts.map(|start| start..start + needle.len()));
    }
    found
}

pub(super) fn possible_constants(text: &str, framework: &Framework, lexis: &Lexis) -> Vec<Span> {
    let (mut found, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        if may_be_constant(after(text, start), line, framework, lexis)
            || may_bypass(line, framework)
        {
            found.push(start..start + line.len());
        }
        start += line.len();
    }
    // An assertion in a skipped test is not reported.
    if !found.is_empty() {
        found.extend(possible_skips(text, framework, lexis));
    }
    found
}

/// Whether a line may catch the failure of an assertion. Python's `except KeyError:` cannot.
pub(super) fn may_bypass(line: &str, framework: &Framework) -> bool {
    let code = line.trim_start().trim_start_matches("} ");
    if !matches!(leading_word(code), "except" | "catch") {
        return false;
    }
    let Some((clause, _)) = code.split_once(':').filter(|_| framework.is("python")) else {
        return true;
    };
    words(clause).count() < 2 || words(clause).any(|word| catches_assertions(word, framework))
}

/// Whether the statement that starts on this line may be an assertion that is true as written.
pub(super) fn may_be_constant(
    text: &str,
    line: &str,
    framework: &Framework,
    lexis: &Lexis,
) -> bool {
    let is_shell = framework.is("shell");
    if names(
        "if elif unless guard",
        leading_word(line.trim_start().trim_start_matches("} else ")),
    ) && statement(line, lexis).is_none_or(|tokens| has_constant_condition(&tokens))
    {
        return true;
    }
    if !is_shell && !words(line).any(|word| word == "t" || is_asserter(word, framework)) {
        return false;
    }
    let Some(tokens) = statement(text, lexis) else {
        return true;
    };
    let has_no_literal = || !tokens.iter().any(|token| is_literal(token)) && !tokens.contains(&",");
    if is_shell {
        return !has_no_literal();
    }
    !examines_a_variable(&tokens)
        && !has_no_literal()
        && assertions(&tokens, framework, None)
            .iter()
            .any(|found| found.claim.form == Form::Constant)
}

/// As in `if 1 != 1: fail()`.
fn has_constant_condition(tokens: Tokens<'_, '_>) -> bool {
    let is_constant = |test, truth| Claim::of_condition(test, truth).form == Form::Constant;
    tokens.iter().any(|token| is_literal(token))
        && condition(tokens).is_some_and(|(test, enters)| is_constant(test, !enters))
}

/// A quick answer for the commonest kind: `assert x ...`, `assertEqual(x...` or `expect(x...`, with no alternative.
fn examines_a_variable(tokens: Tokens<'_, '_>) -> bool {
    let asserts = |token: &str| token.starts_with("assert") || token == "expect";
    let rest = match tokens.strip_prefix(&["self", "."]).unwrap_or(tokens) {
        ["assert", "(", ..] => return false,
        ["assert", rest @ ..] => rest,
        [name, "(", rest @ ..] | [name, "!", "(", rest @ ..]
            if asserts(name) && !names(WORDING, name) =>
        {
            rest
        }
        _ => return false,
    };
    let first = at(rest, 0);
    is_word(first)
        && !is_literal(first)
        && first != "not"
        && !rest
            .iter()
            .any(|token| matches!(*token, "or" | "and" | "||" | "&&" | "{") || asserts(token))
        && !rest
            .windows(2)
            .any(|pair| matches!(pair, [name, "("] if listed(EQUALITIES, name)))
}

/// The tokens of the statement that `text` starts with; `None` where the lexer cannot tell.
fn statement<'t>(text: &'t str, lexis: &Lexis) -> Option<Vec<&'t str>> {
    let (mut tokens, mut depth) = (Vec::<Span>::with_capacity(32), 0_usize);
    for (lexeme, span) in Lexer::new(text, 0, lexis) {
        match lexeme {
            Lexeme::Ambiguous => return None,
            _ if tokens.len() > MOST_TOKENS => return None,
            Lexeme::LineEnd
                if depth == 0 && !after(text, span.end).trim_start().starts_with('.') =>
            {
                break;
            }
            Lexeme::LineEnd | Lexeme::Comment => continue,
            Lexeme::Open => depth += 1,
            Lexeme::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_operator = |span: &Span| {
            slice(text, span.clone())
                .bytes()
                .all(|byte| b"=!<>|&-:".contains(&byte))
        };
        match tokens.last_mut() {
            Some(last)
                if lexeme == Lexeme::Mark
                    && last.end == span.start
                    && is_operator(last)
                    && is_operator(&span) =>
            {
                last.end = span.end;
            }
            // A string's prefix is part of it.
            Some(last)
                if lexeme == Lexeme::Text
                    && last.end == span.start
                    && last.len() <= 2
                    && is_word(slice(text, last.clone())) =>
            {
                last.end = span.end
            }
            _ => tokens.push(span),
        }
    }
    Some(
        tokens
            .into_iter()
            .map(|span| slice(text, span))
            .filter(|token| *token != ";")
            .collect(),
    )
}
