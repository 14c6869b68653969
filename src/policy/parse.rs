//! Reads the policy's text, and says where it is wrong.

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::Policy;
use crate::error::{Advise, fault};
use crate::git::POLICY_FILE;
use crate::text::{decode, nearest};

const VERSION: i64 = 1;

impl Policy {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = decode(bytes).context(POLICY_FILE)?;
        let parsed = parse_toml::<Self>(&text, POLICY_FILE);
        // A newer file may have keys that are unknown here, and its version is then the real cause.
        if !matches!(
            &parsed,
            Ok(Self {
                version: None | Some(1),
                ..
            })
        ) {
            check_version(&text)?;
        }
        let policy = parsed?;
        policy
            .validate()
            .context(POLICY_FILE)
            .advise(format!("correct {POLICY_FILE}"))?;
        Ok(policy)
    }
}

fn check_version(text: &str) -> Result<()> {
    let table = text.parse::<toml::Table>().unwrap_or_default();
    match table.get("version").and_then(toml::Value::as_integer) {
        Some(version) if version != VERSION => Err(fault(
            format!(
                "{POLICY_FILE}:{}: version {version} is unknown to this release",
                line_of(text, "version").unwrap_or(1)
            ),
            format!("upgrade crucible-gate, or write `version = {VERSION}`"),
        )),
        _ => Ok(()),
    }
}

/// Reads a TOML file called `name`. An error gives the line and, for a mistyped word, the nearest known one.
pub fn parse_toml<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let line = error.span().map_or(1, |span| line_at(text, span.start));
        let message = error
            .message()
            .trim()
            .replace("unknown field", "unknown key")
            .replace("unknown variant", "unknown value");
        let next_step = match suggestion(&message) {
            Some(word) => format!("did you mean `{word}`? Correct line {line} of {name}"),
            None => format!("correct line {line} of {name}"),
        };
        fault(format!("{name}:{line}: {message}"), next_step)
    })
}

/// Serde words it as "unknown field `x`, expected one of `a`, `b`".
fn suggestion(message: &str) -> Option<&str> {
    let mut quoted = message
        .strip_prefix("unknown ")?
        .split('`')
        .skip(1)
        .step_by(2);
    nearest(quoted.next()?, quoted)
}

/// The line of a dotted key, or of the nearest table above it that exists.
pub fn line_of(text: &str, key: &str) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let mut table = Some(root.get_ref());
    let mut line = None;
    for part in key.split('.') {
        let Some((name, value)) =
            table.and_then(|table| table.iter().find(|(name, _)| name.get_ref() == part))
        else {
            break;
        };
        line = Some(line_at(text, name.span().start));
        table = DeValue::as_table(value.get_ref());
    }
    line
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Problem;

    fn problem(text: &str) -> Problem {
        Problem::from(&Policy::parse(text.as_bytes()).unwrap_err())
    }

    #[test]
    fn a_mistyped_key_gets_its_line_and_the_nearest_key() {
        let problem = problem("version = 1\nexlude = []\n");
        assert!(
            problem
                .message
                .starts_with("crucible.toml:2: unknown key `exlude`"),
            "{problem:?}"
        );
        assert!(problem.help.contains("`exclude`"), "{problem:?}");
    }

    #[test]
    fn a_newer_version_is_named_before_its_unknown_keys() {
        assert!(
            problem("version = 2\nfuture = true\n")
                .message
                .contains("version 2")
        );
    }

    #[test]
    fn finds_the_line_of_a_nested_key() {
        let text = "version = 1\n[rules]\n\nstub = 'off'\n";
        assert_eq!(line_of(text, "rules.stub"), Some(4));
        assert_eq!(line_of(text, "rules.other"), Some(2));
        assert_eq!(line_of(text, "trust"), None);
    }
}
