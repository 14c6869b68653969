//! Replies in text: `FINDING:` blocks, rulings, and a last line that states the verdict.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::parsed::{LastResortRuling, Reply, ReplyFinding, ReplyRuling, is_a_reason};
use crate::agents::reply::prose;
use crate::agents::reply::verdict_line::{self, APPROVAL, Stated, excerpt, is_fence, pattern};
use crate::review::finding::Weight;

/// A bullet, a number, a heading mark or emphasis at the start of a line.
const LEAD: &str = r"^\s*(?:(?:[-*+•]|\d+[.)]|\#+)\s+)*[*_]*";

static FINDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i){LEAD}finding\s*#?\w{{0,4}}[*_]*\s*:[*_\s]*`?(?P<path>.+?)`?:(?P<line>\d+)(?:[-:]\d+)?[`*_]*\s*[-–—:]*\s*(?P<title>.*)$"
    ))
});
static FINDING_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i){LEAD}finding\s*#?\d*[*_]*\s*:[*_\s]*(?P<rest>.*)"
    ))
});
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?m){LEAD}(?:\[\w+\][*_\s]*)?`?(?P<path>[\w./-]+):(?P<line>\d+)`?"
    ))
});
static CODE_SPAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^`\n]+)`"));
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i){LEAD}(?P<name>quote|why|detail|weight)[*_]*\s*:(?:\*\*|__)?\s*(?P<value>.*)$"
    ))
});
static RULING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i){LEAD}(?:(?:ruling|finding)[*_:\s]*)?#?(?P<id>[a-z0-9](?:[\w-]{{0,14}}[a-z0-9])?)[*_\s]*[-–—:.)][*_\s]*(?P<word>confirmed|refuted)[*_]*\s*(?:[-–—:.,(]+|because|$)[*_\s]*(?P<reason>.*)$"
    ))
});
static RULING_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i){LEAD}(?P<word>confirmed|refuted)[*_:\s]+(?P<id>[a-z]{{1,2}}-?\d+)\b[*_]*\s*[-–—:.,]*\s*(?P<reason>.*)$"
    ))
});
static LAST_RESORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?im){LEAD}last[ _-]resort(?: reason)?[*_]*\s*:[*_ \t]*(?P<rest>.*)$"
    ))
});
static DISPUTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?im){LEAD}dispute[*_]*\s*:[*_ \t]*(?P<rest>.*)$"
    ))
});
/// What is left of `F1: CONFIRMED (minor) - why` after the bracket opens.
static WEIGHT_FIRST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?P<weight>major|minor)\)[*_\s]*[-–—:.,]*\s*(?P<reason>.*)$"));
static JUSTIFIED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?P<word>justified|unjustified|not justified)\b[*_]*\s*[-–—:.,]*\s*(?P<reason>.*)$",
    )
});

/// Whether the text holds a written-out finding or ruling.
pub fn has_entries(text: &str) -> bool {
    text.lines()
        .any(|line| FINDING.is_match(line) || RULING.is_match(line))
}

pub fn last_resort_reason(text: &str) -> Option<String> {
    LAST_RESORT
        .captures(text)
        .map(|found| found["rest"].trim().to_owned())
}

pub fn dispute(text: &str) -> Option<String> {
    DISPUTE
        .captures(text)
        .map(|found| found["rest"].trim().to_owned())
}

