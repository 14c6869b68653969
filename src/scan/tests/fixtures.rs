//! The files under `fixtures/scan`, and the examples that `explain` shows.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Edit, added, findings};
use crate::report::Finding;
use crate::scan::facts::ScannedDocument;
use crate::scan::languages::PROFILES;
use crate::scan::rules::RULES;
use crate::scan::source::{Document, FileKind};
use crate::syntax::Span;

/// Ends a line with what is expected on it: `error RULE`, `warning RULE`, or `ok RULE` for a look-alike.
const MARKER: &str = " //=> ";

pub(super) struct Fixture {
    pub(super) path: String,
    /// Without the markers.
    pub(super) text: String,
    expected: Vec<(usize, String)>,
}

fn folder(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "fixtures", "scan", name]
        .iter()
        .collect()
}

pub(super) fn fixtures(name: &str) -> Vec<Fixture> {
    let files = walkdir::WalkDir::new(folder(name))
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file());
    let read = |entry: walkdir::DirEntry| {
        let written = std::fs::read_to_string(entry.path()).unwrap();
        let lines = || {
            written
                .lines()
                .map(|line| line.split_once(MARKER).unwrap_or((line, "")))
        };
        Fixture {
            path: entry
                .path()
                .strip_prefix(folder(name))
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/"),
            text: lines().flat_map(|(code, _)| [code, "\n"]).collect(),
            expected: (1..)
                .zip(lines())
                .filter(|(_, (_, marker))| !marker.is_empty())
                .map(|(line, (_, marker))| (line, marker.to_owned()))
                .collect(),
        }
    };
    files.map(read).collect()
}

fn differences(fixture: &Fixture, found: &[Finding]) -> Vec<String> {
    let described = |finding: &Finding| {
        (
            finding.line.unwrap(),
            format!(
                "{} {}",
                if finding.blocks() { "error" } else { "warning" },
                finding.rule
            ),
        )
    };
    let found: Vec<_> = found.iter().map(described).collect();
    let expected: Vec<_> = fixture
        .expected
        .iter()
        .filter(|(_, marker)| !marker.starts_with("ok "))
        .cloned()
        .collect();
    let missed = expected
        .iter()
        .filter(|one| !found.contains(one))
        .map(|one| ("missed", one));
    let extra = found
        .iter()
        .enumerate()
        .filter(|(index, one)| !expected.contains(one) || found[..*index].contains(one))
        .map(|(_, one)| ("extra", one));
    missed
        .chain(extra)
        .map(|(what, (line, marker))| {
            format!(
                "{}:{line}: {what} {marker}: {}",
                fixture.path,
                fixture.text.lines().nth(line - 1).unwrap()
            )
        })
        .collect()
}

#[test]
fn each_line_gets_what_it_expects_with_any_line_ends() {
    let all = [fixtures("languages"), fixtures("formats")]
        .into_iter()
        .flatten();
    let wrong: BTreeSet<String> = all
        .flat_map(|fixture| {
            ["\n", "\r\n"].map(|end| {
                differences(
                    &fixture,
                    &added(&fixture.path, &fixture.text.replace('\n', end)),
                )
            })
        })
        .flatten()
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// In a whole fixture one suspect has the file parsed, and would hide a probe that misses another.
#[test]
fn the_probes_cover_each_construct() {
    let mut missed = Vec::new();
    for fixture in fixtures("languages") {
        let document = ScannedDocument::new(
            Document::new(&fixture.path, &fixture.text, Default::default()).into(),
        );
        let constructs = document.facts().unwrap().constructs.iter();
        let places = constructs
            .map(|construct| document.place(&construct.span).line)
            .filter(|line| {
                fixture
                    .expected
                    .iter()
                    .any(|(at, marker)| at == line && !marker.starts_with("ok"))
            });
        let is_covered = |line: Span| {
            document
                .zones()
                .iter()
                .any(|zone| zone.start <= line.end && line.start <= zone.end)
        };
        missed.extend(
            places
                .filter(|line| !is_covered(document.line(*line)))
                .map(|line| format!("{}:{line}", fixture.path)),
        );
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn each_rule_of_each_language_has_a_guilty_and_an_innocent_line() {
    let all = fixtures("languages");
    for profile in PROFILES {
        let own = all.iter().filter(|fixture| matches!(FileKind::of(&fixture.path, ""), FileKind::Code(found) if found.id == profile.language.id));
        let markers: Vec<&str> = own
            .flat_map(|fixture| &fixture.expected)
            .map(|(_, marker)| marker.as_str())
            .collect();
        for example in profile.examples {
            let has =
                |verdict: &str| markers.contains(&format!("{verdict} {}", example.rule).as_str());
            assert!(
                (has("error") || has("warning")) && has("ok"),
                "{} in {}",
                example.rule,
                profile.language.id
            );
        }
    }
}

#[test]
fn each_bad_example_is_found_and_no_good_one() {
    for profile in PROFILES {
        for example in profile.examples {
            let rules = |text: &str| -> Vec<_> {
                added(&format!("a.{}", profile.language.extensions[0]), text)
                    .iter()
                    .map(|finding| finding.rule)
                    .collect()
            };
            assert_eq!(rules(example.bad), [example.rule], "{}", example.bad);
            assert_eq!(rules(example.good), [""; 0], "{}", example.good);
        }
    }
}

#[test]
fn the_policy_knows_exactly_the_rules_of_the_table() {
    assert_eq!(
        RULES.iter().map(|rule| rule.id).collect::<Vec<_>>(),
        crate::policy::scan::scan_rule_ids().collect::<Vec<_>>()
    );
}

/// A file of a change: lines start with `-`, `+` or a space. A side with no line does not exist.
fn edit(written: &str) -> Edit {
    let (path, lines) = written.split_once('\n').unwrap();
    let side = |other: char| {
        Some(
            lines
                .lines()
                .filter(|line| !line.starts_with(other))
                .flat_map(|line| [&line[1..], "\n"])
                .collect::<String>(),
        )
    };
    (
        path.to_owned(),
        side('+').filter(|text| !text.is_empty()),
        side('-').filter(|text| !text.is_empty()),
    )
}

#[test]
fn only_what_a_change_adds_blocks() {
    let written = std::fs::read_to_string(folder("changes.txt"))
        .unwrap()
        .replace("\r\n", "\n");
    let mut wrong = Vec::new();
    for case in written.split("=== ").skip(1) {
        let mut parts = case.split("\n--- ");
        let title = parts.next().unwrap();
        let found = findings(&parts.map(edit).collect::<Vec<_>>());
        let blocking: Vec<_> = found
            .iter()
            .filter(|finding| finding.blocks())
            .map(|finding| format!("{} {}", finding.rule, finding.path.as_ref().unwrap()))
            .collect();
        if blocking != title.split(" => ").skip(1).collect::<Vec<_>>() {
            wrong.push(format!("{title}: got {blocking:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
