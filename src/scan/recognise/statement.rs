//! Tells statements that do nothing about an error from those that may.

use crate::scan::recognise::construct::Body;
use crate::scan::recognise::loss::parts;
use crate::syntax::tokens::{Class, Token, leading_path, texts};
use crate::syntax::words::{says, words};

#[rustfmt::skip]
const LITERALS: &[&str] = &[
    "null", "NULL", "nil", "None", "nullptr", "nullopt", "undefined", "NaN", "true", "false", "True", "False",
    "TRUE", "FALSE", "default", "Unit", "Empty", "CompletedTask",
];
/// Words that make an empty value of what follows them. Alone, each may be a variable.
#[rustfmt::skip]
const MAKERS: &[&str] = &[
    "void", "Default", "Ok", "Some", "new", "std", "Optional", "empty", "emptyList", "emptyMap", "emptySet",
    "emptyArray", "Collections", "List", "ArrayList", "HashMap", "Map", "Set", "of", "listOf", "mapOf", "setOf",
    "array", "Array", "dict", "list", "set", "tuple", "Vec", "vec", "String", "string", "int", "Promise",
    "resolve", "Task",
];
const CONSTANT_MARKS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "<", ">", ",", "-", ".", "::", "!",
];
const JUMPS: &[&str] = &["pass", "continue", "next", "break", "return", "del", "_"];
/// Calls that only write to a terminal, by the start of their dotted name.
#[rustfmt::skip]
const PRINTS: &[&[&str]] = &[
    &["console"], &["print"], &["println"], &["printf"], &["eprint"], &["eprintln"], &["fprintf"],
    &["perror"], &["dbg"], &["puts"], &["p"], &["pp"], &["pprint"], &["warn"], &["echo"], &["var_dump"],
    &["print_r"], &["debugPrint"], &["System", "out"], &["System", "err"], &["System", "Console"],
    &["Console"], &["Debug", "WriteLine"], &["std", "cout"], &["std", "cerr"], &["cout"], &["cerr"],
    &["traceback", "print_exc"], &["sys", "stderr", "write"], &["fmt", "Print"], &["fmt", "Println"],
    &["fmt", "Printf"],
];

/// What a statement amounts to as part of a handler, or `None` when it may deal with the error.
pub(crate) fn idle(tokens: &[Token<'_>], error: Option<&str>) -> Option<Body> {
    let value = tokens.get(1..).unwrap_or_default();
    match texts(tokens).as_slice() {
        [] | ["pass" | "..." | "Unit" | "next"] | ["(", ")"] | ["continue", ..] => {
            Some(Body::Nothing)
        }
        ["_", "=", _] | ["void" | "del", _] | ["(", "void", ")", _] => Some(Body::Nothing),
        ["break", ..] => Some(Body::Fallback),
        ["return@", _] => Some(Body::Constant),
        ["return" | "next", ..] if is_constant(value) => Some(Body::Constant),
        ["return", name]
            if Some(*name) != error && value.iter().all(|token| token.class == Class::Word) =>
        {
            Some(Body::Fallback)
        }
        _ if is_constant(tokens) => Some(Body::Constant),
        _ => prints(tokens).then_some(Body::Prints),
    }
}

/// `MOCK_USERS`, `fakeReply()` and `sampleData`, but not `sampleRate`.
pub(crate) fn names_made_up_data(code: &str) -> bool {
    let is_made_up = |name: &str| {
        let parts = parts(name);
        let has = |words: &[&str]| parts.iter().any(|part| words.contains(&part.as_str()));
        has(&["mock", "mocked", "fake", "dummy"]) || has(&["sample", "demo"]) && has(&["data"])
    };
    says(code, &["mock", "fake", "dummy", "sample", "demo"]) && words(code).any(is_made_up)
}

/// Whether a statement returns mock or sample data.
pub(crate) fn returns_made_up_data(tokens: &[Token<'_>]) -> bool {
    let mut names = tokens.iter().filter(|token| token.class == Class::Word);
    names.next().is_some_and(|first| first.text == "return")
        && names.any(|name| names_made_up_data(name.text))
}

/// What a run of idle statements amounts to.
pub(crate) fn together(statements: impl Iterator<Item = Option<Body>>) -> Option<Body> {
    let all: Vec<Body> = statements.collect::<Option<_>>()?;
    [Body::Prints, Body::Fallback, Body::Constant]
        .into_iter()
        .find(|body| all.contains(body))
        .or(Some(Body::Nothing))
}

/// Whether the tokens are a literal or an empty value. A structure that holds text may be an error report.
pub(crate) fn is_constant(tokens: &[Token<'_>]) -> bool {
    let structured = tokens.iter().any(|token| matches!(token.text, "{" | "["));
    let is_followed = |index: usize| {
        tokens
            .get(index + 1)
            .is_some_and(|next| !matches!(next.text, ")" | "," | "]" | "}"))
    };
    tokens
        .iter()
        .enumerate()
        .all(|(index, token)| match token.class {
            Class::Word => {
                is_literal(token.text) || MAKERS.contains(&token.text) && is_followed(index)
            }
            Class::Mark => {
                CONSTANT_MARKS.contains(&token.text)
                    || token.text.strip_prefix('-').is_some_and(is_literal)
            }
            Class::Text => !structured,
            Class::Template => false,
        })
}

fn is_literal(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit()) || LITERALS.contains(&word)
}

fn prints(tokens: &[Token<'_>]) -> bool {
    let path = leading_path(tokens);
    let assigns = tokens
        .get(1)
        .is_some_and(|second| second.text.ends_with('='));
    let by_name = |name: &&[&str]| {
        path == *name || path.starts_with(name) && !matches!(name, ["p" | "pp" | "echo" | "warn"])
    };
    !assigns && (PRINTS.iter().any(by_name) || path.get(1) == Some(&"printStackTrace"))
}

/// Whether a statement that starts with this word can be idle, `e.printStackTrace()` aside.
pub(crate) fn may_start_idle(word: &str) -> bool {
    JUMPS.contains(&word)
        || is_literal(word)
        || MAKERS.contains(&word)
        || PRINTS.iter().any(|name| name.first() == Some(&word))
}
