//! Matches a judge's rulings to the findings before it: each gets exactly one, with a reason.

use anyhow::{Context, Result, ensure};

use super::round::Ruling;
use crate::review::finding::{Finding, Weight};
use crate::review::reply::ReplyRuling;

/// Each ruling comes with the weight that the judge gave the finding.
pub fn match_rulings(
    findings: &[Finding],
    given: &[ReplyRuling],
) -> Result<Vec<(Ruling, Option<Weight>)>> {
    let ids: Vec<&str> = findings.iter().map(|finding| finding.id.as_str()).collect();
    let ids = ids.join(", ");
    ensure!(
        !findings.is_empty() || given.is_empty(),
        "the attacker raised nothing, so there is nothing to rule on"
    );
    let in_order = given.len() == findings.len()
        && given
            .iter()
            .all(|ruled| ruled.id.is_none() && ruled.finding.is_none());
    let mut rulings: Vec<(Ruling, Option<Weight>)> = Vec::new();
    for (position, ruled) in given.iter().enumerate() {
        let finding = if in_order {
            findings.get(position)
        } else {
            subject_of(findings, ruled)
        };
        let finding = finding.with_context(|| match &ruled.id {
            Some(id) => format!("there is no finding {id:?}; rule on {ids}"),
            None => format!("a ruling names no finding; rule on {ids}"),
        })?;
        ensure!(
            !ruled.reason.trim().is_empty(),
            "the ruling on {} gives no reason",
            finding.id
        );
        match rulings.iter().find(|(earlier, _)| earlier.id == finding.id) {
            Some((earlier, _)) => ensure!(
                earlier.confirmed == ruled.confirmed,
                "{} is both confirmed and refuted",
                finding.id
            ),
            None => rulings.push((
                Ruling {
                    id: finding.id.clone(),
                    confirmed: ruled.confirmed,
                    reason: ruled.reason.clone(),
                },
                ruled.weight,
            )),
        }
    }
    let missed: Vec<&str> = findings
        .iter()
        .filter(|finding| rulings.iter().all(|(ruling, _)| ruling.id != finding.id))
        .map(|finding| finding.id.as_str())
        .collect();
    ensure!(
        missed.is_empty(),
        "the judge must rule on every finding, and has not on {}",
        missed.join(", ")
    );
    Ok(rulings)
}

/// The finding with the ruling's id, where `1` and `#1` mean `F1`; without an id, the only one at its place.
pub fn subject_of<'a>(findings: &'a [Finding], ruled: &ReplyRuling) -> Option<&'a Finding> {
    let Some(id) = &ruled.id else {
        let place = ruled.finding.as_ref()?;
        return only(findings, |finding| {
            finding.path == place.path && place.line.is_none_or(|line| line == finding.line)
        });
    };
    if let Some(finding) = only(findings, |finding| finding.id.eq_ignore_ascii_case(id)) {
        return Some(finding);
    }
    // A judge that spells out a finding under another id, such as J1, means one of its own.
    if ruled.finding.is_some() && !id.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let wanted = number_in(id)?;
    only(findings, |finding| number_in(&finding.id) == Some(wanted))
}

fn only(findings: &[Finding], is_meant: impl Fn(&Finding) -> bool) -> Option<&Finding> {
    let mut found = findings.iter().filter(|finding| is_meant(finding));
    match (found.next(), found.next()) {
        (Some(finding), None) => Some(finding),
        _ => None,
    }
}

fn number_in(id: &str) -> Option<usize> {
    id.trim_start_matches(|c: char| !c.is_ascii_digit())
        .parse()
        .ok()
}
