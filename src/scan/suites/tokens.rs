//! Small questions about lists of tokens.

pub(super) use crate::syntax::tables::listed;

pub(super) type Tokens<'a, 't> = &'a [&'t str];

pub(super) fn is_string(token: &str) -> bool {
    token.len() > 1 && token.ends_with(['"', '\'', '`'])
        || token.starts_with("r#")
        || token.starts_with("R\"")
}

pub(super) fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'))
        && !is_string(token)
}

pub(super) fn is_literal(token: &str) -> bool {
    let interpolates = || {
        token.starts_with("f\"")
            || token.starts_with("f'")
            || token.contains('$')
            || token.contains("#{")
            || token.contains("\\(")
    };
    is_string(token) && !interpolates()
        || token.starts_with(|first: char| first.is_ascii_digit())
        || token.len() <= 9 && listed("true false nil null none undefined nullptr", token)
}

/// A token without its quotes, which formatters change.
pub(super) fn unquoted(token: &str) -> &str {
    if is_string(token) {
        token.trim_matches(['"', '\'', '`'])
    } else {
        token
    }
}

pub(super) fn at<'t>(tokens: Tokens<'_, 't>, index: usize) -> &'t str {
    tokens.get(index).copied().unwrap_or_default()
}

pub(super) fn before<'t>(tokens: Tokens<'_, 't>, index: usize) -> &'t str {
    index.checked_sub(1).map_or("", |index| at(tokens, index))
}

pub(super) fn from<'a, 't>(tokens: Tokens<'a, 't>, index: usize) -> Tokens<'a, 't> {
    tokens.get(index..).unwrap_or_default()
}

pub(super) fn is_joiner(token: &str) -> bool {
    matches!(token, "." | "->" | "::" | "?." | "&.")
}

fn nesting(token: &str) -> isize {
    match token {
        "(" | "[" | "{" | "#[" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// The tokens before the first closing bracket that has no partner among them.
pub(super) fn until_close<'a, 't>(tokens: Tokens<'a, 't>) -> Tokens<'a, 't> {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += nesting(token);
        depth < 0
    });
    tokens
        .get(..end.unwrap_or(tokens.len()))
        .unwrap_or_default()
}

/// The parts between separators that stand outside all brackets. Empty parts are dropped.
pub(super) fn split<'a, 't>(tokens: Tokens<'a, 't>, separators: &[&str]) -> Vec<Tokens<'a, 't>> {
    let mut depth = 0;
    let parts = tokens.split(|token| {
        depth += nesting(token);
        depth == 0 && separators.contains(token)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// The position of the first of these tokens that stands outside all brackets.
pub(super) fn find_outside(tokens: Tokens<'_, '_>, wanted: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += nesting(token);
        depth == 0 && wanted.contains(token)
    })
}

/// The arguments of the call whose `(` is at `open`.
pub(super) fn arguments<'a, 't>(tokens: Tokens<'a, 't>, open: usize) -> Vec<Tokens<'a, 't>> {
    if at(tokens, open) == "(" {
        split(until_close(from(tokens, open + 1)), &[","])
    } else {
        Vec::new()
    }
}

pub(super) fn without_parentheses<'a, 't>(mut tokens: Tokens<'a, 't>) -> Tokens<'a, 't> {
    for _ in 0..4 {
        match tokens {
            ["(", inner @ .., ")"] if until_close(inner).len() == inner.len() => tokens = inner,
            _ => break,
        }
    }
    tokens
}

/// The truth of an expression that has the same one on every run.
pub(super) fn constant_truth(tokens: Tokens<'_, '_>) -> Option<bool> {
    let simple = |tokens: Tokens<'_, '_>| match without_parentheses(tokens) {
        [token] if is_literal(token) => Some(
            !listed("false 0 nil null none undefined nullptr", token)
                && !unquoted(token).is_empty(),
        ),
        ["!" | "not", token] if listed("true false 0 1", token) => Some(listed("false 0", token)),
        [left, "==" | "===", right] if is_literal(left) && is_literal(right) => Some(left == right),
        _ => None,
    };
    let all_of = |choice: Tokens<'_, '_>| {
        let terms: Vec<_> = split(without_parentheses(choice), &["&&", "and"])
            .into_iter()
            .map(simple)
            .collect();
        if terms.contains(&Some(false)) {
            Some(false)
        } else {
            (!terms.is_empty() && !terms.contains(&None)).then_some(true)
        }
    };
    let choices: Vec<_> = split(without_parentheses(tokens), &["||", "or"])
        .into_iter()
        .map(all_of)
        .collect();
    if choices.contains(&Some(true)) {
        Some(true)
    } else {
        (!choices.is_empty() && !choices.contains(&None)).then_some(false)
    }
}

/// One spelling for tokens, whatever the quotes and trailing commas.
pub(super) fn joined(tokens: Tokens<'_, '_>) -> String {
    let kept = tokens.iter().enumerate().filter(|(index, token)| {
        **token != "," || !matches!(at(tokens, index + 1), ")" | "]" | "}" | "")
    });
    kept.map(|(_, token)| unquoted(token))
        .collect::<Vec<_>>()
        .join(" ")
}

/// The lower-case words of `assertNotNull`, `XCTAssertNil` or `be_truthy`.
pub(super) fn name_words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for letter in name.trim_start_matches("XCT").chars() {
        if !letter.is_alphanumeric() || letter.is_uppercase() && after_lower {
            words.push(String::new());
        }
        after_lower = letter.is_lowercase();
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.push(letter.to_ascii_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Tokens as a person would write them, cut to fit a message.
pub(super) fn spelled(tokens: Tokens<'_, '_>) -> String {
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        let previous = before(tokens, index);
        let opens = matches!(*token, "(" | "[" | "!")
            && (is_word(previous) || matches!(previous, ")" | "]"));
        let tight = opens
            || is_joiner(token)
            || is_joiner(previous)
            || matches!(*token, ")" | "]" | "," | ":")
            || matches!(previous, "" | "(" | "[" | "!" | "#");
        text.extend(
            (!tight)
                .then_some(' ')
                .into_iter()
                .chain(token.chars().take(100)),
        );
    }
    match text.char_indices().nth(90) {
        Some((end, _)) => format!("{}...", text.get(..end).unwrap_or_default()),
        None => text,
    }
}
