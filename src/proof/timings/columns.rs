//! What each column of a table is, going by its heading and its cells.

use std::collections::HashSet;

use anyhow::Result;
use tracing::debug;

use super::cell::{Numeral, is_number};
use super::format::Format;
use super::headings::{self, Role};
use super::margins::Top;
use super::rows::Row;
use super::series::{Hints, Side};
use super::unit::Unit;
use crate::error::fault;

const MAX_COLUMNS: usize = 200;

/// The headings of criterion's `raw.csv`, and what they mean in the words that are understood here.
const CRITERION_HEADINGS: [(&str, &str); 8] = [
    ("group", "name"),
    ("function", "name"),
    ("value", "name"),
    ("throughput_num", "throughput"),
    ("throughput_type", "throughput"),
    ("sample_measured_value", "total time"),
    ("unit", "unit"),
    ("iteration_count", "iterations"),
];

pub struct Column {
    pub index: usize,
    pub heading: String,
    pub role: Role,
    /// The benchmark, where several columns hold timings.
    pub name: String,
    pub unit: Option<Unit>,
}

impl Column {
    fn new(index: usize, heading: &str, role: Role) -> Self {
        let (name, unit) = headings::name_and_unit(heading);
        Self {
            index,
            heading: heading.to_owned(),
            role,
            name,
            unit,
        }
    }

    /// A column of timings that has a title and no name.
    pub fn of_list(index: usize, top: &Top) -> Self {
        Self {
            name: String::new(),
            ..Self::new(index, &top.headings.join(" "), Role::Timing)
        }
    }

    pub fn label(&self) -> String {
        if self.heading.is_empty() {
            (self.index + 1).to_string()
        } else {
            self.heading.clone()
        }
    }
}

pub fn describe(top: &Top, rows: &[Row]) -> Result<Vec<Column>> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    if width > MAX_COLUMNS {
        return Err(fault(
            format!("it has more than {MAX_COLUMNS} columns"),
            "give one timing a line",
        ));
    }
    if width == 1 && is_title_of_list(&top.headings, rows) {
        return Ok(vec![Column::of_list(0, top)]);
    }
    let mut headings: Vec<&str> = top.headings.iter().map(String::as_str).collect();
    if headings == CRITERION_HEADINGS.map(|(theirs, _)| theirs) {
        headings = CRITERION_HEADINGS.map(|(_, ours)| ours).to_vec();
    } else if headings.len() < width.min(2) {
        headings.clear();
    }
    let mut columns = Vec::new();
    for index in 0..width.max(headings.len()) {
        let heading = headings.get(index).copied().unwrap_or_default();
        columns.push(Column::new(
            index,
            heading,
            role_by_cells(heading, index, rows),
        ));
    }
    choose_timings(&mut columns)?;
    for column in &columns {
        debug!(column = column.label(), role = ?column.role, "read a column");
    }
    Ok(columns)
}

/// Whether the row above a single column of numbers is a title, rather than the headings of columns that are empty.
///
/// - `Checkout timings` is a title.
/// - `run,time_ms` above `1`, `2` and `3` is not, nor is `baseline,candidate`.
fn is_title_of_list(headings: &[String], rows: &[Row]) -> bool {
    let sides = headings
        .iter()
        .filter(|heading| Side::named(&headings::name_and_unit(heading).0).is_some());
    match headings {
        [] => true,
        [only] => !matches!(
            headings::role(only),
            Role::Summary | Role::OtherMeasure | Role::RunNumber | Role::Count
        ),
        [first, ..] => sides.count() < 2 && role_by_cells(first, 0, rows) != Role::RunNumber,
    }
}

/// Settles from its cells what a heading leaves open.
fn role_by_cells(heading: &str, index: usize, rows: &[Row]) -> Role {
    let cells: Vec<&str> = rows.iter().map(|row| row.cell(index)).collect();
    let has_number = cells.iter().any(|cell| is_number(cell));
    match headings::role(heading) {
        Role::Unknown | Role::Count if index == 0 && numbers_the_rows(&cells) => Role::RunNumber,
        Role::Unknown | Role::Count if !has_number => role_of_text(heading, &cells),
        // A clock time or a date under the heading `time`.
        Role::Timing if !has_number && cells.iter().all(|cell| cell.contains(':')) => {
            Role::OtherMeasure
        }
        other => other,
    }
}

fn numbers_the_rows(cells: &[&str]) -> bool {
    (0..=1).any(|first| {
        (first..)
            .zip(cells)
            .all(|(number, cell): (usize, _)| *cell == number.to_string())
    })
}

