//! `unmet-criterion`: source that is written for a spec was verified against it, as it now stands.

use std::collections::BTreeMap;

use anyhow::Result;

use super::changed::approvals;
use crate::evidence::edge::{Edge, digest};
use crate::evidence::{Stored, Subject};
use crate::git::{FileChange, ObjectId, RepoPath};
use crate::policy::review::Require;
use crate::report::{Finding, Gate, GateOutcome};
use crate::workflow::Workflow;
use crate::workflow::binding::{RecordedContent, finding_at};
use crate::workflow::command::TestCommand;
use crate::workflow::layout::{alters_code, source_changes};
use crate::workflow::reproduce::green_records;
use crate::workflow::spec::document::{Document, content_hash};
use crate::workflow::spec::file::text_of;
use crate::workflow::spec::local::SpecNote;
use crate::workflow::spec::records::{Approval, Verification};
use crate::workflow::start::files_since;

const RULE: &str = "unmet-criterion";

struct SpecEvidence<'a> {
    subject: &'a Subject<'a>,
    approvals: Vec<Stored<Approval>>,
    /// What each spec's last verification saw, if it passed.
    verified: Vec<Edge>,
    /// What reproduced fixes saw.
    fixed: Vec<Edge>,
    /// The part of that which can meet a demand of the policy.
    fixed_with_a_test: Vec<Edge>,
}

pub fn check(subject: &Subject) -> Result<GateOutcome> {
    let added = subject.added::<Verification>();
    let mut specs = Workflow::Spec.in_force(subject, |note: &SpecNote| note.open)?;
    let latest: BTreeMap<_, _> = added
        .iter()
        .map(|stored| (stored.record.spec.name.clone(), &stored.record))
        .collect();
    for name in latest.keys() {
        specs.entry(name.clone()).or_default();
    }
    if specs.is_empty() && subject.policy.workflow.require_spec.is_empty() {
        return Ok(GateOutcome::not_run("nothing was started"));
    }
    let (mut fixed, mut fixed_with_a_test) = (Vec::new(), Vec::new());
    for record in green_records(subject) {
        let edges = [record.fix.as_slice(), &record.tests].concat();
        if record.has_own_test() {
            fixed_with_a_test.extend(edges.clone());
        }
        fixed.extend(edges);
    }
    let mut evidence = SpecEvidence {
        subject,
        approvals: approvals(subject)?,
        verified: Vec::new(),
        fixed,
        fixed_with_a_test,
    };
    let mut findings = Vec::new();
    for verification in latest.values() {
        let objections = evidence.objections(verification)?;
        if objections.is_empty() {
            evidence.verified.extend(verification.files.iter().cloned());
        }
        // Where all of the work is in the base, a commit of records and specs claims nothing.
        let mut is_at_stake = false;
        for edge in &verification.files {
            is_at_stake |= subject.change.file(&edge.path).is_some()
                || subject.change.target_entry(subject.repo, &edge.path)? == edge.file().old;
        }
        if is_at_stake {
            findings.extend(objections);
        }
    }
    if findings.is_empty() {
        for (name, start) in &specs {
            findings.extend(evidence.coverage(name, start.as_ref(), latest.get(name).copied())?);
        }
        let mut demanded = evidence.demanded()?;
        demanded.retain(|new| {
            findings
                .iter()
                .all(|old| !old.blocks() || old.path != new.path)
        });
        findings.extend(demanded);
    }
    // Where verdicts wait for the push, so do verifications: work in progress may be committed.
    if subject.policy.review.require == Require::Push && !subject.change.is_committed() {
        findings = findings.into_iter().map(Finding::into_warning).collect();
    }
    Ok(findings.into())
}

