//! Holds a reviewer's reply against the files and the round. It changes nothing.

use anyhow::{Context, Result, ensure};

use super::quotes::Examiner;
use super::state::Review;
use crate::review::reply::{self, Reply};
use crate::review::rounds::{self, ReviewerReport, Ruling};
use crate::review::{Finding, Role, Weight};
use crate::text::count;

/// A reviewer's reply that holds up.
pub struct ValidReply {
    pub report: ReviewerReport,
    pub rulings: Vec<(Ruling, Option<Weight>)>,
    /// Why each finding that was thrown out does not hold up.
    pub discarded: Vec<String>,
}

impl ValidReply {
    pub fn describe(&self, role: Role) -> String {
        let found = self.report.findings.len();
        let confirmed = self
            .rulings
            .iter()
            .filter(|(ruling, _)| ruling.confirmed)
            .count();
        match role {
            Role::MeasuredAdversary if !self.rulings.is_empty() => {
                format!(
                    "{} confirmed, {} refuted",
                    confirmed + found,
                    self.rulings.len() - confirmed
                )
            }
            _ if found == 0 => "nothing to report".to_owned(),
            _ => count(found, "finding"),
        }
    }
}

pub fn validate(review: &Review, position: usize, role: Role, text: &str) -> Result<ValidReply> {
    let pass = review.pass(position);
    let round = pass
        .rounds
        .last()
        .filter(|_| role == Role::MeasuredAdversary);
    let findings: &[Finding] = &round
        .into_iter()
        .flat_map(|round| round.before_judge().cloned())
        .collect::<Vec<_>>();
    let mut reply = reply::parse(text)?;
    reply.keep_rulings_on(|ruled| rounds::subject_of(findings, ruled).is_some());
    let examiner = Examiner {
        repo: review.subject.repo,
        change: &review.subject.change,
        pass,
        keeps_witnesses: review.subject.policy.review.witnesses,
    };
    if role != Role::MeasuredAdversary {
        ensure!(
            reply.rulings.is_empty() && reply.last_resort.is_none(),
            "only the judge gives rulings; {role} reports findings"
        );
        let is_attack = role == Role::ExtremeAdversary;
        let examined = examiner.examine(
            &reply.findings,
            if is_attack { 'F' } else { 'Q' },
            !is_attack,
        )?;
        return Ok(ValidReply {
            report: examined.report,
            rulings: Vec::new(),
            discarded: examined.discarded,
        });
    }
    let rulings = rounds::match_rulings(findings, &reply.rulings)?;
    let mut report = examiner.examine(&reply.findings, 'J', true)?.report;
    report
        .findings
        .extend(unjustified_widening(review, position, &reply)?);
    Ok(ValidReply {
        report,
        rulings,
        discarded: Vec::new(),
    })
}

/// A last resort that the judge does not accept becomes a confirmed finding on each file that it touched.
fn unjustified_widening(review: &Review, position: usize, reply: &Reply) -> Result<Vec<Finding>> {
    let pass = review.pass(position);
    let Some(widening) = &pass.widening else {
        ensure!(
            reply
                .last_resort
                .as_ref()
                .is_none_or(|weighed| weighed.justified),
            "there is no last resort to rule on"
        );
        return Ok(Vec::new());
    };
    let weighed = reply
        .last_resort
        .as_ref()
        .context("the judge must rule on the developer's last resort")?;
    ensure!(
        !weighed.reason.trim().is_empty(),
        "the ruling on the last resort gives no reason"
    );
    let touched = review
        .changed
        .iter()
        .filter(|file| !weighed.justified && widening.paths.contains(&file.path));
    let finding = |(index, file)| {
        let title = "The fix widened the change without need".to_owned();
        Finding {
            detail: weighed.reason.clone(),
            ..Finding::in_file(file, format!("W{}", index + 1), 1, title)
        }
    };
    Ok(touched.enumerate().map(finding).collect())
}