pub fn read(text: &str) -> Result<Reply> {
    let text = text.trim_end();
    let text = text.strip_suffix("\n---").map_or(text, str::trim_end);
    let (body, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_cut_off = last != APPROVAL && APPROVAL.starts_with(last);
    let Some(stated) = verdict_line::of_line(last).filter(|_| !is_cut_off) else {
        bail!(
            "the reply is not JSON, and its last line is no verdict (it may be cut off): {:?}. With nothing to \
             report, end with the line {APPROVAL}",
            excerpt(last)
        );
    };
    let mut reply = entries(body)?;
    if stated == Stated::Reject && reply.objections() == 0 {
        reply.findings = loose_findings(body);
    }
    reply.agrees_with(stated)?;
    if stated == Stated::Approve {
        let in_fence = body.lines().filter(|line| is_fence(line)).count() % 2 == 1;
        ensure!(
            !in_fence && !verdict_line::is_quoted(last),
            "the approval is quoted, not stated"
        );
        prose::ensure_unconditional(body)?;
        prose::ensure_uncontradicted(body, !reply.rulings.is_empty())?;
    }
    Ok(reply)
}

/// Findings in a rejection that keeps to no form: a place, then a quote in backticks before the next place.
fn loose_findings(body: &str) -> Vec<ReplyFinding> {
    let places: Vec<_> = PLACE.captures_iter(body).collect();
    let starts: Vec<usize> = places
        .iter()
        .map(|place| place.get_match().start())
        .chain([body.len()])
        .collect();
    let finding = |(place, end): (&regex::Captures, &usize)| {
        let text = body
            .get(place.get_match().end()..*end)?
            .trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`');
        let spans = CODE_SPAN.captures_iter(text).map(|span| span[1].to_owned());
        Some(ReplyFinding {
            path: place["path"].to_owned(),
            line: place["line"].parse().ok(),
            quote: spans.max_by_key(String::len)?,
            detail: text.trim().to_owned(),
            ..ReplyFinding::default()
        })
    };
    places
        .iter()
        .zip(starts.iter().skip(1))
        .map(finding)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

/// Where a line that starts nothing new belongs.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    Quote,
    Detail,
    Reason,
}

fn entries(body: &str) -> Result<Reply> {
    let mut reply = Reply::default();
    let mut open = Open::Nothing;
    for line in body.lines().filter(|line| !is_fence(line)) {
        open = match start_entry(line, &mut reply)? {
            Some(started) => started,
            None => continue_entry(line, open, &mut reply),
        };
    }
    Ok(reply)
}

fn start_entry(line: &str, reply: &mut Reply) -> Result<Option<Open>> {
    if let Some(found) = RULING
        .captures(line)
        .or_else(|| RULING_FIRST.captures(line))
    {
        let weighted = WEIGHT_FIRST.captures(&found["reason"]);
        reply.rulings.push(ReplyRuling {
            id: Some(found["id"].to_owned()),
            finding: None,
            confirmed: found["word"].eq_ignore_ascii_case("confirmed"),
            weight: weighted
                .as_ref()
                .map(|parts| Weight::named(&parts["weight"])),
            reason: weighted.as_ref().unwrap_or(&found)["reason"].to_owned(),
        });
        return Ok(Some(Open::Reason));
    }
    if let Some(found) = FINDING.captures(line) {
        reply.findings.push(ReplyFinding {
            path: found["path"].to_owned(),
            line: found["line"].parse().ok(),
            title: found["title"].to_owned(),
            ..ReplyFinding::default()
        });
        return Ok(Some(Open::Detail));
    }
    if FINDING_LABEL
        .captures(line)
        .is_some_and(|found| is_a_reason(&found["rest"]))
    {
        bail!(
            "a finding must start with `FINDING: path:line - title`, not {:?}",
            excerpt(line)
        );
    }
    if let Some(rest) = last_resort_reason(line).filter(|rest| is_a_reason(rest)) {
        let Some(found) = JUSTIFIED.captures(&rest) else {
            bail!(
                "a last-resort ruling must say JUSTIFIED or UNJUSTIFIED, not {:?}",
                excerpt(line)
            );
        };
        ensure!(
            reply.last_resort.is_none(),
            "the reply rules twice on the last resort"
        );
        reply.last_resort = Some(LastResortRuling {
            justified: found["word"].eq_ignore_ascii_case("justified"),
            reason: found["reason"].to_owned(),
        });
        return Ok(Some(Open::Nothing));
    }
    let (Some(found), Some(finding)) = (FIELD.captures(line), reply.findings.last_mut()) else {
        return Ok(None);
    };
    if found["name"].eq_ignore_ascii_case("weight") {
        finding.weight = Some(Weight::named(&found["value"]));
        return Ok(Some(Open::Nothing));
    }
    if found["name"].eq_ignore_ascii_case("quote") {
        append(&mut finding.quote, &found["value"]);
        return Ok(Some(if finding.quote.is_empty() {
            Open::Quote
        } else {
            Open::Detail
        }));
    }
    append(&mut finding.detail, &found["value"]);
    Ok(Some(Open::Detail))
}

fn continue_entry(line: &str, open: Open, reply: &mut Reply) -> Open {
    let field = match open {
        Open::Nothing => None,
        Open::Quote => reply.findings.last_mut().map(|finding| &mut finding.quote),
        Open::Detail => reply.findings.last_mut().map(|finding| &mut finding.detail),
        Open::Reason => reply.rulings.last_mut().map(|ruling| &mut ruling.reason),
    };
    let Some(field) = field else {
        return Open::Nothing;
    };
    if line.trim().is_empty() && !field.is_empty() {
        return Open::Nothing;
    }
    append(field, line);
    open
}

fn append(field: &mut String, line: &str) {
    if !field.is_empty() {
        field.push('\n');
    }
    field.push_str(line.trim());
}
