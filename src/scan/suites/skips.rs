//! Finds the unconditional skips and focus marks in one statement.

use super::declarations::{Declaration, Role, attributes, declarer_position};
use super::frameworks::Framework;
use super::outline::BLOCK;
use super::tokens::{
    Tokens, arguments, at, before, constant_truth, find_outside, from, is_joiner, is_literal,
    is_string, is_word, listed, unquoted,
};
use crate::syntax::tables::names;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Mark {
    Skip,
    Focus,
    /// A file that pytest is told not to collect.
    Uncollected,
    /// The test runs, and must go on failing.
    StrictFailure,
}

/// Receivers on which a skipping word is the framework's, and not a method such as `list.skip(2)`.
const RECEIVERS: &str = "t b f tb tt s suite T ) pytest unittest self this $this static test it ctx context testInfo Assert Skip \
    Assume Assumptions ginkgo nose";

type Found<'t> = Option<(Mark, &'t str)>;

/// A mark on the declaration of a test or a group.
pub(super) fn on_declaration<'t>(
    tokens: Tokens<'_, 't>,
    declaration: &Declaration,
    framework: &Framework,
) -> Found<'t> {
    if declaration.is_call {
        return on_call(tokens, framework);
    }
    let annotation =
        || attributes(tokens).find_map(|index| in_annotation(tokens, index, framework));
    annotation().filter(|_| declaration.role != Role::Helper)
}

fn in_annotation<'t>(tokens: Tokens<'_, 't>, index: usize, framework: &Framework) -> Found<'t> {
    let name = at(tokens, index);
    let given = arguments(tokens, index + 1);
    let is_conditional = given
        .iter()
        .any(|argument| names("SkipUnless SkipWhen", at(argument, 0)));
    let option = given.iter().find_map(|argument| match argument {
        ["enabled", "=", "false"] => Some((Mark::Skip, "enabled = false")),
        [word @ ("Skip" | "Ignore"), "=", reason] if is_string(reason) && !is_conditional => {
            Some((Mark::Skip, *word))
        }
        ["any", "(", ")"] | ["FALSE" | "false"] if name == "cfg" => Some((Mark::Skip, "cfg")),
        [".", _, ..] => judge(argument, 1, framework),
        _ => in_marks(argument, framework),
    });
    judge(tokens, index, framework).or(option)
}

/// pytest's marks as values: `marks=pytest.mark.skip`, `pytestmark = [...]`.
fn in_marks<'t>(tokens: Tokens<'_, 't>, framework: &Framework) -> Found<'t> {
    let is_mark = |index: &usize| at(tokens, *index) == "mark" && at(tokens, index + 1) == ".";
    let chosen = tokens.contains(&"if");
    (0..tokens.len())
        .filter(is_mark)
        .take(64)
        .find_map(|index| judge(tokens, index + 2, framework))
        .filter(|_| !chosen)
}

/// Whether the word at `index`, with its arguments, skips on every run.
pub(super) fn judge<'t>(tokens: Tokens<'_, 't>, index: usize, framework: &Framework) -> Found<'t> {
    let word = at(tokens, index);
    let (when_true, when_false) = framework.skips_if;
    if !names(framework.skips, word) && !names(when_true, word) && !names(when_false, word) {
        return None;
    }
    let given = arguments(tokens, index + 1);
    let first = given.first().copied().unwrap_or_default();
    let condition = if names("if condition", at(first, 0)) {
        from(first, 2)
    } else {
        first
    };
    let skips = match word {
        _ if names(when_true, word) => {
            constant_truth(condition) == Some(true) && !is_string(at(condition, 0))
        }
        _ if names(when_false, word) => {
            given
                .iter()
                .any(|argument| constant_truth(argument) == Some(false))
                || constant_truth(condition) == Some(false)
        }
        "xfail" if at(tokens, index.saturating_sub(2)) == "mark" => {
            first.is_empty()
                || at(first, 1) == "=" && at(first, 0) != "condition"
                || condition == ["True"]
        }
        "disabled" => at(first, 0) != "if",
        "skip" | "fixme" if framework.is("javascript") => {
            first.is_empty() || constant_truth(first) == Some(true) || is_string(at(first, 0))
        }
        _ => true,
    };
    let is_strict = given.contains(&["strict", "=", "True"].as_slice());
    skips.then_some((
        if is_strict {
            Mark::StrictFailure
        } else {
            Mark::Skip
        },
        word,
    ))
}

