//! What Rust code does with the `Err` of a result.

use tree_sitter::Node;

use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::cause::{NO_CAUSE, ONLY_TEXT, holds_whole, mentions};
use crate::scan::recognise::construct::{Caught, Certainty, Construct, ConstructKind};
use crate::scan::recognise::handler::{Clause, handler, idle_body};
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::tokens::{Token, texts};
use crate::syntax::tree::{children, statements};
use crate::syntax::words::{leading_word, slice, words};

/// Calls whose `Err` is an answer and not a failure.
const ANSWERS: &[&str] = &[
    "binary_search",
    "compare_exchange",
    "try_recv",
    "try_lock",
    "try_unwrap",
    "downcast",
    "strip_prefix",
    "fetch_update",
];
/// Calls whose error says no more than that they failed, or cannot be kept.
const BARE_FAILURES: &[&str] = &[
    "lock",
    "read",
    "write",
    "try_into",
    "try_from",
    "send",
    "try_send",
    "recv",
    "join",
    "timeout",
    "set",
    "into_string",
    "downcast",
    "try_unwrap",
    "strip_prefix",
    "binary_search",
    "into_inner",
];
const FORMATTING: &[&str] = &["anyhow", "bail", "eyre", "format_err", "format"];

/// What a pattern that takes any `Err` binds: `_`, `..` or a name.
fn any_error<'t>(site: &Site<'t>, pattern: Node<'_>) -> Option<&'t str> {
    let tokens = site.tokens(pattern);
    let words = texts(&tokens);
    let unguarded = words
        .split(|word| *word == "|")
        .filter(|_| !words.contains(&"if"));
    unguarded
        .into_iter()
        .find_map(|alternative| match alternative {
            ["Err", "(", name, ")"] | ["Err", "(", "ref" | "mut", name, ")"] => Some(*name)
                .filter(|name| !name.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())),
            _ => None,
        })
}

fn idle(site: &Site<'_>, variable: &str, body: Node<'_>, tried: Node<'_>) -> Option<Construct> {
    let doing = idle_body(
        site,
        &Clause {
            caught: Caught::Everything,
            variable: Some(variable),
            body: Some(body),
        },
    )?;
    let is_answer = words(site.text(tried))
        .take(200)
        .any(|word| ANSWERS.iter().any(|answer| word.starts_with(answer)));
    let construct = handler(
        Caught::Everything,
        doing,
        site.first_line(site.node),
        body.byte_range(),
        tried.byte_range(),
    );
    Some(if is_answer {
        construct.with(Certainty::Harmless)
    } else {
        construct
    })
}

pub(super) fn idle_arm(site: &Site<'_>) -> Option<Construct> {
    let variable = any_error(
        site,
        site.field("pattern")
            .filter(|pattern| site.text(*pattern).contains("Err"))?,
    )?;
    idle(
        site,
        variable,
        site.field("value")?,
        site.enclosing(&["match_expression"])?
            .child_by_field_name("value")?,
    )
}

/// `if let Err(_) = tried {}` and `if tried.is_err() {}`. A test of `is_err` that returns is a plain condition.
pub(super) fn idle_branch(site: &Site<'_>) -> Option<Construct> {
    let (condition, body) = (site.field("condition")?, site.field("consequence")?);
    if site.text(condition).ends_with(".is_err()") && statements(body).is_empty() {
        return idle(site, "_", body, condition);
    }
    let variable = any_error(site, condition.child_by_field_name("pattern")?)?;
    idle(
        site,
        variable,
        body,
        condition.child_by_field_name("value")?,
    )
}

/// An `Err` arm that ends in another error.
pub(super) fn rebuilding_arm(site: &Site<'_>) -> Option<Construct> {
    let variable = any_error(
        site,
        site.field("pattern")
            .filter(|pattern| site.text(*pattern).contains("Err"))?,
    )?;
    let body = site.field("value")?;
    let [only] = statements(body).try_into().ok()?;
    let tokens = site.tokens(only);
    let fails = matches!(
        texts(&tokens).as_slice(),
        ["Err" | "bail", ..] | ["return", "Err", ..] | ["anyhow", "::", "bail", ..]
    );
    let construct =
        fails.then(|| rebuilt(site, variable, &tokens, site.first_line(site.node)))??;
    Some(construct.doubted_if(
        !mentions(&tokens, &[variable]) || variable == "_",
        "the cause may be left out on purpose",
    ))
}

pub(super) fn mapped_error(site: &Site<'_>) -> Option<Construct> {
    let callee = site
        .field("function")
        .filter(|callee| site.field_text(*callee, "field") == "map_err")?;
    let closure = children(site.field("arguments")?)
        .into_iter()
        .next()
        .filter(|argument| argument.kind() == "closure_expression")?;
    let variable = leading_word(
        site.field_text(closure, "parameters")
            .trim_start_matches(['|', ' '])
            .trim_start_matches("mut "),
    );
    if variable.is_empty() || variable.starts_with(char::is_uppercase) {
        return None;
    }
    let span = callee.child_by_field_name("field")?.start_byte()..site.node.end_byte();
    let construct = rebuilt(
        site,
        variable,
        &site.tokens(closure.child_by_field_name("body")?),
        span,
    )?;
    Some(construct.doubted_if(
        fails_barely(site, callee.child_by_field_name("value")?),
        "this error carries little or nothing",
    ))
}

