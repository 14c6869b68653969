//! Finds the one JSON object in a model's reply, among prose and code fences.

use std::fmt;

use anyhow::Result;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::error::fault;

const ONE_OBJECT: &str = "reply with exactly one complete JSON object";

/// The object, and the text on each side of it, which may still contradict it.
#[derive(Debug)]
pub struct Found<'a> {
    pub value: Value,
    pub before: &'a str,
    pub after: &'a str,
}

/// The one outermost object that has any of `keys`. It is an error when two differ, or when one
/// is cut off, broken or repeats a key: part of a reply must not pass for the whole.
pub fn find_json<'a>(text: &'a str, keys: &[&str]) -> Result<Option<Found<'a>>> {
    let mut found: Option<Found> = None;
    let mut rest = text;
    while let Some(candidate) = rest.find('{').and_then(|start| rest.get(start..)) {
        let (value, source, after) = match first_value(candidate) {
            Ok(read) => read,
            Err(error) => {
                rest = skip_broken(candidate, keys, &error)?;
                continue;
            }
        };
        rest = after;
        if keys.iter().all(|key| value.get(key).is_none()) {
            continue;
        }
        if let Err(error) = serde_json::from_str::<UniqueKeys>(&source) {
            return Err(fault(
                format!("the reply's JSON is ambiguous: {error}"),
                ONE_OBJECT,
            ));
        }
        match &found {
            Some(first) if first.value == value => {}
            Some(_) => {
                return Err(fault(
                    "the reply holds two different JSON answers",
                    ONE_OBJECT,
                ));
            }
            None => {
                let before = text.strip_suffix(candidate).unwrap_or_default();
                found = Some(Found {
                    value,
                    before,
                    after,
                });
            }
        }
    }
    Ok(found)
}

/// The value at the start of the text, its source, and what follows it.
fn first_value(text: &str) -> serde_json::Result<(Value, String, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    match values.next().transpose() {
        Ok(value) => {
            let (source, after) = text.split_at(values.byte_offset());
            Ok((value.unwrap_or_default(), source.to_owned(), after))
        }
        // Models copy a quote's indentation as it is.
        Err(error) if error.to_string().starts_with("control character") => {
            let (source, after) = text.split_at(balanced_length(text));
            let source = with_tabs_escaped(source);
            Ok((serde_json::from_str(&source)?, source, after))
        }
        Err(error) => Err(error),
    }
}

fn with_tabs_escaped(json: &str) -> String {
    let (mut out, mut quoted, mut escaped) = (String::new(), false, false);
    for letter in json.chars() {
        quoted ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        match letter {
            '\t' if quoted => out += "\\t",
            _ => out.push(letter),
        }
    }
    out
}

/// Braces in prose or quoted code are passed over. Braces round one of our keys were an answer.
fn skip_broken<'a>(
    candidate: &'a str,
    keys: &[&str],
    error: &serde_json::Error,
) -> Result<&'a str> {
    let inside = candidate.strip_prefix('{').unwrap_or_default();
    let opens_with_a_key = inside.trim_start().starts_with(['"', '\'']);
    if !opens_with_a_key {
        return Ok(inside);
    }
    let (span, after) = candidate.split_at(balanced_length(candidate));
    let is_named = |key| span.contains(&format!("\"{key}\"")) || span.contains(&format!("'{key}'"));
    if !keys.iter().any(is_named) {
        return Ok(after);
    }
    let state = if error.is_eof() {
        "is cut off"
    } else {
        "is malformed"
    };
    Err(fault(
        format!("the reply's JSON {state}: {error}"),
        ONE_OBJECT,
    ))
}

/// Up to the brace that closes the first one, or to the end.
fn balanced_length(text: &str) -> usize {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            b'{' if !quoted => depth += 1,
            b'}' if !quoted && depth <= 1 => return index + 1,
            b'}' if !quoted => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// Any JSON value in which no object repeats a key. `Value` would keep the last in silence.
struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self)
    }
}

macro_rules! accept_scalars {
    ($($method:ident($($scalar:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        })*
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON value")
    }

    accept_scalars!(visit_unit(), visit_bool(bool), visit_str(&str));
    accept_scalars!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = std::collections::HashSet::new();
        while let Some((key, Self)) = entries.next_entry::<String, Self>()? {
            if let Some(key) = seen.replace(key) {
                return Err(de::Error::custom(format!("the key {key:?} is given twice")));
            }
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn find(text: &str) -> Result<Option<Value>> {
        Ok(find_json(text, &["findings"])?.map(|found| found.value))
    }

    #[test]
    fn prose_fences_and_other_braces_are_passed_over() {
        let text = "In `fn a() { b({\"x\": y}) }` é {\"other\": 1}\r\n```json\r\n{\"findings\": []}\r\n```\nBye {";
        let found = find_json(text, &["findings"]).unwrap().unwrap();
        assert_eq!(found.value, json!({"findings": []}));
        assert!(found.before.ends_with("```json\r\n") && found.after.ends_with("Bye {"));
    }

    #[test]
    fn an_answer_quoted_inside_another_object_is_not_the_answer() {
        assert_eq!(find(r#"{"example": {"findings": []}}"#).unwrap(), None);
    }

    #[test]
    fn the_same_answer_twice_is_one_answer() {
        assert!(
            find(r#"{"findings": []} so: {"findings":[]}"#)
                .unwrap()
                .is_some()
        );
    }

    #[test]
    fn doubt_is_refused_with_its_cause() {
        for (text, cause) in [
            (r#"{"findings": []} or {"findings": [1]}"#, "two different"),
            (
                r#"{"findings": []} then {"findings": [{"path": "a"#,
                "cut off",
            ),
            (r#"{"note": {"findings": []}, "more"#, "cut off"),
            (r#"{"findings": [1,]} {"findings": []}"#, "malformed"),
            ("{'findings': [1]}", "malformed"),
            (r#"{"findings": [1], "findings": []}"#, "given twice"),
        ] {
            assert!(
                format!("{:#}", find(text).unwrap_err()).contains(cause),
                "{text}"
            );
        }
    }

    #[test]
    fn no_prefix_of_an_answer_is_an_answer() {
        let whole =
            r#"{"a": {"findings": []}, "findings": [{"quote": "é } \" {\"findings\": []}"}]}"#;
        for (end, _) in whole.char_indices() {
            assert!(!matches!(find(&whole[..end]), Ok(Some(_))), "{end}");
        }
    }
}
