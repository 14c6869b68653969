//! Cuts a list or table into rows of cells, whatever separates them.

use anyhow::{Context, Result};

use super::cell::{DecimalMark, is_number};
use super::series::Hints;
use super::unit::Unit;

/// How many lines show the separator.
const PROBED_LINES: usize = 200;

pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn has_number(&self) -> bool {
        self.cells.iter().any(|cell| is_number(cell))
    }
}

/// The rows that hold anything, and the separator that was found.
pub fn split(text: &str, hints: Hints) -> Result<(Vec<Row>, Option<u8>)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<(usize, &str)> = (1..)
        .zip(text.lines())
        .filter(|(_, line)| !is_filler(line))
        .collect();
    let separator = separator(&lines, hints);
    let mut rows = match separator {
        Some(separator) => delimited(&text, separator)?,
        None => lines
            .iter()
            .map(|(line, text)| Row {
                line: *line,
                cells: words(text),
            })
            .collect(),
    };
    for row in &mut rows {
        let used = row
            .cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1);
        row.cells.truncate(used);
    }
    rows.retain(|row| !row.cells.is_empty());
    Ok((rows, separator))
}

/// A blank line, a ruler, a code fence, a comment, or Excel's `sep=`. A `#` before a separator heads the column of run numbers.
fn is_filler(line: &str) -> bool {
    let line = line.trim_matches(|symbol: char| symbol.is_whitespace() || symbol == '\u{1a}');
    let is_ruler = line.len() > 2 && line.chars().all(|symbol| "-=|:+ ".contains(symbol));
    let is_comment = line
        .strip_prefix('#')
        .is_some_and(|rest| !rest.starts_with([',', ';', '\t']) && !is_spreadsheet_error(rest));
    line.is_empty()
        || is_ruler
        || is_comment
        || ["//", "```", "sep="]
            .iter()
            .any(|start| line.starts_with(start))
}

fn is_spreadsheet_error(after_hash: &str) -> bool {
    ["N/A", "DIV/0!", "VALUE!", "NUM!", "REF!"]
        .iter()
        .any(|error| after_hash.starts_with(error))
}

/// - `1;0,98` is cut at the semicolon, and `1,980` and `2,975` at the comma, since they count runs.
/// - `12,5` and `13,1` are not cut.
fn separator(lines: &[(usize, &str)], hints: Hints) -> Option<u8> {
    let probed: Vec<&str> = lines
        .iter()
        .take(PROBED_LINES)
        .map(|(_, line)| *line)
        .collect();
    let (data, headings): (Vec<&str>, Vec<&str>) = probed
        .iter()
        .partition(|line| line.contains(|symbol: char| symbol.is_ascii_digit()));
    let is_common = |symbol: u8| {
        let outside_quotes = |line: &str| {
            line.trim()
                .split('"')
                .step_by(2)
                .any(|part| part.as_bytes().contains(&symbol))
        };
        let count = data.iter().filter(|line| outside_quotes(line)).count();
        count > 0 && count * 2 >= data.len()
    };
    if let Some(found) = [b';', b'\t', b'|']
        .into_iter()
        .find(|symbol| is_common(*symbol))
    {
        return Some(found);
    }
    // In a bare list, the comma of `12,5` is inside a number.
    let has_columns = headings.last().is_some_and(|heading| {
        heading.trim_end_matches(',').contains(',') && heading.split_whitespace().count() < 4
    });
    let lone_numbers = data.iter().filter(|line| is_number(line.trim())).count();
    let counts_runs = data.len() > 2
        && (0..=1).any(|start| {
            (start..)
                .zip(&data)
                .all(|(run, line)| line.starts_with(&format!("{run},")))
        });
    let is_list = hints.decimal == Some(DecimalMark::Comma)
        || (!has_columns && !counts_runs && data.len() > 1 && lone_numbers * 2 > data.len());
    let is_one_number = !has_columns
        && matches!(data.as_slice(), [only] if only.matches(',').count() == 1 && lone_numbers == 1);
    if is_common(b',') && (has_columns || !is_list) && !is_one_number {
        return Some(b',');
    }
    None
}

fn delimited(text: &str, separator: u8) -> Result<Vec<Row>> {
    let lines = text
        .lines()
        .map(|line| if is_filler(line) { " " } else { line });
    let text = lines.collect::<Vec<_>>().join("\n");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let read = |record: csv::Result<csv::StringRecord>| {
        let record = record.context("it is not valid CSV")?;
        let line = record
            .position()
            .map_or(0, |position| position.line() as usize);
        Ok(Row {
            line,
            cells: record.iter().map(clean).collect(),
        })
    };
    reader.records().map(read).collect()
}

/// Splits at spaces, but keeps a unit with the number or heading before it.
fn words(line: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for word in line
        .trim_end()
        .trim_end_matches([',', ';'])
        .split([' ', '\t'])
        .map(clean)
        .filter(|word| !word.is_empty())
    {
        match cells.last_mut() {
            Some(last) if Unit::named(word.trim_matches(['(', ')', '[', ']'])).is_some() => {
                last.extend([" ", &word])
            }
            _ => cells.push(word),
        }
    }
    cells
}

fn clean(cell: &str) -> String {
    cell.trim_matches(|symbol: char| {
        symbol.is_whitespace() || "\"\u{feff}\u{200b}".contains(symbol)
    })
    .to_owned()
}
