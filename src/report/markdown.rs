//! A report as a pull-request summary. Outside text stays text: it can be no link, tag, image or mention.

use serde_json::{Map, Value};

use super::{Finding, GateReport, Report, Status, human};
use crate::text::printable;

/// All tables together stay under the 1 MiB of a GitHub step summary.
const MAX_TABLE_BYTES: usize = 80_000;
const MAX_CELL_CHARS: usize = 1_000;
/// Unseen, and enough to keep a host from linking an address, a mention or an issue number.
const BREAK: &str = "&#8203;";

pub fn render(report: &Report) -> String {
    let word = match report.status {
        Status::Pass | Status::Skipped => "passed",
        Status::Fail => "refused",
        Status::Error => "could not decide",
    };
    let summary = anstream::adapter::strip_str(&human::summary(report)).to_string();
    let mut findings: Vec<&Finding> = report.findings.iter().collect();
    findings.sort_by_key(|finding| !finding.blocks());

    let errors = report
        .errors
        .iter()
        .map(|problem| vec![problem.message.clone(), problem.help.clone()]);
    let waived = report.waived.iter().map(|waived| {
        let finding = &waived.finding;
        vec![
            finding.rule.to_owned(),
            finding.place(),
            waived.by.clone(),
            waived.reason.clone(),
        ]
    });
    let skipped = report
        .skipped
        .iter()
        .map(|file| vec![file.path.clone(), file.reason.clone()]);
    let gates = report
        .gates
        .iter()
        .map(|(gate, outcome)| gate_row(&gate.to_string(), outcome));
    let evidence = report.gates.iter().flat_map(|(gate, outcome)| {
        outcome.details.iter().filter_map(move |(key, value)| {
            Some(detail_table(&format!("{gate}: {key}"), &records(value)?))
        })
    });
    let tables = [
        table("Errors", &["Cause", "Next step"], errors),
        table(
            "Findings",
            &[
                "Severity",
                "Rule",
                "Place",
                "Cause",
                "Next step",
                "Fingerprint",
            ],
            findings.into_iter().map(finding_row),
        ),
        table("Waived", &["Rule", "Place", "By", "Reason"], waived),
        table("Gates", &["Gate", "Status", "Details"], gates),
        evidence.collect(),
        table("Not scanned", &["File", "Reason"], skipped),
    ];
    format!(
        "## crucible-gate: {word}\n\n{}\n{}",
        text(summary.trim_end()),
        tables.concat()
    )
}

fn finding_row(finding: &Finding) -> Vec<String> {
    let severity = if finding.blocks() { "error" } else { "warning" };
    let scope = finding
        .scope
        .iter()
        .map(|scope| format!("\nin the {scope}"));
    let place = finding.place() + &scope.collect::<String>();
    [
        severity,
        finding.rule,
        &place,
        &finding.message,
        &finding.help,
        &finding.fingerprint,
    ]
    .map(str::to_owned)
    .into()
}

fn gate_row(gate: &str, outcome: &GateReport) -> Vec<String> {
    let is_short =
        |(_, value): &(&String, &Value)| records(value).is_none() && !plain(value).is_empty();
    let facts = outcome
        .details
        .iter()
        .filter(is_short)
        .map(|(key, value)| format!("{}: {}", label(key), plain(value)));
    let details: Vec<String> = outcome.reason.iter().cloned().chain(facts).collect();
    vec![
        gate.to_owned(),
        format!("{:?}", outcome.status).to_lowercase(),
        details.join("\n"),
    ]
}

/// A gate's list of verdicts or proofs.
fn records(value: &Value) -> Option<Vec<&Map<String, Value>>> {
    value
        .as_array()
        .filter(|items| !items.is_empty())?
        .iter()
        .map(Value::as_object)
        .collect()
}

