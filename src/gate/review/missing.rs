//! Says why a file has no verdict, and how it gets one.

use anyhow::Result;

use super::verdict_index::{MISSING, VerdictIndex, missing_fingerprint};
use crate::evidence::{self, Subject};
use crate::git::FileChange;
use crate::report::{Finding, Gate};
use crate::review::Verdict;

pub fn findings(
    subject: &Subject,
    index: &VerdictIndex,
    missing: &[FileChange],
) -> Result<Vec<Finding>> {
    let unreviewed = without_any_on_disk(subject, missing)?;
    let finding = |file: &FileChange| {
        let (message, help) = match unreviewed.binary_search_by(|other| other.path.cmp(&file.path))
        {
            Ok(_) => (cause(index, file), how_to_review(subject)),
            Err(_) => (
                "this file's verdict is in the work tree, but not in the change".to_owned(),
                how_to_include(subject).to_owned(),
            ),
        };
        let finding = Finding {
            fingerprint: missing_fingerprint(file),
            ..Finding::error(Gate::Review, MISSING, &[], message, help)
        };
        finding.in_file(&file.path)
    };
    Ok(missing.iter().map(finding).collect())
}

/// The files that the verdicts which were left out of the change would not cover either.
fn without_any_on_disk(subject: &Subject, missing: &[FileChange]) -> Result<Vec<FileChange>> {
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let is_left_out = |path: &_| Ok(subject.change.target_entry(subject.repo, path)?.is_none());
    let left_out = evidence::on_disk::<Verdict>(subject.repo, is_left_out)?;
    let verdicts = left_out
        .iter()
        .filter_map(|(path, envelope)| subject.accept(path, envelope));
    let mut index = VerdictIndex::of(subject);
    index.add_own(verdicts.collect(), missing)?;
    index.uncovered_by_known(missing.to_vec())
}

fn cause(index: &VerdictIndex, file: &FileChange) -> String {
    match index.refusal(file) {
        Some(refusal) => refusal,
        None if index.has_own_verdict_for(&file.path) => {
            "this file's change is not the one that was reviewed".to_owned()
        }
        None => "no review has approved this change".to_owned(),
    }
}

fn how_to_include(subject: &Subject) -> &'static str {
    if subject.change.is_committed() {
        "commit it: `git add .crucible && git commit -m 'Add the verdict'`"
    } else {
        "run `crucible-gate review attach`; if you name paths to `git commit`, name `.crucible` too"
    }
}

fn how_to_review(subject: &Subject) -> String {
    let flags = &subject.change.scope.flags;
    let mut help = format!("run `crucible-gate review run {flags} --agent NAME`");
    if !subject.policy.review.require_run {
        help.push_str(&format!(
            ", or take the turns with `crucible-gate review next {flags}`"
        ));
    }
    if subject.change.is_committed() {
        help.push_str(", then commit the verdict");
    }
    help + "; `crucible-gate review attach` restores a lost one"
}
