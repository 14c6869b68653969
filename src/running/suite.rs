//! Which runner a file belongs to, and in which folder that runner starts.

use std::fmt;

use anyhow::Result;
use serde_json::Value;

use super::paths::{child, folders_above};
use super::test_files::Language;
use super::tree::Tree;
use crate::git::RepoPath;
use crate::policy::tests::{Runner, Tests};

const CONFIG_EXTENSIONS: [&str; 7] = ["js", "ts", "mjs", "mts", "cjs", "cts", "json"];
/// Each file with the text that shows it holds pytest's settings.
const PYTEST_SETTINGS: [(&str, &str); 6] = [
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("setup.cfg", "[tool:pytest]"),
    ("tox.ini", "[pytest]"),
];

/// The tests of one package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suite {
    pub runner: Runner,
    pub folder: RepoPath,
    /// Empty for the runner's usual one.
    pub command: Vec<String>,
}

impl fmt::Display for Suite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.folder.as_bytes().is_empty() {
            write!(formatter, "{}", self.runner)
        } else {
            write!(formatter, "{} in {}", self.runner, self.folder)
        }
    }
}

impl Suite {
    /// The suite of a file in this language. `None` if it has no runner, or the settings name another.
    pub fn of(
        tree: &Tree,
        settings: &Tests,
        path: &RepoPath,
        language: Option<Language>,
    ) -> Result<Option<Self>> {
        let found = match (settings.runner, language) {
            (Some(Runner::Junit), _) => Some((Runner::Junit, RepoPath::default())),
            (Some(runner), _) if Language::of_runner(runner) != language => None,
            (_, Some(Language::Python)) => Some((Runner::Pytest, python_folder(tree, path)?)),
            (_, Some(Language::Go)) => {
                nearest(tree, path, &["go.mod"])?.map(|folder| (Runner::Go, folder))
            }
            (_, Some(Language::Rust)) => {
                nearest(tree, path, &["Cargo.toml"])?.map(|folder| (Runner::Cargo, folder))
            }
            (_, Some(Language::JavaScript)) => javascript_suite(tree, settings.runner, path)?,
            (_, None) => None,
        };
        Ok(found.map(|(runner, folder)| Self {
            runner,
            folder,
            command: settings.command.clone(),
        }))
    }
}

fn nearest(tree: &Tree, path: &RepoPath, names: &[&str]) -> Result<Option<RepoPath>> {
    for folder in folders_above(path) {
        for name in names {
            if tree.has(&child(&folder, name))? {
                return Ok(Some(folder));
            }
        }
    }
    Ok(None)
}

fn python_folder(tree: &Tree, path: &RepoPath) -> Result<RepoPath> {
    for folder in folders_above(path) {
        for (name, sign) in PYTEST_SETTINGS {
            let file = child(&folder, name);
            if tree.has(&file)? && tree.text(&file)?.contains(sign) {
                return Ok(folder);
            }
        }
    }
    Ok(nearest(tree, path, &["pyproject.toml", "setup.py", "setup.cfg"])?.unwrap_or_default())
}

/// A package that says how it runs its tests outranks a nearer one that only depends on a runner.
fn javascript_suite(
    tree: &Tree,
    chosen: Option<Runner>,
    path: &RepoPath,
) -> Result<Option<(Runner, RepoPath)>> {
    let package = nearest(tree, path, &["package.json"])?.unwrap_or_default();
    let runners = match chosen {
        Some(runner) => vec![runner],
        None if tree.text(path)?.contains("node:test") => return Ok(Some((Runner::Node, package))),
        None => vec![Runner::Vitest, Runner::Jest, Runner::Node],
    };
    let mut dependent = None;
    for folder in folders_above(path) {
        let manifest: Value =
            serde_json::from_str(&tree.text(&child(&folder, "package.json"))?).unwrap_or_default();
        let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
        if let Some(runner) = runners
            .iter()
            .find(|runner| is_started_by(script, **runner))
        {
            return Ok(Some((*runner, folder)));
        }
        for runner in runners
            .iter()
            .copied()
            .filter(|runner| *runner != Runner::Node)
        {
            let name = runner.to_string();
            if manifest.get(&name).is_some() || has_config_file(tree, &folder, &name)? {
                return Ok(Some((runner, folder)));
            }
            if dependent.is_none()
                && ["devDependencies", "dependencies"]
                    .iter()
                    .any(|key| manifest[key].get(&name).is_some())
            {
                dependent = Some((runner, folder.clone()));
            }
        }
    }
    Ok(dependent.or(chosen.map(|runner| (runner, package))))
}

fn is_started_by(script: &str, runner: Runner) -> bool {
    let sign = if runner == Runner::Node {
        "--test".to_owned()
    } else {
        runner.to_string()
    };
    script.split([' ', '/', '.']).any(|word| word == sign)
}

fn has_config_file(tree: &Tree, folder: &RepoPath, runner: &str) -> Result<bool> {
    for extension in CONFIG_EXTENSIONS {
        if tree.has(&child(folder, &format!("{runner}.config.{extension}")))? {
            return Ok(true);
        }
    }
    Ok(false)
}
