//! The gate's entries in a lefthook configuration.
//!
//! They are scripts, because lefthook runs those after jobs and commands, and skips a `run` job
//! when the current branch has no files to push, even if another branch is being pushed.

use anyhow::Result;
use serde_json::{Value, json};

use super::document::{Member, Syntax, items, lookup};
use super::firing::Firing;
use crate::git::hooks::Event;

/// Scripts run in the order of their names.
const SCRIPT: &str = "zz-crucible-gate.sh";

/// Set for the commit script. It only ever adds a check.
pub const UNDER_LEFTHOOK: &str = "CRUCIBLE_UNDER_LEFTHOOK";

/// The names that a configuration called `stem` can have.
pub fn configs(stem: &str) -> impl Iterator<Item = String> {
    let named = move |ending| ["", ".", ".config/"].map(|start| format!("{start}{stem}.{ending}"));
    ["yml", "yaml", "json", "toml"].into_iter().flat_map(named)
}

pub fn script_in_folder(event: Event) -> String {
    format!("{}/{SCRIPT}", event.name())
}

/// Where lefthook looks for the gate's script, if the configuration names it.
pub fn script_path(data: &Value, event: Event) -> Option<String> {
    let folder = data["source_dir"]
        .as_str()
        .unwrap_or(".lefthook")
        .trim_start_matches("./")
        .trim_end_matches('/');
    if entry(data, event).is_null() {
        return None;
    }
    Some(format!("{folder}/{}", script_in_folder(event)))
}

pub fn add(syntax: Syntax, text: &str) -> Result<String> {
    Event::LOCAL
        .into_iter()
        .try_fold(text.to_owned(), |text, event| {
            if firing(&syntax.read(&text)?, event) != Firing::Absent {
                return Ok(text);
            }
            let settings = match event {
                Event::Commit => json!({"runner": "sh", "env": {UNDER_LEFTHOOK: "yes"}}),
                _ => json!({"runner": "sh", "use_stdin": true}),
            };
            syntax.append(
                &text,
                &[event.name(), "scripts"],
                &json!({SCRIPT: settings}),
            )
        })
}

pub fn remove(syntax: Syntax, text: &str) -> Result<String> {
    Event::LOCAL
        .into_iter()
        .try_fold(text.to_owned(), |text, event| {
            if entry(&syntax.read(&text)?, event).is_null() {
                return Ok(text);
            }
            syntax.remove(&text, &[event.name(), "scripts"], Member::Key(SCRIPT), 0)
        })
}

pub fn firing(data: &Value, event: Event) -> Firing {
    let hook = &data[event.name()];
    let members = |key: &str| hook[key].as_object().into_iter().flatten();
    let mut jobs = items(&hook["jobs"])
        .iter()
        .chain(members("commands").map(|(_, job)| job));
    let by_hand = jobs.find(|job| {
        job["run"]
            .as_str()
            .is_some_and(|run| run.contains("crucible-gate "))
    });
    let Some(ours) = Some(entry(data, event))
        .filter(|entry| !entry.is_null())
        .or(by_hand)
    else {
        return Firing::Absent;
    };
    if ours["skip"] == true {
        Firing::Dead("it is set to `skip: true`".to_owned())
    } else if event == Event::Push && ours["use_stdin"] != true {
        Firing::Dead("it lacks `use_stdin: true`, so it never sees the pushed refs".to_owned())
    } else if jobs.next().is_some() || members("scripts").any(|(name, _)| name.as_str() > SCRIPT) {
        Firing::NotLast
    } else {
        Firing::Last
    }
}

/// Also asked of a `lefthook-local` file, which overrides the shared one.
pub fn is_skipped(data: &Value, event: Event) -> bool {
    let hook = &data[event.name()];
    let is_excluded = items(&hook["exclude_tags"]).contains(&SCRIPT.into());
    is_excluded || hook["skip"] == true || entry(data, event)["skip"] == true
}

/// Whether lefthook stages a job's edits, which it does after its last script.
pub fn stages_fixes(data: &Value) -> bool {
    data[Event::Commit.name()]
        .to_string()
        .contains(r#""stage_fixed":true"#)
}

/// What can keep the gate from seeing everything at this event, and its cure.
pub fn weakness(data: &Value, event: Event) -> Option<(&'static str, &'static str)> {
    let hook = &data[event.name()];
    let is_parallel = hook["parallel"] == true;
    let readers = hook.to_string().matches(r#""use_stdin":true"#).count();
    match event {
        Event::Commit if is_parallel && stages_fixes(data) => Some((
            "a formatter runs beside the gate, so its edit may be judged only at push",
            "take out `parallel`",
        )),
        Event::Push if is_parallel && readers > 1 => Some((
            "a job that runs beside the gate can use up the list of pushed refs",
            "take out `parallel`",
        )),
        Event::Push if entry(data, event).is_null() && firing(data, event) != Firing::Absent => {
            Some((
                "lefthook skips the gate's `run` job when the current branch has nothing to push",
                "take that job out, and run `crucible-gate init`",
            ))
        }
        _ => None,
    }
}

/// A configuration with the gate's script and nothing else.
pub fn gate_alone(data: &Value, event: Event) -> Value {
    let folder = data["source_dir"].as_str().unwrap_or(".lefthook");
    json!({"source_dir": folder, event.name(): {"scripts": {SCRIPT: entry(data, event)}}})
}

fn entry(data: &Value, event: Event) -> &Value {
    lookup(data, &[event.name(), "scripts", SCRIPT])
}
