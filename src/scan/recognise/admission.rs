//! Comments that admit that code is left out, or only made to look finished.

use crate::scan::fastpath::probe::{Match, Probe};
use crate::scan::recognise::construct::{Construct, ConstructKind};
use crate::syntax::Span;
use crate::syntax::words::{is_listed, line_at, line_near, says, slice, trailing_word, words};

const LEFT_OUT: &str = "this comment stands in for code that is left out";
const NOT_REAL: &str = "this comment admits that the code is a placeholder";
const FOR_THE_TEST: &str = "this comment admits that the code is only there to pass a test";

const NOT_REAL_PHRASES: &[&str] = &[
    "in a real implementation",
    "a real implementation would",
    "in a real app",
    "in a real system",
    "in production, this would",
    "in production this would",
    "placeholder implementation",
    "this is a placeholder",
    "this is just a placeholder",
];
const FOR_THE_TEST_PHRASES: &[&str] = &[
    "to make the test pass",
    "to make the tests pass",
    "to make tests pass",
    "to get the test to pass",
    "to get the tests to pass",
    "so that the test passes",
    "so the test passes",
    "hardcoded for the test",
    "hard-coded for the test",
];
const CODE: &[&str] = &[
    "code",
    "method",
    "function",
    "file",
    "class",
    "implementation",
    "logic",
    "component",
    "test",
];
const STAYS: &[&str] = &["unchanged", "the same", "as before", "omitted"];

/// Each phrase above holds one of these, and little else in code does.
pub(crate) const PROBES: &[Probe] = &[
    Probe {
        needle: "a real ",
        zone,
    },
    Probe {
        needle: "this would",
        zone,
    },
    Probe {
        needle: "placeholder",
        zone,
    },
    Probe {
        needle: "test",
        zone: test_zone,
    },
    Probe {
        needle: "rest of",
        zone,
    },
    Probe {
        needle: "...",
        zone,
    },
];

/// The word is on most lines of a test file, but in the phrases it follows `the` or `make`.
fn test_zone(found: &Match<'_>) -> Option<Span> {
    let lead = found.before().strip_suffix(' ')?;
    if !is_listed(&["the", "make"], trailing_word(lead)) {
        return None;
    }
    zone(found)
}

fn zone(found: &Match<'_>) -> Option<Span> {
    let line = slice(found.text, line_near(found.text, found.start, 200));
    let comment = line
        .find(['#', '/', '*'])
        .map_or(line, |opener| slice(line, opener..line.len()));
    admits(comment)
        .or_else(|| admits(line))
        .map(|_| line_at(found.text, found.start))
}

/// A doc comment is passed over: it may show an example, or describe a test double.
pub(crate) fn in_comment(text: &str, comment: &Span) -> Option<Construct> {
    let written = slice(text, comment.clone());
    if ["/**", "///", "//!"]
        .iter()
        .any(|opener| written.starts_with(opener))
    {
        return None;
    }
    let mut start = comment.start;
    for line in written.split_inclusive('\n').take(50) {
        if let Some(admitted) = admits(line) {
            let span = start..start + line.trim_end().len();
            return Some(Construct::new(
                ConstructKind::Admission(admitted),
                span.clone(),
                span,
            ));
        }
        start += line.len();
    }
    None
}

fn admits(line: &str) -> Option<&'static str> {
    let said = line.trim_start_matches(['/', '#', '*', ' ', '\t']);
    if said.len() > 400 {
        None
    } else if says(said, NOT_REAL_PHRASES) {
        Some(NOT_REAL)
    } else if says(said, FOR_THE_TEST_PHRASES) {
        Some(FOR_THE_TEST)
    } else {
        stands_in_for_code(said).then_some(LEFT_OUT)
    }
}

/// Yes: "... existing code ...", and "rest of the file unchanged". No: "... and the rest of the line is a name".
fn stands_in_for_code(said: &str) -> bool {
    let opening = said
        .trim_start_matches(['.', ' ', '(', '['])
        .to_ascii_lowercase();
    let starts = |starts: &[&str]| starts.iter().any(|start| opening.starts_with(start));
    let is_elided = said.starts_with("...")
        && (starts(&[
            "existing",
            "rest of",
            "remaining",
            "other",
            "previous",
            "keep existing",
        ]) && says(said, CODE)
            || starts(&["same as", "unchanged", "rest unchanged"]));
    let is_said_to_stay = starts(&["rest of"]) && says(said, CODE) && says(said, STAYS);
    words(said).count() <= 10 && (is_elided || is_said_to_stay)
}