fn fails_barely(site: &Site<'_>, tried: Node<'_>) -> bool {
    if tried.kind() == "try_expression" {
        return timed_future(site, tried).is_some_and(|future| future.kind() == "identifier");
    }
    let awaited = tried.kind() == "await_expression";
    let Some(call) = (if awaited {
        children(tried).into_iter().next()
    } else {
        Some(tried)
    }) else {
        return false;
    };
    let name = words(
        site.field_text(call, "function")
            .rsplit_once("::<")
            .map_or(site.field_text(call, "function"), |(name, _)| name),
    )
    .next_back();
    let takes_nothing = site.field_text(call, "arguments") == "()";
    awaited && call.kind() == "identifier"
        || name.is_some_and(|name| {
            BARE_FAILURES.contains(&name) && (takes_nothing || !matches!(name, "read" | "write"))
        })
}

/// What `timeout(limit, future).await.map_err(..)?` waits for. The second error is that future's.
fn timed_future<'t>(site: &Site<'t>, tried: Node<'t>) -> Option<Node<'t>> {
    let mut chain = std::iter::successors(Some(tried), |node| node.named_child(0)).take(12);
    let timeout = chain.find(|node| site.field_text(*node, "function").ends_with("timeout"))?;
    children(timeout.child_by_field_name("arguments")?)
        .last()
        .copied()
}

/// A new error made of `value`, when that does not hold the old one.
fn rebuilt(site: &Site<'_>, variable: &str, value: &[Token<'_>], span: Span) -> Option<Construct> {
    let construct = |how| Construct::new(ConstructKind::LostCause(how), span.clone(), span.clone());
    let words = texts(value);
    if variable == "_" || !mentions(value, &[variable]) {
        let is_unit = matches!(
            words.as_slice(),
            ["(", ")"] | ["fmt", "::", "Error"] | ["std", "::", "fmt", "::", "Error"]
        );
        return Some(construct(NO_CAUSE).doubted_if(is_unit, "the new error cannot hold a cause"));
    }
    let formatted = words.windows(4).position(|call| matches!(call, [name, "!", "(", first] if FORMATTING.contains(name) && first.contains('"')));
    let outside = value.get(..formatted.unwrap_or(value.len()))?;
    let after_format = formatted.is_some()
        && words
            .windows(3)
            .any(|field| matches!(field, [")", ",", name] | [_, ":", name] if *name == variable));
    let as_text = formatted
        .and_then(|start| value.get(start..))
        .is_some_and(|call| mentions(call, &[variable]))
        || words
            .windows(3)
            .any(|call| call == [variable, ".", "to_string"]);
    let is_method_call = words.first() == Some(&variable) && words.get(2) != Some(&"to_string");
    let is_string = matches!(
        words.as_slice(),
        ["format", ..]
            | [_, ".", "to_string", ..]
            | ["Err", "(", "format" | "(", ..]
            | ["(", ..]
            | ["return", "Err", "(", "format", ..]
            | ["Err", "(", _, ".", "to_string", ..]
    );
    let loses = as_text
        && !is_method_call
        && !after_format
        && !holds_whole(outside, &[variable])
        && !words.contains(&"custom");
    // Where only a string is wanted, `{error:#}` keeps all that can be kept.
    let loses = loses && !(is_string && slice(site.source, span.clone()).contains(":#}"));
    let made = words
        .strip_prefix(&["{"])
        .or(words.strip_prefix(&["Err", "("]))
        .unwrap_or(&words);
    let is_variant = matches!(made, [first, "::", ..] if !matches!(*first, "anyhow" | "eyre"));
    let is_logged = matches!(
        made,
        ["error" | "warn", "!", ..] | ["log" | "tracing", "::", ..]
    );
    loses.then(|| {
        construct(ONLY_TEXT)
            .doubted_if(is_string, "a string cannot hold a cause")
            .doubted_if(is_logged, "the cause is logged")
            .doubted_if(is_variant, "this error may only hold text")
    })
}

pub(super) fn zone(found: &Match<'_>) -> Option<Span> {
    let before = found.before();
    if before.ends_with(".map_") {
        return zones::with_arguments(found)
            .filter(|zone| slice(found.text, zone.clone()).contains('|'));
    }
    let is_pattern = found.starts_word()
        && slice(found.text, found.start..found.end) == "Err"
        && found.after().trim_start().starts_with('(');
    if !is_pattern && !before.ends_with(".is_") {
        return None;
    }
    let Some(group) = found.group('(') else {
        return Some(found.to_the_end());
    };
    let rest = slice(found.text, group.end..found.text.len()).trim_start();
    let continues = rest.starts_with(['=', '|', '/']) || !is_pattern && rest.starts_with('{');
    continues.then(|| zones::statement(found))
}
