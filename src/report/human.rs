//! A report for a terminal: each finding with its source line, its cause and the next command.

use std::collections::BTreeSet;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::{Finding, Report, Skipped, Status};
use crate::error::Problem;
use crate::git::ScopeKind;
use crate::text::{count, name_some, printable, printable_block};

/// More than this would scroll the summary away; JSON has them all.
const MAX_SHOWN: usize = 200;
const MAX_SKIPPED_SHOWN: usize = 10;
/// Characters kept on each side of a finding in a long line.
const EXCERPT_MARGIN: usize = 100;

pub fn render(report: &Report) -> String {
    let mut out = render_findings(&report.findings);
    for problem in &report.errors {
        out += &format!("{}\n\n", render_problem("error", problem));
    }
    for waived in &report.waived {
        let line = format!(
            "waived: {} at {}, by {}: {}",
            waived.finding.rule,
            waived.finding.place(),
            waived.by,
            waived.reason
        );
        out += &format!("{}\n", printable(&line));
    }
    out += &not_read(report);
    if report.scope.kind == Some(ScopeKind::All) {
        out += &super::debt::tables(&report.findings);
    }
    out + &summary(report)
}

/// The cause after `lead`, and the next step below it.
pub fn render_problem(lead: &str, problem: &Problem) -> String {
    format!(
        "{lead}: {}\n  help: {}",
        printable(&problem.message),
        printable(&problem.help)
    )
}

/// Findings alone, blocking ones last so that they stay on the screen.
pub fn render_findings(findings: &[Finding]) -> String {
    let (errors, warnings): (Vec<&Finding>, Vec<&Finding>) =
        findings.iter().partition(|finding| finding.blocks());
    let room_for_warnings = MAX_SHOWN.saturating_sub(errors.len());
    let shown = warnings
        .iter()
        .take(room_for_warnings)
        .chain(errors.iter().take(MAX_SHOWN));
    let shown: Vec<&Finding> = shown.copied().collect();
    let mut out: String = shown
        .chunk_by(|a, b| differ_only_in_their_file(a, b))
        .map(render_alike)
        .collect();
    if findings.len() > MAX_SHOWN {
        out += &format!(
            "... and {} more; `--format json` lists them all\n\n",
            findings.len() - MAX_SHOWN
        );
    }
    out
}

fn differ_only_in_their_file(a: &Finding, b: &Finding) -> bool {
    [a, b]
        .iter()
        .all(|finding| finding.path.is_some() && finding.line.is_none())
        && (a.rule, a.severity, &a.message, &a.help, &a.scope)
            == (b.rule, b.severity, &b.message, &b.help, &b.scope)
}

