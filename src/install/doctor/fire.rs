//! Fires a hook at a shortcut, to see that the gate refuses it.
//!
//! The user's own steps must do no harm. So the hook runs in a scratch repository, a manager is given
//! only the gate's entry, and every program that a script names is replaced by one that does nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tracing::debug;

use crate::files::safe_join;
use crate::git::hooks::Event;
use crate::install::hook_file::{is_executable, is_present, make_executable, read_hook};
use crate::install::links::symlink;
use crate::install::site::{Author, PROGRAM_SETTING, Site};
use crate::integration::{framework, lefthook, script};
use crate::process::{Ending, Job};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_STAND_INS: usize = 2000;
const STAND_IN: &str = "#!/bin/sh\n";
/// What the gate says of the shortcut, and no other step would.
const REFUSAL: &str = "error[suppression]";

/// What a hook needs to find its way to the gate.
const REAL_PROGRAMS: &[&str] = &[
    "crucible-gate",
    "git",
    "sh",
    "bash",
    "dash",
    "ksh",
    "zsh",
    "env",
    "cat",
    "dirname",
    "basename",
    "readlink",
    "realpath",
    "uname",
    "sed",
    "grep",
    "tr",
    "cut",
    "head",
    "tail",
    "sort",
    "wc",
    "ls",
    "printf",
    "echo",
    "test",
    "true",
    "false",
    "pwd",
    "which",
];

/// Files that may bring lefthook in a way that works only inside the project.
const TOOL_LISTS: &[&str] = &[
    "go.mod",
    "Gemfile",
    "pyproject.toml",
    "Package.swift",
    "mise.toml",
    ".mise.toml",
    ".tool-versions",
    "devbox.json",
    ".pnp.cjs",
];

/// Commits a policy, stages a shortcut, and prints that commit and one that holds the shortcut.
const SET_UP: &str = r#"set -e
git init -q --template= --initial-branch=main
[ -z "$PROGRAM" ] || git config crucible.program "$PROGRAM"
printf '[review]\nrequire = "off"\n' > crucible.toml
git add -A -f
base=$(git commit-tree -m base "$(git write-tree)")
git update-ref HEAD "$base"
printf 'import os  # %s\n' noqa > shortcut.py
git add -f shortcut.py
echo "$base $(git commit-tree -m shortcut -p "$base" "$(git write-tree)")"
"#;

#[derive(Debug, PartialEq, Eq)]
pub enum Fired {
    Refused,
    /// With the end of its output, as the end of a sentence.
    Passed(String),
    /// Why nothing was shown either way.
    Unclear(String),
}

pub fn fire(site: &Site, event: Event) -> Result<Fired> {
    let hook = site.hook(event);
    let scripts = site.scripts_at(event)?;
    if cfg!(windows) || !is_executable(&hook) || !scripts.iter().all(|text| script::is_shell(text))
    {
        return Ok(Fired::Unclear(
            "only shell scripts are fired, and not on Windows".to_owned(),
        ));
    }
    let scratch = Scratch::new().context("cannot make a scratch repository")?;
    let author = site.author(&hook)?;
    match author {
        Author::Framework => scratch.add_framework(site)?,
        Author::Lefthook => scratch.add_lefthook(site, event)?,
        _ => {}
    }
    scratch.add_programs(REAL_PROGRAMS)?;
    scratch.add_stand_ins(site, scripts)?;
    let finished = scratch.job(site, event, &hook)?.run()?;
    let output = format!("{}{}", finished.stdout.text(), finished.stderr.text());
    debug!(hook = event.name(), ending = %finished.ending, ?output, "fired a hook");
    Ok(match finished.ending {
        Ending::Exited(0) if author == Author::Lefthook && may_be_project_tool(site)? => {
            Fired::Unclear("lefthook cannot be started outside the project".to_owned())
        }
        Ending::Exited(0) => {
            Fired::Passed(match output.lines().rfind(|line| !line.trim().is_empty()) {
                Some(last) => format!(", saying: {}", last.chars().take(200).collect::<String>()),
                None => String::new(),
            })
        }
        Ending::Exited(_) if output.contains(REFUSAL) => Fired::Refused,
        ending => Fired::Unclear(format!(
            "in a scratch repository it {ending} before the gate answered"
        )),
    })
}

