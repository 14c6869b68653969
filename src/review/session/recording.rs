//! Enters each reviewer's reply in a pass.

use anyhow::{Context, Result};

use super::facts::{Facts, Remark};
use super::pass::Pass;
use crate::review::finding::{Finding, Weight};
use crate::review::rounds::{Judgement, ReviewerReport, Round, Ruling, Stage};

/// Starts a round. Its judge also gets what was raised on this content before, and never ruled on.
pub fn record_attack(pass: &mut Pass, attack: ReviewerReport, facts: &Facts, behaviour: &[Remark]) {
    let mut round = Round {
        content: pass.content(),
        attack,
        ..Round::default()
    };
    for open in pass.own(&facts.unjudged) {
        let is_known = |known: &Finding| known.fingerprint == open.finding.fingerprint;
        if !round.before_judge().any(is_known) && !disputed(pass).iter().any(is_known) {
            let id = free_id(&round);
            round.attack.findings.push(Finding {
                id,
                ..open.finding.clone()
            });
        }
    }
    for finding in disputed(pass).into_iter().chain(
        behaviour
            .iter()
            .map(|remark| changed_behaviour(pass, remark)),
    ) {
        let id = free_id(&round);
        round.referred.push(Finding { id, ..finding });
    }
    pass.rounds.push(round);
}

pub fn start_light_round(pass: &mut Pass, facts: &Facts, behaviour: &[Remark]) {
    record_attack(pass, ReviewerReport::default(), facts, behaviour);
    if let Some(round) = pass.rounds.last_mut() {
        round.light = true;
    }
}

pub fn record_judgement(
    pass: &mut Pass,
    rulings: Vec<(Ruling, Option<Weight>)>,
    own: ReviewerReport,
) -> Result<()> {
    let round = pass.rounds.last_mut().context("no round is under way")?;
    for finding in round.findings_mut() {
        let confirming = rulings
            .iter()
            .find(|(ruling, _)| ruling.confirmed && ruling.id == finding.id);
        finding.weight = confirming.and_then(|(_, weight)| *weight);
    }
    round.judgement = Some(Judgement {
        rulings: rulings.into_iter().map(|(ruling, _)| ruling).collect(),
        own,
    });
    pass.widening = None;
    pass.witnessed.retain(|known| known.dispute.is_none());
    pass.judged_files = pass.files.clone();
    Ok(())
}

pub fn record_audit(pass: &mut Pass, audit: ReviewerReport) -> Result<()> {
    let stage = pass
        .rounds
        .last_mut()
        .and_then(|round| round.stages.last_mut());
    let Some(Stage::Qa(qa)) = stage else {
        anyhow::bail!("no audit is due");
    };
    qa.audit = Some(audit);
    Ok(())
}

fn free_id(round: &Round) -> String {
    let mut number = round.before_judge().count() + 1;
    while round
        .before_judge()
        .any(|finding| finding.id.eq_ignore_ascii_case(&format!("F{number}")))
    {
        number += 1;
    }
    format!("F{number}")
}

/// The findings whose witness the developer disputes, as they stand on the current content.
fn disputed(pass: &Pass) -> Vec<Finding> {
    let mut findings = Vec::new();
    for known in &pass.witnessed {
        let Some(dispute) = &known.dispute else {
            continue;
        };
        let mut finding = known.finding.clone();
        finding.against = pass.content();
        finding.detail = format!(
            "{}\nA judge confirmed this, and its witness does not pass after the fix. The developer disputes the \
             witness: {dispute}",
            finding.detail
        );
        if let Some(witness) = &mut finding.witness {
            (witness.on_change, witness.after_fix) = (None, None);
        }
        findings.push(finding);
    }
    findings
}

/// It is bound to the whole pass, since either the source or the test may be what is wrong.
fn changed_behaviour(pass: &Pass, remark: &Remark) -> Finding {
    let path = remark
        .path
        .as_ref()
        .or(pass.files.first().map(|file| &file.path));
    let (title, detail) = remark.text.split_once('\n').unwrap_or((&remark.text, ""));
    Finding {
        detail: detail.to_owned(),
        ..Finding::bound_to(
            pass.content(),
            path.map(ToString::to_string).unwrap_or_default(),
            remark.line.unwrap_or(1),
            title.to_owned(),
        )
    }
}
