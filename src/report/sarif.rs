//! A report as SARIF 2.1.0, within what GitHub code scanning accepts.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Finding, Report, RuleSummary, Status};
use crate::git::POLICY_FILE;
use crate::text::{json_text, printable_block};

/// GitHub rejects a file with more.
const MAX_RESULTS: usize = 25_000;

pub fn render(report: &Report, rules: &[RuleSummary]) -> Result<String> {
    let mut findings: Vec<&Finding> = report.findings.iter().collect();
    findings.sort_by_key(|finding| !finding.blocks());
    // GitHub ignores `suppressions`, so a waived finding would be an open alert.
    let results = findings.into_iter().map(result);
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "crucible-gate",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": descriptors(report, rules),
            }},
            "automationDetails": {"id": "crucible-gate/"},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.status != Status::Error,
                "toolExecutionNotifications": notifications(report),
            }],
            "results": results.take(MAX_RESULTS).collect::<Vec<_>>(),
            "properties": {"status": report.status, "scope": report.scope},
        }],
    });
    Ok(json_text(&log)?)
}

/// The scan's rules, and those of other gates that have a finding.
fn descriptors(report: &Report, rules: &[RuleSummary]) -> Vec<Value> {
    let findings = report.findings.iter();
    let mut summaries: BTreeMap<&str, String> = findings
        .map(|finding| {
            (
                finding.rule,
                format!("The {} gate's `{}` rule", finding.gate, finding.rule),
            )
        })
        .collect();
    summaries.extend(rules.iter().map(|rule| (rule.id, rule.summary.to_owned())));
    let descriptor = |(id, summary): (&str, String)| {
        let help = format!("{summary}\n\nEach result says what to do next.");
        json!({"id": id, "shortDescription": {"text": summary}, "fullDescription": {"text": summary}, "help": {"text": help}})
    };
    summaries.into_iter().map(descriptor).collect()
}

fn result(finding: &Finding) -> Value {
    let (line, column) = (finding.line.unwrap_or(1), finding.column.unwrap_or(1));
    // A result without a place is not shown, so one about no file stands at the policy.
    let path = finding
        .path
        .as_ref()
        .map_or(POLICY_FILE.as_bytes(), |path| path.as_bytes());
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&format!("{}\n{}", finding.message, finding.help)),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(path)},
            "region": {
                "startLine": line,
                "startColumn": column,
                "endLine": line,
                "endColumn": finding.end_column.unwrap_or_default().max(column + 1),
            },
        }}],
        "partialFingerprints": {"crucibleGate/v1": finding.fingerprint},
    })
}

fn notifications(report: &Report) -> Vec<Value> {
    let note = |level: &str, text: String| json!({"level": level, "message": message(&text)});
    let errors = report
        .errors
        .iter()
        .map(|problem| note("error", format!("{}\n{}", problem.message, problem.help)));
    let skipped = report.skipped.iter().map(|file| {
        note(
            "note",
            format!("{} was not scanned: {}", file.path, file.reason),
        )
    });
    let left_out = report
        .findings
        .len()
        .checked_sub(MAX_RESULTS)
        .filter(|count| *count > 0);
    let left_out = left_out.map(|count| {
        note(
            "warning",
            format!("{count} more results are in `--format json`"),
        )
    });
    let waived = report.waived.iter().map(|waived| {
        let (rule, place) = (waived.finding.rule, waived.finding.place());
        note(
            "note",
            format!(
                "{rule} at {place} was waived by {}: {}",
                waived.by, waived.reason
            ),
        )
    });
    errors
        .chain(waived)
        .chain(skipped)
        .chain(left_out)
        .collect()
}

/// Even a plain SARIF message reads `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": printable_block(text).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]")})
}

fn uri(path: &[u8]) -> String {
    let encode = |byte: &u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'-' | b'.' | b'_' | b'~' => {
            char::from(*byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    path.iter().map(encode).collect()
}
