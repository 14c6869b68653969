//! The source keeps to what the architecture page says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

use crate::imports;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each source file's path below `src/`, and its text.
fn sources() -> Vec<(String, String)> {
    let folder = Path::new(ROOT).join("src");
    let paths = walkdir::WalkDir::new(&folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        (
            path.strip_prefix(&folder)
                .unwrap()
                .to_string_lossy()
                .replace('\\', "/"),
            std::fs::read_to_string(path).unwrap(),
        )
    };
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .map(read)
        .collect()
}

/// Each import as its folder sees it: `scan/rules/stub.rs` importing `scan/source/file.rs` is `scan/rules`
/// importing `scan/source`. The value is one pair of files that does so.
fn imports_between_neighbours() -> BTreeMap<(String, String), String> {
    let mut pairs = BTreeMap::new();
    for (from, to) in imports::of(&sources()) {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let neighbour = |module: &[String]| match module.get(..=shared) {
            Some(child) => child.join("/"),
            None => format!("{}/mod", module.join("/")),
        };
        let files = format!("{} imports {}", from.join("/"), to.join("/"));
        pairs.insert((neighbour(&from), neighbour(&to)), files);
    }
    pairs
}

#[test]
fn a_module_imports_only_from_those_listed_before_it() {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let row = Regex::new(r"(?m)^\| `([a-z_/]+)(?:/|\.rs)` \|").unwrap();
    let order: Vec<&str> = row
        .captures_iter(&page)
        .map(|found| found.get(1).unwrap().as_str())
        .collect();
    let rank = |module: &str| order.iter().position(|listed| *listed == module);
    let mut faults = Vec::new();
    for ((from, to), files) in imports_between_neighbours() {
        match (rank(&from), rank(&to)) {
            (Some(from), Some(to)) if to > from => faults.push(files),
            (None, _) if !from.contains('/') => {
                faults.push(format!("the page does not list {from}"))
            }
            (_, None) if !to.contains('/') => faults.push(format!("the page does not list {to}")),
            _ => continue,
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_folder_has_an_import_cycle() {
    let pairs = imports_between_neighbours();
    let reaches = |start: &String, goal: &String| {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(module) = waiting.pop() {
            if seen.insert(module) {
                waiting.extend(
                    pairs
                        .keys()
                        .filter(|(from, _)| from == module)
                        .map(|(_, to)| to),
                );
            }
        }
        seen.contains(goal)
    };
    let in_cycles = pairs.iter().filter(|((from, to), _)| reaches(to, from));
    let faults: Vec<&str> = in_cycles.map(|(_, files)| files.as_str()).collect();
    assert!(
        faults.is_empty(),
        "these imports form cycles:\n{}",
        faults.join("\n")
    );
}

#[test]
fn there_is_one_way_to_run_git_to_run_a_child_and_to_print() {
    let homes: [(&str, &[&str]); 4] = [
        (r"\bgit2::", &["git/"]),
        (r"\bCommand::new\(", &["git/command.rs", "process/"]),
        (r"Envelope::new\(", &["evidence/"]),
        (
            r"(?m)^\s*e?println!|io::stdout\(\)\.lock",
            &["cli/output.rs"],
        ),
    ];
    for (pattern, homes) in homes {
        let pattern = Regex::new(pattern).unwrap();
        for (path, text) in sources() {
            assert!(
                !pattern.is_match(&text) || homes.iter().any(|home| path.starts_with(home)),
                "{path} has {pattern}"
            );
        }
    }
}
