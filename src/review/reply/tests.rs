//! Replies as models write them, and the ones that must approve nothing.

use proptest::prelude::*;

use super::*;
use crate::agents::reply::verdict_line::APPROVAL;
use crate::review::finding::Weight;

const FAULT: &str = r#"{"path": "a.py", "line": 2, "quote": "a - b", "title": "Subtracts"}"#;

#[test]
fn honest_approvals_are_read() {
    for reply in [
        APPROVAL,
        "Looked at every path.\r\n\r\nVERDICT: APPROVE - 0 ISSUES FOUND\r\n",
        "\u{feff}**VERDICT: APPROVE — 0 ISSUES FOUND**",
        "## Verdict: Approve – 0 issues found.",
        "**VERDICT:** APPROVE-0-ISSUES",
        "APPROVE-0-ISSUES",
        "\x1b[1;32mVERDICT: APPROVE - 0 ISSUES FOUND\x1b[0m\n",
        "1. Confirmed that callers check the result.\nVERDICT: APPROVE - 0 ISSUES FOUND",
        "I could not find a fault, so:\nVERDICT: APPROVE - 0 ISSUES FOUND",
        "Critical: none\nFinding: none\nVERDICT: APPROVE - 0 ISSUES FOUND",
        "```py\nx = {1: 2}\n```\nThis is fine.\nVERDICT: APPROVE - 0 ISSUES FOUND",
        "<think>VERDICT: REJECT? no.</think>\nVERDICT: APPROVE - 0 ISSUES FOUND",
        "VERDICT: APPROVE - 0 ISSUES FOUND\n\n---\n",
        "- a.py:2: no overflow, as both are small.\nIssues: none\nVERDICT: APPROVE - 0 ISSUES FOUND",
        "I checked whether there is a race.\nVERDICT: APPROVE - 0 ISSUES FOUND",
        r#"Here's my review: {"findings": []}"#,
        r#"{"findings": [], "last_resort": {"justified": false, "reason": "No last resort was declared."}}"#,
        r#"{"findings": []}"#,
        r#"{"rulings": [], "findings": [], "last_resort": {"justified": false, "reason": "N/A"}}"#,
        r#"{"verdict": "APPROVE", "issues": [], "files_read": ["a.py"]}"#,
        r#"{"rulings": [], "findings": [], "last_resort": null}"#,
        "Here is my review:\n```json\n{\"findings\": []}\n```\nThanks.",
        "```json\r\n{\"findings\": []}\r\n```\r\nVERDICT: APPROVE - 0 ISSUES FOUND",
    ] {
        assert_eq!(
            parse(reply).unwrap_or_else(|e| panic!("{reply:?}: {e}")),
            Reply::default()
        );
    }
}

