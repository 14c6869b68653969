//! Scores the router on the labelled sentences in `fixtures/route`.

use proptest::prelude::*;

use super::*;

struct Score {
    total: usize,
    routeless: usize,
    missed: Vec<String>,
    misrouted: Vec<String>,
}

fn measure(set: &str) -> Score {
    let router = Router::new(&RoutePolicy::default()).unwrap();
    let mut score = Score {
        total: 0,
        routeless: 0,
        missed: Vec::new(),
        misrouted: Vec::new(),
    };
    for group in set.split("\n[").skip(1) {
        let (label, sentences) = group.split_once("]\n").unwrap();
        for sentence in sentences.lines().filter(|line| !line.is_empty()) {
            score.total += 1;
            score.routeless += usize::from(label == "none");
            let decision = router.route(sentence);
            let seen: Vec<_> = decision
                .candidates
                .iter()
                .filter(|candidate| candidate.score > 0)
                .collect();
            let line = format!("{label}: {sentence} -> {:?} {seen:?}", decision.answer);
            match decision.answer {
                Ok(route) if route.name() != label => score.misrouted.push(line),
                Err(_) if label != "none" => score.missed.push(line),
                _ => {}
            }
        }
    }
    score
}

fn assert_target(score: &Score) {
    let wrong = [score.misrouted.as_slice(), &score.missed].concat();
    assert!(score.total >= 100);
    assert!(
        wrong.len() * 10 <= score.total && score.misrouted.len() * 50 <= score.total,
        "{}",
        wrong.join("\n")
    );
}

fn measure_fixture(name: &str) -> Score {
    let path = format!("{}/fixtures/route/{name}", env!("CARGO_MANIFEST_DIR"));
    measure(&std::fs::read_to_string(path).unwrap().replace('\r', ""))
}

#[test]
fn meets_the_target_on_the_development_set() {
    assert_target(&measure_fixture("development.txt"));
}

#[test]
fn meets_the_target_on_the_other_sets_by_the_figures_that_the_manual_states() {
    for name in ["held-out.txt", "independent.txt", "varied.txt"] {
        let score = measure_fixture(name);
        assert_target(&score);
        let share =
            |part: usize| format!("{part} ({:.1}%)", 100.0 * part as f64 / score.total as f64);
        let (missed, misrouted) = (score.missed.len(), score.misrouted.len());
        let row = format!(
            "| `{name}` | {} | {} | {} | {missed} | {} |",
            score.total,
            score.routeless,
            share(score.total - missed - misrouted),
            share(misrouted)
        );
        assert!(
            include_str!("../../docs/reference/accuracy.md").contains(&row),
            "docs/reference/accuracy.md lacks {row}"
        );
    }
}

#[test]
fn any_text_gets_an_answer_that_case_does_not_change() {
    let router = Router::new(&RoutePolicy::default()).unwrap();
    let config = ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(6),
        ..ProptestConfig::default()
    };
    proptest!(config, |(text in "((no|fails|review|añade|un|it's|[¿.,'%]|\\PC{1,3}) ?){0,12}")| {
        prop_assert_eq!(router.route(&text).answer, router.route(&text.to_ascii_uppercase()).answer);
    });
}
