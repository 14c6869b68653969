//! `proof verify`: named files, the work tree's proofs, or a change's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::assess::Assessment;
use super::content::Tree;
use super::gate::{assess_change, stale_problem};
use super::pins::command_to_make;
use super::plain::assess_plain;
use super::problem::Rule;
use super::record::{MAX_FILE_BYTES, Proof};
use crate::error::{Advise, fault};
use crate::evidence::{self, Envelope, NewerFormat, Record, Subject, folder_of, has_record_path};
use crate::files::read_input;
use crate::git::{Repo, RepoPath, Snapshot};
use crate::policy::Policy;
use crate::text::decode;

const REMAKE: &str = "delete the file and make the proof again; records are never edited";

/// The valid proofs of a snapshot, signed or not.
pub fn records_in(repo: &Repo, snapshot: &Snapshot) -> Result<Vec<(RepoPath, Proof)>> {
    let mut records = Vec::new();
    for (path, entry) in repo
        .list(snapshot, &[folder_of(Proof::KIND)])?
        .into_iter()
        .filter(|(path, _)| has_record_path(path))
    {
        let proof = evidence::read(repo, &path, &entry)?.and_then(|envelope| envelope.body());
        records.extend(proof.ok().map(|proof| (path, proof)));
    }
    Ok(records)
}

/// A record, assessed but for its freshness.
struct Opened {
    assessment: Assessment,
    created: Timestamp,
    /// Whether it is unedited, and signed where that is due.
    counts: bool,
}

/// An edited record is still recomputed, so that a forged ratio is named as such. `place` is where it lies in the store.
fn open(
    bytes: &[u8],
    place: Option<&RepoPath>,
    policy: &Policy,
    limit: Option<f64>,
) -> Result<Opened> {
    let envelope = Envelope::parse(bytes)?;
    let proof: Proof = envelope.body()?;
    let demand = policy.proof_named(&proof.name);
    let mut assessment = Assessment::of(&proof, place.unwrap_or(&envelope.path()), demand, limit);
    assessment.check_pins(demand, false);
    let named_rightly = place.map_or(Ok(()), |path| Envelope::open(path, bytes).map(drop));
    let flaw = named_rightly
        .and_then(|()| envelope.trusted_signer(Proof::SIGNED_BY, &policy.trust))
        .err();
    if let Some(cause) = &flaw {
        assessment.refuse(Rule::InvalidEvidence.because(format!("{cause:#}"), REMAKE));
    }
    Ok(Opened {
        assessment,
        created: envelope.created,
        counts: flaw.is_none(),
    })
}

fn is_fresh(assessment: &Assessment, tree: &mut Tree) -> Result<bool> {
    assessment
        .proof
        .as_ref()
        .map_or(Ok(false), |proof| tree.holds(&proof.content))
}

fn refuse_as_stale(assessment: &mut Assessment, policy: &Policy) {
    let remake = command_to_make(
        &assessment.name,
        policy.proof_named(&assessment.name),
        assessment.proof.as_ref(),
    );
    assessment.refuse(stale_problem(&format!("run `{remake}`")));
}

/// Plain files, and records, which are held against the work tree.
pub fn verify_files(
    repo: Option<&Repo>,
    files: &[PathBuf],
    policy: &Policy,
    limit: Option<f64>,
) -> Result<Vec<Assessment>> {
    let mut tree = None;
    let mut verify = |file: &Path| {
        let bytes = read_input(file, MAX_FILE_BYTES)?;
        if !serde_json::from_str::<serde_json::Value>(&decode(&bytes)?)
            .is_ok_and(|json| json.get("kind").and(json.get("created")).is_some())
        {
            return assess_plain(&file.to_string_lossy(), &bytes, policy, limit);
        }
        let repo = repo.ok_or_else(|| {
            fault(
                "a record is bound to content, and this folder is in no repository",
                "verify it in its repository",
            )
        })?;
        let stored_as = RepoPath::new(format!(
            "{}/{}",
            folder_of(Proof::KIND),
            file.file_name().unwrap_or_default().display()
        ));
        let mut opened = open(
            &bytes,
            Some(&stored_as).filter(|path| has_record_path(path)),
            policy,
            limit,
        )
        .advise(REMAKE)?;
        let tree = match &mut tree {
            Some(tree) => tree,
            none => none.insert(Tree::work_tree(repo)?),
        };
        if !is_fresh(&opened.assessment, tree)? {
            refuse_as_stale(&mut opened.assessment, policy);
        }
        Ok(opened.assessment)
    };
    files
        .iter()
        .map(|file| verify(file).with_context(|| format!("cannot verify {}", file.display())))
        .collect()
}