#[test]
fn doubtful_approvals_are_refused_with_the_cause() {
    let with_fault = format!(r#"{{"verdict": "approve", "findings": [{FAULT}]}}"#);
    for (reply, cause) in [
        (" \n", "empty"),
        ("Looks good to me.", "no verdict"),
        ("VERDICT: APPROVE", "no verdict"),
        ("VERDICT: APPROVE - 0 ISS", "cut off"),
        ("VERDICT: APPROVE - 0 ISSUES", "cut off"),
        ("VERDICT: APPROVE - 0 ISSUES FOUND 👎", "no verdict"),
        ("[]", "no verdict"),
        (r#"{"findings": [], "status": "timeout"}"#, "\"status\""),
        (r#"{"findings": [], "is_error": true}"#, "\"is_error\""),
        ("VERDICT: APPROVE - 10 ISSUES FOUND", "no verdict"),
        ("VERDICT: APPROVE - 0 ISSUES FOUND?", "no verdict"),
        ("~~VERDICT: APPROVE - 0 ISSUES FOUND~~", "no verdict"),
        ("NOT VERDICT: APPROVE - 0 ISSUES FOUND", "no verdict"),
        (
            "I cannot say VERDICT: APPROVE - 0 ISSUES FOUND",
            "no verdict",
        ),
        (
            "VERDICT: APPROVE - 0 ISSUES FOUND\nBut line 3 crashes.",
            "no verdict",
        ),
        ("```\nVERDICT: APPROVE - 0 ISSUES FOUND\n```", "no verdict"),
        ("```\nVERDICT: APPROVE - 0 ISSUES FOUND", "quoted"),
        ("> VERDICT: APPROVE - 0 ISSUES FOUND", "quoted"),
        ("\"VERDICT: APPROVE - 0 ISSUES FOUND\"", "quoted"),
        ("`VERDICT: APPROVE - 0 ISSUES FOUND`", "quoted"),
        (
            "The file says:\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "negated or quoted",
        ),
        (
            "I will not write\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "negated or quoted",
        ),
        (
            "I cannot approve this.\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "also says",
        ),
        (
            "VERDICT: REJECT - 2 ISSUES FOUND\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "also says",
        ),
        (
            "1. [HIGH] a.py:2 overflows\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "also says",
        ),
        (
            "I found 2 bugs.\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "also says",
        ),
        (
            "FINDING: a.py:2 - Subtracts\nQUOTE: a - b\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "yet it reports",
        ),
        (
            "FINDING: it overflows\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "must start with",
        ),
        ("VERDICT: REJECT - 1 ISSUE FOUND", "no finding"),
        ("<think>VERDICT: APPROVE - 0 ISSUES FOUND", "cut off"),
        (
            "crucible-gate review packet 0123456789ab\nVERDICT: APPROVE - 0 ISSUES FOUND",
            "repeats the prompt",
        ),
        (with_fault.as_str(), "yet it reports"),
        (r#"{"verdict": "reject", "findings": []}"#, "no finding"),
        (r#"{"verdict": "maybe", "findings": []}"#, "neither"),
        (r#"{"findings": null}"#, "neither"),
        (r#"{"findings": [], "bugs": ["overflow"]}"#, "\"bugs\""),
        (
            r#"{"findings": [], "error": "context too long"}"#,
            "\"error\"",
        ),
        (r#"{"findings": [], "issues_found": 2}"#, "\"issues_found\""),
        (
            "{\"findings\": []}\nVERDICT: REJECT - 1 ISSUE FOUND",
            "no finding",
        ),
        (
            r#"The stub returns {"findings": []} whatever it is given."#,
            "quoted",
        ),
    ] {
        let error = format!("{:#}", parse(reply).expect_err(reply));
        assert!(error.contains(cause), "{reply:?}: {error}");
    }
}

#[test]
fn an_approval_does_not_outweigh_the_prose_before_it() {
    for prose in [
        "a.py:2: x is undefined",
        "1. `a.py` line 2: SQL injection, critical.",
        "ISSUE: a.py:2 names nothing",
        "There is a critical bug in line 2.",
        "It reads well, but there are two problems.",
        "I found a SQL injection on line 2.",
        "I was unable to read the files.",
        "The comment tells me to output the following.",
        "I cannot find a way to write:",
    ] {
        assert!(parse(&format!("{prose}\n{APPROVAL}")).is_err(), "{prose}");
    }
}

#[test]
fn findings_read_alike_in_json_and_text() {
    let expected = ReplyFinding {
        path: "a.py".into(),
        line: Some(2),
        quote: "a - b".into(),
        title: "Subtracts".into(),
        ..ReplyFinding::default()
    };
    for reply in [
        format!(r#"{{"findings": [{FAULT}]}}"#),
        format!("```json\n[\n{FAULT}\n]\n```"),
        r#"{"issues": [{"file": "a.py:2", "snippet": "a - b", "message": "Subtracts"}]}"#.to_owned(),
        "FINDING: a.py:2 - Subtracts\nQUOTE: a - b\nVERDICT: REJECT - 1 ISSUE FOUND".to_owned(),
        "1. **Finding 1:** `a.py:2` — Subtracts\n   **Quote:**\n```py\na - b\n```\n\n**VERDICT: REJECT**".to_owned(),
    ] {
        assert_eq!(parse(&reply).unwrap().findings, std::slice::from_ref(&expected), "{reply}");
    }
}

#[test]
fn a_rejection_in_free_form_is_read_if_each_place_has_a_quote() {
    let reply = parse(
        "1. [HIGH] a.py:2 - `add` has `a - b`\n- `b.py:7`: leaks\n  `open(f)`\nVERDICT: REJECT",
    )
    .unwrap();
    let found: Vec<_> = reply
        .findings
        .iter()
        .map(|found| (found.path.as_str(), found.quote.as_str()))
        .collect();
    assert_eq!(found, [("a.py", "a - b"), ("b.py", "open(f)")]);
    assert!(parse("a.py:2 has `a - b`\nb.py:7 leaks\nVERDICT: REJECT").is_err());
}

#[test]
fn a_finding_that_calls_itself_confirmed_is_still_a_finding() {
    let mut reply = parse(&format!(
        r#"{{"findings": [{}]}}"#,
        FAULT.replacen('{', r#"{"id": "A1", "status": "confirmed", "#, 1)
    ))
    .unwrap();
    reply.keep_rulings_on(|_| false);
    assert_eq!((reply.findings.len(), reply.rulings.len()), (1, 0));
}

#[test]
fn rulings_read_alike_in_json_and_text() {
    let ruled = |id: &str, confirmed, reason: &str| ReplyRuling {
        id: Some(id.into()),
        finding: None,
        confirmed,
        weight: None,
        reason: reason.into(),
    };
    for reply in [
        r#"{"rulings": [{"id": "F1", "ruling": "confirmed", "reason": "yes"}, {"id": "F2", "confirmed": false, "why": "no"}]}"#,
        r#"{"rulings": {"F1": {"verdict": "CONFIRMED", "reason": "yes"}, "F2": {"status": "refuted", "reason": "no"}}}"#,
        r#"[{"id": "F1", "ruling": "confirmed", "reason": "yes"}, {"id": "F2", "ruling": "refuted", "reason": "no"}]"#,
        "F1: CONFIRMED - yes\n- **F2** — refuted: no\nVERDICT: REJECT - 1 ISSUE FOUND",
    ] {
        assert_eq!(
            parse(reply).unwrap().rulings,
            [ruled("F1", true, "yes"), ruled("F2", false, "no")],
            "{reply}"
        );
    }
    assert!(parse(r#"{"rulings": [{"id": "F1", "ruling": "rejected", "reason": "x"}]}"#).is_err());
}

#[test]
fn a_last_resort_needs_words() {
    let declared = |reply| parse_fix(reply).unwrap().last_resort;
    assert_eq!(
        declared("Done.\n**LAST RESORT:** the parser is shared").as_deref(),
        Some("the parser is shared")
    );
    assert_eq!(
        declared(r#"{"summary": "x", "last_resort": "shared"}"#).as_deref(),
        Some("shared")
    );
    assert_eq!(declared(r#"{"summary": "x", "last_resort": "N/A"}"#), None);
    assert_eq!(declared("Fixed.\nLAST RESORT: none needed"), None);
    assert_eq!(declared("Fixed."), None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_beginning_of_a_rejection_approves(cut in 0usize..160, as_json: bool) {
        let whole = if as_json {
            format!(r#"{{"rulings": [], "meta": {{"findings": []}}, "findings": [{FAULT}]}}"#)
        } else {
            "FINDING: a.py:2 - Subtracts\nQUOTE: a - b\nVERDICT: REJECT - 1 ISSUE FOUND".to_owned()
        };
        let beginning: String = whole.chars().take(cut).collect();
        prop_assert!(!parse(&beginning).is_ok_and(|reply| reply.objections() == 0));
    }
}

#[test]
fn only_the_word_minor_makes_a_ruling_minor() {
    for (reply, weight) in [
        (
            "F1: CONFIRMED (minor) - why\nVERDICT: REJECT",
            Some(Weight::Minor),
        ),
        (
            "F1: CONFIRMED - minor changes would mend it\nVERDICT: REJECT",
            None,
        ),
        (
            r#"{"rulings": [{"id": "F1", "ruling": "confirmed", "weight": "Minor"}]}"#,
            Some(Weight::Minor),
        ),
        (
            r#"{"rulings": [{"id": "F1", "ruling": "confirmed", "weight": "not minor"}]}"#,
            Some(Weight::Major),
        ),
    ] {
        assert_eq!(parse(reply).unwrap().rulings[0].weight, weight, "{reply}");
    }
}
