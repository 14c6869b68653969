//! Plain lists and CSV, as people and spreadsheets save them.

use anyhow::{Context, Result};

use super::cell::{self, DecimalMark, Numeral};
use super::columns::{self, Column};
use super::format::Format;
use super::headings::{self, Role};
use super::margins::{Top, drop_summaries, take_top};
use super::refusal::{failed, invalid, sample};
use super::rows::{self, Row};
use super::series::{Hints, Side, Timings};
use super::unit::Unit;
use crate::error::fault;

/// A timing as it was typed. Its value waits for the file's decimal mark.
struct TypedTiming<'a> {
    row: &'a Row,
    column: &'a Column,
    name: String,
    numeral: Numeral,
    unit: Option<Unit>,
}

pub fn read(text: &str, hints: Hints) -> Result<Timings> {
    let (mut rows, separator) = rows::split(text, hints)?;
    let top = take_top(&mut rows)?;
    drop_summaries(&mut rows);
    let mut timings = Timings::new(Format::Table);
    if rows.is_empty() {
        return Ok(timings);
    }
    let columns = if turn_line_into_list(&mut rows, &top) {
        vec![Column::of_list(0, &top)]
    } else {
        columns::describe(&top, &rows)?
    };
    columns::check_are_times(text, &top, &columns, &rows, hints)?;
    let mut typed = Vec::new();
    for row in &rows {
        check_succeeded(row, &columns)?;
        read_row(row, &columns, &mut typed)?;
    }
    let mark = match hints.decimal {
        Some(mark) => mark,
        None => {
            let numerals: Vec<_> = typed
                .iter()
                .map(|timing| (timing.row.line, &timing.numeral))
                .collect();
            cell::decimal_mark(&numerals, separator == Some(b';'))?
        }
    };
    for timing in &typed {
        add(&mut timings, timing, &columns, mark, hints)?;
    }
    timings.notes = notes(&top, &columns);
    Ok(timings)
}

/// Gives each timing of `10, 11, 12` a row of its own, if that line is all there is.
fn turn_line_into_list(rows: &mut Vec<Row>, top: &Top) -> bool {
    let [only] = rows.as_slice() else {
        return false;
    };
    if top.headings.len() == only.cells.len() || !cell::is_number(only.cell(0)) {
        return false;
    }
    *rows = only
        .cells
        .iter()
        .map(|cell| Row {
            line: only.line,
            cells: vec![cell.clone()],
        })
        .collect();
    true
}

fn with_role(columns: &[Column], role: Role) -> impl Iterator<Item = &Column> {
    columns.iter().filter(move |column| column.role == role)
}

fn check_succeeded(row: &Row, columns: &[Column]) -> Result<()> {
    for column in columns {
        let cell = row.cell(column.index);
        if column.role == Role::ExitStatus && cell != "0" {
            return Err(failed(format!(
                "line {}: the run failed with exit status `{cell}`",
                row.line
            )));
        }
        // A benchmark may be called `timeout`, but only where a heading says that it is a name.
        let is_label = column.role == Role::Name
            && (column.index == 0 || headings::role(&column.heading) == Role::Name);
        let says_no = ["success", "ok", "passed"].contains(&column.heading.to_lowercase().as_str())
            && ["false", "no", "0"].contains(&cell.to_lowercase().as_str());
        if says_no || (column.role != Role::Timing && !is_label && cell::is_failure(cell)) {
            return Err(failed(format!(
                "line {}: the run failed, as column `{}` says `{cell}`",
                row.line,
                column.label()
            )));
        }
    }
    Ok(())
}

fn read_row<'a>(
    row: &'a Row,
    columns: &'a [Column],
    typed: &mut Vec<TypedTiming<'a>>,
) -> Result<()> {
    let mut row_unit = None;
    if let Some(column) = with_role(columns, Role::Unit).next() {
        let word = row.cell(column.index);
        let unit = Unit::named(word).ok_or_else(|| headings::unknown_unit(word));
        row_unit = Some(unit.with_context(|| format!("line {}", row.line))?);
    }
    for column in with_role(columns, Role::Timing) {
        let mut parts: Vec<&str> = with_role(columns, Role::Name)
            .map(|label| row.cell(label.index))
            .collect();
        parts.push(&column.name);
        parts.retain(|part| !part.is_empty());
        // The side goes last, where pairing looks for it.
        parts.sort_by_key(|part| Side::named(part).is_some());
        let numeral = numeral_at(row, column)?;
        typed.push(TypedTiming {
            row,
            column,
            name: parts.join("/"),
            unit: numeral.unit.or(row_unit).or(column.unit),
            numeral,
        });
    }
    Ok(())
}

fn numeral_at(row: &Row, column: &Column) -> Result<Numeral> {
    let (line, typed) = (row.line, row.cell(column.index));
    if cell::is_missing(typed) {
        return Err(invalid(format!("line {line}: the timing is missing")));
    }
    Numeral::read(typed).ok_or_else(|| {
        let start: String = typed.chars().take(40).collect();
        fault(
            format!("line {line}: `{start}` is not a timing"),
            "correct the line, or start it with `#` if it is a remark",
        )
    })
}

fn add(
    timings: &mut Timings,
    timing: &TypedTiming,
    columns: &[Column],
    mark: DecimalMark,
    hints: Hints,
) -> Result<()> {
    let (row, line) = (timing.row, timing.row.line);
    let Some(mut value) = timing.numeral.value(mark) else {
        return Err(fault(
            format!("line {line}: the decimal mark is ambiguous, as it differs from the file's"),
            "use one decimal mark throughout",
        ));
    };
    let mut unexplained: Vec<&Column> = with_role(columns, Role::Unknown).collect();
    let counts: Vec<&Column> = with_role(columns, Role::Count).collect();
    match counts.as_slice() {
        [count] if headings::is_total(&timing.column.heading) => {
            let size = Numeral::read(row.cell(count.index)).and_then(|numeral| numeral.value(mark));
            value /= size.ok_or_else(|| {
                invalid(format!("line {line}: `{}` is not a number", count.label()))
            })?;
        }
        _ if is_per_operation(timing.column, columns) => {}
        _ => unexplained.extend(counts),
    }
    let unit = timings.choose_unit(timing.unit, hints);
    let series = timings.named(&timing.name);
    series
        .samples
        .push(sample(value, unit, || format!("line {line}: the timing"))?);
    for column in unexplained {
        series
            .unexplained
            .entry(column.label())
            .or_default()
            .push(row.cell(column.index).to_owned());
    }
    Ok(())
}

fn is_per_operation(column: &Column, columns: &[Column]) -> bool {
    let is_google_benchmark = ["real_time", "cpu_time", "time_unit"]
        .iter()
        .all(|heading| columns.iter().any(|column| column.heading == *heading));
    is_google_benchmark || headings::is_per_operation(&column.heading)
}

fn notes(top: &Top, columns: &[Column]) -> Vec<String> {
    let mut notes = Vec::new();
    for title in top.titles.iter().filter(|title| title.has_number()) {
        notes.push(format!("line {} is taken for a title", title.line));
    }
    for column in columns {
        let is_read = matches!(
            column.role,
            Role::Timing | Role::Name | Role::Unit | Role::ExitStatus
        );
        if !is_read && !column.heading.is_empty() {
            notes.push(format!(
                "the column `{}` is not read as timings",
                column.heading
            ));
        }
    }
    notes
}
