//! Rust's results that are dropped unread.

use tree_sitter::Node;

use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::construct::{Certainty, Construct};
use crate::scan::recognise::discard::discard;
use crate::scan::recognise::dummy::dummy_use;
use crate::scan::recognise::loss::Loss;
use crate::scan::recognise::site::Site;
use crate::scan::recognise::zones;
use crate::syntax::Span;
use crate::syntax::tokens::leading_path;
use crate::syntax::tree::children;
use crate::syntax::words::{
    after, leading_word, names_an_error, says, slice, trailing_word, words,
};

/// Modules and types whose functions all return a result.
const FALLIBLE_PATHS: &[&str] = &[
    "fs",
    "File",
    "OpenOptions",
    "serde_json",
    "TcpStream",
    "TcpListener",
    "Command",
];
const FALLIBLE_CALLS: &[&str] = &[
    "write_all",
    "sync_all",
    "sync_data",
    "read_to_string",
    "read_to_end",
    "read_exact",
    "read_line",
    "set_len",
    "set_permissions",
    "set_current_dir",
    "create_dir_all",
    "create_dir",
    "remove_file",
    "remove_dir_all",
    "map_err",
    "with_context",
];

/// The receiver of a call to `.ok()`.
fn made_optional<'t>(site: &Site<'t>, call: Node<'t>) -> Option<Node<'t>> {
    let callee = call.child_by_field_name("function")?;
    (site.field_text(callee, "field") == "ok" && site.field_text(call, "arguments") == "()")
        .then(|| callee.child_by_field_name("value"))?
}

fn defaults_to_nothing(site: &Site<'_>, method: Node<'_>, call: Node<'_>) -> bool {
    let arguments = || {
        site.field_text(call, "arguments")
            .split_whitespace()
            .collect::<String>()
    };
    match site.text(method) {
        "unwrap_or_default" => true,
        "unwrap_or" => arguments() == "(())",
        "unwrap_or_else" => matches!(arguments().as_str(), "(|_|())" | "(|_|{})"),
        _ => false,
    }
}

/// `result.ok();`, `result.unwrap_or(());` and `drop(fallible());`.
pub(super) fn dropped_statement(site: &Site<'_>) -> Option<Construct> {
    let call = site
        .node
        .named_child(0)
        .filter(|call| call.kind() == "call_expression")?;
    if site.field_text(call, "function") == "drop" {
        let value = children(call.child_by_field_name("arguments")?)
            .into_iter()
            .next()?;
        let certainty = certainty(site, value).map(|certainty| {
            if certainty == Certainty::Sure {
                certainty
            } else {
                Certainty::Harmless
            }
        })?;
        return Some(discard("the result is dropped with its error", call, value).with(certainty));
    }
    let callee = call.child_by_field_name("function")?;
    let field = callee.child_by_field_name("field")?;
    if defaults_to_nothing(site, field, call) {
        let tried = callee.child_by_field_name("value")?;
        return Some(discard(
            "an unused default takes the error's place",
            field,
            tried,
        ));
    }
    let tried = made_optional(site, call)?;
    let construct = discard("`.ok()` throws the error away", field, tried);
    let reported = ["inspect_err", "map_err"].contains(
        &tried
            .child_by_field_name("function")
            .map_or("", |callee| site.field_text(callee, "field")),
    );
    Some(construct.doubted_if(reported, "the error may have been reported just before"))
}

pub(super) fn blank(site: &Site<'_>, target: &str, value: &str) -> Option<Construct> {
    let value = site
        .field(value)
        .filter(|_| site.field_text(site.node, target) == "_")?;
    let named = value.kind() == "identifier"
        && (names_an_error(site.text(value)) || matches!(site.text(value), "e" | "result" | "res"));
    if !named && value.kind() == "identifier" {
        return dummy_use(site, value);
    }
    let certainty = if named || made_optional(site, value).is_some() {
        Certainty::Sure
    } else {
        certainty(site, value)?
    };
    let construct = discard(
        "the result is assigned to `_`, with its error",
        site.node,
        value,
    )
    .with(certainty);
    Some(if named {
        construct.losing(Loss::Unknown)
    } else {
        construct
    })
}

