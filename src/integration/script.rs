//! Marked lines that call the gate from a committed shell script: husky's, lefthook's or a team's own.

use anyhow::{Result, ensure};

use super::document::keeping_style;
use super::firing::Firing;
use crate::git::hooks::Event;

/// Finds the program on PATH, or where `init` noted it for this clone: a GUI's PATH is short.
pub const PROGRAM: &str =
    r#""$(command -v crucible-gate || git config crucible.program || echo crucible-gate)""#;

/// For a teammate who lacks the program. It goes between double quotes in a shell.
pub const HOW_TO_INSTALL: &str = "Install it with install.sh from a checkout or a release archive of crucible-gate, then run: crucible-gate init";

const BEGIN: &str = "# crucible-gate: begin";
const END: &str = "# crucible-gate: end";
const SHEBANG: &str = "#!/bin/sh\n";
const SAVE_INPUT: &str =
    "crucible_refs=$(cat)\n[ -z \"$crucible_refs\" ] || exec <<EOF\n$crucible_refs\nEOF\n";
const KEEP_FAILURE: &str =
    "crucible_status=$?\n[ \"$crucible_status\" = 0 ] || exit \"$crucible_status\"\n";

pub fn add(old: Option<&str>, event: Event) -> Result<String> {
    keeping_style(old.unwrap_or(SHEBANG), |text| {
        let own = without_blocks(text)?;
        if read_by_hand(&own, event) != Firing::Absent {
            return Ok(text.to_owned());
        }
        Ok(with_blocks(&own, event))
    })
}

/// One command, which says how to get the program if [`PROGRAM`] will not find it.
pub fn notice_if_missing() -> String {
    format!(
        r#"if ! command -v crucible-gate >/dev/null && ! git config crucible.program >/dev/null; then echo "This hook needs crucible-gate. {HOW_TO_INSTALL}" >&2; fi"#
    )
}

/// Husky's hooks lie in an ignored folder, so a new work tree has none. These lines, in husky's
/// `post-checkout` script, give it the gate's. They stand first, so that the script's status stays its own.
pub fn add_to_post_checkout(old: Option<&str>) -> Result<String> {
    keeping_style(old.unwrap_or(SHEBANG), |text| {
        let own = without_blocks(text)?;
        let (shebang, body) = split_shebang(&own);
        let lines = format!(
            r#"if [ ! -e "$(git rev-parse --git-path hooks)" ] && ! {PROGRAM} hook post-checkout; then
    echo "This work tree has no hooks, so crucible-gate is off in it. Run there: crucible-gate init" >&2
fi
"#
        );
        Ok(format!("{shebang}{}{body}", marked(&lines)))
    })
}

pub fn remove(old: &str) -> Result<Option<String>> {
    let own = keeping_style(old, without_blocks)?;
    if own == SHEBANG && own != old {
        return Ok(None);
    }
    Ok(Some(own))
}

/// Whether a shell can run the lines that `add` writes into this script.
pub fn is_shell(text: &str) -> bool {
    let Some(interpreter) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return !text.contains('\0');
    };
    interpreter
        .split(['/', ' ', '\t'])
        .any(|word| ["sh", "bash", "dash", "ksh", "zsh"].contains(&word))
}

pub fn firing(text: &str, event: Event) -> Firing {
    if !text.contains(BEGIN) {
        return read_by_hand(text, event);
    }
    match add(Some(text), event) {
        Ok(expected)
            if expected == text
                && without_blocks(text)
                    .is_ok_and(|own| read_by_hand(&own, event) == Firing::Absent) =>
        {
            Firing::Last
        }
        Ok(_) => match read_by_hand(text, event) {
            Firing::Last if event == Event::Push && !text.contains(SAVE_INPUT) => {
                Firing::Dead("an earlier command may use up the list of pushed refs".to_owned())
            }
            other => other,
        },
        Err(error) => Firing::Dead(format!("{error:#}")),
    }
}

/// Judges a script line by line. It sees a call that is cut off or ignored, not every trick.
///
/// - `crucible-gate hook pre-commit || exit` runs the gate.
/// - `crucible-gate hook pre-commit | cat` ignores its answer.
fn read_by_hand(text: &str, event: Event) -> Firing {
    let lines: Vec<&str> = commands(text).collect();
    let Some((at, tail)) = lines
        .iter()
        .enumerate()
        .find_map(|(at, line)| Some((at, after_call(line, event)?)))
    else {
        return Firing::Absent;
    };
    let (before, from_call) = lines.split_at(at);
    let before = before
        .iter()
        .rposition(|line| *line == ")")
        .map_or(before, |close| before.split_at(close).1);
    let fallback = tail.split_once("||").map(|(_, fallback)| fallback.trim());
    if let Some(line) = before.iter().find(|line| ends_script(line)) {
        Firing::Dead(format!("`{line}` ends the script before the gate runs"))
    } else if fallback.is_some_and(|command| command == "exit 0" || !command.contains("exit"))
        || tail.ends_with('&')
        || tail.contains(" | ")
        || tail.contains("; exit 0")
    {
        Firing::Dead("the script ignores the gate's answer".to_owned())
    } else if from_call.iter().skip(1).any(|line| !closes(line, event)) {
        Firing::NotLast
    } else {
        Firing::Last
    }
}

