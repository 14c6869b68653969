//! Git command lines that skip or move the hooks, read by git's own rules for options.

use anyhow::Result;

use super::denial::{ASK_A_PERSON, Denial, FIX_IT};
use super::surroundings::Guard;
use super::{files, programs};
use crate::syntax::shell::Invocation;

const RUNS_HOOKS: [&str; 8] = [
    "commit",
    "push",
    "merge",
    "pull",
    "rebase",
    "am",
    "cherry-pick",
    "revert",
];
/// An alias cannot replace a built-in command, so these need no look-up.
const COMMON: &str = "add blame branch checkout describe diff fetch grep init log ls-files \
    mv remote reset restore rev-list rev-parse rm show stash status switch tag worktree";
/// Long options whose value is the next word, which may then look like a flag.
const VALUED: &str = "message file author date reuse-message reedit-message fixup squash template \
    cleanup trailer pathspec-from-file push-option repo receive-pack exec strategy strategy-option onto";

pub(super) enum Effect {
    Decided(Option<Denial>),
    /// An alias or an option such as `--exec` runs a script, which must be checked in turn.
    Runs {
        script: String,
        caller: Invocation,
    },
}

pub(super) fn check(guard: &Guard, git: &Invocation) -> Result<Effect> {
    let (command, settings) = without_global_options(git);
    let name = command.words.first().map_or("", String::as_str);
    if RUNS_HOOKS.contains(&name) {
        let moved = settings.iter().find_map(|(key, _)| moves_hooks(key));
        if let Some(denial) = moved
            .or_else(|| programs::skipping_variable(&git.variables))
            .or_else(|| no_verify(&command))
        {
            return Ok(Effect::Decided(Some(denial)));
        }
    }
    let operands = command.operands();
    let nested = match name {
        "config" => return Ok(config(&command)),
        "rm" | "mv" | "clean" | "update-index" => {
            return files::git_command(guard, &command).map(Effect::Decided);
        }
        "checkout" | "restore" if takes_another_version(&command) => {
            return files::git_command(guard, &command).map(Effect::Decided);
        }
        "clone" => {
            return Ok(Effect::Decided(
                command
                    .value_of(&["-c", "--config"])
                    .and_then(|setting| moves_hooks(setting.split('=').next()?)),
            ));
        }
        "lfs"
            if matches!(operands.first(), Some(&("update" | "install")))
                && command.has_option('f', "force") =>
        {
            return Ok(Effect::Decided(Some(Denial {
                cause: "`git lfs` with --force overwrites the hook that runs the gate".into(),
                instead: "Leave it out: the gate's hook uploads LFS objects itself.",
            })));
        }
        "town" | "branchless" | "machete" | "absorb" | "spice" => {
            return Ok(Effect::Decided(no_verify(&command)));
        }
        "commit-tree" | "send-pack" => {
            return Ok(Effect::Decided(Some(Denial {
                cause: format!("`git {name}` runs no hook"),
                instead: FIX_IT,
            })));
        }
        "rebase" => {
            let attached = command
                .words
                .iter()
                .find_map(|word| word.strip_prefix("--exec="));
            attached
                .or(command.value_of(&["-x", "--exec"]))
                .map(str::to_owned)
        }
        "submodule" | "bisect" if matches!(operands.first(), Some(&("foreach" | "run"))) => {
            let start = command
                .arguments()
                .iter()
                .skip_while(|word| operands.get(1) != Some(&word.as_str()));
            Some(start.cloned().collect::<Vec<_>>().join(" "))
        }
        _ if name.is_empty()
            || RUNS_HOOKS.contains(&name)
            || COMMON.split_whitespace().any(|common| common == name) =>
        {
            None
        }
        _ => expand_alias(guard, &command, &settings)?,
    };
    Ok(match nested {
        Some(script) => Effect::Runs {
            script,
            caller: command,
        },
        None => Effect::Decided(None),
    })
}

/// The subcommand with its arguments, and the `-c` settings that came before it.
fn without_global_options(git: &Invocation) -> (Invocation, Vec<(String, String)>) {
    let mut command = git.clone();
    let mut settings = Vec::new();
    let mut rest = git.arguments().iter().peekable();
    while let Some(option) = rest.next_if(|word| word.starts_with('-')) {
        let valued = [
            "-c",
            "-C",
            "--config-env",
            "--git-dir",
            "--work-tree",
            "--namespace",
            "--attr-source",
        ];
        let (option, value) = match rest.next_if(|_| valued.contains(&option.as_str())) {
            Some(value) => (option.as_str(), value.as_str()),
            None => option.split_once('=').unwrap_or((option, "")),
        };
        match option {
            "-C" => command.folder.push(value),
            "-c" | "--config-env" => {
                let (key, value) = value.split_once('=').unwrap_or((value, ""));
                settings.push((key.to_lowercase(), value.to_owned()));
            }
            _ => {}
        }
    }
    command.words = rest.cloned().collect();
    (command, settings)
}

/// Putting a file back as it is in HEAD or the index undoes harm, and any other version may do it.
fn takes_another_version(command: &Invocation) -> bool {
    match (command.program(), command.arguments()) {
        ("restore", _) => {
            command.has_option('s', "source")
                && !command.words.iter().any(|word| word.ends_with("HEAD"))
        }
        (_, [revision, _, ..]) => !revision.starts_with(['-', '.']) && revision != "HEAD",
        _ => false,
    }
}

