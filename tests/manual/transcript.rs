//! Runs a page's `console` blocks in one fresh repository, and writes the page again with what they print.
//!
//! A line that starts with `$ ` is a command. It goes on after a `\` and through a here-document. The lines
//! between `<!-- setup` and `-->` run too, and must succeed; readers do not see them.

use std::sync::LazyLock;

use regex::Regex;

use crate::support::Sandbox;

const END_OF_STEP: &str = "<<end of step>>";

/// What differs from run to run: the names of records and commits, times and dates, and durations.
static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\b(?:[0-9a-f]{64}|[0-9a-f]{10})\b",
        r"\b\d{4}-\d\d-\d\d(?:[T ][\d:.]+Z?)?",
        r"(?m)(?:, |after |in )[\d.]+ m?s$",
    ];
    Regex::new(&patterns.join("|")).unwrap()
});

enum Part {
    Text(String),
    Setup(String),
    Command(String),
}

pub fn without_what_varies(text: &str) -> String {
    VARYING.replace_all(text, "?").into_owned()
}

/// A repository in which the agent `claude` is a script, and every commit has one date.
pub fn example_repository() -> Sandbox {
    let repo = Sandbox::repo();
    let stand_in = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/manual/stand-in.sh");
    repo.write(
        repo.outside("home/.config/crucible-gate/config.toml"),
        format!("[agents.claude]\ncommand = ['sh', '{stand_in}']\n"),
    );
    repo.git(&["config", "--global", "user.name", "Developer"])
        .passes();
    repo.with_env("GIT_AUTHOR_DATE", "2026-01-05T09:00:00Z")
        .with_env("GIT_COMMITTER_DATE", "2026-01-05T09:00:00Z")
}

pub fn with_real_output(page: &str) -> String {
    let parts = parts(page);
    let mut script = String::from("set +e; exec 2>&1\n");
    for part in &parts {
        script += &match part {
            Part::Text(_) => continue,
            Part::Setup(lines) => format!(
                "(set -e\n{lines}) > ../setup.log 2>&1\n[ $? = 0 ] || {{ cat ../setup.log; exit 9; }}\n"
            ),
            // The exit status is handed on, so that a transcript can show `echo $?`.
            Part::Command(command) => {
                format!("{command}\nstatus=$?; echo '{END_OF_STEP}'; (exit $status)\n")
            }
        };
    }
    let repo = example_repository();
    let output = repo.sh(&format!("{script}true")).passes().stdout;
    let output = output.replace(&*repo.outside("").to_string_lossy(), "/tmp/");
    let mut printed = output.split(END_OF_STEP);
    let mut written = String::new();
    for part in parts {
        match part {
            Part::Text(line) => written += &format!("{line}\n"),
            Part::Setup(lines) => written += &format!("<!-- setup\n{lines}-->\n"),
            Part::Command(command) => {
                written += &format!("$ {command}\n");
                for line in printed.next().unwrap().trim_matches('\n').lines() {
                    written += &format!("{}\n", line.trim_end());
                }
            }
        }
    }
    written
}

/// The page without the output that it shows now.
fn parts(page: &str) -> Vec<Part> {
    let (mut parts, mut is_in_console) = (Vec::new(), false);
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            is_in_console = line == "```console";
            parts.push(Part::Text(line.to_owned()));
        } else if line == "<!-- setup" {
            parts.push(Part::Setup(lines_before("-->", &mut lines)));
        } else if !is_in_console {
            parts.push(Part::Text(line.to_owned()));
        } else if let Some(start) = line.strip_prefix("$ ") {
            parts.push(Part::Command(whole_command(start, &mut lines)));
        }
    }
    parts
}

fn whole_command(start: &str, lines: &mut std::str::Lines) -> String {
    let mut command = start.to_owned();
    while command.ends_with('\\') {
        command = format!("{command}\n{}", lines.next().unwrap());
    }
    if command.contains("<<'END'") {
        command = format!("{command}\n{}END", lines_before("END", lines));
    }
    command
}

fn lines_before(end: &str, lines: &mut std::str::Lines) -> String {
    let before = lines.take_while(|line| *line != end);
    before.map(|line| format!("{line}\n")).collect()
}

#[test]
fn output_that_is_not_true_is_replaced() {
    let page = |output: &str| {
        format!(
            "<!-- setup\necho two > file\n-->\n```console\n$ cat file; false\n{output}\n$ echo $?\n1\n```\n"
        )
    };
    assert_eq!(with_real_output(&page("one\n...")), page("two"));
}
