//! Tests of the whole scan on changes held in memory.

mod fixtures;
mod properties;

use crate::report::Finding;
use crate::scan::memory::{self, scan as outcome};

type Edit = memory::Edit<String>;

/// The findings under the default policy, which must be the same with and without the prefilter.
fn findings(edits: &[Edit]) -> Vec<Finding> {
    let (filtered, unfiltered) = (outcome(edits, true), outcome(edits, false));
    assert_eq!(filtered.errors, []);
    assert_eq!(
        filtered.findings, unfiltered.findings,
        "the prefilter changed the answer"
    );
    filtered.findings
}

fn added(path: &str, text: &str) -> Vec<Finding> {
    findings(&[(path.to_owned(), None, Some(text.to_owned()))])
}