fn moves_hooks(key: &str) -> Option<Denial> {
    let lower = key.to_lowercase();
    let cause = match lower.as_str() {
        "core.hookspath" => "changing core.hooksPath takes the gate's hooks out of use".to_owned(),
        _ if ["hook.", "crucible.", "include.", "includeif."]
            .iter()
            .any(|section| lower.starts_with(section)) =>
        {
            format!("changing {key} can alter how the gate's hooks run")
        }
        _ => return None,
    };
    Some(Denial {
        cause,
        instead: FIX_IT,
    })
}

fn no_verify(command: &Invocation) -> Option<Denial> {
    let name = command.program();
    let mut words = command.arguments().iter().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        let (skips, takes_next) = match (word.strip_prefix("--"), word.strip_prefix('-')) {
            // Git takes any unambiguous prefix of a long option.
            (Some(long), _) => (
                long.len() >= "no-v".len() && "no-verify".starts_with(long),
                long.len() > 2
                    && !(name != "commit" && "squash".starts_with(long))
                    && VALUED
                        .split_whitespace()
                        .any(|valued| valued.starts_with(long)),
            ),
            (None, Some(letters)) => short_options(name, letters),
            (None, None) => (false, false),
        };
        if skips {
            let spelled = if word == "--no-verify" {
                String::new()
            } else {
                format!(" (here `{word}`)")
            };
            let cause =
                format!("`git {name} --no-verify`{spelled} skips the hooks that run the gate");
            return Some(Denial {
                cause,
                instead: FIX_IT,
            });
        }
        if takes_next {
            words.next();
        }
    }
    None
}

/// Whether a cluster such as `-anm` skips the hooks, and whether it takes the next word.
fn short_options(command: &str, letters: &str) -> (bool, bool) {
    let (valued, optionally_valued) = match command {
        "commit" => ("mFCct", "Su"),
        "push" => ("o", ""),
        "am" => ("Cp", "S"),
        _ => ("mFXx", "S"),
    };
    let (flags, value) = letters.split_at(
        letters
            .find(|c| valued.contains(c) || optionally_valued.contains(c))
            .unwrap_or(letters.len()),
    );
    // Elsewhere -n means a dry run, no statistics or no commit.
    let skips = matches!(command, "commit" | "am") && flags.contains('n');
    (skips, value.len() == 1 && valued.contains(value))
}

fn config(command: &Invocation) -> Effect {
    let option_values = ["-f", "--file", "--type", "--default", "--comment"]
        .map(|option| command.value_of(&[option]));
    let operands: Vec<&str> = command
        .operands()
        .into_iter()
        .filter(|word| !option_values.contains(&Some(word)))
        .collect();
    // The verb is a first operand in newer git, and an option in older.
    let has_verb = |verb: &str| {
        operands
            .first()
            .is_some_and(|first| first.starts_with(verb))
            || command.arguments().iter().any(|word| {
                word.strip_prefix("--")
                    .is_some_and(|long| long.starts_with(verb))
            })
    };
    if has_verb("get") || has_verb("list") {
        return Effect::Decided(None);
    }
    let whole_section = (has_verb("remove-") || has_verb("rename-"))
        && operands
            .iter()
            .any(|word| ["core", "crucible"].contains(word));
    if whole_section || has_verb("edit") || command.arguments().iter().any(|word| word == "-e") {
        return Effect::Decided(Some(Denial {
            cause: "this can change core.hooksPath".into(),
            instead: ASK_A_PERSON,
        }));
    }
    let mut rest = operands.iter().skip_while(|word| !word.contains('.'));
    match (rest.next(), rest.next()) {
        (Some(key), Some(value)) if key.to_lowercase().starts_with("alias.") => Effect::Runs {
            script: alias_script(value),
            caller: command.clone(),
        },
        (Some(key), value) if value.is_some() || has_verb("uns") => {
            Effect::Decided(moves_hooks(key))
        }
        _ => Effect::Decided(None),
    }
}

fn expand_alias(
    guard: &Guard,
    command: &Invocation,
    settings: &[(String, String)],
) -> Result<Option<String>> {
    let name = command.program().to_lowercase();
    let alias = match settings
        .iter()
        .rfind(|(key, _)| key.strip_prefix("alias.") == Some(&name))
    {
        Some((_, value)) => Some(value.clone()),
        None => guard.surroundings.git_alias(&name)?,
    };
    let arguments = shlex::try_join(command.arguments().iter().map(String::as_str))?;
    // The settings hold for the command that the alias stands for.
    let moved = settings.iter().any(|(key, _)| moves_hooks(key).is_some());
    let carried = if moved {
        "GIT_CONFIG_KEY_0=core.hooksPath "
    } else {
        ""
    };
    Ok(alias.map(|alias| format!("{carried}{} {arguments}", alias_script(&alias))))
}

fn alias_script(alias: &str) -> String {
    alias
        .strip_prefix('!')
        .map_or_else(|| format!("git {alias}"), str::to_owned)
}
