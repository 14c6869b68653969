//! What must hold for any edit of the fixtures.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::fixtures::{Fixture, fixtures};
use super::{added, findings, outcome};
use crate::report::Finding;
use crate::scan::facts::ScannedDocument;
use crate::scan::languages::PROFILES;
use crate::scan::recognise::profile::{Example, LanguageProfile};
use crate::scan::source::Document;

static FIXTURES: LazyLock<Vec<Fixture>> = LazyLock::new(|| fixtures("languages"));

/// Openers with their closers. What is not a pair in one language is still an edit there.
const PAIRS: &[(&str, &str)] = &[
    ("/*", "*/"),
    ("/* /* */", "*/"),
    ("x = \"\"\"", "\"\"\""),
    ("\"\"\" # \"\"\"", "\"\"\""),
    ("x = '''", "'''"),
    ("x = f\"{\"\"\"\ny = \"\"\"}\"", "z = 1 # \"\"\""),
    ("x = `", "`"),
    ("y = /`/; x = `", "`"),
    ("x = r#\"", "\"#;"),
    ("x = \"", "\";"),
    ("x = @\"", "\";"),
    ("x = R\"(", ")\";"),
    ("x = <p>", "</p>;"),
    ("x = <<~TEXT", "TEXT"),
    ("cat <<TEXT", "TEXT"),
    ("=begin", "=end"),
    ("// x", "// y"),
    ("# x", "# y"),
];