/// The first finding in full, and a line for each that is like it.
fn render_alike(findings: &[&Finding]) -> String {
    let Some((finding, others)) = findings.split_first() else {
        return String::new();
    };
    let level = if finding.blocks() {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let mut lines = finding.message.lines();
    let mut group = Group::with_title(
        level
            .primary_title(printable(lines.next().unwrap_or_default()))
            .id(finding.rule),
    );
    if let Some(path) = &finding.path {
        let path = printable(&path.to_string()).into_owned();
        group = match (excerpt(finding), finding.line) {
            (Some((source, span)), Some(line)) => group.element(
                Snippet::source(source)
                    .line_start(line)
                    .path(path)
                    .annotation(AnnotationKind::Primary.span(span)),
            ),
            (_, Some(line)) => group.element(
                Origin::path(path)
                    .line(line)
                    .char_column(finding.column.unwrap_or(1)),
            ),
            (_, None) => group.element(Origin::path(path)),
        };
    }
    let notes = lines
        .map(str::to_owned)
        .chain(finding.scope.iter().map(|scope| format!("in the {scope}")));
    group = group.elements(notes.map(|note| Level::NOTE.message(printable(&note).into_owned())));
    group = group.element(Level::HELP.message(printable_block(&finding.help)));
    if finding.blocks() {
        group = group.element(Level::NOTE.message(format!("fingerprint {}", finding.fingerprint)));
    }
    let likewise = others.iter().map(|other| {
        let note = format!(
            "likewise {}, fingerprint {}",
            other.place(),
            other.fingerprint
        );
        Level::NOTE.message(printable(&note).into_owned())
    });
    Renderer::styled().render(&[group.elements(likewise)]) + "\n\n"
}

/// The line with each unsafe character replaced by one other, so that columns hold, and the finding's span.
fn excerpt(finding: &Finding) -> Option<(String, std::ops::Range<usize>)> {
    let start = finding.column?.saturating_sub(1);
    let end = finding
        .end_column
        .map_or(start + 1, |column| column.saturating_sub(1))
        .clamp(start, start + EXCERPT_MARGIN);
    let line = finding
        .source_line
        .as_deref()?
        .trim_end_matches(['\r', '\n']);
    let is_safe = |c: char| {
        c == '\t'
            || matches!(
                printable(c.encode_utf8(&mut [0; 4])),
                std::borrow::Cow::Borrowed(_)
            )
    };
    let safe: String = line
        .chars()
        .take(end + EXCERPT_MARGIN)
        .map(|c| if is_safe(c) { c } else { '\u{FFFD}' })
        .collect();
    let safe = safe.replace("##[", "##\u{FF3B}");
    let offset = |column: usize| {
        safe.char_indices()
            .nth(column)
            .map_or(safe.len(), |(offset, _)| offset)
    };
    let span = offset(start)..offset(end);
    Some((safe, span))
}

/// A passing report stays one line: its summary counts what was not read.
fn not_read(report: &Report) -> String {
    if report.status == Status::Pass && report.scope.kind != Some(ScopeKind::All) {
        return String::new();
    }
    let line = |skipped: &Skipped| {
        format!(
            "not read: {}: {}\n",
            printable(&skipped.path),
            printable(&skipped.reason)
        )
    };
    let mut skipped: Vec<&Skipped> = report.skipped.iter().collect();
    skipped.sort_by_key(|file| file.is_routine);
    let mut out: String = skipped
        .into_iter()
        .take(MAX_SKIPPED_SHOWN)
        .map(line)
        .collect();
    if report.skipped.len() > MAX_SKIPPED_SHOWN {
        out += &format!(
            "not read: {} more; `--format json` lists them all\n",
            report.skipped.len() - MAX_SKIPPED_SHOWN
        );
    }
    out
}

/// A pass has no list of what was not read, so its one line names those files, but for prose, images and data.
fn unread_in_brief(report: &Report) -> Option<String> {
    let is_pass = report.status == Status::Pass;
    let notable = report
        .skipped
        .iter()
        .filter(|file| !is_pass || !file.is_routine);
    let notable: Vec<&Skipped> = notable.collect();
    let paths: BTreeSet<&str> = notable.iter().map(|file| file.path.as_str()).collect();
    match notable[..] {
        [] => None,
        _ if !is_pass => Some(format!("{} not read", paths.len())),
        [only] if only.reason.starts_with("not parsed") => {
            Some(format!("{} {}", only.path, only.reason))
        }
        [only] => Some(format!("{} not read: {}", only.path, only.reason)),
        _ => Some(format!(
            "{} not read: {}",
            paths.len(),
            name_some(&Vec::from_iter(paths.clone()))
        )),
    }
}

pub(super) fn summary(report: &Report) -> String {
    let (word, colour) = match report.status {
        Status::Pass | Status::Skipped => ("passed", AnsiColor::Green),
        Status::Fail => ("refused", AnsiColor::Red),
        Status::Error => ("could not decide", AnsiColor::Red),
    };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let scope = &report.scope;
    if scope.kind.is_none() {
        return format!("crucible-gate: {style}{word}{style:#}\n");
    }
    let errors = report
        .findings
        .iter()
        .filter(|finding| finding.blocks())
        .count();
    let warnings = report.findings.len() - errors;
    let mut facts = vec![count(scope.files, "file")];
    facts.extend((errors > 0).then(|| count(errors, "error")));
    facts.extend((warnings > 0).then(|| count(warnings, "warning")));
    facts.extend((!report.waived.is_empty()).then(|| format!("{} waived", report.waived.len())));
    let waiting = report
        .findings
        .iter()
        .filter(|finding| finding.awaits_a_person())
        .count();
    facts.extend((waiting > 0).then(|| format!("{waiting} waiting for a person")));
    facts.extend(unread_in_brief(report));
    let mut line = format!("{} ({})", scope.description, facts.join(", "));
    if !scope.only.is_empty() {
        line += &format!(
            "; only {}",
            scope
                .only
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(", ")
        );
    }
    if !scope.paths.is_empty() {
        line += &format!("; only in {}", scope.paths.join(", "));
    }
    for note in &scope.notes {
        line += &format!("; {note}");
    }
    format!(
        "crucible-gate: {style}{word}{style:#}: {}\n",
        printable(&line)
    )
}
