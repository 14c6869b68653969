//! What a report must say beside its findings: the files that were not read, and what could not be decided.

use std::sync::{Mutex, PoisonError};

use crate::error::Problem;
use crate::report::Skipped;

#[derive(Default)]
pub(crate) struct Notes {
    skipped: Mutex<Vec<Skipped>>,
    problems: Mutex<Vec<Problem>>,
}

impl Notes {
    pub(crate) fn skip(&self, skipped: Skipped) {
        tracing::debug!("{}: {}", skipped.path, skipped.reason);
        let mut all = self.skipped.lock().unwrap_or_else(PoisonError::into_inner);
        all.push(skipped);
    }

    pub(super) fn undecided(&self, error: &anyhow::Error) {
        let mut all = self.problems.lock().unwrap_or_else(PoisonError::into_inner);
        all.push(Problem::from(error));
    }

    /// In a fixed order and without repeats.
    pub(super) fn take(&self) -> (Vec<Skipped>, Vec<Problem>) {
        let mut skipped = take(&self.skipped);
        skipped.sort_by(|a, b| (&a.path, &a.reason).cmp(&(&b.path, &b.reason)));
        skipped.dedup();
        let mut problems = take(&self.problems);
        problems.sort_by(|a, b| a.message.cmp(&b.message));
        problems.dedup();
        (skipped, problems)
    }
}

fn take<T>(list: &Mutex<Vec<T>>) -> Vec<T> {
    std::mem::take(&mut list.lock().unwrap_or_else(PoisonError::into_inner))
}
