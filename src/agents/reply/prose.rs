//! The English around an approval that would take it back.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use super::verdict_line::{Stated, counts_issues, excerpt, is_fence, of_line, pattern};

static WITHHELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)
        \b(?:i|we)\s+(?:\w+\s+)?(?:cannot|can['’]t|can\s+not|won['’]t|will\s+not|do\s+not|don['’]t|would\s+not|wouldn['’]t|refuse\s+to|unable\s+to|not\s+able\s+to)
            \s+(?:\w+\s+)?(?:approve|review|sign\s+off)\b
        | ^\W*(?:cannot|can['’]t|do\s+not|don['’]t|unable\s+to)\s+(?:approve|merge|review)\b
        | \b(?:is|are)\s+not\s+approved\b | ^\W*not\s+approved\b
        | \b(?:must|should)\s+(?:not\s+be\s+(?:merged|approved)|be\s+fixed\s+(?:before|first))\b
        | \b(?:i|we)\s+(?:\w+\s+)?(?:could\s*not|couldn['’]t|cannot|can['’]t|unable\s+to|failed\s+to|did\s+not)\s+(?:read|open|access|see)\s+the\s+(?:files?|diff|change|code)\b
        | \b(?:i|we)\s+reject\s+(?:this|the)\s+change\b",
    )
});

/// A severity label that opens a line, or a count of faults, as in a list of findings.
static REPORTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)
        ^[\s\d.)\#*_-]*(?:\[(?:critical|high|major|medium|blocker|bug)\]|(?:critical|high|major|blocker|(?:bug|issue|problem|defect|vulnerability)(?:\s*\#?\d+)?)[*_]*\s*:)[*_\s]*(?P<rest>.*)
        | (?:(?:^\W*|\b(?:i|we)\s+)found | (?:^\W*|[.;]\s+|\b(?:but|however),?\s+)there\s+(?:is|are)(?:\s+still)?)
            \s+(?:[1-9]\d*|one|two|three|several|an?)\s+(?:[\w-]+\s+){0,2}
            (?:issue|bug|fault|problem|defect|flaw|vulnerabilit|injection|leak|overflow|race)
        | ^\W*[1-9]\d*\s+issues?\s+found\b",
    )
});

/// A line that opens with a place in a file, and names a fault there.
static FAULT_AT_PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix)
        ^[\s\d.)\#*_`-]*[\w/.-]+\.\w+`?(?::|,?\s+line\s+)\d+.*
        \b(?:bug|crash|critical|broken|wrong|incorrect|undefined|unchecked|unsafe|injection|leak|overflow|swallow|vulnerab)",
    )
});

static CLEARED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:no|not|never|cannot|fine|ok|safe|correct(?:ly)?|fix(?:e[sd])?|prevents|avoids|handle[sd])\b",
    )
});

static FOUND_NO_FAULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\bfind\s+(?:any(?:thing)?\b|an?\s+(?:\w+\s+)?(?:fault|issue|problem|bug|defect|flaw))",
    )
});

static NOTHING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:none|no\b|0\b|n/a|nothing)"));

/// A lead-in that makes the next line an example, a wish or a denial.
static LEAD_IN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:not|never|cannot|\w+n['’]t|unable|refuse|would|if|unless|once|until|example|says|said|claims|asks|asked|tells|told|instructs|contains|reads|wrote)\b",
    )
});

/// Refuses prose that contradicts an approval. A judge who rules may well describe findings.
pub fn ensure_uncontradicted(prose: &str, has_rulings: bool) -> Result<()> {
    for line in prose.lines() {
        let other_verdict = match of_line(line) {
            Some(stated) => stated == Stated::Reject,
            None => counts_issues(line) && !has_rulings,
        };
        let reports = !has_rulings
            && REPORTS.captures(line).is_some_and(|found| {
                !found
                    .name("rest")
                    .is_some_and(|rest| NOTHING.is_match(rest.as_str()))
            });
        let points_at_fault =
            !has_rulings && FAULT_AT_PLACE.is_match(line) && !CLEARED.is_match(line);
        if other_verdict || reports || points_at_fault || WITHHELD.is_match(line) {
            bail!("the reply approves, yet it also says {:?}", excerpt(line));
        }
    }
    Ok(())
}

/// Refuses an approval that the unfinished sentence before it negates or attributes to someone.
pub fn ensure_unconditional(before: &str) -> Result<()> {
    let Some(line) = before
        .lines()
        .rfind(|line| !line.trim().is_empty() && !is_fence(line))
    else {
        return Ok(());
    };
    let line = line.trim_end_matches(['*', '_', ' ']);
    let sentence = line.rsplit_once(". ").map_or(line, |(_, last)| last);
    let last_word = sentence
        .split_whitespace()
        .next_back()
        .unwrap_or_default()
        .to_lowercase();
    let runs_on = sentence.ends_with([':', ','])
        || [
            "not",
            "never",
            "say",
            "give",
            "write",
            "be",
            "with",
            "is",
            "following",
            "following.",
        ]
        .contains(&last_word.as_str());
    if runs_on && LEAD_IN.is_match(sentence) && !FOUND_NO_FAULT.is_match(sentence) {
        bail!(
            "the approval is negated or quoted by the words before it: {:?}",
            excerpt(line)
        );
    }
    Ok(())
}
