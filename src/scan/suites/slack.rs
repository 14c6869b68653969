//! The bounds and tolerances of an assertion, signed so that a greater number lets more through.

use super::tokens::{Tokens, at, before, listed, name_words};

/// Named arguments and calls whose number is how far off a value may be.
const TOLERANCES: &str = "abs rel delta atol rtol abs_tol rel_tol epsilon tolerance accuracy within be_within offset \
    plusOrMinus margin max_relative";
/// The same for a number of digits that must agree.
const DIGITS: &str = "places decimal precision significant";

/// `x > 0.9` gives -0.9, and `approx(1.5, abs=0.01)` gives 0.01. With `is_guard`, the test fails if `tokens` hold.
pub(super) fn slack(tokens: Tokens<'_, '_>, matcher: &[&str], is_guard: bool) -> Vec<f64> {
    let named: Vec<String> = matcher.iter().flat_map(|name| name_words(name)).collect();
    let has = |table: &str| named.iter().any(|word| listed(table, word));
    let numbers: Vec<(usize, f64)> = (0..tokens.len())
        .filter_map(|index| Some((index, number(tokens, index)?)))
        .collect();
    let turn = if is_guard != (has("not") || matches!(at(tokens, 0), "!" | "not")) {
        -1.0
    } else {
        1.0
    };
    let mut found = Vec::new();
    for (position, &(index, value)) in numbers.iter().enumerate() {
        let start = index - usize::from(value < 0.0);
        let (lead, name) = (
            before(tokens, start),
            before(tokens, start.saturating_sub(1)),
        );
        let is_named = matches!(lead, "=" | ":" | "(");
        let is_last_argument = position + 1 == numbers.len()
            && matches!(lead, "," | "(")
            && matches!(at(tokens, index + 1), ")" | ",");
        let follows_expected = is_last_argument && lead == ",";
        found.extend(match (lead, at(tokens, index + 1)) {
            (">" | ">=" | "-gt" | "-ge", _) | (_, "<" | "<=") => Some(-value * turn),
            ("<" | "<=" | "-lt" | "-le", _) | (_, ">" | ">=") => Some(value * turn),
            _ if is_named && listed(TOLERANCES, name) => Some(value),
            _ if is_named && listed(DIGITS, name) => Some(-value),
            _ if follows_expected && has("delta epsilon near approximately") => Some(value),
            _ if follows_expected && has("close") => {
                Some(if value.fract() == 0.0 { -value } else { value })
            }
            _ if follows_expected
                && has("equals")
                && numbers.len() > 1
                && value.fract() != 0.0
                && value < 1.0 =>
            {
                Some(value)
            }
            _ if is_last_argument && has("greater gt gte ge least above") => Some(-value * turn),
            _ if is_last_argument && has("less lt lte le most below") => Some(value * turn),
            _ => None,
        });
    }
    found
}

fn number(tokens: Tokens<'_, '_>, index: usize) -> Option<f64> {
    let written = Some(at(tokens, index))
        .filter(|token| token.starts_with(|first: char| first.is_ascii_digit() || first == '.'))?;
    let value: f64 = written
        .replace('_', "")
        .trim_end_matches(['f', 'F', 'd', 'L', 'm'])
        .parse()
        .ok()?;
    Some(if before(tokens, index) == "-" {
        -value
    } else {
        value
    })
}
