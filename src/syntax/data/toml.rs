//! TOML as a data tree.

use anyhow::Result;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Node, Value, check_depth};
use crate::syntax::lines::Lines;

pub(super) fn read(text: &str) -> Result<Node> {
    let lines = Lines::new(text);
    let table = DeTable::parse(text).map_err(|mut error| {
        let line = lines.number_at(error.span().map_or(0, |span| span.start));
        // Without its input, the error does not quote the file over several lines.
        error.set_input(None);
        anyhow::Error::new(error).context(format!("not valid TOML: line {line}"))
    })?;
    Ok(Node::new(1, map(table.get_ref(), &lines, 0)?))
}

fn map(table: &DeTable<'_>, lines: &Lines, depth: usize) -> Result<Value> {
    let mut entries = Vec::new();
    for (key, value) in table {
        entries.push((key.get_ref().to_string(), node(value, lines, depth + 1)?));
    }
    Ok(Value::Map(entries))
}

fn node(spanned: &Spanned<DeValue<'_>>, lines: &Lines, depth: usize) -> Result<Node> {
    check_depth(depth)?;
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => Value::Text(number.to_string()),
        DeValue::Float(number) => Value::Text(number.to_string()),
        DeValue::Boolean(flag) => Value::Text(flag.to_string()),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| node(item, lines, depth + 1));
            Value::List(items.collect::<Result<_>>()?)
        }
        DeValue::Table(table) => map(table, lines, depth)?,
    };
    Ok(Node::new(lines.number_at(spanned.span().start), value))
}
