//! The files that a pinned command names. A proof is bound to them too, since editing `test.sh`
//! changes what `sh test.sh` shows as surely as another command would.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use tracing::debug;

use crate::git::{Repo, RepoPath, Snapshot};
use crate::policy::Globs;
use crate::policy::proof::{Command, Proof as Demand};
use crate::text::file_name;

/// Programs that run a script which the command line leaves unsaid.
const IMPLIED_SCRIPTS: &[(&[&str], &[&str])] = &[
    (&["make", "gmake"], &["GNUmakefile", "makefile", "Makefile"]),
    (&["just"], &["justfile", "Justfile", ".justfile"]),
    (&["task"], &["Taskfile.yml", "Taskfile.yaml"]),
    (&["npm", "pnpm", "yarn", "bun"], &["package.json"]),
    (&["rake"], &["Rakefile"]),
    (&["tox"], &["tox.ini"]),
    (&["nox"], &["noxfile.py"]),
];

/// An option with one of these in its name takes a file to write.
const OUTPUT_WORDS: &[&str] = &[
    "out",
    "output",
    "outfile",
    "outputFile",
    "report",
    "junit",
    "junitxml",
    "export",
    "log",
];

/// `paths`, and the files outside them that the policy's commands name.
pub fn paths_with_scripts(repo: &Repo, paths: &Globs, demand: &Demand) -> Result<Globs> {
    if paths.is_empty() {
        return Ok(paths.clone());
    }
    let mut named = BTreeSet::new();
    for command in demand.commands() {
        named.extend(files_named_by(repo, command)?);
    }
    let mut patterns: Vec<String> = paths.patterns().map(str::to_owned).collect();
    for file in named.iter().filter(|file| !paths.matches(file)) {
        debug!(proof = demand.name, %file, "bound to a file that a pinned command names");
        patterns.push(format!("/{}", globset::escape(&file.to_str_lossy())));
    }
    Globs::new(patterns)
}

/// Each word is tried at the top of the repository, and in each folder that an earlier word names.
///
/// - `cd web && sh test.sh` names `web/test.sh`.
/// - `make -C web` names `web/Makefile`.
fn files_named_by(repo: &Repo, command: &Command) -> Result<BTreeSet<RepoPath>> {
    let root = repo.root()?;
    let words = input_words(&command.canonical());
    let mut folders = vec![RepoPath::default()];
    for word in &words {
        for folder in folders.clone() {
            if let Some(path) = resolve(root, &folder, word)
                && root.join(path.to_path_buf()).is_dir()
                && !folders.contains(&path)
            {
                folders.push(path);
            }
        }
    }
    let head = Snapshot::from(repo.head());
    let mut files = BTreeSet::new();
    for name in words.iter().flat_map(|word| file_names_for(word)) {
        for path in folders
            .iter()
            .filter_map(|folder| resolve(root, folder, &name))
        {
            let on_disk = root.join(path.to_path_buf());
            if on_disk.is_file() {
                // A link is bound by where it points, so its target needs binding too.
                let target = on_disk.canonicalize()?;
                files.extend(target.strip_prefix(root).map(RepoPath::from_relative));
                files.insert(path);
            } else if !on_disk.exists() && repo.entry(&head, &path)?.is_some() {
                files.insert(path);
            }
        }
    }
    Ok(files)
}

/// `None` for a word that leads out of the repository.
fn resolve(root: &Path, folder: &RepoPath, word: &str) -> Option<RepoPath> {
    RepoPath::inside(root, &folder.to_path_buf(), Path::new(word)).ok()
}

/// The names of the files that a word may stand for.
///
/// - `make` stands for `Makefile`.
/// - `tools.check` stands for `tools/check.py`, as after `python -m`.
fn file_names_for(word: &str) -> Vec<String> {
    let module = word.replace('.', "/");
    let mut names = vec![
        word.to_owned(),
        format!("{module}.py"),
        format!("{module}/__main__.py"),
    ];
    for (programs, scripts) in IMPLIED_SCRIPTS {
        if programs.contains(&file_name(word)) {
            names.extend(scripts.iter().map(ToString::to_string));
        }
    }
    names
}

/// Whatever in a command line may be the name of a file that it reads.
///
/// - `sh "$PWD/test.sh" --config=ci.toml > last.log` gives `test.sh` and `ci.toml`, and not `last.log`.
/// - `pytest a.py::test_b --junitxml report.xml` gives `a.py`, and not `report.xml`.
fn input_words(line: &str) -> Vec<String> {
    let spaced = line.replace('>', " > ");
    let mut found = Vec::new();
    let mut is_output = false;
    // A quoted word is tried whole, as a name with spaces, and in pieces, as the script of `bash -c`.
    let whole_words = shlex::split(&spaced).unwrap_or_default();
    let pieces =
        spaced.split(|symbol: char| symbol.is_whitespace() || "'\"`;&|()<=:".contains(symbol));
    for word in whole_words.iter().map(String::as_str).chain(pieces) {
        if word.is_empty() {
            continue;
        }
        if !is_output && word != ">" && !word.starts_with('-') {
            found.push(without_leading_variable(word).to_owned());
        }
        is_output = !word.contains('=') && introduces_output(word);
    }
    found
}

fn introduces_output(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(option) => option.split('-').any(|part| OUTPUT_WORDS.contains(&part)),
        None => matches!(word, ">" | "-o" | "tee"),
    }
}

/// `test.sh` for `$PWD/test.sh`, and for what follows the `)` of `$(pwd)/test.sh`.
fn without_leading_variable(word: &str) -> &str {
    match word.split_once('/') {
        Some((first, rest)) if first.is_empty() || first.starts_with('$') => rest,
        _ => word,
    }
}