/// For each name, the proofs that hold for the work tree; where none does, the newest is stale.
pub fn verify_work_tree(
    repo: &Repo,
    policy: &Policy,
    limit: Option<f64>,
) -> Result<Vec<Assessment>> {
    let mut tree = Tree::work_tree(repo)?;
    let mut assessments = Vec::new();
    let mut by_name = BTreeMap::<String, Vec<Opened>>::new();
    for (path, entry) in repo.list(&tree.snapshot, &[folder_of(Proof::KIND)])? {
        match open(&repo.content(&entry)?, Some(&path), policy, limit) {
            Ok(opened) if opened.counts => by_name
                .entry(opened.assessment.name.clone())
                .or_default()
                .push(opened),
            Ok(opened) => assessments.push(opened.assessment),
            Err(cause) if cause.is::<NewerFormat>() => {
                return Err(cause.context(format!("cannot read {path}")))
                    .advise("upgrade crucible-gate");
            }
            Err(cause) => {
                let mut damaged = Assessment::named(&path.to_string(), "");
                damaged.refuse(
                    Rule::InvalidEvidence.because(format!("it is not a record: {cause:#}"), REMAKE),
                );
                assessments.push(damaged);
            }
        }
    }
    for records in by_name.into_values() {
        assessments.extend(current_of_name(records, &mut tree, policy)?);
    }
    Ok(assessments)
}

/// Leaves out those that are superseded, unless they are forged.
fn current_of_name(
    mut records: Vec<Opened>,
    tree: &mut Tree,
    policy: &Policy,
) -> Result<Vec<Assessment>> {
    records.sort_by_key(|opened| opened.created);
    let (mut current, mut stale) = (Vec::new(), Vec::new());
    for Opened { assessment, .. } in records {
        if is_fresh(&assessment, tree)? {
            &mut current
        } else {
            &mut stale
        }
        .push(assessment);
    }
    if let Some(mut newest) = stale.pop_if(|_| current.is_empty()) {
        refuse_as_stale(&mut newest, policy);
        current.push(newest);
    }
    stale.iter_mut().for_each(Assessment::supersede);
    current.extend(stale.into_iter().filter(|superseded| !superseded.passes()));
    Ok(current)
}

/// What the gate finds, and the change's files that pose as proofs.
pub fn verify_change(subject: &Subject) -> Result<Vec<Assessment>> {
    let mut assessments = assess_change(subject)?;
    let accepted = subject.added::<Proof>();
    let added = subject
        .change
        .files
        .iter()
        .filter(|file| file.new.is_some() && file.path.is_under(&folder_of(Proof::KIND)));
    for file in added.filter(|file| accepted.iter().all(|stored| stored.path != file.path)) {
        if file.old.is_none()
            || subject
                .broken_records
                .iter()
                .any(|(path, _)| *path == file.path)
        {
            let mut refused = Assessment::named(&file.path.to_string(), "");
            refused.refuse(Rule::InvalidEvidence.because(
                "it is not a valid, trusted record",
                "`crucible-gate check` gives the cause",
            ));
            assessments.push(refused);
        }
    }
    Ok(assessments)
}
