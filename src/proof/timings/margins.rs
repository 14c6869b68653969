//! What stands around a table's data: titles, headings and summary rows.

use std::collections::HashMap;

use anyhow::Result;
use tracing::debug;

use super::cell::{self, is_number};
use super::headings::{self, Role};
use super::rows::Row;
use super::unit::Unit;
use crate::error::fault;

/// How far down the headings may be, under a title and notes.
const MAX_TITLE_ROWS: usize = 20;

#[derive(Default)]
pub struct Top {
    pub titles: Vec<Row>,
    pub headings: Vec<String>,
}

/// Removes the titles and the headings. Every row below the headings is data, with or without a number.
pub fn take_top(rows: &mut Vec<Row>) -> Result<Top> {
    let start = count_titles(rows);
    let headings_at = find_headings(rows, start);
    let mut top = Top {
        titles: rows.drain(..headings_at.unwrap_or(start)).collect(),
        ..Top::default()
    };
    if headings_at.is_some() {
        top.headings = rows.remove(0).cells;
        // Files that were joined repeat their headings.
        rows.retain(|row| row.cells != top.headings);
        if rows
            .first()
            .is_some_and(|row| holds_units(row, &top.headings))
        {
            add_units(&mut top.headings, &rows.remove(0));
        }
    }
    for title in &top.titles {
        let has_failure = title.cells.iter().any(|cell| cell::is_failure(cell));
        let is_like_data = title.has_number()
            && rows.iter().any(|row| {
                shape(row) == shape(title)
                    && (row.cell(0) == title.cell(0) || is_number(row.cell(0)))
            });
        if is_like_data || (has_failure && title.cells.len() <= top.headings.len()) {
            return Err(fault(
                format!(
                    "line {}: `{}` looks like a run, and stands above the headings",
                    title.line,
                    title.cells.join(" ")
                ),
                "move the headings to the top, or start the line with `#` if it is a remark",
            ));
        }
    }
    Ok(top)
}

/// Which of a row's cells are numbers.
fn shape(row: &Row) -> Vec<bool> {
    row.cells.iter().map(|cell| is_number(cell)).collect()
}

/// The rows at the top that may hold a number and still are no data.
///
/// - `Checkout timings,2026` above `run,time_ms` is a title.
/// - So is `Results of 3 runs` above a list, but not `sum warm 12.5` above more such rows.
fn count_titles(rows: &[Row]) -> usize {
    let Some((last, above)) = rows.split_last() else {
        return 0;
    };
    for (index, row) in above.iter().enumerate().take(MAX_TITLE_ROWS) {
        if row.cells.iter().all(|cell| is_number(cell)) {
            break;
        }
        if may_be_headings(row)
            && row
                .cells
                .iter()
                .any(|cell| headings::role(cell) == Role::Timing)
        {
            return index;
        }
    }
    let is_prose = |row: &&Row| {
        let words = row.cells.iter().filter(|cell| !is_number(cell)).count();
        words >= 2 && row.has_number() && shape(row) != shape(last)
    };
    above.iter().take_while(is_prose).count()
}

fn may_be_headings(row: &Row) -> bool {
    match row.cells.as_slice() {
        _ if row.has_number() => false,
        [only] => {
            !cell::is_missing(only) && !only.starts_with(|first: char| first.is_ascii_digit())
        }
        _ => true,
    }
}

/// Of the rows without a number, the one that is as wide as the data and has the most known words.
///
/// - `name,time_ms` beats `Checkout timings` above it.
/// - It also beats `checkout,timeout` below it, which is then a run.
fn find_headings(rows: &[Row], start: usize) -> Option<usize> {
    let end = start
        + rows[start..]
            .iter()
            .take_while(|row| may_be_headings(row))
            .count();
    let first_data = rows.get(end);
    let width = first_data.map(|row| row.cells.len());
    (start..end)
        .filter(|index| !is_failed_run(&rows[*index], first_data))
        .max_by_key(|index| {
            let cells = &rows[*index].cells;
            let known = cells
                .iter()
                .filter(|cell| headings::role(cell) != Role::Unknown)
                .count();
            (Some(cells.len()) == width && known > 0, known, cells.len())
        })
}

/// A row without a number that says `timeout` where the data has one, or that has the data's label.
fn is_failed_run(row: &Row, first_data: Option<&Row>) -> bool {
    let Some(data) = first_data else {
        return false;
    };
    if row.cells.iter().any(|cell| headings::says_time(cell)) {
        return false;
    }
    row.cells.iter().zip(&data.cells).any(|(own, below)| {
        (cell::is_failure(own) && is_number(below)) || (!own.is_empty() && own == below)
    })
}

fn holds_units(row: &Row, headings: &[String]) -> bool {
    let is_unit = |cell: &String| Unit::named(cell.trim_matches(['(', ')', '[', ']'])).is_some();
    row.cells.len() <= headings.len()
        && row.cells.iter().any(is_unit)
        && row
            .cells
            .iter()
            .all(|cell| is_unit(cell) || cell::is_missing(cell))
}

fn add_units(headings: &mut [String], units: &Row) {
    for (heading, unit) in headings.iter_mut().zip(&units.cells) {
        if !cell::is_missing(unit) {
            heading.extend([" ", unit]);
        }
    }
}

/// A row labelled `Mean` is a summary. Several rows with the same labels are a benchmark, even one named `sum`.
pub fn drop_summaries(rows: &mut Vec<Row>) {
    let mut counts = HashMap::<Vec<String>, usize>::new();
    for labels in rows.iter().filter_map(summary_labels) {
        *counts.entry(labels).or_default() += 1;
    }
    counts.retain(|_, count| *count > 1);
    // A row of such a benchmark stays even with a damaged cell, which must be refused and not dropped.
    let names_a_benchmark = |label: &String| {
        headings::is_summary_label(label) && counts.keys().any(|labels| labels.contains(label))
    };
    rows.retain(|row| {
        let is_run = summary_labels(row).is_none_or(|labels| labels.iter().any(names_a_benchmark));
        if !is_run {
            debug!(line = row.line, "left out a summary row");
        }
        is_run
    });
}

/// The cells before a row's first number, if one of them is a word such as `Mean`.
fn summary_labels(row: &Row) -> Option<Vec<String>> {
    let labels: Vec<String> = row
        .cells
        .iter()
        .take_while(|cell| !is_number(cell))
        .cloned()
        .collect();
    if labels.iter().any(|label| headings::is_summary_label(label)) {
        return Some(labels);
    }
    None
}