fn on_call<'t>(tokens: Tokens<'_, 't>, framework: &Framework) -> Found<'t> {
    let start = declarer_position(tokens);
    let mut depth = 0_isize;
    tokens
        .iter()
        .enumerate()
        .skip(start)
        .find_map(|(index, token)| {
            depth +=
                isize::from(matches!(*token, "(" | "[")) - isize::from(matches!(*token, ")" | "]"));
            let (previous, next) = (before(tokens, index), at(tokens, index + 1));
            if let Some(found) = in_name(token, index - start, framework) {
                return Some(found);
            }
            let word = token.trim_start_matches(':');
            let chained = depth == 0 && is_joiner(previous);
            let is_on = match () {
                () if chained && framework.is("php") => arguments(tokens, index + 1)
                    .first()
                    .is_none_or(|first| constant_truth(first) == Some(true)),
                () if chained
                    || index == start
                    || token.starts_with(':') && depth <= 1 && next != "=>" =>
                {
                    true
                }
                () if matches!(next, ":" | "=>") => {
                    depth <= 1 && is_own_option(tokens, index) && is_set(from(tokens, index + 2))
                }
                () if framework.is("cpp") => {
                    previous == "::"
                        && arguments(tokens, index + 1)
                            .first()
                            .is_none_or(|first| constant_truth(first) == Some(true))
                }
                () => framework.is("go") && previous == ",",
            };
            match word {
                "enabled"
                    if framework.is("kotlin")
                        && from(tokens, index + 1).starts_with(&["=", "false"]) =>
                {
                    Some((Mark::Skip, "enabled = false"))
                }
                // With no body it only notes a test that is yet to be written.
                "todo"
                    if is_on
                        && framework.is("javascript")
                        && tokens.iter().any(|token| matches!(*token, BLOCK | "=>")) =>
                {
                    Some((Mark::Skip, word))
                }
                "skipIf" | "runIf" => judge(tokens, index, framework),
                _ if is_on && names(framework.skipping_words, word) => Some((Mark::Skip, word)),
                _ if is_on && names(framework.focusing_words, word) => Some((Mark::Focus, word)),
                _ => None,
            }
        })
}

/// Marks that are spelled in a test's name or tags.
fn in_name<'t>(token: &'t str, position: usize, framework: &Framework) -> Found<'t> {
    let text = unquoted(token);
    if framework.is("cpp")
        && (token.starts_with("DISABLED_")
            || is_string(token)
                && position > 2
                && (text.contains("[.") || text.contains("[!hide]")))
    {
        return Some((Mark::Skip, text));
    }
    let marks = [("!", Mark::Skip), ("f:", Mark::Focus)];
    let is_name = framework.is("kotlin") && is_string(token) && position <= 2;
    marks
        .into_iter()
        .find(|(start, _)| is_name && text.starts_with(start))
        .map(|(start, mark)| (mark, start))
}

/// An option counts before the body starts, and not in a table of cases.
fn is_own_option(tokens: Tokens<'_, '_>, index: usize) -> bool {
    !tokens
        .iter()
        .take(index.min(256))
        .any(|token| listed("each for", token))
        && matches!(before(tokens, index), "," | "{")
}

fn is_set(value: Tokens<'_, '_>) -> bool {
    is_literal(at(value, 0))
        && constant_truth(value.get(..1).unwrap_or_default()) == Some(true)
        && matches!(at(value, 1), "," | "}" | ")" | "do" | "{}" | "")
}

/// A statement that skips whatever runs it, or the whole file.
pub(super) fn in_statement<'t>(tokens: Tokens<'_, 't>, framework: &Framework) -> Found<'t> {
    match tokens {
        ["pytestmark", "=", ..] => return in_marks(tokens, framework),
        ["__test__", "=", "False"] => return Some((Mark::Skip, "__test__")),
        _ if find_outside(
            tokens,
            &[
                "if", "unless", "&&", "||", "or", "and", "?", "=", ":=", "rescue",
            ],
        )
        .is_some() =>
        {
            return None;
        }
        _ => {}
    }
    let start = tokens
        .iter()
        .take_while(|token| {
            matches!(
                **token,
                "throw" | "raise" | "new" | "try" | "return" | "await" | "\\"
            )
        })
        .count();
    let is_path = |token: &&&str| is_word(token) || is_joiner(token);
    let through_suite = from(tokens, start).get(1..6) == Some(&[".", "T", "(", ")", "."]);
    let length = from(tokens, start).iter().take_while(is_path).count();
    let index = if through_suite {
        start + 6
    } else if is_joiner(at(tokens, start + 1)) {
        start + length.checked_sub(1)?
    } else {
        start
    };
    let is_frameworks =
        !is_joiner(before(tokens, index)) || names(RECEIVERS, at(tokens, index.saturating_sub(2)));
    let is_called = at(tokens, index + 1) == "("
        || framework.is("ruby")
        || framework.is("shell")
        || at(tokens, 0) == "raise";
    judge(tokens, index, framework).filter(|_| is_frameworks && is_called && !framework.is("rust"))
}

/// The test files that a statement adds to pytest's `collect_ignore`.
pub(super) fn uncollected<'t>(tokens: Tokens<'_, 't>) -> impl Iterator<Item = &'t str> {
    let is_list = matches!(at(tokens, 0), "collect_ignore" | "collect_ignore_glob")
        && !tokens.contains(&"if");
    let entries = tokens
        .iter()
        .filter(move |token| is_list && is_string(token));
    entries
        .map(|entry| unquoted(entry))
        .filter(|entry| entry.contains("test") || *entry == "*")
}