/// Labels such as `warm` and `cold` come in every row and more than once; remarks do not.
fn role_of_text(heading: &str, cells: &[&str]) -> Role {
    let labels: HashSet<&str> = cells.iter().copied().collect();
    let repeats = labels.len() > 1 && labels.len() * 2 <= cells.len() && !labels.contains("");
    if labels.iter().all(|label| label.is_empty()) {
        Role::Remark
    } else if labels.iter().all(|label| Unit::named(label).is_some()) {
        Role::Unit
    } else if heading.is_empty() || repeats {
        Role::Name
    } else {
        Role::Remark
    }
}

fn choose_timings(columns: &mut [Column]) -> Result<()> {
    let has_role = |role: Role| columns.iter().any(|column| column.role == role);
    if !has_role(Role::Timing) {
        if has_role(Role::Summary) {
            let is_hyperfine = columns
                .iter()
                .any(|column| column.heading.eq_ignore_ascii_case("command"));
            let format = if is_hyperfine {
                Format::Hyperfine
            } else {
                Format::Table
            };
            return Err(format.lacks_samples());
        }
        for column in columns
            .iter_mut()
            .filter(|column| column.role == Role::Unknown)
        {
            column.role = Role::Timing;
        }
    }
    let labels: Vec<String> = columns
        .iter()
        .map(|column| format!("`{}`", column.label()))
        .collect();
    let mut timings: Vec<&mut Column> = columns
        .iter_mut()
        .filter(|column| column.role == Role::Timing)
        .collect();
    let names: HashSet<&str> = timings.iter().map(|column| column.name.as_str()).collect();
    if names.is_empty() || names.len() < timings.len() {
        return Err(fault(
            format!(
                "it is ambiguous which column holds the timings, if any: it has {}",
                labels.join(", ")
            ),
            "head exactly one column with a name such as `time_ms`; a rate must be turned into the time for one operation",
        ));
    }
    if let [only] = timings.as_mut_slice() {
        only.name.clear();
    }
    Ok(())
}

/// Numbers are times if the file says so. If it is silent, they are taken for times only while
/// nothing in it, a title or a comment included, could say otherwise.
///
/// - `100`, under no heading or under `candidate`, is a time.
/// - `100 fps`, and `100` under `pages` or below `# ops/s`, is not understood.
pub fn check_are_times(
    text: &str,
    top: &Top,
    columns: &[Column],
    rows: &[Row],
    hints: Hints,
) -> Result<()> {
    let has_unit_column = columns.iter().any(|column| column.role == Role::Unit);
    for column in columns.iter().filter(|column| column.role == Role::Timing) {
        let has_own_unit = |row: &Row| {
            Numeral::read(row.cell(column.index)).is_none_or(|numeral| numeral.unit.is_some())
        };
        if has_unit_column || rows.iter().all(has_own_unit) {
            continue;
        }
        headings::check_unit(&column.heading)?;
        if headings::says_time(&column.heading) {
            continue;
        }
        if let Some(line) = text.lines().find(|line| speaks_of_a_rate(line, columns)) {
            return Err(headings::unknown_unit(
                &line.trim().chars().take(60).collect::<String>(),
            ));
        }
        if hints.unit.is_some() {
            continue;
        }
        let heading = if column.heading.is_empty() {
            top.headings.join(" ")
        } else {
            column.heading.clone()
        };
        if !headings::is_neutral(&heading) && !headings::says_time(&heading) {
            return Err(headings::not_known_as_timings(&heading));
        }
        if let Some(word) = word_after(column, columns, rows) {
            return Err(headings::not_known_as_timings(word));
        }
    }
    Ok(())
}

/// A rate that has a column of its own says nothing about the others.
fn speaks_of_a_rate(line: &str, columns: &[Column]) -> bool {
    let heads_a_rate =
        |column: &Column| column.role == Role::OtherMeasure && line.contains(&column.heading);
    headings::is_rate(line) && !columns.iter().any(heads_a_rate)
}

/// A word that follows a number under no heading is probably its unit, unless it names a side.
fn word_after<'a>(column: &Column, columns: &[Column], rows: &'a [Row]) -> Option<&'a str> {
    let next = columns.get(column.index + 1)?;
    if !next.heading.is_empty() || next.role != Role::Name {
        return None;
    }
    rows.iter()
        .map(|row| row.cell(next.index))
        .find(|word| !word.is_empty() && Side::named(word).is_none())
}
