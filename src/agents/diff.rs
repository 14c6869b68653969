//! A file's change as a prompt shows it: numbered lines, and a plain word about whatever is not shown.

use std::borrow::Cow;

use anyhow::{Context, Result};

use super::lock_diff;
use crate::error::fault;
use crate::git::history::lines::{Line, hunks};
use crate::git::{Entry, FileChange, Mode, Repo, RepoPath};
use crate::scan::catalog::{language_of, source_text};
use crate::text::{printable, printable_block};

/// A file of up to this many lines is shown whole.
const WHOLE_FILE_LINES: u32 = 300;
const CONTEXT_LINES: u32 = 25;
/// In bytes. A lock file with a longer diff is shown as a list of packages.
const LONGEST_LOCK_DIFF: usize = 6000;
const MAX_DIFF_BYTES: usize = 4 << 20;

/// Explains the margin; it goes once into any prompt that shows diffs.
pub const DIFF_NOTE: &str = "In a diff, each line starts with its number in the new file, then `+` if it was \
    added. A removed line has its number in the old file, then `-`.";

/// The file's change, with a heading. Only a lock file is shortened: a diff over the limit is an error.
pub fn render(repo: &Repo, file: &FileChange) -> Result<String> {
    let read = |entry: &Option<Entry>| {
        entry
            .as_ref()
            .map_or(Ok(Vec::new()), |entry| repo.content(entry))
    };
    let shown = render_bytes(file, &read(&file.old)?, &read(&file.new)?)?;
    if shown.len() > MAX_DIFF_BYTES {
        return Err(fault(
            format!(
                "the diff of {} has {} bytes; a review takes at most {MAX_DIFF_BYTES} a file",
                file.path,
                shown.len()
            ),
            "list the file under `exempt` in [review], or have a person waive its `missing-verdict` finding",
        ));
    }
    Ok(shown)
}

/// The changed lines with a little context, for a file whose whole diff is shown elsewhere.
pub fn render_briefly(repo: &Repo, file: &FileChange) -> Result<String> {
    let [old, new] = texts(repo, file)?;
    let mut shown = String::new();
    for line in hunks(&old, &new, 3)?.iter().flatten() {
        if let Line::Text { sign, number, text } = line {
            shown.push_str(&format!("{number:>5} {sign} {}\n", text.trim_end()));
        }
    }
    Ok(printable_block(&shown).into_owned())
}

/// The old text and the new. A side that is absent or binary is empty.
pub fn texts(repo: &Repo, file: &FileChange) -> Result<[String; 2]> {
    let mut texts = [String::new(), String::new()];
    for (text, entry) in texts.iter_mut().zip([&file.old, &file.new]) {
        if let Some(entry) = entry {
            *text = as_text(&file.path, &repo.content(entry)?)
                .unwrap_or_default()
                .into_owned();
        }
    }
    Ok(texts)
}

/// The bytes as text, or `None` for binary data. Source code is text whatever noise it is padded with.
pub fn as_text<'a>(path: &RepoPath, bytes: &'a [u8]) -> Option<Cow<'a, str>> {
    let path = path.to_str_lossy();
    let text = source_text(&path, bytes);
    if text.starts_with("#!") || language_of(&path).is_some() {
        return Some(text);
    }
    let is_noise = |c: &char| c.is_control() && !c.is_whitespace() && *c != '\0';
    let is_binary = text.contains('\0')
        && text.chars().filter(is_noise).count() * 20 > text.chars().filter(|c| *c != '\0').count();
    (!is_binary).then_some(text)
}

fn render_bytes(file: &FileChange, old: &[u8], new: &[u8]) -> Result<String> {
    let mut shown = format!(
        "{}: {}\n",
        printable(&file.path.to_string()),
        what_happened(file)
    );
    let (old_text, new_text) = (as_text(&file.path, old), as_text(&file.path, new));
    for (side, text, bytes) in [("old", &old_text, old), ("new", &new_text, new)] {
        if text.is_none() {
            shown.push_str(&format!(
                "The {side} content is binary data of {} bytes, and is not shown.\n",
                bytes.len()
            ));
        }
    }
    if old != new && old_text.is_some() && old_text == new_text {
        shown.push_str("The text is the same; its encoding or byte order mark changed.\n");
    }
    let (old_text, new_text) = (old_text.unwrap_or_default(), new_text.unwrap_or_default());
    let mut lines = lines(&old_text, &new_text)
        .with_context(|| format!("cannot compare the two sides of {}", file.path))?;
    if lines.len() > LONGEST_LOCK_DIFF
        && let Some(packages) = lock_diff::packages(&file.path.to_str_lossy(), &old_text, &new_text)
    {
        lines = printable_block(&packages).into_owned();
    }
    shown.push_str(&lines);
    Ok(shown)
}

