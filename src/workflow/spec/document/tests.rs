//! The ways in which people write the same spec.

use super::*;

fn ids(criteria: &str) -> Vec<String> {
    let document = Document::parse(&format!(
        "## Acceptance criteria\n\n{criteria}\n\n## Notes\n\n- AC-9: not a criterion\n"
    ));
    document.criteria.into_iter().map(|item| item.id).collect()
}

#[test]
fn reads_ids_from_lists_tables_headings_and_lines() {
    for criteria in [
        "- AC-1: one\n- AC-2: two",
        "* [ ] **AC-1** one\n  - a detail\n* [x] `AC-2` - two",
        "- [AC-1] one\n\n- (AC 2) two",
        "1. one\n2. two",
        "Given a cart:\n\nAC-1. one\nwrapped\nAC-2. two",
        "| Id | Criterion |\n|---|---|\n| AC-1 | one |\n| AC-2 | two |",
        "### AC-1 one\n- given\n- then\n### AC-2\ntwo",
        "### Reading\n- AC-1: one\n### Writing\n- AC-2: two\n```\n## Goal\nAC-3: sample\n```",
        "- AC-1: one\n  - AC-2: two\n<!-- - AC-3: gone -->",
    ] {
        assert_eq!(ids(criteria), ["AC-1", "AC-2"], "{criteria}");
    }
}

#[test]
fn a_word_with_a_digit_is_no_id() {
    assert_eq!(
        ids("- UTF-8 input is accepted\n- S3 uploads work\n- LOGIN-3: works"),
        ["", "", "LOGIN-3"]
    );
}

#[test]
fn headings_may_be_spanish_in_any_case_or_level() {
    let document = Document::parse(
        "---\ntipo: Técnica\nfase: \"2\"\n---\n# 1. OBJETIVO\nx\n\nCriterios de aceptación\n---\n- CA1: y\n#### Casos límite:\n- z\n\n\
         **Dependencias**\nNinguna\n## 🔒 Restricciones (duras)\nx\n###### fuera del alcance\nx\n",
    );
    assert!(
        Section::REQUIRED
            .iter()
            .all(|section| !document.blocks(*section).is_empty()),
        "{document:?}"
    );
    assert_eq!(
        (document.kind(), document.phase()),
        (Some(SpecKind::Technical), Some("2"))
    );
}

#[test]
fn corner_cases_get_ids_that_are_free() {
    let document = Document::parse("## Corner cases\n- empty\n- CC-1: huge\n- negative\n");
    assert_eq!(
        document
            .items()
            .map(|item| item.id.as_str())
            .collect::<Vec<_>>(),
        ["CC-2", "CC-1", "CC-3"]
    );
}

#[test]
fn only_unanswered_questions_are_open() {
    let open = |body: &str| {
        Document::parse(&format!("## Open questions\n{body}\n"))
            .questions
            .len()
    };
    assert_eq!(
        [
            open("None."),
            open("- N/A"),
            open("- [x] Which? This."),
            open("<!-- none -->")
        ],
        [0; 4]
    );
    assert_eq!(
        [
            open("Which one?"),
            open("- [ ] Which?\n- [x] Done"),
            open("### Which one?"),
            open("None of these fit, do they?")
        ],
        [1; 4]
    );
}

#[test]
fn the_hash_ignores_line_ends_only() {
    assert_eq!(content_hash("a\r\nb\r\n"), content_hash("a\nb\n"));
    assert_ne!(content_hash("a\nb\n"), content_hash("a\n"));
}
