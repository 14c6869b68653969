//! Scans a change that is held in memory, for tests and the fuzzer.

use anyhow::{Context, Result};

use crate::policy::Policy;
use crate::report::GateOutcome;
use crate::scan::engine;
use crate::scan::source::ChangeView;
use crate::scan::source::{File, Side, Source};

/// A path with its old and its new content.
pub type Edit<T> = (String, Option<T>, Option<T>);

struct Memory<'a, T>(&'a [Edit<T>]);

fn content<T: AsRef<[u8]>>((_, old, new): &Edit<T>, side: Side) -> Option<Vec<u8>> {
    if side == Side::Old { old } else { new }
        .as_ref()
        .map(|content| content.as_ref().to_vec())
}

impl<T: AsRef<[u8]> + Sync> Source for Memory<'_, T> {
    fn size(&self, file: usize, side: Side) -> Result<u64> {
        Ok(self.read(file, side)?.len() as u64)
    }

    fn read(&self, file: usize, side: Side) -> Result<Vec<u8>> {
        self.0
            .get(file)
            .and_then(|edit| content(edit, side))
            .context("no such side")
    }

    fn read_base(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self
            .0
            .iter()
            .find(|(known, ..)| known == path)
            .and_then(|edit| content(edit, Side::Old)))
    }

    fn has_folder(&self, side: Side, folder: &str) -> Result<bool> {
        Ok(self
            .0
            .iter()
            .any(|edit| edit.0.starts_with(folder) && content(edit, side).is_some()))
    }
}

/// The scan of some edits under the default policy.
pub fn scan<T: AsRef<[u8]> + Sync>(edits: &[Edit<T>], prefilter: bool) -> GateOutcome {
    let listed = |(path, old, new): &Edit<T>| File {
        path: path.as_str().into(),
        has_old: old.is_some(),
        has_new: new.is_some(),
    };
    let files: Vec<File> = edits.iter().map(listed).collect();

    engine::run(
        &ChangeView::new(&files, &Memory(edits), &Policy::default(), prefilter),
        &|| (),
    )
}
