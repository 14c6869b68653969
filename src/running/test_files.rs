//! What a file is to a test runner: a file of tests, their data, or a setting.

use std::sync::LazyLock;

use regex::Regex;

use super::parts::{Part, part_of};
use super::paths::{extension_of, name_of};
use crate::git::RepoPath;
use crate::policy::Policy;
use crate::policy::tests::Runner;
use crate::project::{is_lock_file, is_test_name, is_test_path};

/// What lies here is read by tests, even if it is named like one.
const DATA_FOLDERS: [&str; 8] = [
    "testdata",
    "test-data",
    "fixtures",
    "__fixtures__",
    "__snapshots__",
    "__mocks__",
    "golden",
    "goldens",
];
const DATA_EXTENSIONS: [&str; 4] = ["snap", "snapshot", "golden", "ambr"];
/// How the names of files start that only a runner reads.
const SETTINGS: [(&str, Language); 9] = [
    ("pytest.ini", Language::Python),
    (".pytest.ini", Language::Python),
    ("pytest.toml", Language::Python),
    ("jest.config.", Language::JavaScript),
    ("jest.setup.", Language::JavaScript),
    ("vitest.config.", Language::JavaScript),
    ("vitest.setup.", Language::JavaScript),
    ("vitest.workspace.", Language::JavaScript),
    ("setupTests.", Language::JavaScript),
];

/// The languages that have a runner of their own here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Python,
    Go,
    Rust,
    JavaScript,
}

impl Language {
    pub fn of_runner(runner: Runner) -> Option<Self> {
        match runner {
            Runner::Pytest => Some(Self::Python),
            Runner::Go => Some(Self::Go),
            Runner::Cargo => Some(Self::Rust),
            Runner::Vitest | Runner::Jest | Runner::Node => Some(Self::JavaScript),
            Runner::Junit => None,
        }
    }
}

pub fn language_of(path: &RepoPath) -> Option<Language> {
    match extension_of(path).as_str() {
        "py" => Some(Language::Python),
        "go" => Some(Language::Go),
        "rs" => Some(Language::Rust),
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Some(Language::JavaScript),
        _ => None,
    }
}

/// Whether a file goes with the tests when those of one version meet the source of another.
pub fn belongs_to_tests(policy: &Policy, path: &RepoPath) -> bool {
    match part_of(policy, path) {
        Part::Test => true,
        Part::Source if policy.workflow.source_paths.matches(path) => false,
        Part::Source => is_data(path) || settings_language(path).is_some(),
        Part::Spec | Part::Evidence | Part::Litter => false,
    }
}

/// `testdata/a_test.go` and `card.snap` are data; `tests/helpers.py` is not.
pub fn is_data(path: &RepoPath) -> bool {
    DATA_EXTENSIONS.contains(&extension_of(path).as_str())
        || path
            .to_str_lossy()
            .split('/')
            .any(|part| DATA_FOLDERS.contains(&part))
}

/// The language whose runner reads this file, and nothing else does.
pub fn settings_language(path: &RepoPath) -> Option<Language> {
    let name = name_of(path);
    let found = SETTINGS.iter().find(|(start, _)| name.starts_with(start));
    found.map(|(_, language)| *language)
}

/// Whether a file says which packages a project has, or how it is built and tested.
pub fn is_manifest(path: &RepoPath) -> bool {
    const NAMES: [&str; 9] = [
        "Cargo.toml",
        "go.mod",
        "go.work",
        "package.json",
        "pom.xml",
        "pyproject.toml",
        "setup.cfg",
        "tox.ini",
        "tsconfig.json",
    ];
    let name = name_of(path);
    NAMES.contains(&name.as_str()) || is_lock_file(&name) || name.starts_with("requirements")
}

/// Whether a runner would usually collect a file of this name.
pub fn is_named_as_test(path: &RepoPath) -> bool {
    let name = name_of(path);
    let is_named = match language_of(path) {
        Some(Language::Python) => name.starts_with("test") || name.ends_with("_test.py"),
        Some(Language::Go) => name.ends_with("_test.go"),
        Some(Language::JavaScript) => is_test_name(&name) && !name.contains(".d."),
        Some(Language::Rust) | None => false,
    };
    is_named && !is_data(path)
}

/// Whether a file may be one that a runner starts from, by its path alone.
pub fn may_hold_tests(path: &RepoPath) -> bool {
    let in_a_test_folder =
        language_of(path) == Some(Language::JavaScript) && is_test_path(&path.to_str_lossy());
    is_named_as_test(path) || !is_data(path) && (in_a_test_folder || name_of(path) == "Cargo.toml")
}

/// Tells `test_cart.py`, which has `def test_total`, from `test_utils.py`, which only helps other files.
pub fn declares_tests(text: &str) -> bool {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)\bdef test|^class \w*Test|^\s*(await )?(it|test|describe|suite)[.(]")
            .expect("the pattern is tested")
    });
    DECLARATION.is_match(text)
}

/// The part of a manifest that a runner reads, and the runner's language. The rest goes with the source.
pub fn runner_section(path: &RepoPath, text: &str) -> Option<(Language, String)> {
    let name = name_of(path);
    match name.as_str() {
        "pyproject.toml" => Some((Language::Python, toml_values(text, &[&["tool", "pytest"]]))),
        "setup.cfg" | "tox.ini" => {
            let section = text.split_once("pytest]").unwrap_or_default().1;
            Some((
                Language::Python,
                section.split("\n[").next()?.trim().to_owned(),
            ))
        }
        "Cargo.toml" => {
            let keys: [&[&str]; 5] = [
                &["test"],
                &["lib"],
                &["bin"],
                &["package", "autotests"],
                &["features", "default"],
            ];
            Some((Language::Rust, toml_values(text, &keys)))
        }
        "package.json" => {
            let manifest: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
            Some((
                Language::JavaScript,
                format!("{} {}", manifest["jest"], manifest["scripts"]["test"]),
            ))
        }
        _ if name.starts_with("vite.config.") => Some((Language::JavaScript, text.to_owned())),
        _ => None,
    }
}

/// A file that cannot be read counts whole.
fn toml_values(text: &str, keys: &[&[&str]]) -> String {
    let Ok(table) = text.parse::<toml::Table>() else {
        return text.to_owned();
    };
    let top = toml::Value::Table(table);
    let mut values = String::new();
    for key in keys {
        if let Some(value) = key.iter().try_fold(&top, |value, part| value.get(part)) {
            values += &format!("{key:?} {value}\n");
        }
    }
    values
}
