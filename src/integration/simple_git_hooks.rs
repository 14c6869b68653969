//! The gate in the settings of simple-git-hooks, which at each `npm install` rewrites the hooks that
//! they name and deletes all others.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstObjectProp, CstRootNode};

use super::document::keeping_style;
use super::script;
use crate::git::hooks::Event;
use crate::text::file_name;

pub const NAME: &str = "simple-git-hooks";

/// In the order in which it looks for them.
pub const CONFIGS: [&str; 9] = [
    ".simple-git-hooks.cjs",
    ".simple-git-hooks.js",
    ".simple-git-hooks.mjs",
    "simple-git-hooks.cjs",
    "simple-git-hooks.js",
    "simple-git-hooks.mjs",
    ".simple-git-hooks.json",
    "simple-git-hooks.json",
    "package.json",
];

/// Settings in JavaScript are a program, which is not ours to edit.
pub fn can_edit(path: &str) -> bool {
    path.ends_with(".json") && CONFIGS.contains(&file_name(path))
}

pub fn add(path: &str, text: &str) -> Result<String> {
    edit(path, text, |settings, event| {
        let Some(property) = settings.get(event.name()) else {
            settings.append(event.name(), alone(event).into());
            return Ok(());
        };
        let own = command(&property)?;
        if !own.contains("crucible-gate") {
            let (before, after) = around(event);
            // The line end keeps a comment from swallowing the gate.
            let end = if own.contains('#') { "\n" } else { "" };
            property.set_value(format!("{before}{own}{end}{after}").into());
        }
        Ok(())
    })
}

pub fn remove(path: &str, text: &str) -> Result<String> {
    edit(path, text, |settings, event| {
        let Some(property) = settings.get(event.name()) else {
            return Ok(());
        };
        let (command, (before, after)) = (command(&property)?, around(event));
        if command == alone(event) {
            property.remove();
        } else if let Some(own) = command
            .strip_prefix(&before)
            .and_then(|rest| rest.strip_suffix(&after))
        {
            property.set_value(own.strip_suffix('\n').unwrap_or(own).into());
        }
        Ok(())
    })
}

/// Whether the hook that these settings make will call the gate.
pub fn calls_gate(text: &str, event: Event) -> bool {
    text.contains("crucible-gate") && text.contains(&format!(" hook {}", event.name()))
}

fn alone(event: Event) -> String {
    format!("{}; {}", script::notice_if_missing(), script::call(event))
}

/// What goes before and after a command of the user's.
fn around(event: Event) -> (String, String) {
    let (notice, call) = (script::notice_if_missing(), script::call(event));
    if event == Event::Commit {
        return (format!("{notice}; ("), format!(") && {call}"));
    }
    (
        format!(r#"{notice}; refs=$(cat) && echo "$refs" | ("#),
        format!(r#") && echo "$refs" | {call}"#),
    )
}

fn command(property: &CstObjectProp) -> Result<String> {
    let text = property.value().and_then(|value| value.as_string_lit());
    Ok(text
        .context("a hook's command is not a string")?
        .decoded_value()?)
}

fn edit(
    path: &str,
    text: &str,
    change: impl Fn(&CstObject, Event) -> Result<()>,
) -> Result<String> {
    keeping_style(text, |plain| {
        let document =
            CstRootNode::parse(plain, &ParseOptions::default()).context("it is not valid JSON")?;
        let mut settings = document
            .object_value()
            .context("it does not hold a JSON object")?;
        if file_name(path) == "package.json" {
            settings = settings
                .object_value(NAME)
                .with_context(|| format!("`{NAME}` is not an object"))?;
        }
        for event in Event::LOCAL {
            change(&settings, event)?;
        }
        Ok(document.to_string())
    })
}
