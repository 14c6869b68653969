//! What the lines that a change removes show about a line that it adds.

use crate::scan::recognise::construct::Escape;
use crate::syntax::hunks::hunks;
use crate::syntax::words::{names_an_error, says, slice, words};

/// More removed lines than this are not searched.
const MOST_LINES: usize = 5_000;
const ESCAPE_WORDS: &[&str] = &[
    "as", "any", "unknown", "never", "cast", "Any", "typing", "t", "dynamic",
];

/// What a call's result was used for before the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormerUse {
    Checked,
    Ignored,
}

/// The lines that a change removes from one file.
pub(crate) struct Removed<'t>(Vec<&'t str>);

impl<'t> Removed<'t> {
    pub(crate) fn between(before: &'t str, after: &str) -> Self {
        let lines = hunks(before, after)
            .into_iter()
            .flat_map(|hunk| slice(before, hunk.old).lines());
        Self(lines.map(str::trim).take(MOST_LINES).collect())
    }

    /// Checked: `if err := save(x); err != nil {` and `save(x)?;`. Ignored: `save(x)` alone.
    pub(crate) fn use_of(&self, call: &str) -> Option<FormerUse> {
        let start = call.lines().next()?.trim();
        let checks_in_rust = [
            "?",
            ".unwrap()",
            ".expect(",
            ".context(",
            ".with_context(",
            ".map_err(",
        ];
        self.0
            .iter()
            .find_map(|line| match line.split_once(start)? {
                ("", "" | ";") => Some(FormerUse::Ignored),
                (lead, _)
                    if lead.ends_with(['.', '_']) || lead.ends_with(char::is_alphanumeric) =>
                {
                    None
                }
                (lead, rest) => {
                    let binds_error = lead.trim_end().ends_with('=')
                        && words(lead).any(|word| names_an_error(word) || word == "Err");
                    let is_checked = binds_error
                        || says(lead, &["noerror("])
                        || checks_in_rust.iter().any(|check| rest.starts_with(check));
                    is_checked.then_some(FormerUse::Checked)
                }
            })
    }

    /// Whether `line` was there without its escape: `send(to)` for `send(to as any)`, `f(a: Order)` for `f(a: any)`.
    pub(super) fn had_types(&self, line: &str, escape: Escape) -> bool {
        let kept = without_escapes(line);
        let escapes = |line: &str| {
            words(line)
                .filter(|word| ESCAPE_WORDS.iter().skip(1).any(|escape| escape == word))
                .count()
        };
        self.0.iter().any(|old| {
            let old_words: Vec<&str> = words(old).collect();
            let mut rest = old_words.iter();
            let is_same_line =
                kept.len() >= 2 && kept.iter().all(|word| rest.any(|old| old == word));
            let lost = old_words.len().saturating_sub(kept.len());
            // Writing out an `any` that was only implied takes no type away.
            let is_retyped = match escape {
                Escape::Cast => lost <= 4,
                Escape::Annotation => {
                    (1..=6).contains(&lost)
                        && line.matches([':', '>']).count() <= old.matches([':', '>']).count()
                }
            };
            is_same_line && is_retyped && escapes(old) < escapes(line)
        })
    }
}

/// `send(total as unknown as string)` gives `send`, `total`.
fn without_escapes(line: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for (index, part) in line.split("unknown as ").enumerate() {
        let type_end = part.find([',', ')', ';']).unwrap_or(part.len());
        let code = if index == 0 {
            part
        } else {
            slice(part, type_end..part.len())
        };
        kept.extend(words(code).filter(|word| !ESCAPE_WORDS.contains(word)));
    }
    kept
}
