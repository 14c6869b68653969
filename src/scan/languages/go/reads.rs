//! Go's `value, _ := read()`: whether the code that follows would notice that there is no value.

use super::names::{FUNCTIONS, is_in_test};
use crate::scan::recognise::construct::Construct;
use crate::scan::recognise::loss::Loss;
use crate::scan::recognise::site::Site;
use crate::syntax::words::{has_word, says, slice, words};

/// How far the value's first use is looked for.
const MOST_LINES: usize = 40;

/// The construct at the site, which binds `value`, with the level that its first use gives it.
pub(super) fn weigh(site: &Site<'_>, value: &str, construct: Construct) -> Construct {
    let Some(function) = site.enclosing(FUNCTIONS) else {
        return construct;
    };
    let rest = slice(site.source, site.node.end_byte()..function.end_byte());
    let first_use = rest
        .lines()
        .take(MOST_LINES)
        .find(|line| has_word(line, value));
    let first_use = first_use.unwrap_or_default().trim();
    if is_in_test(site) {
        return if passes_when_empty(first_use) {
            construct.losing(Loss::Unknown)
        } else {
            construct.losing(Loss::Nothing)
        };
    }
    let could_report = words(site.field_text(function, "result")).next_back() == Some("error");
    // The missing value goes straight to the caller, with the word that all is well.
    let claims_success =
        could_report && first_use.starts_with("return ") && first_use.ends_with(", nil");
    if claims_success {
        construct.losing(Loss::Unknown)
    } else {
        construct
    }
}

/// Yes: `if strings.Contains(text, "password") { t.Fatal(..) }`. No: `if !strings.Contains(text, "tea") { .. }`.
fn passes_when_empty(check: &str) -> bool {
    let fails_on_a_match = ["if strings.Contains(", "if bytes.Contains("]
        .iter()
        .any(|start| check.starts_with(start));
    let fails_on_content = check.starts_with("if len(") && says(check, &[") > 0", ") != 0"]);
    fails_on_a_match || fails_on_content || says(check, &[".notcontains(", ".empty("])
}