fn certainty(site: &Site<'_>, value: Node<'_>) -> Option<Certainty> {
    let call = if value.kind() == "await_expression" {
        value.named_child(0)?
    } else {
        value
    };
    if call.kind() == "macro_invocation" {
        return site
            .field_text(call, "macro")
            .starts_with("write")
            .then_some(Certainty::Doubtful("writing to a string cannot fail"));
    }
    let callee = call
        .child_by_field_name("function")
        .filter(|_| call.kind() == "call_expression")?;
    let callee = if callee.kind() == "generic_function" {
        callee.child_by_field_name("function")?
    } else {
        callee
    };
    let (tokens, name) = (site.tokens(callee), trailing_word(site.text(callee)));
    let path = leading_path(&tokens);
    let is_own = matches!(path.as_slice(), [_] | ["self" | "Self", _]) && tokens.len() < 4;
    let declared = site.declarations.named(name).iter().filter(|_| is_own);
    let results: Vec<bool> = declared
        .take(50)
        .map(|function| {
            words(&function.result)
                .take(3)
                .any(|word| word.ends_with("Result"))
        })
        .collect();
    let by_path = site.text(callee).contains("::")
        && path
            .iter()
            .rev()
            .skip(1)
            .any(|part| FALLIBLE_PATHS.contains(part));
    Some(match name {
        "unwrap" | "expect" | "unwrap_err" | "is_ok" | "is_err" | "unwrap_or_default"
        | "unwrap_or" | "unwrap_or_else" | "new" => return None,
        "send" | "try_send"
            if value.kind() != "await_expression" || says(site.text(callee), &["tx", "sender"]) =>
        {
            Certainty::Doubtful("this only fails when nobody listens")
        }
        "inspect_err" => Certainty::Doubtful("the error may have been reported just before"),
        _ if by_path
            || FALLIBLE_CALLS.contains(&name)
            || !results.is_empty() && !results.contains(&false) =>
        {
            Certainty::Sure
        }
        _ if !results.is_empty() && !results.contains(&true) => Certainty::Harmless,
        _ if value.kind() == "await_expression" => Certainty::Sure,
        _ => Certainty::Unlikely,
    })
}

/// `.ok()` before a `;`, back to where its statement starts, as a `let` there would use the value.
pub(super) fn ok_zone(found: &Match<'_>) -> Option<Span> {
    let rest = found
        .after()
        .trim_start()
        .strip_prefix('(')?
        .trim_start()
        .strip_prefix(')')?
        .trim_start();
    let ends_statement = found.is_keyword() && rest.starts_with([';', '/']);
    ends_statement
        .then(|| zones::indented_block(found))?
        .map(|block| block.start..found.end)
}

/// The like for `.unwrap_or_default()` and its kin.
pub(super) fn default_zone(found: &Match<'_>) -> Option<Span> {
    let Some(arguments) = found.group('(') else {
        return Some(found.to_the_end());
    };
    let ends_statement = after(found.text, arguments.end)
        .trim_start()
        .starts_with([';', '/']);
    let is_bare = words(slice(found.text, arguments.clone())).all(|word| word == "_");
    (ends_statement && is_bare)
        .then(|| zones::indented_block(found))?
        .map(|block| block.start..arguments.end)
}

pub(super) fn blank_zone(found: &Match<'_>) -> Option<Span> {
    let rest = found.after().trim_start();
    let is_assigned = rest.starts_with('=') && !after(rest, 1).starts_with(['>', '='])
        || rest.starts_with(':') && trailing_word(found.before().trim_end()) == "let";
    (found.starts_word() && leading_word(found.after()).is_empty() && is_assigned)
        .then(|| zones::statement(found))
}