fn what_happened(file: &FileChange) -> String {
    let kind = |entry: &Entry| match entry.mode {
        Mode::File => "file",
        Mode::Executable => "executable file",
        Mode::Symlink => "symbolic link",
        Mode::Submodule => "submodule",
    };
    match (&file.old, &file.new) {
        (Some(old), Some(new)) if old.mode != new.mode => {
            format!(
                "{} ({}) became {} ({})",
                kind(old),
                old.mode.as_str(),
                kind(new),
                new.mode.as_str()
            )
        }
        (Some(_), Some(new)) => format!("changed {}", kind(new)),
        (None, Some(new)) => format!("new {}", kind(new)),
        (Some(old), None) => format!("deleted {}", kind(old)),
        (None, None) => "absent".to_owned(),
    }
}

fn lines(old: &str, new: &str) -> Result<String> {
    let is_short = new.lines().count() <= WHOLE_FILE_LINES as usize;
    // Where every line ends in CRLF on both sides, showing that would only be noise.
    let all_crlf = [old, new]
        .iter()
        .all(|text| text.matches('\n').count() == text.matches("\r\n").count());
    let line_end = if all_crlf { "\r\n" } else { "\n" };
    let show = |line: &Line| match line {
        Line::Unterminated => "      \\ no line break at the end of the file\n".to_owned(),
        Line::Text { sign, number, text } => {
            let text = text
                .strip_suffix(line_end)
                .unwrap_or(text)
                .replace('\r', "\\r");
            format!("{number:>5} {sign}{}\n", printable_block(&text))
        }
    };
    let hunks = hunks(
        old,
        new,
        if is_short {
            WHOLE_FILE_LINES
        } else {
            CONTEXT_LINES
        },
    )?;
    Ok(hunks
        .iter()
        .flat_map(|hunk| std::iter::once("@@\n".to_owned()).chain(hunk.iter().map(show)))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::ObjectId;

    fn shown(old: &[u8], new: &[u8]) -> String {
        shown_as("a.py", old, new)
    }

    fn shown_as(path: &str, old: &[u8], new: &[u8]) -> String {
        let entry = Some(Entry {
            mode: Mode::File,
            id: ObjectId::parse("1".repeat(40)).unwrap(),
        });
        render_bytes(
            &FileChange {
                path: path.into(),
                old: entry.clone(),
                new: entry,
            },
            old,
            new,
        )
        .unwrap()
    }

    #[test]
    fn lines_carry_their_numbers() {
        assert_eq!(
            shown(b"a\nb\n", b"a\nc\n"),
            "a.py: changed file\n@@\n    1  a\n    2 -b\n    2 +c\n"
        );
    }

    #[test]
    fn no_noise_hides_code_and_binary_data_is_named() {
        let padded = b"#!/bin/sh\nrun(secret)\n# \0\x01\x01\x01\x01\n";
        assert!(shown(b"", &padded[10..]).contains("+run(secret)"));
        assert!(as_text(&"run".into(), padded).is_some());
        assert!(as_text(&"notes".into(), b"\0\0\0\0\0\0\0\0\0\nwords\n").is_some());
        assert!(
            shown_as("a.png", b"", b"\x89PNG\0\x01\x02\x03\x1a").contains("binary data of 9 bytes")
        );
    }

    #[test]
    fn a_change_that_the_eye_would_miss_is_spelled_out() {
        assert!(shown(b"a\n", b"a\r\n").contains("+a\\r\n"));
        assert!(shown(b"a\n", b"\xEF\xBB\xBFa\n").contains("byte order mark"));
        assert!(!shown(b"a\n", "a\u{202e}\n".as_bytes()).contains('\u{202e}'));
    }
}