impl SpecEvidence<'_> {
    /// Why a verification does not pass, recomputed from the spec in the target.
    fn objections(&self, verification: &Verification) -> Result<Vec<Finding>> {
        let (subject, pin) = (self.subject, &verification.spec);
        let content = digest(
            &verification
                .files
                .iter()
                .map(Edge::file)
                .collect::<Vec<_>>(),
        );
        let object = |what: &str, message: String, help: &str| {
            Finding::error(
                Gate::Workflow,
                RULE,
                &[pin.sha256.as_bytes(), content.as_bytes(), what.as_bytes()],
                message,
                help,
            )
            .in_file(&pin.path)
        };
        let again = format!("run `crucible-gate spec verify {}` again", pin.name);
        let approval = self
            .approvals
            .iter()
            .rfind(|stored| stored.record.spec.path == pin.path);
        let text = text_of(
            subject.repo,
            subject.change.target_entry(subject.repo, &pin.path)?,
        )?;
        let Some(text) = text.filter(|text| {
            content_hash(text) == pin.sha256
                && approval.is_some_and(|stored| stored.record.spec == *pin)
        }) else {
            let message = format!(
                "the code was verified against a version of spec `{}` that is not the approved one in this change",
                pin.name
            );
            return Ok(vec![object(
                "version",
                message,
                &format!("have the spec approved as it stands, then {again}"),
            )]);
        };
        let (document, mend) = (
            Document::parse(&text),
            format!("mend the code, then {again}"),
        );
        let unmet = verification.unmet(&document).into_iter();
        let mut findings: Vec<_> = unmet
            .map(|item| {
                object(
                    &item.id,
                    format!("{} is not met: {}", item.id, item.text),
                    &mend,
                )
                .at_line(item.line)
            })
            .collect();
        let (run, demanded) = (
            &verification.run,
            TestCommand::at_top(&subject.policy.workflow.test_command),
        );
        if run.exit_status != Some(0) {
            findings.push(object(
                "tests",
                format!(
                    "the tests of spec `{}` did not pass: {}",
                    pin.name, run.command.shown
                ),
                &mend,
            ));
        } else if demanded.is_some_and(|command| command.invocation().sha256 != run.command.sha256)
        {
            findings.push(object(
                "command",
                format!(
                    "spec `{}` was not tested with the policy's `test_command`",
                    pin.name
                ),
                &again,
            ));
        }
        Ok(findings)
    }

    fn coverage(
        &self,
        name: &str,
        start: Option<&ObjectId>,
        verification: Option<&Verification>,
    ) -> Result<Vec<Finding>> {
        let subject = self.subject;
        let seen = RecordedContent::new(subject, self.verified.iter().chain(&self.fixed));
        let mut findings = Vec::new();
        let stale = format!("this is not the content that was verified against spec `{name}`");
        let again =
            format!("stage all of the work, or run `crucible-gate spec verify {name}` again");
        let edges = verification.map_or(&[][..], |verification| &verification.files);
        for edge in edges
            .iter()
            .filter(|edge| alters_code(&edge.file()) || subject.change.file(&edge.path).is_some())
        {
            if !seen.still_holds(edge)? {
                findings.push(self.finding(name, &edge.path, &stale, &again)?);
            }
        }
        let unverified = format!("no verification against spec `{name}` covers this file");
        let help = format!(
            "run `crucible-gate spec verify {name}`; if this is other work, `crucible-gate spec abort {name}`"
        );
        let files = self.without_specs(files_since(subject, start)?);
        for file in source_changes(subject, &files)?
            .into_iter()
            .filter(|file| edges.iter().all(|edge| edge.path != file.path))
        {
            if !seen.ends_in(file)? {
                // A push may hold other work, from after the spec was finished.
                let may_be_later_work = verification.is_some() && subject.change.is_committed();
                let finding = self.finding(name, &file.path, &unverified, &help)?;
                findings.push(if may_be_later_work {
                    finding.into_warning()
                } else {
                    finding
                });
            }
        }
        Ok(findings)
    }

    fn demanded(&self) -> Result<Vec<Finding>> {
        let (subject, policy) = (self.subject, &self.subject.policy.workflow);
        if policy.require_spec.is_empty() {
            return Ok(Vec::new());
        }
        let mut files = self.without_specs(subject.files_to_review()?);
        files.retain(|file| policy.require_spec.matches(&file.path));
        let (by_spec, by_either) = (
            RecordedContent::new(subject, &self.verified),
            RecordedContent::new(subject, self.verified.iter().chain(&self.fixed_with_a_test)),
        );
        let mut findings = Vec::new();
        for file in source_changes(subject, &files)? {
            let (seen, other) = match policy.require_reproduction.matches(&file.path) {
                true => (&by_either, " or a reproduced bug"),
                false => (&by_spec, ""),
            };
            if !seen.covers(file)? {
                let message = format!(
                    "the policy demands a verified spec{other} for a change here, and none covers this content"
                );
                let help = "`crucible-gate spec new NAME` starts one; `crucible-gate spec verify NAME --base REV` verifies committed work";
                findings.push(self.finding("", &file.path, &message, help)?);
            }
        }
        Ok(findings)
    }

    /// An approved spec may lie outside the folder of specs.
    fn without_specs(&self, mut files: Vec<FileChange>) -> Vec<FileChange> {
        files.retain(|file| {
            self.approvals
                .iter()
                .all(|stored| stored.record.spec.path != file.path)
        });
        files
    }

    fn finding(&self, name: &str, path: &RepoPath, message: &str, help: &str) -> Result<Finding> {
        finding_at(self.subject, RULE, name, path, message, help)
    }
}