/// What follows the call of the gate in this line, if it makes one.
fn after_call(line: &str, event: Event) -> Option<&str> {
    let line = line.trim_start();
    if line.starts_with("echo ") && !line.contains('|') {
        return None;
    }
    let hook = format!(" hook {}", event.name());
    let calls = [hook.as_str(), " check"]
        .into_iter()
        .filter_map(|verb| line.split_once(verb));
    let mut calls = calls.filter(|(program, _)| {
        let program = program.trim_end_matches(['"', '\'', ')']);
        program.ends_with("crucible-gate") || program.ends_with("$gate")
    });
    calls.next().map(|(_, tail)| tail)
}

fn ends_script(line: &str) -> bool {
    let mut words = line.split([' ', ';']);
    match words.next() {
        Some("exit") => true,
        Some("exec") => words.next().is_some_and(|word| !word.contains(['<', '>'])),
        _ => false,
    }
}

fn closes(line: &str, event: Event) -> bool {
    ["fi", "exit", "exit $?"].contains(&line.trim()) || after_call(line, event).is_some()
}

fn commands(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .map(str::trim_end)
        .filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'))
}

/// A script that can end early is put in a subshell, so that its `exit 0` does not skip the gate.
fn can_end_early(body: &str) -> bool {
    commands(body)
        .filter(|line| !line.contains("husky.sh"))
        .any(|line| {
            let mut words =
                line.split(|letter: char| letter.is_whitespace() || ";&|(){}".contains(letter));
            line.trim_start().starts_with(". ")
                || words.any(|word| ["exit", "exec", "source"].contains(&word))
        })
}

fn with_blocks(own: &str, event: Event) -> String {
    let (shebang, body) = split_shebang(own);
    let has_commands = commands(body).next().is_some();
    let replays_input = has_commands && event == Event::Push;
    let (mut before, mut after) = (String::new(), String::new());
    if replays_input {
        before += SAVE_INPUT;
    }
    if can_end_early(body) {
        before += "(\n";
        after += ")\n";
    }
    if has_commands {
        after += KEEP_FAILURE;
    }
    after += &format!("{}\n", notice_if_missing());
    if replays_input {
        after += "echo \"$crucible_refs\" | ";
    }
    after += &format!("{} || exit\n", call(event));
    format!("{shebang}{}{body}{}", marked(&before), marked(&after))
}

pub fn call(event: Event) -> String {
    let arguments = if event == Event::Push { r#" "$@""# } else { "" };
    format!("{PROGRAM} hook {}{arguments}", event.name())
}

fn split_shebang(text: &str) -> (&str, &str) {
    match text.split_inclusive('\n').next() {
        Some(first) if first.starts_with("#!") => text.split_at(first.len()),
        _ => ("", text),
    }
}

fn marked(lines: &str) -> String {
    if lines.is_empty() {
        return String::new();
    }
    format!("{BEGIN}\n{lines}{END}\n")
}

fn without_blocks(text: &str) -> Result<String> {
    let (mut own, mut inside) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        match line.trim() {
            BEGIN => inside = true,
            END => inside = false,
            _ if inside => {}
            _ => own.push_str(line),
        }
    }
    ensure!(!inside, "its line `{BEGIN}` has no `{END}`");
    Ok(own)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adding_is_idempotent_and_removing_is_exact() {
        for text in [
            "npm test",
            "#!/bin/bash\nset -e\nlint\nexit 0\n",
            "a\r\nb\r\n",
            "# nothing\n",
            "",
        ] {
            for event in Event::LOCAL {
                let added = add(Some(text), event).unwrap();
                assert_eq!(firing(&added, event), Firing::Last, "{added}");
                assert_eq!(add(Some(&added), event).unwrap(), added);
                assert_eq!(remove(&added).unwrap().as_deref(), Some(text));
            }
        }
        assert_eq!(remove(&add(None, Event::Push).unwrap()).unwrap(), None);
    }

    #[test]
    fn a_call_that_cannot_refuse_is_dead() {
        let added = add(Some("lint\n"), Event::Commit).unwrap();
        for text in [
            format!("exit 0\n{added}"),
            added.replace("pre-commit || exit", "pre-commit || :"),
            "exec other\ncrucible-gate check\n".to_owned(),
            "crucible-gate hook pre-commit &\n".to_owned(),
        ] {
            assert!(
                matches!(firing(&text, Event::Commit), Firing::Dead(_)),
                "{text}"
            );
        }
        assert_eq!(
            firing(&format!("{added}format\n"), Event::Commit),
            Firing::NotLast
        );
        assert_eq!(
            firing(
                "# crucible-gate check\necho crucible-gate check\n",
                Event::Commit
            ),
            Firing::Absent
        );
    }
}
