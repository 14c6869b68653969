//! Recognises a stated verdict.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

pub const APPROVAL: &str = "VERDICT: APPROVE - 0 ISSUES FOUND";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stated {
    Approve,
    Reject,
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a pattern written in this program is valid")
}

const REJECTING: [&str; 14] = [
    "REJECT",
    "REJECTED",
    "FAIL",
    "FAILED",
    "BLOCK",
    "BLOCKED",
    "REVISE",
    "DENY",
    "CHANGES",
    "REQUEST",
    "NEEDS",
    "NOT",
    "DISAPPROVE",
    "ISSUES",
];

/// The line's words in capitals, without emphasis and dashes. A question mark or a crossed-out
/// passage is kept as a word, since it changes the meaning.
fn words(line: &str) -> Vec<String> {
    line.replace('?', " QUERIED ")
        .replace(['~', '❌', '≠', '👎', '🚫', '⛔'], " STRUCK ")
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_uppercase)
        .collect()
}

fn after_label(words: &[String]) -> (bool, Vec<&str>) {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words.as_slice() {
        ["VERDICT", rest @ ..] | ["FINAL", "VERDICT", rest @ ..] => (true, rest.to_vec()),
        rest => (false, rest.to_vec()),
    }
}

/// The verdict that a whole line of text states, if it is such a line.
pub fn of_line(line: &str) -> Option<Stated> {
    let words = words(line);
    let (labelled, rest) = after_label(&words);
    match rest.as_slice() {
        ["APPROVE" | "APPROVED", "0", "ISSUES"]
        | ["APPROVE" | "APPROVED", "0", "ISSUES", "FOUND"] => Some(Stated::Approve),
        [first, ..] if labelled && (REJECTING.contains(first) || is_positive(first)) => {
            Some(Stated::Reject)
        }
        ["REJECT" | "REJECTED"] => Some(Stated::Reject),
        ["REJECT" | "REJECTED", count, "ISSUE" | "ISSUES", ..] if is_positive(count) => {
            Some(Stated::Reject)
        }
        _ => None,
    }
}

/// Whether the line is labelled as a verdict and counts something, in whatever words.
pub fn counts_issues(line: &str) -> bool {
    let words = words(line);
    let (labelled, rest) = after_label(&words);
    labelled && rest.iter().any(|word| is_positive(word))
}

/// The verdict in a JSON field, where one word is enough.
pub fn of_field(value: &str) -> Result<Stated> {
    let words = words(value);
    match after_label(&words).1.as_slice() {
        ["APPROVE" | "APPROVED" | "PASS" | "PASSED" | "CLEAN" | "OK"] => Ok(Stated::Approve),
        _ => match of_line(value).or_else(|| of_line(&format!("VERDICT {value}"))) {
            Some(stated) => Ok(stated),
            None => bail!("the verdict {value:?} is neither an approval nor a rejection"),
        },
    }
}

fn is_positive(word: &str) -> bool {
    word.parse::<u64>().is_ok_and(|count| count > 0)
}

static APOSTROPHE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b['’]\b"));

/// Whether the line shows someone's words instead of saying them.
pub fn is_quoted(line: &str) -> bool {
    line.starts_with("    ")
        || line.starts_with('\t')
        || APOSTROPHE
            .replace_all(line, "")
            .contains(['>', '<', '"', '\'', '`', '“', '”', '‘', '’', '«', '»', '|'])
        || line.trim_start().starts_with(['+', '/', '(', '['])
}

pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    ["```", "~~~"].iter().any(|mark| {
        line.strip_prefix(mark)
            .is_some_and(|rest| !rest.contains(mark))
    })
}

pub fn excerpt(line: &str) -> String {
    line.trim().chars().take(100).collect()
}
