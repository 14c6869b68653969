//! Finds the calls and commands that a construct guards, and the most that one of them can lose.

use tree_sitter::Node;

use super::calls::{self, Call};
use super::commands;
use super::kind::Loss;
use super::names::names_tidying;
use crate::scan::recognise::site::Site;
use crate::syntax::Span;
use crate::syntax::tree::{children, statements, visit};
use crate::syntax::words::{leading_word, names_an_error, slice, trailing_word, words};

/// Code with more calls than this does more than read.
const MOST_CALLS: usize = 60;
/// A longer statement is not read to its end.
const LONGEST_TEXT: usize = 2_000;
const CALLS: &[&str] = &[
    "call",
    "call_expression",
    "method_invocation",
    "invocation_expression",
    "function_call_expression",
    "member_call_expression",
    "scoped_call_expression",
    "macro_invocation",
    "new_expression",
    "object_creation_expression",
];
const ARGUMENTS: &[&str] = &[
    "arguments",
    "argument_list",
    "value_arguments",
    "call_suffix",
    "token_tree",
];
const HANDLERS: &[&str] = &["except_clause", "catch_clause", "catch_block", "rescue"];

/// The most that a call within `code` can lose.
///
/// ```text
/// rows.push(JSON.parse(line))   a value: `push` says nothing, and `parse` reads
/// queue.push(job)               unknown: no call says what it does
/// ```
pub(crate) fn of_code(site: &Site<'_>, code: &Span) -> Loss {
    let is_tidying = is_tidying(site);
    let holds_code =
        |node: &Node<'_>| node.start_byte() <= code.start && code.end <= node.end_byte();
    let top = [site.node]
        .into_iter()
        .chain(site.outwards())
        .find(holds_code);
    let (mut losses, mut may_act) = (Vec::new(), false);
    visit(top.unwrap_or(site.node), |node| {
        if node.end_byte() <= code.start
            || code.end <= node.start_byte()
            || losses.len() > MOST_CALLS
        {
            return false;
        }
        if code.start <= node.start_byte() && node.end_byte() <= code.end {
            // In Ruby a bare word may be a call.
            let is_bare_word =
                node.kind() == "identifier" && site.node.kind().starts_with("rescue");
            may_act |= is_bare_word || matches!(node.kind(), "await" | "yield" | "ERROR");
            if node.kind() == "command" {
                losses.push(commands::loss(
                    start_of(site, node.byte_range()),
                    is_tidying,
                ));
            } else if CALLS.contains(&node.kind()) {
                losses.push(calls::loss(&call(site, node), is_tidying));
            }
        }
        true
    });
    let most = match losses.iter().flatten().max() {
        _ if losses.len() > MOST_CALLS => Loss::Unknown,
        Some(most) => *most,
        // An import, an index or an attribute.
        None if losses.is_empty() && !may_act => Loss::Value,
        None => Loss::Unknown,
    };
    // What a test's clean-up undoes, such as `os.Chmod(dir, 0o700)`, has any name.
    if is_in_test_clean_up(site) {
        most.min(Loss::CleanUp)
    } else {
        most
    }
}

/// What one call can lose, whatever the calls among its arguments do. Their errors are not this result.
pub(crate) fn of_call(site: &Site<'_>, node: Node<'_>) -> Loss {
    let lost = calls::loss(&call(site, node), is_tidying(site)).unwrap_or(Loss::Unknown);
    if is_in_test_clean_up(site) {
        lost.min(Loss::CleanUp)
    } else {
        lost
    }
}

fn start_of<'t>(site: &Site<'t>, span: Span) -> &'t str {
    let end = span.end.min(span.start + LONGEST_TEXT);
    slice(
        site.source,
        span.start..site.source.floor_char_boundary(end),
    )
}

fn call<'t>(site: &Site<'t>, node: Node<'_>) -> Call<'t> {
    let arguments = children(node)
        .into_iter()
        .find(|part| ARGUMENTS.contains(&part.kind()));
    let arguments = arguments.map_or(node.end_byte()..node.end_byte(), |list| list.byte_range());
    let name_start = arguments.start.saturating_sub(200).max(node.start_byte());
    let earlier = slice(site.source, 0..node.start_byte());
    Call {
        callee: slice(
            site.source,
            site.source.ceil_char_boundary(name_start)..arguments.start,
        ),
        arguments: start_of(site, arguments),
        is_awaited: trailing_word(earlier.trim_end()) == "await",
    }
}

/// Whether the site is deferred, in a `finally`, on an error's path, or in a function that is named for cleaning up.
fn is_tidying(site: &Site<'_>) -> bool {
    let is_tidy_place = |node: Node<'_>| match node.kind() {
        "defer_statement" | "finally_clause" | "finally_block" | "ensure" => true,
        kind if kind.starts_with("function_") || kind.starts_with("method_") => {
            names_tidying(site.field_text(node, "name"))
        }
        kind => HANDLERS.contains(&kind),
    };
    site.outwards().any(is_tidy_place) || is_on_error_path(site)
}

fn is_in_test_clean_up(site: &Site<'_>) -> bool {
    site.outwards().any(|node| {
        let name = match node.kind() {
            "call_expression" => trailing_word(site.field_text(node, "function")),
            "function_definition" | "variable_declarator" => site.field_text(node, "name"),
            _ => return false,
        };
        matches!(
            name,
            "Cleanup"
                | "cleanup"
                | "clean_up"
                | "teardown"
                | "tearDown"
                | "afterEach"
                | "afterAll"
                | "AfterEach"
                | "DeferCleanup"
        )
    })
}

/// Whether another error is on its way out: the site is in a handler or a branch that ends by failing.
///
/// ```text
/// except Exception:                  if reply.StatusCode >= 400 {
///     <site>                             <site>
///     raise                              return fmt.Errorf("refused")
/// ```
pub(crate) fn is_on_error_path(site: &Site<'_>) -> bool {
    let ends_by_failing = |block: Node<'_>| {
        let last = statements(block).last().copied();
        last.is_some_and(|last| {
            site.node.end_byte() <= last.start_byte() && fails(start_of(site, last.byte_range()))
        })
    };
    let within_function = site
        .outwards()
        .take_while(|node| !node.kind().contains("func"));
    within_function.take(8).any(|node| {
        let block = match node.kind() {
            kind if HANDLERS.contains(&kind) => children(node).last().copied(),
            "if_statement" | "if_expression" => node.child_by_field_name("consequence"),
            _ => None,
        };
        // In a long branch the last statement says little about the first.
        block.is_some_and(|block| {
            block.start_byte() <= site.node.start_byte()
                && statements(block).len() <= 6
                && ends_by_failing(block)
        })
    })
}

fn fails(statement: &str) -> bool {
    let failing = ["Errorf", "Err", "Fatal", "Fatalf", "Fatalln"];
    match leading_word(statement) {
        "raise" | "throw" | "panic" | "bail" => true,
        "exit" => statement.trim_end() != "exit 0" && statement.trim_end() != "exit",
        "return" => {
            words(statement)
                .any(|word| failing.contains(&word) || word == "errors" || word.starts_with("Err"))
                || names_an_error(trailing_word(statement))
        }
        _ => words(statement).take(2).any(|word| failing.contains(&word)),
    }
}
