//! Settings that a source file holds itself: Rust's `#![deny(..)]` and the shell's `set -e`.

use anyhow::Result;

use super::loosening::Loosening;
use crate::scan::fastpath::lexer::{Lexeme, Lexer};
use crate::scan::languages::rust::RUST;
use crate::scan::languages::shell::sets;
use crate::scan::source::load;
use crate::scan::source::{ChangeView, ChangedFile, Side};
use crate::scan::source::{Document, FileKind};
use crate::syntax::words::{after, before, is_respelling, slice, trailing_word};
use crate::text::file_name;

/// From the loosest to the strictest.
const LINT_LEVELS: [&str; 3] = ["warn", "deny", "forbid"];
/// Signs that a script minds its failures in another way, or takes its options from another file.
const BY_HAND: [&str; 6] = ["||", "$?", "trap ", "set +", "source ", "\n. "];
const MOST_SWITCHES: usize = 1_000;

struct Switch<'a> {
    name: &'a str,
    /// How it is switched on: a lint's level, or `set -o`.
    level: &'a str,
    /// At 0 its loss is only a warning.
    rank: usize,
}

/// The switches that the change removes or lowers in files that stay.
pub(crate) fn lowered(view: &ChangeView<'_>) -> Vec<Loosening> {
    let mut found = Vec::new();
    for file in view
        .files()
        .iter()
        .filter(|file| file.has_old && file.has_new && !file.excluded)
    {
        let may_hold = match FileKind::of(&file.path, "") {
            FileKind::Code(language) => matches!(language.id, "rust" | "shell"),
            FileKind::Unknown => !file_name(&file.path).contains('.'),
            _ => false,
        };
        if may_hold {
            view.or_undecided(compare(view, file, &mut found));
        }
    }
    found
}

fn compare(
    view: &ChangeView<'_>,
    file: &ChangedFile<'_>,
    found: &mut Vec<Loosening>,
) -> Result<()> {
    let Some(old) = load(view, file, Side::Old)? else {
        return Ok(());
    };
    let had = switches(&old);
    if had.is_empty() {
        return Ok(());
    }
    let Some(new) = file
        .after()?
        .filter(|new| new.language().map(|now| now.id) == old.language().map(|was| was.id))
    else {
        return Ok(());
    };
    let has = switches(&new);
    for Switch { name, level, rank } in &had {
        if has
            .iter()
            .any(|kept| kept.name == *name && kept.rank >= *rank)
        {
            continue;
        }
        let may_be_replaced = if LINT_LEVELS.contains(level) {
            let is_heir = |kept: &Switch<'_>| {
                kept.rank >= *rank
                    && is_respelling(name, kept.name)
                    && had.iter().all(|known| known.name != kept.name)
            };
            has.iter().any(is_heir) || arrives_elsewhere(view, file, name)?
        } else {
            BY_HAND
                .iter()
                .any(|sign| old.text.matches(sign).count() != new.text.matches(sign).count())
        };
        found.push(Loosening {
            path: file.path.clone(),
            line: None,
            blocks: *rank > 0 && !may_be_replaced,
            message: format!("`{level} {name}` was removed or lowered"),
        });
    }
    Ok(())
}

/// Whether a manifest, a CI file or another crate root names a lint more often than it did.
fn arrives_elsewhere(view: &ChangeView<'_>, from: &ChangedFile<'_>, lint: &str) -> Result<bool> {
    let may_set_lints = |path: &str| {
        [".toml", ".yml", ".yaml", "lib.rs", "main.rs"]
            .iter()
            .any(|ending| path.ends_with(ending))
    };
    for file in view.files() {
        if file.index != from.index && !file.excluded && may_set_lints(&file.path) {
            let count = |side| {
                file.document(side)
                    .map(|side| side.map_or(0, |side| mentions(&side, lint)))
            };
            if count(Side::New)? > count(Side::Old)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn mentions(document: &Document, lint: &str) -> usize {
    if document.language().is_some() {
        switches(document)
            .iter()
            .filter(|switch| switch.name == lint)
            .count()
    } else {
        document.text.matches(lint).count()
    }
}

fn switches(document: &Document) -> Vec<Switch<'_>> {
    let text = document.text.as_str();
    match document.language() {
        Some(language) if language.id == "rust" => lints(text, Lexer::new(text, 0, &RUST.lexis)),
        Some(language) if language.id == "shell" => (0..)
            .zip(["pipefail", "errexit"])
            .filter(|(_, name)| {
                text.split(['\n', ';'])
                    .any(|command| sets(command, '-', name))
            })
            .map(|(rank, name)| Switch {
                name,
                level: "set -o",
                rank,
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The lints in the inner attributes that open a file, without the name of their tool.
fn lints<'a>(text: &'a str, lexer: Lexer<'_>) -> Vec<Switch<'a>> {
    let (mut found, mut depth, mut listing) = (Vec::new(), 0_usize, None);
    for (lexeme, span) in lexer {
        let (lead, name) = (before(text, span.start), slice(text, span.clone()));
        match lexeme {
            Lexeme::Open if depth > 0 || lead.ends_with('!') => {
                depth += 1;
                listing = (0..)
                    .zip(LINT_LEVELS)
                    .find(|(_, level)| *level == trailing_word(lead.trim_end()));
            }
            Lexeme::Open | Lexeme::Word if depth == 0 => break,
            Lexeme::Close => (depth, listing) = (depth.saturating_sub(1), None),
            Lexeme::Word if name != "reason" && !after(text, span.end).starts_with("::") => {
                found.extend(listing.map(|(rank, level)| Switch { name, level, rank }));
            }
            _ => {}
        }
    }
    found.truncate(MOST_SWITCHES);
    found
}
