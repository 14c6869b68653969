//! Runs the gates over a change, and returns a report.

mod adoption;
mod archive;
pub mod catalog;
mod debt;
mod drafts;
mod policy;
mod records;
pub mod requests;
mod revert;
pub mod review;
mod scan;
mod select;
mod waivable;
mod waivers;

use anyhow::Result;
use clap::ValueEnum;

pub use archive::{Event, events, spent_records};
pub use debt::Folder;
#[cfg(any(test, fuzzing))]
pub use records::kind_of;
pub use scan::check_files as scan_files;
pub use select::{select, select_one};
pub use waivable::{Wanted, to_waive, waivers_are_off};

use crate::evidence::Subject;
use crate::git::{Change, Destination, Repo, RepoPath, Request, ScopeKind};
use crate::policy::Origin;
use crate::report::{Compared, Finding, Gate, GateOutcome, Report, Status};
use crate::workflow::{reproduce, spec};
use crate::{proof, relay};

/// Narrows a manual run. Empty lists mean everything.
#[derive(Clone, Debug, Default)]
pub struct Narrowing {
    pub only: Vec<Gate>,
    pub paths: Vec<RepoPath>,
}

impl Narrowing {
    fn has_gate(&self, gate: Gate) -> bool {
        self.only.is_empty() || self.only.contains(&gate)
    }

    fn has_path(&self, path: &RepoPath) -> bool {
        path.is_selected_by(&self.paths)
    }

    fn describe(&self, scope: Compared) -> Compared {
        Compared {
            only: self.only.clone(),
            paths: self.paths.iter().map(RepoPath::as_argument).collect(),
            ..scope
        }
    }
}

/// A change with its policy and its records.
pub fn subject(repo: &Repo, change: Change) -> Result<Subject<'_>> {
    let mut subject = Subject::load(repo, change)?;
    let scope = &subject.change.scope;
    tracing::debug!("judging {}, which is `{}`", scope.description, scope.flags);
    tracing::debug!("the policy is {}", subject.policy_origin);
    subject.adopting_files = adoption::adopting_files(&subject)?;
    Ok(subject)
}

/// Judges what was asked for or, with no request, what the user most likely means.
pub fn check(repo: &Repo, request: Option<&Request>, narrowing: &Narrowing) -> Report {
    let judge_change = |change: Change| {
        let scope = compared(&change);
        let report = subject(repo, change).and_then(|subject| {
            let mut report = judge(&subject, narrowing)?;
            if narrowing.only.is_empty() && narrowing.paths.is_empty() {
                revert::join_findings(&subject, &mut report)?;
            }
            Ok(report)
        });
        report.unwrap_or_else(|error| Report::undecided(scope, &error))
    };
    if matches!(request, None | Some(Request::Staged)) {
        // Git is still listing the change, so the scan's threads start for free.
        let threads = rayon::current_num_threads();
        tracing::debug!("files are scanned on {threads} threads");
    }
    let selected = match select(repo, request) {
        Ok(selected) => selected,
        Err(error) => return Report::undecided(Compared::default(), &error),
    };
    let mut report = Report::joined(selected.changes.into_iter().map(judge_change).collect());
    // What the whole has refused is not said twice.
    if report.status == Status::Pass
        && let Some(latest) = selected.latest.map(judge_change)
        && latest.status != Status::Pass
    {
        report = Report::joined(vec![report, latest]);
    }
    report.scope.notes.extend(selected.not_judged);
    report
}

