//! What the other files of this folder need to know of Go.

use crate::scan::recognise::site::Site;
use crate::syntax::words::names_an_error;

pub(super) const FUNCTIONS: &[&str] =
    &["function_declaration", "method_declaration", "func_literal"];

/// Go's errors are told by their names, as there are no types here.
pub(super) fn is_error(name: &str) -> bool {
    name == "e" || names_an_error(name)
}

/// In a file that imports a test framework.
pub(super) fn is_in_test(site: &Site<'_>) -> bool {
    let imports = site.source.split("\nfunc ").next().unwrap_or_default();
    ["\"testing\"", "/ginkgo", "/testify"]
        .iter()
        .any(|name| imports.contains(name))
}
