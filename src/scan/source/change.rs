//! The files of a change, read and parsed only on demand.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::document::{Document, ReadOptions};
use crate::error::Problem;
use crate::git::RepoPath;
use crate::policy::Policy;
use crate::report::Skipped;
use crate::syntax::language;
use crate::syntax::parse::over_limit;
use crate::text::decode;
use std::borrow::Cow;

/// A change of up to this many files keeps its small documents, so that rules share their trees.
const KEPT_FILES: usize = 64;
const KEPT_BYTES: usize = 128 << 10;

/// A changed regular file. Links and submodules count as absent. With `--all`, no file has an old side.
pub struct File {
    pub path: RepoPath,
    pub has_old: bool,
    pub has_new: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

/// Reads the files by their position in the list. Called only for a side that exists.
pub trait Source: Sync {
    fn size(&self, file: usize, side: Side) -> Result<u64>;
    fn read(&self, file: usize, side: Side) -> Result<Vec<u8>>;

    /// Any file of the base, changed or not. A source that holds only the changed files knows of none.
    fn read_base(&self, _path: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Whether a side holds any file below `folder`.
    fn has_folder(&self, _side: Side, _folder: &str) -> Result<bool> {
        Ok(true)
    }
}

pub(crate) struct ChangeView<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) source: &'a dyn Source,
    /// Whether text may decide what need not be parsed.
    pub(crate) prefilter: bool,
    files: Vec<ChangedFile<'a>>,
    notes: Mutex<(Vec<Skipped>, Vec<Problem>)>,
}

pub(crate) struct ChangedFile<'a> {
    pub(crate) index: usize,
    /// With `/` between its parts; bytes that are not UTF-8 are replaced.
    pub(crate) path: String,
    pub(crate) repo_path: &'a RepoPath,
    pub(crate) has_old: bool,
    pub(crate) has_new: bool,
    /// Whether the policy's `exclude` names it. The engine drops findings there.
    pub(crate) excluded: bool,
    source: &'a dyn Source,
    options: Arc<ReadOptions>,
    kept: Option<[OnceLock<Arc<Document>>; 2]>,
    compared: AtomicBool,
}

impl<'a> ChangeView<'a> {
    pub(crate) fn new(
        files: &'a [File],
        source: &'a dyn Source,
        policy: &'a Policy,
        prefilter: bool,
    ) -> Self {
        let options = Arc::new(ReadOptions {
            limits: policy.limits,
            directives: policy.scan.directives.clone(),
            prefilter,
        });
        let changed = |(index, file): (usize, &'a File)| ChangedFile {
            index,
            path: file.path.to_str_lossy().into_owned(),
            repo_path: &file.path,
            has_old: file.has_old,
            has_new: file.has_new,
            excluded: policy.exclude.matches(&file.path),
            source,
            options: Arc::clone(&options),
            kept: (files.len() <= KEPT_FILES).then(Default::default),
            compared: AtomicBool::new(false),
        };
        Self {
            policy,
            source,
            prefilter,
            files: files.iter().enumerate().map(changed).collect(),
            notes: Mutex::default(),
        }
    }

    /// Every changed file, excluded ones too.
    pub(crate) fn files(&self) -> &[ChangedFile<'a>] {
        &self.files
    }

    /// Lists a file as not read, for a reason that leaves the answer sure.
    pub(crate) fn skip(&self, file: &ChangedFile<'_>, reason: impl Into<String>) {
        self.notes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .0
            .push(Skipped::new(file.repo_path, reason));
    }

    /// The value, or else `None` and an error for the report: the scan goes on, and exits 2.
    pub(crate) fn or_undecided<T>(&self, result: Result<T>) -> Option<T> {
        let note = |error: &anyhow::Error| {
            self.notes
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .1
                .push(Problem::from(error))
        };
        result.inspect_err(note).ok()
    }

    /// What was skipped and what could not be decided, in a fixed order and without repeats.
    pub(crate) fn take_notes(&self) -> (Vec<Skipped>, Vec<Problem>) {
        let (mut skipped, mut problems) =
            std::mem::take(&mut *self.notes.lock().unwrap_or_else(PoisonError::into_inner));
        skipped.sort_by(|a, b| (&a.path, &a.reason).cmp(&(&b.path, &b.reason)));
        skipped.dedup();
        problems.sort_by(|a, b| a.message.cmp(&b.message));
        problems.dedup();
        (skipped, problems)
    }
}

/// A file's text as its language reads it. A shell and PHP know no UTF-16, and run the code after such a mark.
pub fn source_text<'a>(path: &str, bytes: &'a [u8]) -> Cow<'a, str> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] | [0xFE, 0xFF, rest @ ..]
            if language::by_path(path)
                .is_some_and(|language| matches!(language.id, "shell" | "php")) =>
        {
            String::from_utf8_lossy(rest).replace('\0', "").into()
        }
        _ => decode(bytes),
    }
}

/// Maps work that parses, on all cores. A single item does not start the threads.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync + Send,
) -> Vec<R> {
    if items.len() < 2 {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_max_len(1).map(work).collect()
    }
}

impl ChangedFile<'_> {
    /// The file before the change. An error names the file and the way out.
    pub(crate) fn before(&self) -> Result<Option<Arc<Document>>> {
        self.document(Side::Old)
    }

    /// The file after the change.
    pub(crate) fn after(&self) -> Result<Option<Arc<Document>>> {
        self.compared.store(true, Ordering::Relaxed);
        self.document(Side::New)
    }

    /// Whether a rule that compares whole changes asked for it.
    pub(crate) fn was_compared(&self) -> bool {
        self.compared.load(Ordering::Relaxed)
    }

    pub(crate) fn size(&self, side: Side) -> Result<u64> {
        self.source
            .size(self.index, side)
            .with_context(|| format!("cannot read {}", self.repo_path))
    }

    pub(crate) fn bytes(&self, side: Side) -> Result<Vec<u8>> {
        self.source
            .read(self.index, side)
            .with_context(|| format!("cannot read {}", self.repo_path))
    }

    pub(crate) fn document(&self, side: Side) -> Result<Option<Arc<Document>>> {
        let (exists, slot) = match side {
            Side::Old => (self.has_old, self.kept.as_ref().map(|[old, _]| old)),
            Side::New => (self.has_new, self.kept.as_ref().map(|[_, new]| new)),
        };
        if let Some(kept) = slot.and_then(OnceLock::get) {
            return Ok(Some(Arc::clone(kept)));
        }
        if !exists {
            return Ok(None);
        }
        let (size, limit) = (self.size(side)?, self.options.limits.file_bytes);
        if size > limit {
            return Err(over_limit(
                &self.path,
                &format!("has {size} bytes"),
                "file_bytes",
                limit,
            ));
        }
        let document = Arc::new(Document::new(
            &self.path,
            &source_text(&self.path, &self.bytes(side)?),
            Arc::clone(&self.options),
        ));
        Ok(Some(
            match slot.filter(|_| document.text.len() <= KEPT_BYTES) {
                Some(slot) => Arc::clone(slot.get_or_init(|| document)),
                None => document,
            },
        ))
    }
}
