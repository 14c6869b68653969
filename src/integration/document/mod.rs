//! Adds an entry to another tool's YAML, JSON or TOML file and takes it out again, keeping the rest.

mod toml;
mod yaml;
mod yaml_tree;

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

/// A configuration file's syntax. JSON is edited as YAML's flow style.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Toml,
}

/// One member of a list or a mapping.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Index(usize),
    Key(&'a str),
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        if path.ends_with(".toml") {
            Self::Toml
        } else {
            Self::Yaml
        }
    }

    /// The file's data. Every YAML scalar but a boolean or null is read as a string.
    pub fn read(self, text: &str) -> Result<Value> {
        let text = split_mark(text).1;
        match self {
            Self::Yaml => Ok(yaml_tree::parse(text)?.map_or(Value::Null, |root| root.value())),
            Self::Toml => Ok(::toml::from_str(text)?),
        }
    }

    /// Puts the members of `addition` at the end of the collection at `path`, which is made if need be.
    pub fn append(self, text: &str, path: &[&str], addition: &Value) -> Result<String> {
        let edited = keeping_style(text, |plain| match self {
            Self::Yaml => yaml::append(plain, path, addition),
            Self::Toml => toml::append(plain, path, addition),
        })?;
        let mut expected = self.read(text)?;
        merge(&mut expected, &nest(path, addition))?;
        ensure!(
            self.read(&edited)? == expected,
            "its layout is one that cannot be edited safely"
        );
        Ok(edited)
    }

    /// Takes out one member of the collection at `path`, and the collections that this leaves empty.
    /// The first `keep` steps of the path stay even then.
    pub fn remove(self, text: &str, path: &[&str], member: Member, keep: usize) -> Result<String> {
        let mut expected = self.read(text)?;
        let (mut path, mut member) = (path, member);
        while path.len() > keep && count(lookup(&expected, path)) == 1 {
            let Some((last, parent)) = path.split_last() else {
                break;
            };
            (path, member) = (parent, Member::Key(last));
        }
        let edited = keeping_style(text, |plain| match self {
            Self::Yaml => yaml::remove(plain, path, member),
            Self::Toml => toml::remove(plain, path, member),
        })?;
        match (
            path.iter()
                .try_fold(&mut expected, |value, key| value.get_mut(key)),
            member,
        ) {
            (Some(Value::Array(items)), Member::Index(at)) if at < items.len() => {
                drop(items.remove(at))
            }
            (Some(Value::Object(entries)), Member::Key(key)) => drop(entries.shift_remove(key)),
            _ => bail!("the entry to take out is not there"),
        }
        let found = self.read(&edited)?;
        let both_empty = count(&found) == 0 && count(&expected) == 0;
        ensure!(
            both_empty || found == expected,
            "its layout is one that cannot be edited safely"
        );
        Ok(edited)
    }
}

/// The value at `path`, or null.
pub fn lookup<'a>(root: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(root, |value, key| &value[*key])
}

/// The members of a list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// How many members a list or a mapping has.
pub fn count(value: &Value) -> usize {
    value
        .as_object()
        .map_or_else(|| items(value).len(), serde_json::Map::len)
}

fn nest(path: &[&str], value: &Value) -> Value {
    path.iter()
        .rev()
        .fold(value.clone(), |inner, key| json!({ *key: inner }))
}

fn merge(target: &mut Value, addition: &Value) -> Result<()> {
    match (target, addition) {
        (Value::Array(items), Value::Array(more)) => items.extend(more.iter().cloned()),
        (Value::Object(entries), Value::Object(more)) => {
            for (key, value) in more {
                merge(entries.entry(key).or_insert(Value::Null), value)?;
            }
        }
        (target @ Value::Null, _) => *target = addition.clone(),
        _ => bail!("it holds another kind of value where the gate's entry belongs"),
    }
    Ok(())
}

fn split_mark(text: &str) -> (&str, &str) {
    text.strip_prefix('\u{feff}')
        .map_or(("", text), |rest| ("\u{feff}", rest))
}

/// Lets `edit` work on plain lines, then gives back the byte-order mark, CRLF and open last line.
pub fn keeping_style(text: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let (mark, body) = split_mark(text);
    let crlf = body.contains("\r\n") && body.matches("\r\n").count() == body.matches('\n').count();
    let mut plain = if crlf {
        body.replace("\r\n", "\n")
    } else {
        body.to_owned()
    };
    let open_end = !plain.is_empty() && !plain.ends_with('\n');
    if open_end {
        plain.push('\n');
    }
    let mut edited = edit(&plain)?;
    if open_end && edited.ends_with('\n') {
        edited.pop();
    }
    Ok(format!(
        "{mark}{}",
        if crlf {
            edited.replace('\n', "\r\n")
        } else {
            edited
        }
    ))
}

#[cfg(test)]
mod tests;
