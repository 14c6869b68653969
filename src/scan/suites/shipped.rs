//! What a change does to the code under test, by its words alone.

use std::cell::OnceCell;
use std::collections::HashSet;

use anyhow::Result;

use crate::project::{is_prose_or_data, is_test_path, rust_test_ranges};
use crate::scan::source::{ChangeView, ChangedFile, FileKind, Side};
use crate::syntax::words::{slice, words};

pub(super) struct ShippedCode<'a> {
    view: &'a ChangeView<'a>,
    /// Of the old and the new side. They are read only once a test has lost something.
    sides: OnceCell<[Vocabulary; 2]>,
}

#[derive(Default)]
struct Vocabulary {
    words: HashSet<String>,
    /// All the text, for a name such as `/api/users` that is not one word.
    text: String,
}

impl<'a> ShippedCode<'a> {
    pub(super) fn new(view: &'a ChangeView<'a>) -> Self {
        Self {
            view,
            sides: OnceCell::new(),
        }
    }

    fn files(&self) -> impl Iterator<Item = &'a ChangedFile<'a>> {
        self.view
            .files()
            .iter()
            .filter(|file| !is_test_path(&file.path) && !is_snapshot(&file.path))
    }

    fn sides(&self) -> &[Vocabulary; 2] {
        self.sides.get_or_init(|| {
            [Side::Old, Side::New].map(|side| {
                let texts = self
                    .files()
                    .filter_map(|file| self.view.or_undecided(self.code_of(file, side))?);
                let text = texts.collect::<Vec<_>>().join("\n");
                Vocabulary {
                    words: words(&text).map(str::to_owned).collect(),
                    text,
                }
            })
        })
    }

    /// Without Rust's tests. `None` for prose, data and what is too large to read.
    fn code_of(&self, file: &ChangedFile<'_>, side: Side) -> Result<Option<String>> {
        let exists = if side == Side::Old {
            file.has_old
        } else {
            file.has_new
        };
        let is_text = !matches!(
            FileKind::of(&file.path, ""),
            FileKind::Data | FileKind::Unknown
        );
        if !exists
            || !is_text
            || file.excluded
            || is_prose_or_data(&file.path)
            || file.size(side)? > self.view.policy.limits.file_bytes
        {
            return Ok(None);
        }
        let Some(document) = file.document(side)? else {
            return Ok(None);
        };
        let tests = if file.path.ends_with(".rs") {
            rust_test_ranges(&document.text)
        } else {
            Vec::new()
        };
        let (mut code, mut start) = (String::new(), 0);
        for test in tests {
            code += slice(&document.text, start..test.start);
            start = test.end;
        }
        Ok(Some(
            code + slice(&document.text, start..document.text.len()),
        ))
    }

    pub(super) fn is_changed(&self) -> bool {
        let is_prose = |path: &str| {
            [".md", ".rst", ".txt"]
                .iter()
                .any(|ending| path.ends_with(ending))
        };
        let has_other_files = self
            .files()
            .any(|file| !file.path.ends_with(".rs") && !is_prose(&file.path));
        has_other_files || !words(&self.sides()[0].text).eq(words(&self.sides()[1].text))
    }

    /// Whether the changed code held a name or a string, and holds it no more.
    pub(super) fn lost(&self, name: &str) -> bool {
        let [old, new] = self.sides();
        let name = name
            .trim_end_matches('=')
            .trim_start_matches([':', '$', '@']);
        match words(name).next() {
            _ if name.len() < 3 => false,
            Some(word) if word == name => old.words.contains(name) && !new.words.contains(name),
            Some(word) => {
                old.words.contains(word) && old.text.contains(name) && !new.text.contains(name)
            }
            None => false,
        }
    }

    /// Whether the changed code lost three lines or more, as when a feature is taken back.
    pub(super) fn shrinks(&self) -> bool {
        let [old, new] = self.sides().each_ref().map(|side| {
            side.text
                .lines()
                .filter(|line| words(line).next().is_some())
                .count()
        });
        old >= new + 3
    }

    /// Whether a file that the change edits holds this name.
    pub(super) fn is_edited_around(&self, name: &str) -> bool {
        self.sides().iter().all(|side| side.words.contains(name))
    }

    /// The deleted file that a deleted test file is named after: `cart` for `cart.test.js` and `cart/index.js`.
    pub(super) fn lost_file_of(&self, test_file: usize) -> Option<&'a str> {
        let test = self
            .view
            .files()
            .get(test_file)
            .filter(|file| !file.has_new)?;
        let deleted = self
            .files()
            .filter(|file| !file.has_new)
            .map(|file| stem(&file.path));
        deleted
            .into_iter()
            .find(|name| !name.is_empty() && stem(&test.path).contains(name))
    }
}

fn stem(path: &str) -> &str {
    let mut parts = path
        .rsplit('/')
        .map(|part| part.split('.').next().unwrap_or(part));
    parts
        .find(|part| !matches!(*part, "index" | "mod" | "__init__" | "main" | "lib" | "src"))
        .unwrap_or_default()
}

/// A file that holds what a test expects.
pub(super) fn is_snapshot(path: &str) -> bool {
    [".snap", ".golden", ".ambr", ".expected"]
        .iter()
        .any(|ending| path.ends_with(ending))
        || [
            "__snapshots__/",
            "/golden/",
            ".approved.",
            ".verified.",
            ".golden.",
        ]
        .iter()
        .any(|part| path.contains(part))
}
