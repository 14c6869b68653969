//! The files of a change, read and parsed only on demand.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::changed_file::{ChangedFile, Shared};
use super::document::ReadOptions;
use super::files::{File, Source};
use super::notes::Notes;
use crate::error::Problem;
use crate::policy::Policy;
use crate::report::Skipped;

pub(crate) struct ChangeView<'a> {
    pub(crate) policy: &'a Policy,
    pub(crate) source: &'a dyn Source,
    /// Whether text may decide what need not be parsed.
    pub(crate) prefilter: bool,
    files: Vec<ChangedFile<'a>>,
    notes: Arc<Notes>,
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
            allowed_codes: policy.scan.allow.clone(),
            prefilter,
        });
        let shared = Arc::new(Shared {
            files,
            source,
            policy,
            options,
        });
        let notes = Arc::new(Notes::default());
        let changed = files.iter().enumerate();
        let changed = changed.map(|(index, file)| ChangedFile::new(index, file, &shared, &notes));
        Self {
            policy,
            source,
            prefilter,
            files: changed.collect(),
            notes,
        }
    }

    /// Every changed file, excluded ones too.
    pub(crate) fn files(&self) -> &[ChangedFile<'a>] {
        &self.files
    }

    /// Lists a file as not read, for a reason that leaves the answer sure.
    pub(crate) fn skip(&self, file: &ChangedFile<'_>, reason: impl Into<String>) {
        self.notes.skip(Skipped::new(file.repo_path, reason));
    }

    /// The value, or else `None` and an error for the report: the scan goes on, and exits 2.
    pub(crate) fn or_undecided<T>(&self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.notes.undecided(error)).ok()
    }

    /// What was skipped and what could not be decided.
    pub(crate) fn take_notes(&self) -> (Vec<Skipped>, Vec<Problem>) {
        self.notes.take()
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
