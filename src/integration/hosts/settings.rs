//! Adds our hooks to a host's JSON settings and takes them out, leaving every other byte alone.

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::hook_table::{entries, is_versioned};
use super::host::Host;

const BOM: &str = "\u{feff}";

pub(super) fn add(host: Host, old: &str) -> Result<String> {
    let document = parse(old)?;
    let top = document
        .object_value_or_create()
        .context("it does not hold a JSON object")?;
    if is_versioned(host) && top.get("version").is_none() {
        top.insert(0, "version", 1.into());
    }
    let hooks = top
        .object_value_or_create("hooks")
        .context("`hooks` is not an object")?;
    for (event, entry) in entries(host) {
        let list = hooks
            .array_value_or_create(event)
            .with_context(|| format!("`{event}` is not a list"))?;
        // An entry as the first release wrote it is brought up to date. One that the user edited stays.
        let plain = format!("\"crucible-gate agent-hook {host}\"");
        if !entry.to_string().contains(&plain) {
            our_hooks(&list)
                .into_iter()
                .filter(|hook| hook.to_string().contains(&plain))
                .for_each(CstNode::remove);
        }
        if our_hooks(&list).is_empty() {
            list.append(input(entry));
        }
    }
    Ok(print(&document, old))
}

/// `None` when nothing but ours was in the file.
pub(super) fn remove(host: Host, old: &str) -> Result<Option<String>> {
    if !old.contains("agent-hook") {
        return Ok(Some(old.to_owned()));
    }
    let document = parse(old)?;
    let Some(section) = document.object_value().and_then(|top| top.get("hooks")) else {
        return Ok(Some(old.to_owned()));
    };
    for event in section
        .object_value()
        .iter()
        .flat_map(CstObject::properties)
    {
        let Some(list) = event.array_value() else {
            continue;
        };
        let ours = our_hooks(&list);
        let had_ours = !ours.is_empty();
        ours.into_iter().for_each(CstNode::remove);
        if had_ours && is_blank(&list, "[]") {
            event.remove();
        }
    }
    if section
        .object_value()
        .is_some_and(|hooks| is_blank(&hooks, "{}"))
    {
        section.remove();
    }
    let is_empty = is_blank(&document, "{}")
        || (is_versioned(host) && is_blank(&document, r#"{"version":1}"#));
    Ok((!is_empty).then(|| print(&document, old)))
}

/// Fails with the reason why the host would not call the gate. `local` outranks `text`.
pub(super) fn verify(host: Host, text: &str, local: Option<&str>) -> Result<()> {
    let hooks = parse(text)?
        .object_value()
        .and_then(|top| top.object_value("hooks"));
    for (event, _) in entries(host) {
        let list = hooks.as_ref().and_then(|hooks| hooks.array_value(event));
        ensure!(
            list.is_some_and(|list| !our_hooks(&list).is_empty()),
            "no {event} hook calls the gate"
        );
    }
    for text in [text].into_iter().chain(local) {
        let top = parse(text)?.object_value();
        let is = |object: Option<&CstObject>, key, wanted| {
            object
                .and_then(|object| object.get(key)?.value()?.as_boolean_lit())
                .is_some_and(|flag| flag.value() == wanted)
        };
        let gemini = top.as_ref().and_then(|top| top.object_value("hooksConfig"));
        if is(top.as_ref(), "disableAllHooks", true) || is(gemini.as_ref(), "enabled", false) {
            bail!("the tool's settings turn all hooks off");
        }
    }
    Ok(())
}

fn parse(text: &str) -> Result<CstRootNode> {
    // Comments and trailing commas are common in these files. A host would not load the rest.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text.trim_start_matches(BOM), &options).context("it is not valid JSON")
}

fn print(document: &CstRootNode, old: &str) -> String {
    format!("{}{document}", if old.starts_with(BOM) { BOM } else { "" })
}

/// Whether a node holds nothing but `skeleton` and white space: no comment either.
fn is_blank(node: &impl ToString, skeleton: &str) -> bool {
    node.to_string().split_whitespace().collect::<String>() == skeleton
}

/// The nodes to remove from an event's list: a whole group, unless it holds a user's hook too.
fn our_hooks(list: &CstArray) -> Vec<CstNode> {
    let in_element = |element: CstNode| {
        let Some(group) = element
            .as_object()
            .and_then(|group| group.array_value("hooks"))
        else {
            return Vec::from_iter(calls_the_gate(&element).then_some(element));
        };
        let (ours, theirs): (Vec<_>, Vec<_>) =
            group.elements().into_iter().partition(calls_the_gate);
        if theirs.is_empty() && !ours.is_empty() {
            vec![element]
        } else {
            ours
        }
    };
    list.elements().into_iter().flat_map(in_element).collect()
}

/// The user may have given the program a full path.
fn calls_the_gate(hook: &CstNode) -> bool {
    let command = ["command", "bash"]
        .into_iter()
        .find_map(|key| hook.as_object()?.get(key)?.value()?.as_string_lit());
    command.is_some_and(|command| {
        let words = shlex::split(&command.decoded_value().unwrap_or_default()).unwrap_or_default();
        let call = words.iter().position(|word| word == "agent-hook").and_then(|verb| words.get(verb.checked_sub(1)?..));
let is_ours = matches!(words.first().map(String::as_str), Some("if")) || call == Some(&words[..]);
is_ours && matches!(call, Some([program, _, _host, ..]) if program.trim_end_matches(".exe").ends_with("crucible-gate"))
})
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .into_iter()
                .map(|(key, value)| (key, input(value)))
                .collect(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const THEIRS: &str = r#"{
    // Ours, not the gate's.
    "version": 1,
    "model": "x", /* kept */
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "make lint"}]}
        ]
    }
}
"#;

    #[test]
    fn adding_twice_and_removing_gives_back_every_byte() {
        for host in [
            Host::Claude,
            Host::Codex,
            Host::Gemini,
            Host::Cursor,
            Host::Copilot,
        ] {
            for old in [
                THEIRS.to_owned(),
                format!("{BOM}{}", THEIRS.replace('\n', "\r\n")),
            ] {
                let added = add(host, &old).unwrap();
                verify(host, &added, None).unwrap();
                assert_eq!(add(host, &added).unwrap(), added);
                assert_eq!(remove(host, &added).unwrap().unwrap(), old);
            }
            assert_eq!(remove(host, &add(host, "").unwrap()).unwrap(), None);
        }
    }

    #[test]
    fn a_users_hook_in_our_group_stays() {
        let mixed = r#"{"hooks": {"Stop": [{"hooks": [{"command": "/opt/crucible-gate agent-hook claude"}, {"command": "mine"}]}]}}"#;
        let left = remove(Host::Claude, mixed).unwrap().unwrap();
        assert!(
            left.contains("mine") && !left.contains("agent-hook"),
            "{left}"
        );
    }

    #[test]
    fn settings_that_cannot_be_merged_are_refused() {
        for old in [
            "[1]",
            r#"{"hooks": []}"#,
            r#"{"hooks": {"Stop": 1}}"#,
            r#"{"a": 1 "b": 2}"#,
        ] {
            assert!(add(Host::Claude, old).is_err(), "{old}");
        }
    }
}
