//! Adds an entry to another tool's YAML, JSON or TOML file and takes it out again, keeping the rest.

mod splice;
mod toml;
mod values;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use crate::syntax::data::Format;
pub use values::{Member, count, items, lookup};
use values::{merge, nest};

/// A configuration file's syntax.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Json,
    Toml,
}

impl Syntax {
    pub fn of(path: &str) -> Self {
        if path.ends_with(".toml") {
            Self::Toml
        } else if path.ends_with(".json") || path.ends_with(".jsonc") {
            Self::Json
        } else {
            Self::Yaml
        }
    }

    /// The file's data. Every YAML or JSON scalar but a boolean or null is read as a string.
    pub fn read(self, text: &str) -> Result<Value> {
        let text = split_mark(text).1;
        match self {
            Self::Yaml => Ok(Format::Yaml.read(text)?.to_json()),
            Self::Json => Ok(Format::Json.read(text)?.to_json()),
            Self::Toml => Ok(::toml::from_str(text)?),
        }
    }

    /// Puts the members of `addition` at the end of the collection at `path`, which is made if need be.
    pub fn append(self, text: &str, path: &[&str], addition: &Value) -> Result<String> {
        let edited = keeping_style(text, |plain| match self {
            Self::Yaml => splice::append(plain, &Format::Yaml.read(plain)?, path, addition),
            Self::Json if plain.trim().is_empty() => Ok(format!("{:#}\n", nest(path, addition))),
            Self::Json => splice::append(plain, &Format::Json.read(plain)?, path, addition),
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
            Self::Yaml => splice::remove(plain, &Format::Yaml.read(plain)?, path, member),
            Self::Json => splice::remove(plain, &Format::Json.read(plain)?, path, member),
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