/// Runs every gate. Each sees the whole change, so that a move is a move whatever paths were named.
pub fn judge(subject: &Subject, narrowing: &Narrowing) -> Result<Report> {
    let change = &subject.change;
    change.ensure_paths_exist(subject.repo, &narrowing.paths, &change.files)?;
    let run = |gate: Gate| {
        if !narrowing.has_gate(gate) {
            return GateOutcome::not_run("left out by --only");
        }
        let outcome =
            run_gate(gate, subject).unwrap_or_else(|error| GateOutcome::undecided(&error));
        let mut outcome = outcome.and(records::check(subject, gate));
        outcome.findings.retain(|finding| {
            finding
                .path
                .as_ref()
                .is_none_or(|path| narrowing.has_path(path))
        });
        outcome
    };
    let mut outcomes: Vec<_> = Gate::value_variants()
        .iter()
        .map(|gate| (*gate, run(*gate)))
        .collect();

    let mut report = Report::new(narrowing.describe(compared_under_policy(subject, narrowing)));
    waivers::apply(subject, &mut outcomes, &mut report)?;
    let is_draft = change.scope.destination == Destination::Draft;
    if is_draft {
        report
            .scope
            .notes
            .push("a draft, so nothing blocks".to_owned());
    }
    for (gate, mut outcome) in outcomes {
        requests::apply(subject, &mut outcome.findings)?;
        if is_draft {
            drafts::only_warn(&mut outcome);
        }
        report.add(gate, outcome);
    }
    Ok(report)
}

/// Applies waivers and requests to findings that were made outside `judge`, and returns those that are not waived.
pub fn unwaived(subject: &Subject, gate: Gate, findings: Vec<Finding>) -> Result<Vec<Finding>> {
    let mut outcomes = [(gate, GateOutcome::from(findings))];
    waivers::apply(
        subject,
        &mut outcomes,
        &mut Report::new(Compared::default()),
    )?;
    let [(_, mut outcome)] = outcomes;
    requests::apply(subject, &mut outcome.findings)?;
    Ok(outcome.findings)
}

fn run_gate(gate: Gate, subject: &Subject) -> Result<GateOutcome> {
    match gate {
        Gate::Policy => policy::check(subject),
        Gate::Scan => scan::check(subject),
        Gate::Review => review::check(subject),
        Gate::Proof => Ok(proof::check(subject)?.and(proof::tests::check(subject)?)),
        Gate::Checkpoint => relay::check(subject),
        Gate::Workflow => Ok(spec::check(subject)?.and(reproduce::check(subject)?)),
    }
}

fn compared(change: &Change) -> Compared {
    let scope = &change.scope;
    let uncommitted = if scope.kind == ScopeKind::Staged {
        "index"
    } else {
        "worktree"
    };
    let mut notes = scope.notes.clone();
    if change.files.is_empty() {
        notes.push("no file differs, so nothing was judged".to_owned());
    }
    Compared {
        kind: Some(scope.kind),
        description: scope.description.clone(),
        base: scope.bases.first().map(ToString::to_string),
        target: Some(
            scope
                .target_commit
                .as_ref()
                .map_or(uncommitted.to_owned(), ToString::to_string),
        ),
        files: change.files.len(),
        notes,
        ..Compared::default()
    }
}

fn compared_under_policy(subject: &Subject, narrowing: &Narrowing) -> Compared {
    let files = subject
        .files
        .iter()
        .filter(|file| narrowing.has_path(&file.path))
        .count();
    with_policy(
        Compared {
            files,
            ..compared(&subject.change)
        },
        &subject.policy_origin,
    )
}

fn with_policy(scope: Compared, origin: &Origin) -> Compared {
    let (policy, note) = match origin {
        Origin::Commit(commit) => (commit.as_str(), None),
        Origin::Adopted => (
            "change",
            Some("no committed crucible.toml, so the change's own is used"),
        ),
        Origin::Repaired => (
            "change",
            Some("the base's crucible.toml is broken, and this change repairs it"),
        ),
        Origin::Defaults => (
            "defaults",
            Some("no crucible.toml in the base or the change, so the defaults are used"),
        ),
    };
    Compared {
        policy: Some(policy.to_owned()),
        notes: [scope.notes, note.map(str::to_owned).into_iter().collect()].concat(),
        ..scope
    }
}