fn detail_table(title: &str, records: &[&Map<String, Value>]) -> String {
    let mut keys: Vec<&str> = Vec::new();
    for (key, value) in records.iter().copied().flatten() {
        if !value.is_null() && !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let row = |record: &&Map<String, Value>| {
        keys.iter()
            .map(|key| record.get(*key).map(plain).unwrap_or_default())
            .collect()
    };
    let headings: Vec<String> = keys.iter().map(|key| label(key)).collect();
    table(&label(title), &headings, records.iter().map(row))
}

fn label(key: &str) -> String {
    let mut letters = key
        .chars()
        .map(|letter| if letter == '_' { ' ' } else { letter });
    letters
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(letters)
        .collect()
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            format!("{:.3}", number.as_f64().unwrap_or_default())
        }
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_object) {
                "\n"
            } else {
                ", "
            };
            items.iter().map(plain).collect::<Vec<_>>().join(separator)
        }
        // A cell has room for an inner record's own figures, not for what is nested deeper.
        Value::Object(fields) => {
            let figures = fields.iter().filter(|(_, value)| {
                !value.is_object() && !value.is_array() && !plain(value).is_empty()
            });
            figures
                .map(|(key, value)| format!("{key} {}", plain(value)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        other => other.to_string(),
    }
}

/// Nothing, if there are no rows.
pub fn table(
    title: &str,
    headings: &[impl AsRef<str>],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> String {
    let mut left = rows.len();
    if left == 0 {
        return String::new();
    }
    let mut out = format!(
        "\n### {}\n\n{}|{}\n",
        text(title),
        row(headings),
        "---|".repeat(headings.len())
    );
    for cells in rows {
        if out.len() > MAX_TABLE_BYTES {
            return format!("{out}\nAnd {left} more; `--format json` lists them all.\n");
        }
        out += &row(&cells);
        left -= 1;
    }
    out
}

fn row(cells: &[impl AsRef<str>]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| text(cell.as_ref())).collect();
    format!("| {} |\n", cells.join(" | "))
}

pub fn text(raw: &str) -> String {
    let mut short: String = raw.chars().take(MAX_CELL_CHARS).collect();
    if short.len() < raw.len() {
        short.push('…');
    }
    short
        .lines()
        .map(|line| escape(&printable(line)))
        .collect::<Vec<_>>()
        .join("<br>")
}

fn escape(line: &str) -> String {
    let mut out = String::new();
    let mut letters = line.chars().peekable();
    let mut before = ' ';
    while let Some(letter) = letters.next() {
        let after = letters.peek().copied().unwrap_or(' ');
        match letter {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '_' if before.is_alphanumeric() && after.is_alphanumeric() => out.push(letter),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', letter]),
            '(' if before == ']' => out += r"\(",
            '@' | '#' | '!' | '%' if !after.is_whitespace() => out += &format!("{letter}{BREAK}"),
            '/' if before == ':' => out += &format!("{BREAK}/"),
            '.' if out
                .as_bytes()
                .last_chunk()
                .is_some_and(|end: &[u8; 3]| end.eq_ignore_ascii_case(b"www")) =>
            {
                out += &format!("{BREAK}.");
            }
            _ => out.push(letter),
        }
        before = letter;
    }
    out
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_is_one_cell_that_reads_as_itself(raw in r"x([ab1 _*`|~<>&;#!@:/()\[\]\\$.]|www\.|https://|&amp;|<b>){0,24}x") {
            let page = table("t", &["h"], [vec![raw.clone()]].into_iter());
            let mut shown = String::new();
            for event in Parser::new_ext(&page, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
                match event {
                    Event::Text(text) => shown += &text,
                    Event::Start(Tag::Heading { .. } | Tag::Table(_) | Tag::TableHead | Tag::TableRow | Tag::TableCell) | Event::End(_) => {}
                    other => panic!("{other:?} in {page}"),
                }
            }
            prop_assert!(!shown.contains("://") && !shown.contains("www.") && !shown.contains("@a"));
            prop_assert_eq!(shown.replace('\u{200b}', ""), format!("th{}", printable(&raw)));
        }
    }
}
