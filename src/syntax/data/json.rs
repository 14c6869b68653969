//! JSON as a data tree. Comments, trailing commas and JSON5's other liberties are allowed.

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;

use super::node::{Node, Style, Value, check_depth};
use crate::syntax::lines::Lines;

pub(super) fn read(text: &str) -> Result<Node> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        .context("not valid JSON")?;
    match parsed.value {
        Some(value) => node(&value, &Lines::new(text), 0),
        None => Ok(Node::scalar(1, "")),
    }
}

/// JSON as tools and people write it. A number that JSON cannot hold, such as `NaN` or `1e999`, becomes a string.
pub(crate) fn lenient_json(text: &str) -> Result<serde_json::Value> {
    // `[1 2]` may be two numbers, or one with a space in it.
    let options = ParseOptions {
        allow_missing_commas: false,
        ..ParseOptions::default()
    };
    match jsonc_parser::parse_to_ast(text, &Default::default(), &options)?.value {
        Some(value) => Ok(typed(&value)),
        None => bail!("it holds no value"),
    }
}

/// The parser bounds the depth.
fn typed(json: &Json<'_>) -> serde_json::Value {
    match json {
        Json::StringLit(text) => text.value.as_ref().into(),
        Json::NumberLit(number) => match number.value.parse() {
            Ok(finite) => serde_json::Value::Number(finite),
            Err(_) => number.value.into(),
        },
        Json::BooleanLit(flag) => flag.value.into(),
        Json::NullKeyword(_) => serde_json::Value::Null,
        Json::Array(array) => array.elements.iter().map(typed).collect(),
        Json::Object(object) => {
            let entries = object.properties.iter();
            entries
                .map(|entry| (entry.name.as_str(), typed(&entry.value)))
                .collect()
        }
    }
}

fn node(json: &Json<'_>, lines: &Lines, depth: usize) -> Result<Node> {
    check_depth(depth)?;
    let (style, value) = match json {
        Json::StringLit(text) => (Style::Quoted, Value::Text(text.value.to_string())),
        Json::NumberLit(number) => (Style::Plain, Value::Text(number.value.to_owned())),
        Json::BooleanLit(flag) => (Style::Plain, Value::Text(flag.value.to_string())),
        Json::NullKeyword(_) => (Style::Plain, Value::Text(String::new())),
        Json::Array(array) => {
            let items = array.elements.iter();
            let items = items.map(|item| node(item, lines, depth + 1));
            (Style::Bracketed, Value::List(items.collect::<Result<_>>()?))
        }
        Json::Object(object) => {
            let mut entries = Vec::new();
            for entry in &object.properties {
                let mut value = node(&entry.value, lines, depth + 1)?;
                value.key_span = entry.name.start()..entry.name.end();
                entries.push((entry.name.as_str().to_owned(), value));
            }
            (Style::Bracketed, Value::map(entries))
        }
    };
    Ok(Node {
        span: json.start()..json.end(),
        style,
        ..Node::new(lines.number_at(json.start()), value)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::lenient_json;

    #[test]
    fn comments_trailing_commas_and_endless_numbers_are_read() {
        let read = lenient_json("// times\n{\"a\": [1, 2.5, NaN, -Infinity, 1e999,],}").unwrap();
        assert_eq!(read, json!({"a": [1, 2.5, "NaN", "-Infinity", "1e999"]}));
        assert!(lenient_json("[1 2]").is_err());
        assert!(lenient_json(&"[".repeat(100_000)).is_err());
    }
}
