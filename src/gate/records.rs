//! Refuses files that pose as records, each under the gate that reads their kind.

use crate::error::Problem;
use crate::evidence::{
    self, Envelope, FOLDER, Kind, NewerFormat, Subject, folder_of, has_record_path,
};
use crate::git::RepoPath;
use crate::report::{Finding, Gate, GateOutcome};
use crate::text::shell_quote;
use crate::workflow::{reproduce, spec};
use crate::{proof, review};

const KINDS: [(Gate, &[Kind]); 5] = [
    (Gate::Review, review::RECORDS),
    (Gate::Review, evidence::RECORDS),
    (Gate::Proof, proof::RECORDS),
    (Gate::Workflow, spec::RECORDS),
    (Gate::Workflow, reproduce::RECORDS),
];

/// The kind of record that a path's folder holds, and the gate that reads it.
pub fn kind_of(path: &RepoPath) -> Option<(Gate, &'static Kind)> {
    let mut kinds = KINDS
        .iter()
        .flat_map(|(gate, kinds)| kinds.iter().map(|kind| (*gate, kind)));
    path.is_under(&FOLDER.into())
        .then(|| kinds.find(|(_, kind)| path.is_under(&folder_of(kind.name))))?
}

pub fn check(subject: &Subject, gate: Gate) -> GateOutcome {
    let belongs_here =
        |path: &RepoPath| kind_of(path).map_or(Gate::Review, |(owner, _)| owner) == gate;
    let mut outcome = GateOutcome::not_run("no records");
    for (path, cause) in subject
        .broken_records
        .iter()
        .filter(|(path, _)| belongs_here(path))
    {
        if cause.is::<NewerFormat>() {
            let message = format!("cannot read {path}: {cause}");
            outcome.errors.push(Problem {
                message,
                help: "upgrade crucible-gate".to_owned(),
            });
        } else {
            outcome
                .findings
                .push(invalid(gate, path, &format!("{cause:#}")));
        }
    }
    for (path, envelope) in subject
        .added_records
        .iter()
        .filter(|(path, _)| belongs_here(path))
    {
        outcome
            .findings
            .extend(objection(subject, gate, path, envelope));
    }
    let strays = subject
        .files
        .iter()
        .filter(|file| file.new.is_some() && !has_record_path(&file.path));
    for file in strays.filter(|file| kind_of(&file.path).is_some_and(|(owner, _)| owner == gate)) {
        outcome.findings.push(invalid(
            gate,
            &file.path,
            "it is in a folder of records, and is not named as one",
        ));
    }
    outcome
}

fn objection(
    subject: &Subject,
    gate: Gate,
    path: &RepoPath,
    envelope: &Envelope,
) -> Option<Finding> {
    let Some((_, kind)) = kind_of(path) else {
        return Some(invalid(
            gate,
            path,
            "this release knows no such kind of record",
        ));
    };
    if let Err(cause) = (kind.summarize)(envelope) {
        return Some(invalid(gate, path, &format!("{cause:#}")));
    }
    let cause = envelope
        .trusted_signer(kind.signed_by, &subject.policy.trust)
        .err()?;
    let message = format!("this {} does not count: {cause:#}", kind.name);
    let help = "make it again with a trusted key: `git config crucible.signingKey PATH`";
    Some(
        Finding::error(
            gate,
            "untrusted-evidence",
            &[path.as_bytes()],
            message,
            help,
        )
        .in_file(path)
        .into_warning(),
    )
}

fn invalid(gate: Gate, path: &RepoPath, cause: &str) -> Finding {
    let help = format!(
        "restore it, or remove it with `git rm -f {}` and make the record again",
        shell_quote(&path.to_string())
    );
    Finding::error(
        gate,
        "invalid-evidence",
        &[path.as_bytes()],
        format!("this file is not a valid record: {cause}"),
        help,
    )
    .in_file(path)
}
