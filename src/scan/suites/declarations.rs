//! Tells which statements declare a test, a group of tests or a helper.

use super::frameworks::Framework;
use super::outline::{BLOCK, Statement};
use super::tokens::{
    Tokens, at, before, find_outside, from, is_string, is_word, joined, listed, unquoted,
    until_close,
};
use crate::syntax::tables::names;

/// Words that may be chained to a declaring call. Others, such as `test.step` or `test.use`, declare nothing.
const MODIFIERS: &str = "each for concurrent sequential serial parallel shuffle skip only todo fixme fail failing fails skipIf runIf if describe ignore";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Role {
    Test,
    /// A class, module or `describe`.
    Group,
    Helper,
}

pub(super) struct Declaration {
    pub(super) role: Role,
    pub(super) name: String,
    /// Whether it is a call, like `it("x")`, and not a definition.
    pub(super) is_call: bool,
}

/// `annotated` says that the file marks its tests with annotations, so that names do not count.
pub(super) fn declaration(
    statement: &Statement<'_>,
    framework: &Framework,
    in_function: bool,
    annotated: bool,
) -> Option<Declaration> {
    let tokens = statement.tokens.as_slice();
    if let Some((role, name)) = declaring_call(tokens, framework) {
        return Some(Declaration {
            role,
            name,
            is_call: true,
        });
    }
    if let Some(name) = statement.function {
        let by_name = !annotated
            && !in_function
            && has_test_name(name, framework)
            && !tokens.iter().any(|token| listed("fixture private", token));
        let role = if by_name || has_test_attribute(tokens, framework) {
            Role::Test
        } else {
            Role::Helper
        };
        return Some(Declaration {
            role,
            name: unquoted(name).to_owned(),
            is_call: false,
        });
    }
    let keyword = find_outside(
        tokens,
        &["class", "struct", "mod", "module", "object", "extension"],
    )
    .filter(|_| tokens.last() == Some(&BLOCK))?;
    Some(Declaration {
        role: Role::Group,
        name: at(tokens, keyword + 1).to_owned(),
        is_call: false,
    })
}

fn has_test_name(name: &str, framework: &Framework) -> bool {
    let rest = framework
        .prefixes
        .split_ascii_whitespace()
        .find_map(|prefix| name.strip_prefix(prefix));
    rest.is_some_and(|rest| {
        !framework.is("go") || rest != "Main" && !rest.starts_with(char::is_lowercase)
    })
}

pub(super) fn has_test_attribute(tokens: Tokens<'_, '_>, framework: &Framework) -> bool {
    let is_test = |name: &str| {
        names(framework.attributes, name)
            || framework.is("csharp") && (name.ends_with("Fact") || name.ends_with("Theory"))
    };
    attributes(tokens).any(|index| is_test(at(tokens, index)))
}

/// The position of the last name of each annotation: `@a.b`, `[a, b]`, `#[a::b]`.
pub(super) fn attributes<'a>(tokens: Tokens<'a, '_>) -> impl Iterator<Item = usize> + 'a {
    let (mut depth, mut naming, mut in_brackets) = (0_usize, false, false);
    let starts_with_one = matches!(at(tokens, 0), "@" | "#" | "[" | "#[");
    (0..if starts_with_one { tokens.len() } else { 0 }).filter(move |&index| {
        let token = at(tokens, index);
        match token {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            "@" => naming = true,
            "[" | "#[" => (naming, in_brackets) = (true, true),
            "]" => (naming, in_brackets) = (false, false),
            "," => naming = in_brackets,
            _ if naming
                && is_word(token)
                && !matches!(at(tokens, index + 1), "." | "::" | "\\" | ":") =>
            {
                naming = false;
                return true;
            }
            _ => {}
        }
        false
    })
}

/// Where the declaring word stands, past `await`, `RSpec.` or `Deno.`.
pub(super) fn declarer_position(tokens: Tokens<'_, '_>) -> usize {
    let start = usize::from(matches!(at(tokens, 0), "await" | "void"));
    let start = if at(tokens, 0) == "var" && at(tokens, 1) == "_" {
        3
    } else {
        start
    };
    if listed("RSpec Deno QUnit t ginkgo", at(tokens, start)) && at(tokens, start + 1) == "." {
        start + 2
    } else {
        start
    }
}

fn declaring_call(tokens: Tokens<'_, '_>, framework: &Framework) -> Option<(Role, String)> {
    let start = declarer_position(tokens);
    let word = framework.plain(at(tokens, start));
    if framework.is("kotlin")
        && is_string(word)
        && tokens.last() == Some(&BLOCK)
        && (tokens.len() == 2 || at(tokens, 2) == "config")
    {
        return Some((
            Role::Test,
            unquoted(word)
                .trim_start_matches('!')
                .trim_start_matches("f:")
                .to_owned(),
        ));
    }
    if framework.is("rust") {
        return (word.ends_with("test") && at(tokens, 1) == "!" && at(tokens, 4) == ",")
            .then(|| (Role::Test, at(tokens, 3).to_owned()));
    }
    let mut role = if names(framework.declarers, word) {
        Role::Test
    } else {
        names(framework.groups, word).then_some(Role::Group)?
    };
    let mut next = start + 1;
    while at(tokens, next) == "." {
        let modifier = Some(at(tokens, next + 1)).filter(|modifier| names(MODIFIERS, modifier))?;
        role = if modifier == "describe" {
            Role::Group
        } else {
            role
        };
        next += 2;
        if names("each for skipIf runIf if", modifier) {
            next += if at(tokens, next) == "(" {
                until_close(from(tokens, next + 1)).len() + 2
            } else {
                1
            };
        }
    }
    let name = call_name(tokens, next, framework)?;
    // Playwright's `test.skip(condition, "why")` has the look of a declaration.
    let has_body = tokens
        .iter()
        .any(|token| matches!(*token, BLOCK | "=>" | "{" | "fn" | "do"));
    let last_argument = tokens
        .iter()
        .rev()
        .find(|token| !matches!(**token, ")" | ","));
    let ends_in_reason = last_argument.is_some_and(|token| is_string(token));
    let is_annotation = names("skip fixme fail", before(tokens, next))
        && !(is_string(at(tokens, next + 1)) || has_body && !ends_in_reason);
    (!is_annotation).then_some((role, name))
}

fn call_name(tokens: Tokens<'_, '_>, open: usize, framework: &Framework) -> Option<String> {
    let bare = framework.is("ruby") || framework.is("shell");
    let arguments = match at(tokens, open) {
        "(" => until_close(from(tokens, open + 1)),
        "=" | "" => return None,
        _ if bare => from(tokens, open),
        _ => return None,
    };
    if framework.is("cpp") && !is_string(at(arguments, 0)) {
        return Some(
            arguments
                .iter()
                .take(3)
                .map(|part| part.trim_start_matches("DISABLED_"))
                .collect::<String>()
                .replace(',', "."),
        );
    }
    let end = find_outside(arguments, &[",", "do", BLOCK]).unwrap_or(arguments.len());
    let end = if framework.is("shell") { 1 } else { end };
    Some(joined(arguments.get(..end.min(40))?))
}