fn may_be_project_tool(site: &Site) -> Result<bool> {
    for name in TOOL_LISTS {
        if read_hook(&site.repo.root()?.join(name))?.is_some_and(|text| text.contains("lefthook")) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Scratch {
    top: TempDir,
    repo: PathBuf,
    /// The hook's whole PATH.
    bin: PathBuf,
}

impl Scratch {
    fn new() -> Result<Self> {
        let top = tempfile::tempdir()?;
        let (repo, bin) = (top.path().join("work/repo"), top.path().join("bin"));
        fs::create_dir_all(&repo)?;
        fs::create_dir(&bin)?;
        Ok(Self { top, repo, bin })
    }

    fn write(&self, path: &str, text: &str) -> Result<()> {
        let file = safe_join(&self.repo, Path::new(path))?;
        fs::create_dir_all(file.parent().unwrap_or(&self.repo))?;
        fs::write(&file, text)?;
        make_executable(&file)
    }

    fn add_programs(&self, names: &[&str]) -> Result<()> {
        for name in names {
            match which::which(name) {
                Ok(program) => symlink(std::path::absolute(program)?, self.bin.join(name))?,
                Err(cause) => debug!(name, %cause, "the hook will not find this program"),
            }
        }
        Ok(())
    }

    fn add_framework(&self, site: &Site) -> Result<()> {
        self.add_programs(&["pre-commit", "prek"])?;
        if let Some((path, text)) = site.framework_config()?
            && let Some(settings) = framework::gate_alone(&path, &text)?
        {
            let name = if path.ends_with(".yml") {
                &path
            } else {
                ".pre-commit-config.yaml"
            };
            self.write(name, &settings.to_string())?;
        }
        Ok(())
    }

    fn add_lefthook(&self, site: &Site, event: Event) -> Result<()> {
        self.add_programs(&["lefthook", "node"])?;
        let Some((_, data)) = site.lefthook_settings()? else {
            return Ok(());
        };
        // A job that was written by hand is left out, and lefthook then fails for want of a script.
        self.write(
            "lefthook.json",
            &lefthook::gate_alone(&data, event).to_string(),
        )?;
        if let Some(path) = lefthook::script_path(&data, event) {
            self.write(&path, &site.read(&path)?.unwrap_or_default())?;
        }
        Ok(symlink(
            site.repo.root()?.join("node_modules"),
            self.repo.join("node_modules"),
        )?)
    }

    /// Any word of a script may be a program, or a path to one in the project.
    ///
    /// - `npm test` and `./tools/lint.sh` do nothing.
    /// - `./tools/hooks.sh` is copied if it names the gate, and its words are treated in turn.
    fn add_stand_ins(&self, site: &Site, mut scripts: Vec<String>) -> Result<()> {
        let stand_in = self.top.path().join("stand-in");
        fs::write(&stand_in, STAND_IN)?;
        make_executable(&stand_in)?;
        let mut seen = BTreeSet::new();
        while let Some(text) = scripts.pop() {
            for word in text
                .split(|symbol: char| !symbol.is_ascii_alphanumeric() && !"-_./+".contains(symbol))
            {
                let word = word.trim_start_matches("./").trim_start_matches('/');
                if word.is_empty()
                    || word.len() > 100
                    || REAL_PROGRAMS.contains(&word)
                    || !seen.insert(word.to_owned())
                {
                    continue;
                }
                if seen.len() > MAX_STAND_INS {
                    debug!(
                        "reached the limit of {MAX_STAND_INS} stand-ins; other programs will not be found"
                    );
                    return Ok(());
                }
                if !word.contains('/') && !is_present(&self.bin.join(word)) {
                    symlink(&stand_in, self.bin.join(word))?;
                }
                scripts.extend(self.add_project_script(site, word)?);
            }
        }
        Ok(())
    }

    /// Returns the script's text if it was copied.
    fn add_project_script(&self, site: &Site, path: &str) -> Result<Option<String>> {
        let Some(root) = &site.root else {
            return Ok(None);
        };
        let file = root.join(path);
        let is_script = is_executable(&file) || (path.ends_with(".sh") && file.is_file());
        if !is_script
            || safe_join(&self.repo, Path::new(path)).is_err()
            || is_present(&self.repo.join(path))
        {
            return Ok(None);
        }
        let text = read_hook(&file)?.unwrap_or_default();
        if text.contains("crucible-gate") && script::is_shell(&text) {
            self.write(path, &text)?;
            return Ok(Some(text));
        }
        self.write(path, STAND_IN)?;
        Ok(None)
    }

    /// Makes the repository, and returns the call that git would make in it.
    fn job(&self, site: &Site, event: Event, hook: &Path) -> Result<Job> {
        let mut set_up = Job::shell(SET_UP)
            .folder(&self.repo)
            .env(
                "PROGRAM",
                site.repo.config(PROGRAM_SETTING)?.unwrap_or_default(),
            )
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for name in [
            "GIT_AUTHOR_NAME",
            "GIT_AUTHOR_EMAIL",
            "GIT_COMMITTER_NAME",
            "GIT_COMMITTER_EMAIL",
        ] {
            set_up = set_up.env(name, "doctor");
        }
        let made = set_up.run()?;
        ensure!(
            made.succeeded(),
            "cannot make a scratch repository: {}",
            made.tail(3)
        );
        let commits = made.stdout.text();
        let (base, tip) = commits
            .trim()
            .split_once(' ')
            .context("git named no commits")?;
        // The shell starts a script that has no `#!` line, as git does.
        let hook = hook.to_string_lossy();
        let mut words = vec!["/bin/sh", "-c", r#""$0" "$@""#, &hook];
        let input = match event {
            Event::Commit => String::new(),
            Event::Receive => format!("{base} {tip} refs/heads/main\n"),
            Event::Push => {
                words.extend(["origin", "nowhere"]);
                format!("{tip} {tip} refs/heads/main {base}\n")
            }
        };
        let cache = self.top.path().join("cache");
        Ok(Job::argv(&words)
            .folder(&self.repo)
            .stdin(input)
            .timeout(TIMEOUT)
            .env("PATH", &self.bin)
            // With these, git stays in the scratch repository even if a script changes folder.
            .env("GIT_DIR", self.repo.join(".git"))
            .env("GIT_WORK_TREE", &self.repo)
            .env("GIT_INDEX_FILE", self.repo.join(".git/index"))
            .env("GIT_ALLOW_PROTOCOL", "none")
            .env("NO_COLOR", "1")
            .env("PRE_COMMIT_HOME", &cache)
            .env("PREK_HOME", &cache))
    }
}
