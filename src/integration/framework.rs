//! The gate's entry in a configuration for the pre-commit framework or prek.

use anyhow::Result;
use serde_json::{Value, json};

use super::document::{Member, Syntax, items, lookup};
use super::firing::Firing;
use super::script;
use crate::git::hooks::Event;

/// In the order in which prek looks for them.
pub const CONFIGS: [&str; 5] = [
    "prek.toml",
    ".pre-commit-config.yaml",
    ".pre-commit-config.yml",
    "pyproject.toml",
    "Cargo.toml",
];

/// A manifest counts only when it has a table for prek.
pub fn is_config(path: &str, text: &str) -> bool {
    let has_table = || {
        Syntax::Toml
            .read(text)
            .is_ok_and(|data| !lookup(&data, list_path(path, &data)).is_null())
    };
    !is_manifest(path) || text.contains("prek") && has_table()
}

pub fn add(path: &str, text: &str) -> Result<String> {
    anyhow::ensure!(is_config(path, text), "it has no table for prek");
    let syntax = Syntax::of(path);
    let rest = remove(path, text)?;
    let data = syntax.read(&rest)?;
    let is_outdated = hooks(path, &syntax.read(text)?).any(has_released_entry);
    let is_in_place = firing(path, text, Event::Commit)? == Firing::Last && !is_outdated;
    if is_in_place || hooks(path, &data).any(is_ours) {
        return Ok(text.to_owned());
    }
    syntax.append(
        &rest,
        list_path(path, &data),
        &json!([{"repo": "local", "hooks": Event::LOCAL.map(hook)}]),
    )
}

pub fn remove(path: &str, text: &str) -> Result<String> {
    let syntax = Syntax::of(path);
    let data = syntax.read(text)?;
    let list = list_path(path, &data);
    let only_ours = |repo: &Value| {
        let hooks = items(&repo["hooks"]);
        repo["repo"] == "local" && !hooks.is_empty() && hooks.iter().all(is_ours)
    };
    match items(lookup(&data, list)).iter().position(only_ours) {
        Some(at) => syntax.remove(text, list, Member::Index(at), list.len()),
        None => Ok(text.to_owned()),
    }
}

pub fn firing(path: &str, text: &str, event: Event) -> Result<Firing> {
    let data = Syntax::of(path).read(text)?;
    let settings = lookup(
        &data,
        list_path(path, &data)
            .split_last()
            .map_or(&[], |(_, parent)| parent),
    );
    let mut running = hooks(path, &data).filter(|hook| runs_at(hook, settings, event));
    let Some(ours) = running.find(|hook| is_ours(hook)) else {
        return Ok(Firing::Absent);
    };
    let calls_gate = |entry: &str| entry.contains("crucible-gate") && !entry.contains("|| true");
    Ok(if !ours["entry"].as_str().is_none_or(calls_gate) {
        Firing::Dead("its entry does not run the gate".to_owned())
    } else if ours["always_run"] == false {
        Firing::Dead("its entry has `always_run: false`".to_owned())
    } else if running.any(|hook| !is_ours(hook)) {
        Firing::NotLast
    } else {
        Firing::Last
    })
}

/// The id by which `SKIP` would name the gate.
pub fn id(event: Event) -> &'static str {
    if event == Event::Commit {
        "crucible-gate"
    } else {
        "crucible-gate-push"
    }
}

fn hook(event: Event) -> Value {
    json!({
        "id": id(event),
        "name": "crucible-gate",
        "entry": entry(event),
        "language": "system",
        "stages": [event.name()],
        "always_run": true,
        "pass_filenames": false,
        "verbose": true,
    })
}

/// Without the program, a real commit or push is refused. `pre-commit run`, as in a CI job that has
/// only the linters, is told so and goes on.
fn entry(event: Event) -> String {
    let set_only_by_git = if event == Event::Commit {
        "GIT_INDEX_FILE"
    } else {
        "PRE_COMMIT_REMOTE_NAME"
    };
    format!(
        r#"sh -c 'if gate=$(command -v crucible-gate || git config crucible.program); then exec "$gate" hook {}; fi; echo "crucible-gate is missing, so it judged nothing. {}" >&2; test -z "${set_only_by_git}"'"#,
        event.name(),
        script::HOW_TO_INSTALL,
    )
}

/// The entry of release 0.1.0, which fails wherever the program is missing.
fn has_released_entry(hook: &Value) -> bool {
    hook["entry"] == format!("sh -c 'exec {} hook pre-commit'", script::PROGRAM)
}

/// A configuration with the gate's local hooks and no others. `None` if it has none.
pub fn gate_alone(path: &str, text: &str) -> Result<Option<Value>> {
    let data = Syntax::of(path).read(text)?;
    let ours: Vec<&Value> = hooks(path, &data)
        .filter(|hook| is_ours(hook) && !hook["entry"].is_null())
        .collect();
    if ours.is_empty() {
        return Ok(None);
    }
    Ok(Some(json!({"repos": [{"repo": "local", "hooks": ours}]})))
}

fn is_ours(hook: &Value) -> bool {
    Event::LOCAL
        .into_iter()
        .any(|event| hook["id"] == id(event))
}

fn runs_at(hook: &Value, settings: &Value, event: Event) -> bool {
    let names_event = |stage: &Value| {
        stage == event.name() || stage.as_str() == event.name().strip_prefix("pre-")
    };
    match (items(&hook["stages"]), items(&settings["default_stages"])) {
        // The stages of a hook from the gate's own repository stand in its manifest.
        ([], _) if is_ours(hook) && hook["entry"].is_null() => hook["id"] == id(event),
        ([], []) => true,
        ([], stages) | (stages, _) => stages.iter().any(names_event),
    }
}

fn hooks<'a>(path: &str, data: &'a Value) -> impl Iterator<Item = &'a Value> {
    items(lookup(data, list_path(path, data)))
        .iter()
        .flat_map(|repo| items(&repo["hooks"]))
}

fn is_manifest(path: &str) -> bool {
    matches!(path, "pyproject.toml" | "Cargo.toml")
}

fn list_path(path: &str, data: &Value) -> &'static [&'static str] {
    const PACKAGE: &[&str] = &["package", "metadata", "prek", "repos"];
    match path {
        "pyproject.toml" => &["tool", "prek", "repos"],
        "Cargo.toml" if lookup(data, PACKAGE).is_null() => {
            &["workspace", "metadata", "prek", "repos"]
        }
        "Cargo.toml" => PACKAGE,
        _ => &["repos"],
    }
}
