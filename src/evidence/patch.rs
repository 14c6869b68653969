//! Names a change by its hunks alone, so that it is known again on a base whose original no clone has kept.

use anyhow::Result;

use crate::git::Mode;
use crate::git::history::lines::{Line, hunks};
use crate::text::hash_parts;

const CONTEXT_LINES: u32 = 3;
/// Each hunk is looked for in the whole file, so their product is bounded.
const MAX_BYTES_SEARCHED: usize = 64 << 20;

/// A hash of both modes, and of every changed line with its context. There is none for content that is not text, nor
/// where a hunk would fit in two places, since the hash would not say which.
pub fn digest(old: (Mode, &[u8]), new: (Mode, &[u8])) -> Result<Option<String>> {
    let (Some(old_text), Some(new_text)) = (text(old), text(new)) else {
        return Ok(None);
    };
    let hunks = hunks(old_text, new_text, CONTEXT_LINES)?;
    if hunks.is_empty() || hunks.len().saturating_mul(old_text.len()) > MAX_BYTES_SEARCHED {
        return Ok(None);
    }
    let mut parts = vec![old.0.as_str().to_owned(), new.0.as_str().to_owned()];
    for hunk in &hunks {
        let (before, after) = (side(hunk, '+'), side(hunk, '-'));
        if old_text.find(&before) != old_text.rfind(&before) {
            return Ok(None);
        }
        parts.extend([before, after]);
    }
    Ok(Some(hash_parts(parts)))
}

fn text((mode, bytes): (Mode, &[u8])) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|_| mode.is_file())
}

fn side(hunk: &[Line], left_out: char) -> String {
    let kept = hunk.iter().filter_map(|line| match line {
        Line::Text { sign, text, .. } if *sign != left_out => Some(text.as_str()),
        Line::Text { .. } | Line::Unterminated => None,
    });
    kept.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "a\nb\nc\nold\nd\ne\nf\n";
    const NEW: &str = "a\nb\nc\nnew\nd\ne\nf\n";

    fn of(old: &str, new: &str) -> Option<String> {
        digest((Mode::File, old.as_bytes()), (Mode::File, new.as_bytes())).unwrap()
    }

    #[test]
    fn only_the_same_hunks_in_the_same_surroundings_are_alike() {
        let reviewed = of(OLD, NEW);
        assert!(reviewed.is_some());
        assert_eq!(of(&format!("top\n{OLD}"), &format!("top\n{NEW}")), reviewed);
        assert_ne!(of(&format!("top\n{OLD}"), NEW), reviewed);
        assert_ne!(of(OLD, &NEW.replace("new", "new ")), reviewed);
        assert_ne!(of(OLD, NEW.trim_end()), reviewed);
        assert_ne!(of(&OLD.replace('b', "x"), &NEW.replace('b', "x")), reviewed);
        let made_executable = digest(
            (Mode::File, OLD.as_bytes()),
            (Mode::Executable, NEW.as_bytes()),
        );
        assert_ne!(made_executable.unwrap(), reviewed);
    }

    #[test]
    fn a_hunk_that_fits_in_two_places_has_no_name() {
        assert_eq!(of(&OLD.repeat(2), &format!("{OLD}{NEW}")), None);
    }
}
