//! What the other files of this folder need to know of Go.

use crate::scan::recognise::site::Site;
use crate::syntax::words::names_an_error;

pub(super) const FUNCTIONS: &[&str] =
    &["function_declaration", "method_declaration", "func_literal"];

/// Go's errors are told by their names, as there are no types here.
pub(super) fn is_error(name: &str) -> bool {
    name == "e" || names_an_error(name)
}

/// In a function that is given a `testing.T`, or in a method of a suite.
pub(super) fn is_in_test(site: &Site<'_>) -> bool {
    site.outwards().any(|outer| {
        site.field_text(outer, "parameters").contains("testing.")
            || site.field_text(outer, "receiver").ends_with("Suite)")
    })
}
