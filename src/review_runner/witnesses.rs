//! Runs the tests that reviewers wrote. They run in a place, and never reach the user's tree.

use std::time::Duration;

use anyhow::Result;

use super::state::Review;
use crate::gate::review::FindingStore;
use crate::git::{RepoPath, Snapshot};
use crate::review::rounds::Round;
use crate::review::{OpenFinding, Witness, WitnessResult, WitnessRun};
use crate::running::test_files::belongs_to_tests;
use crate::running::{FileOutcome, run_test_file};

const MAX_BYTES: usize = 32 << 10;
/// Where `[tests]` has no `timeout`. It leaves room for a build.
const DEFAULT_TIMEOUT_SECONDS: u32 = 300;

pub fn run(review: &mut Review, position: usize) -> Result<()> {
    run_new_ones(review, position)?;
    run_again_after_an_edit(review, position)?;
    review.reread_findings()
}

/// On the base and on the change, so that the judge sees both.
fn run_new_ones(review: &mut Review, position: usize) -> Result<()> {
    let Some(mut round) = review.pass(position).round().cloned() else {
        return Ok(());
    };
    let change = &review.subject.change;
    let mut fingerprints = Vec::new();
    for finding in round
        .findings_mut()
        .filter(|finding| finding.has_witness_to_run())
    {
        if let Some(witness) = &mut finding.witness {
            (review.progress)(&format!(
                "running the witness of {} on the base and on the change",
                finding.id
            ))?;
            witness.on_base = Some(run_on(review, &change.base, witness)?);
            witness.on_change = Some(run_on(review, &change.target, witness)?);
            fingerprints.push(finding.fingerprint.clone());
        }
    }
    // The judge's own findings and QA's were stored as open before their witnesses ran.
    for open in &review.facts.open {
        let fingerprint = &open.finding.fingerprint;
        if fingerprints.contains(fingerprint)
            && let Some(finding) = round
                .confirmed()
                .find(|finding| finding.fingerprint == *fingerprint)
        {
            let with_results = OpenFinding {
                finding: finding.clone(),
                ..open.clone()
            };
            FindingStore::confirmed(review.subject.repo).save(&with_results)?;
        }
    }
    let pass = &mut review.session.passes[position];
    pass.rounds.pop();
    pass.rounds.push(round);
    pass.follow_witnesses(&fingerprints, &review.facts);
    Ok(())
}

/// A witness that does not pass opens its finding again, on the new content.
fn run_again_after_an_edit(review: &mut Review, position: usize) -> Result<()> {
    let mut followed = review.pass(position).witnessed.clone();
    for known in followed
        .iter_mut()
        .filter(|known| known.is_due(&review.facts))
    {
        known.ran_on.clone_from(&review.facts.content);
        let Some(witness) = &mut known.finding.witness else {
            continue;
        };
        (review.progress)(&format!(
            "running the witness of this finding again: {}",
            known.finding.title
        ))?;
        let ran = run_on(review, &review.subject.change.target, witness)?;
        witness.after_fix = Some(ran.clone());
        let pass = &mut review.session.passes[position];
        for finding in pass.rounds.iter_mut().flat_map(Round::findings_mut) {
            if finding.fingerprint == known.finding.fingerprint
                && let Some(witness) = &mut finding.witness
            {
                witness.after_fix = Some(ran.clone());
            }
        }
        if ran.result != WitnessResult::Passed {
            let mut holds: Vec<_> = pass
                .files
                .iter()
                .map(|file| (file.path.clone(), file.new.clone()))
                .collect();
            holds.dedup();
            holds.sort_by_key(|(path, _)| path.to_string() != known.finding.path);
            FindingStore::confirmed(review.subject.repo).save(&OpenFinding {
                finding: known.finding.clone(),
                reason: known.reason.clone(),
                holds,
                blocks: Vec::new(),
            })?;
        }
    }
    review.session.passes[position].witnessed = followed;
    Ok(())
}

fn run_on(review: &Review, content: &Snapshot, witness: &Witness) -> Result<WitnessRun> {
    let (repo, policy) = (review.subject.repo, &review.subject.policy);
    let inconclusive = |output: String| WitnessRun {
        result: WitnessResult::Inconclusive,
        output,
    };
    let path = RepoPath::from(witness.path.trim_start_matches("./"));
    if !belongs_to_tests(policy, &path) {
        return Ok(inconclusive(format!("{path} is not a test path")));
    }
    if witness.content.len() > MAX_BYTES {
        return Ok(inconclusive(format!("it is longer than {MAX_BYTES} bytes")));
    }
    // The developer may keep a witness as a test, and may edit it. The reviewer's own text is what runs.
    let mut content = content.clone();
    if witness.on_change.is_some() && repo.entry(&content, &path)?.is_some() {
        content = repo.tree_with(&content, &[(path.clone(), None)])?;
    }
    let timeout = Duration::from_secs(
        policy
            .tests
            .timeout
            .unwrap_or(DEFAULT_TIMEOUT_SECONDS)
            .into(),
    );
    let ran = run_test_file(
        repo,
        policy,
        &content,
        &path,
        witness.content.as_bytes(),
        timeout,
    )?;
    Ok(match ran.outcome {
        FileOutcome::Passed => WitnessRun {
            result: WitnessResult::Passed,
            output: String::new(),
        },
        FileOutcome::Failed => WitnessRun {
            result: WitnessResult::Failed,
            output: ran.detail,
        },
        FileOutcome::Skipped => inconclusive("it was skipped".to_owned()),
        FileOutcome::DidNotBuild => inconclusive(format!("it did not build\n{}", ran.detail)),
        FileOutcome::TimedOut | FileOutcome::NotRun => inconclusive(ran.detail),
    })
}
