//! Results that are thrown away, and when that is only clean-up.

use tree_sitter::Node;

use crate::scan::recognise::construct::{Certainty, Construct, ConstructKind};
use crate::scan::recognise::site::Site;
use crate::syntax::words::says;

pub(crate) const CLEAN_UP: Certainty = Certainty::Doubtful("this looks like clean-up");
pub(crate) const UNKNOWN_TYPE: Certainty =
    Certainty::Doubtful("the type of the call is not known here");

const CLOSING: &[&str] = &[
    "close",
    "fclose",
    "closefile",
    "closedir",
    "rollback",
    "shutdown",
    "kill",
    "stop",
    "unlock",
    "dispose",
    "cancel",
];
const REMOVING: &[&str] = &[
    "remove",
    "removeall",
    "removeitem",
    "remove_file",
    "remove_dir",
    "remove_dir_all",
    "unlink",
    "rmdir",
    "rm",
];
const TIDYING_FUNCTIONS: &[&str] = &[
    "clean",
    "teardown",
    "tear_down",
    "drop",
    "deinit",
    "destruct",
    "dispose",
    "close",
];
const FUNCTIONS: &[&str] = &[
    "function_declaration",
    "method_declaration",
    "function_definition",
    "function_item",
];

pub(crate) fn discard(how: &'static str, span: Node<'_>, subject: Node<'_>) -> Construct {
    Construct::new(
        ConstructKind::Discard(how),
        span.byte_range(),
        subject.byte_range(),
    )
}

/// Closing is always clean-up. Removing is when it names a temporary file or happens on the way out.
pub(crate) fn cleans_up(site: &Site<'_>, callee: &str, call: Node<'_>, leaving: bool) -> bool {
    let callee = callee.to_ascii_lowercase();
    let tidying = || {
        site.enclosing(FUNCTIONS)
            .is_some_and(|function| says(site.field_text(function, "name"), TIDYING_FUNCTIONS))
    };
    CLOSING.contains(&callee.as_str())
        || REMOVING.contains(&callee.as_str())
            && (leaving || names_temporary(site.text(call)) || tidying())
}

fn names_temporary(call: &str) -> bool {
    says(
        &call
            .to_ascii_lowercase()
            .replace("templ", "")
            .replace("attempt", ""),
        &["tmp", "temp"],
    )
}
