//! Which reader a configuration file needs, and the readers of TOML and JSON with comments.

mod plain;
mod script;

use anyhow::{Context, Result, anyhow, ensure};
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::syntax::data::yaml;
use crate::syntax::data::{MAX_DEPTH, Node, Value};
pub(super) use script::read as read_script;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Yaml,
    Toml,
    Json,
    Ini,
    Xml,
    Script,
    /// A list of the lines that are not comments: ignore files and hook scripts.
    Lines,
    Makefile,
}

impl Format {
    pub(super) fn of(name: &str, text: &str) -> Self {
        match name.rsplit('.').next().unwrap_or_default() {
            "yml" | "yaml" | "neon" | "clang-tidy" | "yamllint" => Self::Yaml,
            "dist" => Self::of(
                name.trim_end_matches(".dist").trim_end_matches("dist"),
                text,
            ),
            "toml" => Self::Toml,
            "json" | "jsonc" | "json5" => Self::Json,
            "js" | "cjs" | "mjs" | "ts" | "cts" | "mts" => Self::Script,
            "xml" | "csproj" | "props" => Self::Xml,
            "ini" | "cfg" | "flake8" | "coveragerc" | "pylintrc" | "shellcheckrc"
            | "editorconfig" | "bandit" => Self::Ini,
            "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile" => Self::Makefile,
            other if other.ends_with("rc") && text.trim_start().starts_with(['{', '/']) => {
                Self::Json
            }
            other if other.ends_with("rc") => Self::Yaml,
            _ => Self::Lines,
        }
    }

    /// Scripts are the exception: they need a syntax tree, and go through `read_script`.
    pub(super) fn read(self, text: &str) -> Result<Node> {
        match self {
            Self::Yaml => Ok(yaml::parse(text)?
                .pop()
                .unwrap_or_else(|| Node::scalar(1, ""))),
            Self::Toml => read_toml(text),
            Self::Json => read_json(text),
            Self::Ini => Ok(plain::ini(text)),
            Self::Xml => Ok(plain::xml(text)),
            Self::Makefile => Ok(plain::makefile(text)),
            Self::Lines | Self::Script => Ok(plain::lines(text)),
        }
    }
}

/// Where each line starts, to turn byte offsets into line numbers.
struct LineStarts(Vec<usize>);

impl LineStarts {
    fn new(text: &str) -> Self {
        Self(
            memchr::memchr_iter(b'\n', text.as_bytes())
                .map(|at| at + 1)
                .collect(),
        )
    }

    fn line(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) + 1
    }
}

fn read_toml(text: &str) -> Result<Node> {
    let lines = LineStarts::new(text);
    let table = DeTable::parse(text).map_err(|error| {
        anyhow!(
            "not valid TOML: line {}: {}",
            lines.line(error.span().map_or(0, |span| span.start)),
            error.message()
        )
    })?;
    Ok(Node::new(1, toml_table(table.get_ref(), &lines, 0)?))
}

fn toml_table(table: &DeTable<'_>, lines: &LineStarts, depth: usize) -> Result<Value> {
    let entries = table.iter().map(|(key, value)| {
        Ok((
            key.get_ref().to_string(),
            toml_node(value, lines, depth + 1)?,
        ))
    });
    Ok(Value::Map(entries.collect::<Result<_>>()?))
}

fn toml_node(spanned: &Spanned<DeValue<'_>>, lines: &LineStarts, depth: usize) -> Result<Node> {
    ensure!(depth < MAX_DEPTH, "values nest more than {MAX_DEPTH} deep");
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(number) => Value::Text(number.to_string()),
        DeValue::Float(number) => Value::Text(number.to_string()),
        DeValue::Boolean(flag) => Value::Text(flag.to_string()),
        DeValue::Datetime(time) => Value::Text(time.to_string()),
        DeValue::Array(items) => Value::List(
            items
                .iter()
                .map(|item| toml_node(item, lines, depth + 1))
                .collect::<Result<_>>()?,
        ),
        DeValue::Table(table) => toml_table(table, lines, depth)?,
    };
    Ok(Node::new(lines.line(spanned.span().start), value))
}

fn read_json(text: &str) -> Result<Node> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())
        .context("not valid JSON")?;
    parsed.value.map_or_else(
        || Ok(Node::scalar(1, "")),
        |value| json_node(&value, &LineStarts::new(text), 0),
    )
}

fn json_node(json: &Json<'_>, lines: &LineStarts, depth: usize) -> Result<Node> {
    ensure!(depth < MAX_DEPTH, "values nest more than {MAX_DEPTH} deep");
    let inner = |json| json_node(json, lines, depth + 1);
    let value = match json {
        Json::StringLit(text) => Value::Text(text.value.to_string()),
        Json::NumberLit(number) => Value::Text(number.value.to_owned()),
        Json::BooleanLit(flag) => Value::Text(flag.value.to_string()),
        Json::NullKeyword(_) => Value::Text(String::new()),
        Json::Array(array) => Value::List(array.elements.iter().map(inner).collect::<Result<_>>()?),
        Json::Object(object) => {
            let entries = object
                .properties
                .iter()
                .map(|entry| Ok((entry.name.as_str().to_owned(), inner(&entry.value)?)));
            Value::map(entries.collect::<Result<_>>()?)
        }
    };
    Ok(Node::new(lines.line(json.range().start), value))
}