/// `PROPTEST_CASES` asks for a longer run.
fn seeded() -> Config {
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() {
        Config::default().cases
    } else {
        300
    };
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn example(
    language: Index,
    example: Index,
) -> (&'static LanguageProfile, &'static Example, String) {
    let profile = *language.get(PROFILES);
    (
        profile,
        example.get(profile.examples),
        format!("src/a.{}", profile.language.extensions[0]),
    )
}

/// Lines of code that are far from everything, so that an edit among them touches no zone.
fn filler(profile: &LanguageProfile, name: &str) -> String {
    let line = |number| match profile.language.id {
        "go" => format!("var {name}{number} = compute({number})\n"),
        "rust" => format!("const {name}{number}: u8 = compute({number});\n"),
        "kotlin" => format!("val {name}{number} = compute({number})\n"),
        "java" | "csharp" | "c" | "cpp" => format!("int {name}{number} = compute({number});\n"),
        "php" => format!("${name}{number} = compute({number});\n"),
        "shell" => format!("{name}{number}=$(compute {number})\n"),
        _ => format!("{name}{number} = compute({number})\n"),
    };
    (0..14).map(line).collect()
}

fn between_fillers(profile: &LanguageProfile, [before, after]: [&str; 2], code: &str) -> String {
    let head = if profile.language.id == "php" {
        "<?php\n"
    } else {
        ""
    };
    let (above, below) = (filler(profile, "above"), filler(profile, "below"));
    format!(
        "{head}{before}\n{above}{}\n{below}{after}\n",
        code.trim_start_matches("<?php\n")
    )
}

fn agree(path: &str, old: &str, new: &str) -> Result<(), TestCaseError> {
    let edit = [(path.to_owned(), Some(old.to_owned()), Some(new.to_owned()))];
    let own = |prefilter| {
        outcome(&edit, prefilter)
            .findings
            .into_iter()
            .map(|finding| (finding.rule, finding.line, finding.severity))
            .collect::<Vec<_>>()
    };
    prop_assert_eq!(own(true), own(false), "{} from\n{}\nto\n{}", path, old, new);
    Ok(())
}

fn fingerprints(found: Vec<Finding>) -> Vec<String> {
    found
        .into_iter()
        .map(|finding| finding.fingerprint)
        .collect()
}

#[test]
fn a_far_edit_that_turns_text_into_code_or_back_is_seen() {
    let mut wrong = Vec::new();
    for profile in PROFILES {
        for example in profile.examples {
            let (path, plain) = (
                format!("a.{}", profile.language.extensions[0]),
                between_fillers(profile, ["", ""], example.bad),
            );
            for (open, close) in PAIRS {
                let wrapped = between_fillers(profile, [open, close], example.bad);
                if agree(&path, &wrapped, &plain)
                    .and(agree(&path, &plain, &wrapped))
                    .is_err()
                {
                    wrong.push(format!(
                        "{} in {path} between {open} and {close}",
                        example.rule
                    ));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_far_edit_of_plain_code_needs_no_parse() {
    for profile in PROFILES.iter().filter(|profile| !profile.lexis.opaque) {
        for example in profile
            .examples
            .iter()
            .filter(|example| example.rule == "swallowed-error")
        {
            let old = between_fillers(profile, ["", ""], example.bad);
            let side = |text: &str| {
                ScannedDocument::new(
                    Document::new(
                        &format!("a.{}", profile.language.extensions[0]),
                        text,
                        Default::default(),
                    )
                    .into(),
                )
            };
            let new = side(
                &old.replace("above0", "renamed")
                    .replace("compute(13)", "compute(\"a\")")
                    .replacen("compute(\"a\")", "compute(13)", 1),
            );
            assert!(
                new.may_hold_constructs()
                    && !ScannedDocument::constructs_may_differ(&side(&old), &new),
                "{}",
                profile.language.id
            );
        }
    }
}

/// A test file's name, how one of its tests starts and ends, and statements for it.
const NEW_TESTS: [(&str, &str, &str, &[&str]); 3] = [
    (
        "test_a.py",
        "def test_NAME():",
        "",
        &[
            "assert total() == 1",
            "assert True",
            "if 1 == 2: self.fail()",
            "assert eq(b'a', b'a')",
            "assert f(x) or 1",
            "assert (x, 'm')",
            "self.assertEqual(2, 2)",
            "self.assertTrue(x,\n 'm')",
            "pytest.skip('m')",
            "pass\npytestmark = pytest.mark.skip",
            "pass\n@unittest.skipIf(True, 'm')",
            "pass\n@unittest.skipUnless(HAS_X, 'm')",
            "pass\nclass A: pass",
        ],
    ),
    (
        "a_test.go",
        "func TestNAME(t *testing.T) {",
        "}",
        &[
            "assert.Equal(t, 1, total())",
            "assert.Equal(t, 1, 1)",
            "t.Skip(\"m\")",
            "if short { t.Skip() }",
        ],
    ),
    (
        "ATest.java",
        "class NAME { @Test void a() {",
        "} }",
        &[
            "assertEquals(total(), 1);",
            "assertTrue(true);",
            "assumeTrue(false);",
            "assumeTrue(isFast());",
            "} @Disabled @Test void b() {",
        ],
    ),
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_prefilter_never_changes_the_answer_for_a_new_test_file(
        kind: Index, tests in prop::collection::vec((0..4_u8, any::<Index>()), 1..5),
    ) {
        let (path, start, end, statements) = *kind.get(&NEW_TESTS);
        let test = |(name, pick): &(u8, Index)| {
            format!("{}\n    {}\n{end}\n", start.replace("NAME", &format!("N{name}")), pick.get(statements))
        };
        let text: String = tests.iter().chain([&(9, kind)]).map(test).collect();
        let edit = [(path.to_owned(), None, Some(text.clone()))];
        prop_assert_eq!(fingerprints(outcome(&edit, true).findings), fingerprints(outcome(&edit, false).findings), "{}", text);
    }

    #[test]
    fn the_prefilter_never_changes_the_answer_for_an_example(
        language: Index, which: Index, good: bool, backwards: bool,
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..4_u8), 1..3),
    ) {
        let (profile, example, path) = example(language, which);
        let old = between_fillers(profile, ["", ""], if good { example.good } else { example.bad });
        let new = edited(&old, example.bad, &edits);
        if backwards { agree(&path, &new, &old) } else { agree(&path, &old, &new) }?;
    }

    #[test]
    fn the_prefilter_never_changes_the_answer_for_a_fixture(
        fixture: Index, backwards: bool, edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..4_u8), 1..3),
    ) {
        let Fixture { path, text, .. } = fixture.get(&FIXTURES);
        let new = edited(text, text, &edits);
        if backwards { agree(path, &new, text) } else { agree(path, text, &new) }?;
    }

    #[test]
    fn moving_renaming_and_indenting_make_no_finding(fixture: Index, moved: bool, indented: bool, spaced: bool, word: Index) {
        let Fixture { path, text, .. } = fixture.get(&FIXTURES);
        let name = word.get(&["handlers", "causes", "discards", "one", "two", "a", "b", "path", "Sample", "Cart"]);
        let mut new = regex::Regex::new(&format!(r"\b{name}\b")).unwrap().replace_all(text, "renamed").into_owned();
        if indented {
            new = new.replace("\n  ", "\n    ").replace("\n\t", "\n\t\t");
        }
        if spaced {
            new = new.replace("\n\n", "\n\n\n\n").replace('\n', "\r\n");
        }
        let edits = if moved {
            vec![(path.clone(), Some(text.clone()), None), (format!("moved/other_{path}"), None, Some(new))]
        } else {
            vec![(path.clone(), Some(text.clone()), Some(new))]
        };
        prop_assert_eq!(findings(&edits).into_iter().map(|finding| (finding.line, finding.source_line)).collect::<Vec<_>>(), []);
    }

    #[test]
    fn a_fingerprint_is_one_occurrences_and_survives_shifted_lines(fixture: Index, blanks in 1..5_usize) {
        let Fixture { path, text, .. } = fixture.get(&FIXTURES);
        let before = fingerprints(added(path, text));
        prop_assert_eq!(before.iter().collect::<std::collections::HashSet<_>>().len(), before.len());
        prop_assert_eq!(fingerprints(added(path, &text.replace("\n\n", &"\n".repeat(blanks + 2)))), before);
    }
}

/// Deletes a line, puts in one of `stock`'s, or puts in an opener or a closer.
fn edited(text: &str, stock: &str, edits: &[(Index, Index, u8)]) -> String {
    let (mut lines, stock): (Vec<&str>, Vec<&str>) =
        (text.lines().collect(), stock.lines().collect());
    for (place, pick, kind) in edits {
        let at = place.index(lines.len());
        let (open, close) = *pick.get(PAIRS);
        lines.splice(
            at..at + usize::from(*kind == 0),
            [None, Some(*pick.get(&stock)), Some(open), Some(close)][usize::from(*kind)],
        );
    }
    lines.join("\n") + "\n"
}
