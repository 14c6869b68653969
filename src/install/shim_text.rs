//! The text of the gate's own hooks, which are the scripts in `hooks/` with one line of settings.

use crate::git::hooks::Event;
use crate::text::sha256_hex;

/// The one line that differs from clone to clone starts with this.
const SETTINGS: &str = "gate=";

fn template(event: Event) -> &'static str {
    match event {
        Event::Commit => include_str!("../../hooks/pre-commit"),
        Event::Push => include_str!("../../hooks/pre-push"),
        Event::Receive => include_str!("../../hooks/pre-receive"),
    }
}

/// The SHA-256 of the script of release 0.1.0, without its settings. `init` replaces that one.
fn released_hash(event: Event) -> &'static str {
    match event {
        Event::Commit => "2f62c0d6bd816bd822ae6087f85ab3a72f328a5b295eef9314a454c3b0175c08",
        Event::Push => "f1ff7bb7fbb55d98c254125f939535ea58ed79fe29fe20dc295fe169d2f07ee2",
        Event::Receive => "206303332eb708bd3778608855b39056926ccc9696d002893f16b5762dd5e05b",
    }
}

/// `program` and `earlier` are words of the shell.
pub fn with_settings(event: Event, program: &str, earlier: &str) -> String {
    let mut text = String::new();
    for line in template(event).lines() {
        if line.starts_with(SETTINGS) {
            text += &format!("{SETTINGS}{program} earlier={earlier}\n");
        } else {
            text.extend([line, "\n"]);
        }
    }
    text
}

/// The program that a shim tries first.
pub fn program_in(text: &str) -> Option<String> {
    let settings = text.lines().find_map(|line| line.strip_prefix(SETTINGS))?;
    shlex::split(settings)?.into_iter().next()
}

/// What was added below a shim. `None` if the text is no shim, or one whose own lines were edited.
pub fn added_lines(text: &str, event: Event) -> Option<&str> {
    let last_line = text.find("\nexec ")? + 1;
    let (own, added) = text.split_at(last_line + text[last_line..].find('\n')? + 1);
    let own = without_settings(own);
    if own == without_settings(&template(event).replace('\r', ""))
        || sha256_hex(own.as_bytes()) == released_hash(event)
    {
        return Some(added);
    }
    None
}

fn without_settings(text: &str) -> String {
    text.split_inclusive('\n')
        .filter(|line| !is_settings(line))
        .collect()
}

fn is_settings(line: &str) -> bool {
    line.starts_with(SETTINGS) && shlex::split(line).is_some_and(|words| words.len() == 2)
}
