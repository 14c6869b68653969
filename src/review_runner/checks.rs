//! What the gate checks itself before any model is asked: the scan, `[[qa]]` and `proof tests`.

use anyhow::Result;

use super::qa::run_commands;
use crate::error::fault;
use crate::evidence::{Record, Refusal, Subject, Waiver, WaiverRequest};
use crate::gate::{self, Narrowing};
use crate::process::stop_if_interrupted;
use crate::proof::tests::{self, CHANGED_BEHAVIOUR, Options};
use crate::report::{Finding, Gate};
use crate::review::session::{CheckResult, Remark, Session};
use crate::text::{count, hash_parts};

/// Is told what is going on, one line at a time.
pub type Progress<'a> = &'a (dyn Fn(&str) -> Result<()> + Sync);

#[derive(Clone, Copy, Debug)]
enum Check {
    Scan,
    Commands,
    Tests,
}

/// The checks that apply, cheapest first, each with a key that names all that its result depends on.
fn due(subject: &Subject, session: &Session, content: &str) -> Vec<(Check, String)> {
    let policy = &subject.policy;
    let decisions = subject.added_records.iter().filter(|(_, record)| {
        [Waiver::KIND, WaiverRequest::KIND, Refusal::KIND].contains(&record.kind.as_str())
    });
    let decisions = decisions.map(|(path, _)| path.to_string());
    let origin = hash_parts(decisions.chain([subject.policy_origin.to_string()]));
    let mut checks = vec![(Check::Scan, origin.clone())];
    if !policy.qa.is_empty() {
        checks.push((
            Check::Commands,
            hash_parts(policy.qa.iter().map(|qa| qa.digest())),
        ));
    }
    if policy.tests.is_set() && !session.selection.is_audit() {
        checks.push((Check::Tests, origin));
    }
    for (check, key) in &mut checks {
        *key = hash_parts([&format!("{check:?}"), content, key]);
    }
    checks
}

/// `None` until every check has run on this content.
pub fn known_results(
    subject: &Subject,
    session: &Session,
    content: &str,
) -> Option<Vec<CheckResult>> {
    let due = due(subject, session, content);
    due.iter()
        .map(|(_, key)| session.check_result(key).cloned())
        .collect()
}

/// Runs the checks that have not run on this content.
pub fn run(
    subject: &Subject,
    session: &mut Session,
    content: &str,
    progress: Progress,
) -> Result<()> {
    for (check, key) in due(subject, session, content) {
        if session.check_result(&key).is_some() {
            tracing::debug!("the check {check:?} has run on this content, and is not repeated");
            continue;
        }
        let result = match check {
            Check::Scan => scan(subject)?,
            Check::Commands => run_commands(
                subject.repo,
                &subject.change.target,
                &subject.policy,
                progress,
            )?,
            Check::Tests => run_tests(subject, progress)?,
        };
        session.keep_check_result(CheckResult { key, ..result });
    }
    Ok(())
}

fn scan(subject: &Subject) -> Result<CheckResult> {
    let narrowing = Narrowing {
        only: vec![Gate::Scan],
        paths: Vec::new(),
    };
    let report = gate::judge(subject, &narrowing)?;
    if let Some(problem) = report.errors.first() {
        return Err(fault(
            format!("the scan could not decide: {}", problem.message),
            &problem.help,
        ));
    }
    let mut result = CheckResult::default();
    for finding in report
        .findings
        .iter()
        .filter(|finding| finding.path.is_some())
    {
        let what = finding.in_a_line();
        if finding.blocks() {
            result.errors.push(at(
                finding,
                format!("The scan reports {what}\n{}", finding.help),
            ));
        } else {
            result.remarks.push(at(
                finding,
                format!("The scan warns of {what}{}", asked(finding)),
            ));
        }
    }
    for waived in &report.waived {
        let finding = &waived.finding;
        let text = format!(
            "A person waived {} at {}, because: {}",
            finding.rule,
            finding.place(),
            waived.reason
        );
        result.remarks.push(at(finding, text));
    }
    for skipped in report.skipped.iter().filter(|skipped| !skipped.is_routine) {
        result.remarks.push(Remark {
            path: Some(skipped.path.as_str().into()),
            line: None,
            text: format!("The scan did not read {}: {}", skipped.path, skipped.reason),
        });
    }
    Ok(result)
}

fn run_tests(subject: &Subject, progress: Progress) -> Result<CheckResult> {
    let mut result = CheckResult::default();
    let is_required = tests::is_required(subject)?;
    let mut tested = match tests::run(
        subject,
        &Options {
            runner: None,
            timeout: None,
            progress,
        },
    ) {
        Ok(tested) => tested,
        Err(cause) if is_required => return Err(cause),
        // The policy demands no run of this change, so the reviewers and the user are told instead.
        Err(cause) => {
            stop_if_interrupted()?;
            let text = format!("The tests could not be run: {cause:#}");
            progress(&text)?;
            result.remarks.push(Remark::general(text));
            return Ok(result);
        }
    };
    if is_required {
        tested.save(subject)?;
    }
    for finding in &gate::unwaived(subject, Gate::Proof, tested.findings)? {
        let what = finding.in_a_line();

        if finding.blocks() {
            // The failing test may be in no pass, and concerns them all.
            let text = format!("The run of the tests reports {what}\n{}", finding.help);
            result.errors.push(Remark::general(text));
        } else if finding.rule == CHANGED_BEHAVIOUR {
            result.changed_behaviour.push(at(
                finding,
                format!("Changed behaviour: {}", finding.message),
            ));
        } else {
            result.remarks.push(Remark::general(format!(
                "The run of the tests warns of {what}{}",
                asked(finding)
            )));
        }
    }
    let passed = format!(
        "The gate ran the change's tests, and {} passed.",
        count(tested.record.passed, "test")
    );
    let passed = Some(passed).filter(|_| !tested.record.runners.is_empty());
    result
        .remarks
        .extend(passed.into_iter().chain(tested.notes).map(Remark::general));
    Ok(result)
}

fn asked(finding: &Finding) -> String {
    match &finding.request {
        Some(request) => format!(
            ". A person will decide on it, and its author's reason is: {}",
            request.reason
        ),
        None => String::new(),
    }
}

fn at(finding: &Finding, text: String) -> Remark {
    Remark {
        path: finding.path.clone(),
        line: finding.line,
        text,
    }
}
