//! Commands and edits that would change a file which the gate depends on.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::denial::{ASK_A_PERSON, Denial, first_denial};
use super::paths::{self, Kind};
use super::surroundings::Guard;
use crate::agent_hooks::writes::FileWrite;
use crate::syntax::shell::Invocation;
use crate::text::file_name;

const GATE: &str = "crucible-gate";
const INTERPRETERS: [&str; 7] = ["python", "python3", "node", "ruby", "perl", "php", "bun"];
/// Parts of the names of functions that change files, in those interpreters' languages.
const WRITING_CALLS: [&str; 9] = [
    "remove", "unlink", "rmtree", "rmsync", "rename", "chmod", "write", "truncate", "delete",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Harm {
    /// Gone, with everything below it.
    Removed,
    Replaced,
    /// Changed in part. The flag says whether the change is about the gate or the hooks' place.
    Amended(bool),
}

pub(super) fn edit(guard: &Guard, write: &FileWrite) -> Result<Option<Denial>> {
    let keeps_gate = write.added.contains(GATE);
    let harm = match &write.removed {
        None if !keeps_gate => Harm::Replaced,
        removed => {
            let drops_gate = removed
                .as_ref()
                .is_some_and(|removed| removed.contains(GATE))
                && !keeps_gate;
            Harm::Amended(drops_gate || write.added.to_lowercase().contains("hookspath"))
        }
    };
    judge(guard, guard.folder, &write.path, harm)
}

pub(super) fn command(guard: &Guard, command: &Invocation) -> Result<Option<Denial>> {
    let redirected = command.outputs.iter().map(|output| {
        (
            output.path.clone(),
            if output.appends {
                amendment(command)
            } else {
                Harm::Replaced
            },
        )
    });
    let targets = redirected
        .filter(|(path, _)| !path.starts_with("/dev/"))
        .chain(targets(command, guard.surroundings.root()));
    first_denial(targets, |(path, harm)| {
        judge(guard, &command.folder, &path, harm)
    })
}

/// `git rm` and its kin, given without the `git`.
pub(super) fn git_command(guard: &Guard, command: &Invocation) -> Result<Option<Denial>> {
    if command.has_option('n', "dry-run")
        || command.arguments().iter().any(|word| word == "--chmod=+x")
    {
        return Ok(None);
    }
    let spared = command.value_of(&["-e", "--exclude"]);
    let operands = command
        .operands()
        .into_iter()
        .filter(|path| Some(*path) != spared);
    first_denial(operands, |path| {
        judge(guard, &command.folder, path, Harm::Removed)
    })
}

fn amendment(command: &Invocation) -> Harm {
    let said = format!("{} {}", command.words.join(" "), command.input).to_lowercase();
    Harm::Amended(said.contains("crucible") || said.contains("hookspath"))
}

fn targets(command: &Invocation, root: &Path) -> Vec<(String, Harm)> {
    let operands = command.operands();
    let all = |harm| {
        operands
            .iter()
            .map(|path| ((*path).to_owned(), harm))
            .collect()
    };
    let after = |options: &[&str]| {
        command
            .value_of(options)
            .map(|path| (path.to_owned(), Harm::Replaced))
            .into_iter()
            .collect()
    };

    match command.program() {
        "rm" | "unlink" | "rmdir" | "shred" | "trash" | "rimraf" | "del" => all(Harm::Removed),
        "chmod" if only_adds_permissions(command) => Vec::new(),
        "chmod" | "chown" | "chattr" | "setfacl" => all(Harm::Removed),
        "tee" if command.has_option('a', "append") => all(amendment(command)),
        "tee" | "truncate" | "sponge" => all(Harm::Replaced),
        "sed" | "gsed" | "perl" | "ruby" | "yq" | "awk" | "gawk" if edits_in_place(command) => {
            let harm = amendment(command);
            edited_files(command)
                .into_iter()
                .map(|path| (path.to_owned(), harm))
                .collect()
        }
        "touch" | "ed" | "ex" | "vi" | "vim" | "nvim" | "nano" | "emacs" | "patch" | "sd" => {
            all(amendment(command))
        }
        "cp" | "install" | "ln" | "rsync" | "mv" => copied(command, root),
        "dd" => operands
            .iter()
            .filter_map(|word| Some((word.strip_prefix("of=")?.to_owned(), Harm::Replaced)))
            .collect(),
        "curl" => after(&["-o", "--output"]),
        "wget" => after(&["-O"]),
        program if INTERPRETERS.contains(&program) => named_in_code(command),
        _ => Vec::new(),
    }
}

/// `-i` alone or after other flags, but not inside a value such as `-Mstrict`.
fn edits_in_place(command: &Invocation) -> bool {
    command.arguments().iter().any(|word| {
        let rest = word
            .strip_prefix('-')
            .map(|letters| letters.trim_start_matches(|c| "-0aElnprsuwz".contains(c)));
        rest.is_some_and(|rest| rest.starts_with('i'))
    })
}

/// The operands of a stream editor, without its program.
fn edited_files(command: &Invocation) -> Vec<&str> {
    let mut operands = command
        .operands()
        .into_iter()
        .filter(|word| !word.is_empty());
    if !command
        .arguments()
        .iter()
        .any(|word| word.starts_with("--expression="))
    {
        operands.next();
    }
    let programs = command
        .arguments()
        .windows(2)
        .filter(|pair| pair[0] == "-e");
    let programs: Vec<&str> = programs.map(|pair| pair[1].as_str()).collect();
    operands.filter(|word| !programs.contains(word)).collect()
}

fn only_adds_permissions(chmod: &Invocation) -> bool {
    let is_option = |word: &&String| {
        word.starts_with("--") || ["-R", "-v", "-f", "-c"].contains(&word.as_str())
    };
    chmod
        .arguments()
        .iter()
        .find(|word| !is_option(word))
        .is_some_and(|mode| match u32::from_str_radix(mode, 8) {
            Ok(bits) => bits & 0o500 == 0o500,
            Err(_symbolic) => !mode.contains(['-', '=']),
        })
}

fn copied(command: &Invocation, root: &Path) -> Vec<(String, Harm)> {
    let mut sources = command.operands();
    let named = command.value_of(&["-t", "--target-directory"]);
    sources.retain(|source| Some(*source) != named);
    let Some(destination) = named.or_else(|| sources.pop()) else {
        return Vec::new();
    };
    let mut targets = vec![(destination.to_owned(), Harm::Replaced)];
    let is_inside = paths::tidy(&command.folder.join(destination)).starts_with(root);
    for source in sources {
        // The destination may be a folder. A backup to one outside the project is harmless.
        let name = file_name(source);
        if is_inside || paths::within(Path::new(name)).is_none() {
            targets.push((format!("{destination}/{name}"), Harm::Replaced));
        }
        if command.program() == "mv" {
            targets.push((source.to_owned(), Harm::Removed));
        }
    }
    targets
}

/// The quoted paths on those lines of an inline program that also change some file.
fn named_in_code(command: &Invocation) -> Vec<(String, Harm)> {
    let code = command
        .value_of(&["-c", "-e", "-r", "--eval"])
        .unwrap_or(&command.input);
    let writes = |line: &&str| {
        let line = line.to_lowercase().replace("stdout.write", "");
        WRITING_CALLS
            .iter()
            .chain(&["'w'", "\"w\""])
            .any(|call| line.contains(call))
    };
    let quoted = code.lines().filter(writes).flat_map(|line| {
        let without_content = line.split(").write").next().unwrap_or(line);
        without_content.split(['"', '\'']).skip(1).step_by(2)
    });
    let paths = quoted.filter(|text| text.contains('/') && !text.contains([' ', '\\']));
    paths
        .map(|path| (path.to_owned(), amendment(command)))
        .collect()
}

fn judge(guard: &Guard, folder: &Path, written: &str, harm: Harm) -> Result<Option<Denial>> {
    // A loop's variable stands for all of its values at once.
    let first = written.split(' ').next().unwrap_or(written);
    let path = paths::tidy(&folder.join(if paths::within(Path::new(first)).is_some() {
        first
    } else {
        written
    }));
    let real = guard.surroundings.resolve(&path);
    if is_elsewhere(guard, &path) && is_elsewhere(guard, &real) {
        return Ok(None);
    }
    let kind = match paths::within(&path).or_else(|| paths::within(&real)) {
        Some(Kind::ManagerConfig)
            if harm == Harm::Amended(false) || !guard.surroundings.runs_the_gate(&path) =>
        {
            None
        }
        Some(kind) => Some(kind),
        None => unlisted(guard, &path, &real, harm)?,
    };
    Ok(kind.map(|kind| Denial {
        cause: format!("this changes {written}, which {}", kind.describe()),
        instead: ASK_A_PERSON,
    }))
}

/// Whether a path only has a protected name, in a folder that has nothing to do with the gate, as a fixture does.
fn is_elsewhere(guard: &Guard, path: &Path) -> bool {
    let root = guard.surroundings.root();
    paths::owner(path).is_some_and(|owner| {
        let is_known = !owner.to_string_lossy().contains(['$', '*', '?', '[', '~']);
        is_known
            && !owner.starts_with(root)
            && !root.starts_with(owner)
            && !guard.surroundings.is_gated(owner)
    })
}

/// A folder above a protected file, the user's git configuration, or a custom hooks folder.
fn unlisted(guard: &Guard, path: &Path, real: &Path, harm: Harm) -> Result<Option<Kind>> {
    if harm == Harm::Removed {
        let mut lost = paths::below(path, guard.surroundings.root()).into_iter();
        // A folder such as .github is guarded only while it holds our settings.
        let matters = |(file, kind): &(PathBuf, Kind)| {
            *kind != Kind::HostSettings || guard.surroundings.runs_the_gate(file)
        };
        if let Some((_, kind)) = lost.find(matters) {
            return Ok(Some(kind));
        }
    }
    if path.ends_with(".gitconfig") || path.ends_with("git/config") {
        return Ok((harm != Harm::Amended(false)).then_some(Kind::GitConfig));
    }
    let names_a_hook = ["pre-commit", "pre-push", "*"]
        .iter()
        .any(|name| real.ends_with(name));
    if !names_a_hook && harm != Harm::Removed {
        return Ok(None);
    }
    let folder = if names_a_hook {
        real.parent()
    } else {
        Some(real)
    };
    Ok(
        (guard.surroundings.hooks_folder()?.as_deref() == folder && folder.is_some())
            .then_some(Kind::Hook),
    )
}
