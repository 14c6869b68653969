//! Plain JSON: `[1, 2]`, or an object whose lists are named like the columns of a table: `{"parse_ms": [1, 2]}`.

use anyhow::Result;
use serde_json::Value;

use super::format::Format;
use super::headings::{self, Role};
use super::json::{self, items};
use super::series::{Hints, Side, Timings};
use super::unit::Unit;
use crate::error::fault;

pub fn read(file: &Value, hints: Hints) -> Result<Timings> {
    let mut timings = Timings::new(Format::Table);
    let Value::Object(fields) = file else {
        if !items(file).iter().any(Value::is_object) {
            let unit = timings.choose_unit(None, hints);
            timings.add_series("", json::timings(file, unit, "the list")?)?;
        }
        return Ok(timings);
    };
    let mut file_unit = None;
    for (_, value) in fields
        .iter()
        .filter(|(key, _)| headings::role(key) == Role::Unit)
    {
        let word = json::text(value);
        file_unit = Some(Unit::named(word).ok_or_else(|| headings::unknown_unit(word))?);
    }
    let mut counts = Vec::new();
    for (key, value) in fields {
        let (name, key_unit) = headings::name_and_unit(key);
        let list = match (headings::role(key), value) {
            (Role::Count, Value::Number(_) | Value::Array(_)) => {
                counts.push((key, value));
                continue;
            }
            (Role::OtherMeasure | Role::Summary | Role::RunNumber, Value::Array(_)) => {
                timings
                    .notes
                    .push(format!("the list `{key}` is not read as timings"));
                continue;
            }
            (_, Value::Array(list)) if !list.iter().any(Value::is_object) => value.clone(),
            (_, Value::Number(_)) if Side::named(&name).is_some() => {
                Value::Array(vec![value.clone()])
            }
            _ if holds_list_of_numbers(value) => {
                return Err(fault(
                    format!("`{key}` is not understood: its numbers are nested"),
                    r#"give each benchmark's timings as a list at the top, as in {"parse_ms": [10, 11]}"#,
                ));
            }
            _ => continue,
        };
        if file_unit.is_none() {
            check_are_times(key, file, hints)?;
        }
        let unit = timings.choose_unit(key_unit.or(file_unit), hints);
        timings.add_series(&name, json::timings(&list, unit, key)?)?;
    }
    if timings.series.is_empty()
        && let Some(key) = fields.keys().find(|key| headings::is_rate(key))
    {
        return Err(headings::unknown_unit(key));
    }
    for series in &mut timings.series {
        for (key, value) in &counts {
            series
                .unexplained
                .insert((*key).clone(), vec![value.to_string()]);
        }
    }
    Ok(timings)
}

fn check_are_times(key: &str, file: &Value, hints: Hints) -> Result<()> {
    headings::check_unit(key)?;
    if headings::says_time(key) {
        return Ok(());
    }
    let remarks = file
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .map(json::text);
    if let Some(rate) = remarks.into_iter().find(|remark| headings::is_rate(remark)) {
        return Err(headings::unknown_unit(rate));
    }
    if hints.unit.is_none() && !headings::is_neutral(key) {
        return Err(headings::not_known_as_timings(key));
    }
    Ok(())
}

fn holds_list_of_numbers(value: &Value) -> bool {
    match value {
        Value::Array(list) => list
            .iter()
            .any(|item| item.is_number() || holds_list_of_numbers(item)),
        Value::Object(fields) => fields.values().any(holds_list_of_numbers),
        _ => false,
    }
}
