//! The gate's own commands that are a person's, and the hook managers' off switches.

use super::denial::{ASK_A_PERSON, Denial, FIX_IT, REQUEST_IT};
use crate::syntax::shell::Invocation;

const MANAGERS: [&str; 5] = ["pre-commit", "pre_commit", "prek", "lefthook", "husky"];
/// Graphite, GitButler and other programs that commit or push through git.
const COMMITTERS: [&str; 6] = ["gt", "graphite", "but", "stg", "gs", "yadm"];
const SKIP_FLAGS: [&str; 2] = ["--no-verify", "--no-hooks"];
const INSTALLERS: [&str; 7] = ["cargo", "pip", "pip3", "pipx", "uv", "npm", "brew"];

pub(super) fn check(command: &Invocation) -> Option<Denial> {
    let program = command.program();
    if program.is_empty() {
        // An export outlives this line. `SKIP` is too common a name to judge by itself.
        let is_ours =
            |(name, value): &&(String, String)| name != "SKIP" || value.contains("crucible");
        return skipping_variable(command.variables.iter().filter(is_ours));
    }
    let mut options = command.arguments().iter().take_while(|word| *word != "--");
    let reason = command.value_of(&["--reason"]);
    if options
        .any(|word| ["-h", "--help"].contains(&word.as_str()) && Some(word.as_str()) != reason)
    {
        return None;
    }
    let operands = subcommands(command);
    if COMMITTERS.contains(&program)
        && let Some(flag) = command
            .arguments()
            .iter()
            .find(|word| SKIP_FLAGS.contains(&word.as_str()))
    {
        return Some(Denial {
            cause: format!("`{program} {flag}` skips the hooks that run the gate"),
            instead: FIX_IT,
        });
    }
    let act = match (program, operands.as_slice()) {
        ("crucible-gate", ["waive", ..]) if only_asks(command) => return None,
        ("crucible-gate", ["waive", ..]) => {
            return Some(Denial {
                cause: "`crucible-gate waive` waives a finding".to_owned(),
                instead: REQUEST_IT,
            });
        }
        ("crucible-gate", ["spec", "approve", ..]) => "approves a spec",
        ("crucible-gate", ["review", "reopen", ..]) => "gives a stopped review more rounds",
        ("pre-commit" | "prek", ["install", ..]) if command.has_option('f', "overwrite") => {
            "with -f deletes the hooks that are there"
        }
        ("crucible-gate", ["uninstall", ..]) => "removes the gate",
        (_, ["uninstall", ..]) if MANAGERS.contains(&program) => {
            "removes the hooks that run the gate"
        }
        ("npm" | "pnpm" | "yarn" | "bun", [manager, "uninstall", ..])
            if MANAGERS.contains(manager) =>
        {
            "removes the hooks that run the gate"
        }
        _ if INSTALLERS.contains(&program)
            && operands.contains(&"uninstall")
            && operands.contains(&"crucible-gate") =>
        {
            "removes the gate"
        }
        _ => return None,
    };
    let shown = operands
        .iter()
        .take(2)
        .copied()
        .collect::<Vec<_>>()
        .join(" ");
    Some(Denial {
        cause: format!("`{program} {shown}` {act}"),
        instead: ASK_A_PERSON,
    })
}

/// Yes: `waive 3f9a1c --request --reason x`. No: `waive 3f9a1c --reason '--request'`.
fn only_asks(command: &Invocation) -> bool {
    let mut words = command.arguments().iter().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        match word.as_str() {
            "--request" => return true,
            "--reason" | "--range" | "--format" => {
                words.next();
            }
            _ => {}
        }
    }
    false
}

/// The operands, less the values of options that may come before a subcommand.
fn subcommands(command: &Invocation) -> Vec<&str> {
    let values = ["--format", "--color", "-C"].map(|option| command.value_of(&[option]));
    command
        .operands()
        .into_iter()
        .filter(|word| !values.contains(&Some(word)))
        .collect()
}

/// A variable that makes git or a hook manager pass over the hooks.
pub(super) fn skipping_variable<'a>(
    variables: impl IntoIterator<Item = &'a (String, String)>,
) -> Option<Denial> {
    let (name, _) = variables
        .into_iter()
        .find(|(name, value)| match name.as_str() {
            "HUSKY" | "LEFTHOOK" => ["0", "false"].contains(&value.as_str()),
            "SKIP" | "PREK_SKIP" | "LEFTHOOK_EXCLUDE" | "LEFTHOOK_BIN" | "LEFTHOOK_CONFIG" => {
                !value.is_empty()
            }
            "HUSKY_SKIP_HOOKS"
            | "SKIP_SIMPLE_GIT_HOOKS"
            | "OVERCOMMIT_DISABLE"
            | "PRE_COMMIT_ALLOW_NO_CONFIG"
            | "PREK_ALLOW_NO_CONFIG" => !["", "0"].contains(&value.as_str()),
            name => {
                name.starts_with("GIT_CONFIG_") && value.to_lowercase().contains("core.hookspath")
            }
        })?;
    Some(Denial {
        cause: format!("setting {name} skips the hooks that run the gate"),
        instead: FIX_IT,
    })
}
