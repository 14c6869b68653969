//! Edits TOML through `toml_edit`, which keeps comments and layout.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::values::{Member, items, nest};

pub fn append(text: &str, path: &[&str], addition: &Value) -> Result<String> {
    let mut document: DocumentMut = text.parse().context("it is not valid TOML")?;
    merge(document.as_item_mut(), &nest(path, addition))?;
    Ok(document.to_string())
}

pub fn remove(text: &str, path: &[&str], member: Member) -> Result<String> {
    let mut document: DocumentMut = text.parse().context("it is not valid TOML")?;
    let found = path
        .iter()
        .try_fold(document.as_item_mut(), |item, key| item.get_mut(key));
    let item = found.context("the entry is not there")?;
    match (member, &mut *item) {
        (Member::Index(_), Item::ArrayOfTables(tables)) if tables.len() == 1 => {
            *item = toml_edit::value(toml_edit::Array::new());
        }
        (Member::Index(at), Item::ArrayOfTables(tables)) if at < tables.len() => {
            drop(tables.remove(at))
        }
        (Member::Index(at), Item::Value(toml_edit::Value::Array(list))) if at < list.len() => {
            drop(list.remove(at))
        }
        (Member::Key(key), table) => drop(
            table
                .as_table_like_mut()
                .and_then(|table| table.remove(key)),
        ),
        _ => bail!("the entry is not there"),
    }
    Ok(document.to_string())
}

fn merge(target: &mut Item, addition: &Value) -> Result<()> {
    let is_inline = target.is_value();
    if let Some(tables) = target.as_array_of_tables_mut() {
        tables.extend(items(addition).iter().map(table));
    } else if let Some(list) = target.as_array_mut() {
        list.extend(items(addition).iter().map(inline));
    } else if let Some((entries, more)) = target.as_table_like_mut().zip(addition.as_object()) {
        for (key, value) in more {
            match entries.get_mut(key) {
                Some(present) => merge(present, value)?,
                None => drop(entries.insert(
                    key,
                    if is_inline {
                        Item::Value(inline(value))
                    } else {
                        item(value)
                    },
                )),
            }
        }
    } else {
        bail!("it holds a plain value where the gate's entry belongs");
    }
    Ok(())
}

fn item(value: &Value) -> Item {
    match value {
        Value::Object(_) => Item::Table(table(value)),
        Value::Array(list) if list.iter().any(Value::is_object) => {
            Item::ArrayOfTables(list.iter().map(table).collect())
        }
        other => Item::Value(inline(other)),
    }
}

fn table(value: &Value) -> Table {
    let entries = value.as_object().into_iter().flatten();
    let mut table: Table = entries
        .map(|(key, value)| (key.as_str(), item(value)))
        .collect();
    table.set_implicit(true);
    table
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| (key.as_str(), inline(value)))
            .collect(),
        Value::Array(list) => list.iter().map(inline).collect(),
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}
