//! The code inside Rust's macros, which the grammar leaves as plain tokens.

use anyhow::Result;
use tree_sitter::Node;

use crate::error::fault;
use crate::scan::fastpath::probe::Match;
use crate::scan::recognise::profile::LanguageProfile;
use crate::scan::source::Document;
use crate::scan::source::embedded::Piece;
use crate::syntax::tree::{children, text_of, visit};
use crate::syntax::words::{before, trailing_word};

/// Each level may be parsed on its own, so the work grows with this.
const DEEPEST_GROUP: usize = 64;
/// Macros that turn their tokens into data, as a string would.
const QUOTING: &[&str] = &["quote", "quote_spanned", "parse_quote", "stringify"];

/// The outermost bracketed groups in macros that are valid Rust and may hold a construct, each with its document.
///
/// In `select! { _ = tick() => { let _ = save(); } }` the whole is no Rust, but the inner block is.
pub(super) fn macro_bodies(
    document: &Document,
    profile: &LanguageProfile,
    root: Node<'_>,
) -> Result<Vec<(Piece, Document)>> {
    let mut bodies = Vec::new();
    if profile.language.id != "rust" {
        return Ok(bodies);
    }
    let text = document.text.as_str();
    // Each group with its depth, and whether a group around it has been parsed already.
    let mut pending: Vec<_> = outermost_groups(root, text)
        .into_iter()
        .map(|group| (group, 0, false))
        .collect();
    while let Some((group, depth, mut is_covered)) = pending.pop() {
        if !may_hold_construct(text, group, profile) {
            continue;
        }
        if depth > DEEPEST_GROUP {
            return Err(fault(
                format!(
                    "{} was not scanned: a macro in it nests more than {DEEPEST_GROUP} deep",
                    document.path
                ),
                "flatten the macro or, in a change of its own, add the file to `exclude` in crucible.toml",
            ));
        }
        // The parse of the group around an inner macro leaves that one as tokens again.
        if !is_covered || opens_macro(before(text, group.start_byte())) {
            let code = text_of(group, text);
            let opening = if code.starts_with('(') {
                "fn f() { f"
            } else {
                "fn f() { "
            };
            let piece = Piece::wrapped(
                profile.language,
                opening,
                code,
                "; f() }",
                group.start_byte(),
            );
            let part = document.part(&piece);
            is_covered = !part.tree()?.root_node().has_error();
            if is_covered {
                bodies.push((piece, part));
            }
        }
        let inner = children(group).into_iter().filter(|node| is_group(*node));
        pending.extend(inner.map(|inner| (inner, depth + 1, is_covered)));
    }
    Ok(bodies)
}

fn is_group(node: Node<'_>) -> bool {
    matches!(node.kind(), "token_tree" | "token_repetition")
}

/// `vec!` does; the `!` of `if !(a || b)` does not.
fn opens_macro(lead: &str) -> bool {
    let name = lead.trim_end().strip_suffix('!');
    name.is_some_and(|name| name.ends_with(char::is_alphanumeric))
}

/// The arguments of macro calls, and the right sides of `macro_rules!`.
fn outermost_groups<'t>(root: Node<'t>, text: &str) -> Vec<Node<'t>> {
    let mut groups = Vec::new();
    visit(root, |node| {
        let is_macro = matches!(node.kind(), "macro_invocation" | "macro_rule");
        let name = node
            .child_by_field_name("macro")
            .map_or("", |name| text_of(name, text));
        if is_macro && !QUOTING.contains(&trailing_word(name)) {
            groups.extend(children(node).into_iter().filter(|part| is_group(*part)));
        }
        !is_macro
    });
    groups
}

fn may_hold_construct(text: &str, group: Node<'_>, profile: &LanguageProfile) -> bool {
    let folded = text_of(group, text).to_ascii_lowercase();
    profile.probes.iter().any(|probe| {
        folded.match_indices(probe.needle).any(|(offset, needle)| {
            let start = group.start_byte() + offset;
            let found = Match {
                text,
                start,
                end: start + needle.len(),
                lexis: &profile.lexis,
            };
            (probe.zone)(&found).is_some()
        })
    })
}
