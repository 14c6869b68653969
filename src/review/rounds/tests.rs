//! The state machine and the derivation of approval must agree, whatever the rounds hold.

use std::collections::HashSet;

use proptest::prelude::*;

use super::*;
use crate::evidence::edge::{digest, digest_of_file};
use crate::git::FileChange;
use crate::policy::Policy;
use crate::policy::review::Converge;
use crate::review::finding::Finding;
use crate::review::reply::ReplyRuling;
use crate::review::role::Role;

fn now() -> String {
    digest(&[])
}

fn findings(ids: &[&str]) -> Vec<Finding> {
    ids.iter()
        .map(|id| Finding {
            id: (*id).to_owned(),
            ..Finding::default()
        })
        .collect()
}

/// A round in which the judge gave these rulings, one for each finding.
fn judged(rulings: &[bool]) -> Round {
    let id = |position: usize| format!("F{position}");
    let findings = (0..rulings.len())
        .map(|position| Finding {
            id: id(position),
            ..Finding::default()
        })
        .collect();
    let ruling = |(position, confirmed): (usize, &bool)| Ruling {
        id: id(position),
        confirmed: *confirmed,
        reason: String::new(),
    };
    Round {
        content: now(),
        attack: ReviewerReport {
            findings,
            ..ReviewerReport::default()
        },
        judgement: Some(Judgement {
            rulings: rulings.iter().enumerate().map(ruling).collect(),
            ..Judgement::default()
        }),
        ..Round::default()
    }
}

fn qa(scan_errors: usize, audit: Option<&[&str]>) -> Stage {
    let audit = audit.map(|ids| ReviewerReport {
        findings: findings(ids),
        ..ReviewerReport::default()
    });
    Stage::Qa(Qa {
        content: now(),
        checks: Checks {
            scan_errors,
            ..Checks::default()
        },
        audit,
    })
}

fn then(round: Round, stages: &[Stage]) -> Round {
    Round {
        stages: stages.to_vec(),
        ..round
    }
}

fn turn(rounds: &[Round], converge: Converge, owes_fix: bool) -> Turn {
    let mut policy = Policy::default();
    policy.review.converge = converge;
    Progress {
        rounds,
        content: &now(),
        rules: Rules {
            policy: &policy,
            waived: &HashSet::new(),
        },
        max_rounds: 3,
        is_light: false,
        owes_fix,
    }
    .turn()
}

#[test]
fn each_state_has_its_turn() {
    let fix = || Stage::Fix(Fix::default());
    let attack = Turn::Ask(Role::ExtremeAdversary);
    for (round, expected) in [
        (
            Round {
                judgement: None,
                ..judged(&[])
            },
            Turn::Ask(Role::MeasuredAdversary),
        ),
        (judged(&[]), Turn::RecordChecks),
        (judged(&[false]), attack),
        (
            Round {
                voided: true,
                ..judged(&[])
            },
            attack,
        ),
        (
            Round {
                content: "earlier".into(),
                ..judged(&[])
            },
            attack,
        ),
        (
            then(judged(&[]), &[qa(0, None)]),
            Turn::Ask(Role::SecurityQa),
        ),
        (
            then(judged(&[]), &[qa(1, None)]),
            Turn::Ask(Role::Developer),
        ),
        (then(judged(&[]), &[qa(0, Some(&[]))]), Turn::Verdict),
        (then(judged(&[true]), &[fix()]), Turn::RecordChecks),
        (then(judged(&[true]), &[fix(), qa(0, Some(&[]))]), attack),
        (
            then(judged(&[]), &[qa(1, None), fix(), qa(0, Some(&[]))]),
            attack,
        ),
        (
            then(
                judged(&[]),
                &[qa(1, None), fix(), qa(1, None), fix(), qa(1, None)],
            ),
            Turn::NeedsPerson,
        ),
    ] {
        assert_eq!(
            turn(std::slice::from_ref(&round), Converge::Both, false),
            expected,
            "{round:?}"
        );
    }
}

#[test]
fn refuted_findings_end_the_attack_only_under_judged() {
    assert_eq!(
        turn(&[judged(&[false])], Converge::Judged, false),
        Turn::RecordChecks
    );
    assert_eq!(
        turn(&vec![judged(&[false]); 3], Converge::Both, false),
        Turn::NeedsPerson
    );
}

#[test]
fn only_a_voided_round_that_raised_nothing_is_free() {
    let voided = |rulings| {
        vec![
            Round {
                voided: true,
                ..judged(rulings)
            };
            3
        ]
    };
    assert_eq!(
        turn(&voided(&[]), Converge::Both, false),
        Turn::Ask(Role::ExtremeAdversary)
    );
    assert_eq!(
        turn(&voided(&[false]), Converge::Both, false),
        Turn::NeedsPerson
    );
}

#[test]
fn every_finding_needs_one_ruling_with_a_reason() {
    let ruled = |id: &str, confirmed, reason: &str| ReplyRuling {
        id: Some(id.into()),
        finding: None,
        weight: None,
        confirmed,
        reason: reason.into(),
    };
    let raised = findings(&["F1", "F2"]);
    assert_eq!(
        match_rulings(&raised, &[ruled("2", true, "x"), ruled("f1", false, "x")]).unwrap()[0]
            .0
            .id,
        "F2"
    );
    for (given, cause) in [
        (vec![ruled("F1", false, "x")], "has not on F2"),
        (vec![ruled("F1", false, " ")], "no reason"),
        (vec![ruled("F3", false, "x")], "no finding \"F3\""),
        (
            vec![ruled("F1", false, "x"), ruled("F1", true, "x")],
            "both",
        ),
    ] {
        assert!(
            match_rulings(&raised, &given)
                .unwrap_err()
                .to_string()
                .contains(cause),
            "{cause}"
        );
    }
}

fn any_round() -> impl Strategy<Value = Round> {
    let stage = prop_oneof![
        1 => Just(Stage::Fix(Fix::default())),
        4 => Just(qa(0, Some(&[]))),
        1 => Just(qa(0, Some(&["Q1"]))),
        1 => Just(qa(0, None)),
        1 => Just(qa(1, None)),
    ];
    (
        prop::collection::vec(any::<bool>(), 0..2),
        prop::collection::vec(stage, 0..3),
        prop::bool::weighted(0.2),
    )
        .prop_map(|(rulings, stages, voided)| Round {
            voided,
            ..then(judged(&rulings), &stages)
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_verdict_is_due_exactly_when_the_gate_would_accept_it(rounds in prop::collection::vec(any_round(), 0..3), is_judged: bool) {
        let mut policy = Policy::default();
        policy.review.converge = if is_judged { Converge::Judged } else { Converge::Both };
        let file = FileChange { path: "a".into(), old: None, new: None };
        let files = [file.clone()];
        let mut rounds = rounds;
        for round in &mut rounds {
            round.content = digest(&files);
            round.findings_mut().for_each(|finding| finding.against = digest_of_file(&file.path, None));
            for stage in &mut round.stages {
                if let Stage::Qa(qa) = stage {
                    qa.content = digest(&files);
                }
            }
        }
        let rules = Rules { policy: &policy, waived: &HashSet::new() };
        let owes_fix = rounds.iter().flat_map(Round::confirmed).next().is_some();
        let progress = Progress { rounds: &rounds, content: &digest(&files), rules, max_rounds: 3, is_light: false, owes_fix };
        prop_assert_eq!(progress.turn() == Turn::Verdict, ensure_approved(&rounds, &files, rules).is_ok());
    }
}
