//! Python's linters, type checkers, test runner and coverage.

use super::selection::Selection;
use super::tool::{TOOL, Tool};
use crate::scan::settings::flags;
use crate::scan::settings::rows::Direction::{
    Ceiling, Covers, Exempts, Floor, Lax, Requires, Scale, Strict,
};
use crate::scan::settings::rows::Entries::{Globs, Phrases, Regexes, Words};
use crate::scan::settings::rows::{self, Row, UNKNOWN, UNLIMITED, row};
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::{Node, Value};

pub(super) const RUFF: Tool = Tool {
    name: "ruff",
    signs: &["ruff"],
    family: "python lint",
    files: &[".ruff.toml", "ruff.toml", "pyproject.toml#tool.ruff"],
    extends: Some("extend"),
    rows: &[
        row(
            &["exclude", "extend-exclude", "lint.exclude"],
            Exempts(Globs),
        )
        .named("exclude"),
        row(&["include"], Covers(Globs)),
        row(
            &["mccabe.max-complexity", "lint.mccabe.max-complexity"],
            Ceiling(10.0),
        )
        .part_of("C9"),
        row(
            &["lint.pylint.max-args", "lint.pylint.max-positional-args"],
            Ceiling(5.0),
        )
        .part_of("PL"),
        row(&["lint.pylint.max-branches"], Ceiling(12.0)).part_of("PL"),
        row(&["lint.pylint.max-returns"], Ceiling(6.0)).part_of("PL"),
        row(&["lint.pylint.max-statements"], Ceiling(50.0)).part_of("PL"),
        row(&["lint.pycodestyle.max-line-length"], Ceiling(UNKNOWN)),
        row(&["line-length"], Ceiling(88.0)).warns(),
        row(&["fix-only"], Lax(false)),
        row(&["builtins"], Exempts(Words)),
        row(
            &[
                "lint.pyflakes.allowed-unused-imports",
                "lint.allowed-unused-imports",
            ],
            Exempts(Words),
        ),
    ],
    reader: Some(ruff),
    ..TOOL
};

/// The same keys are read at the top level and under `lint`.
fn ruff(section: &Node, settings: &mut ToolSettings) {
    let entries = section.entries().iter().chain(section.entries_of("lint"));
    let merged = Node::new(section.line, Value::Map(entries.cloned().collect()));
    Selection {
        selected: &["E4", "E7", "E9", "F"],
        ignored: &[],
        whole_linters: true,
    }
    .read(&merged, settings);
    let selects_nothing = merged
        .get("select")
        .filter(|list| Words.of(list).is_empty() && merged.get("extend-select").is_none());
    if let Some(list) = selects_nothing {
        settings.put(Setting::exempt("select", "[]", list.line));
    }
    keeps_usual_pattern("include", &["*.py", "**/*.py"], section, settings);
}

/// For a list that replaces a default pattern: it is looser unless it holds one of the `usual` ones.
fn keeps_usual_pattern(key: &str, usual: &[&str], section: &Node, settings: &mut ToolSettings) {
    if let Some(list) = section.get(key)
        && Words
            .of(list)
            .iter()
            .all(|(pattern, _)| !usual.contains(&pattern.as_str()))
    {
        let setting = Setting::exempt("narrowed", key, list.line);
        settings.put(setting.shown(format!("{key} without {}", usual.first().unwrap_or(&""))));
    }
}

pub(super) const FLAKE8: Tool = Tool {
    name: "flake8",
    signs: &["flake8"],
    family: "python lint",
    files: &[
        "setup.cfg#flake8",
        "tox.ini#flake8",
        ".flake8#flake8",
        "pyproject.toml#tool.flake8",
    ],
    rows: &[
        row(&["exclude", "extend-exclude"], Exempts(Globs)).named("exclude"),
        row(&["max-complexity"], Ceiling(UNLIMITED)),
        row(&["max-line-length"], Ceiling(79.0)),
        row(&["exit-zero"], Lax(false)),
    ],
    reader: Some(|section, settings| {
        Selection {
            selected: &["E", "F", "W", "C9"],
            ignored: &[
                "E121", "E123", "E126", "E226", "E24", "E704", "W503", "W504",
            ],
            whole_linters: false,
        }
        .read(section, settings);
    }),
    ..TOOL
};

pub(super) const PYLINT: Tool = Tool {
    name: "pylint",
    signs: &["pylint"],
    family: "python lint",
    files: &[
        "pylintrc",
        ".pylintrc",
        "pylintrc.toml#tool.pylint",
        "pyproject.toml#tool.pylint",
        "setup.cfg#pylint*",
        "tox.ini#pylint*",
    ],
    reader: Some(pylint),
    ..TOOL
};

const PYLINT_ROWS: &[Row] = &[
    row(&["disable"], Exempts(Words)),
    row(&["enable", "fail-on", "load-plugins"], Requires(Words)),
    row(
        &["ignore", "ignore-paths", "ignore-patterns"],
        Exempts(Globs),
    )
    .named("exclude"),
    row(&["fail-under"], Floor(10.0)).named("score"),
    row(&["exit-zero"], Lax(false)),
    row(
        &[
            "max-line-length",
            "max-args",
            "max-branches",
            "max-locals",
            "max-returns",
            "max-statements",
            "max-attributes",
        ],
        Ceiling(UNKNOWN),
    ),
];

/// Pylint accepts any option in any section.
fn pylint(section: &Node, settings: &mut ToolSettings) {
    for part in std::iter::once(section).chain(section.select("*")) {
        rows::read(PYLINT_ROWS, part, settings);
    }
}

pub(super) const MYPY: Tool = Tool {
    name: "mypy",
    signs: &["mypy"],
    family: "python types",
    files: &[
        "mypy.ini#mypy*",
        ".mypy.ini#mypy*",
        "pyproject.toml#tool.mypy",
        "setup.cfg#mypy*",
    ],
    reader: Some(mypy),
    ..TOOL
};

const MYPY_ROWS: &[Row] = &[
    row(
        &[
            "strict",
            "warn_unreachable",
            "disallow_any_unimported",
            "disallow_any_expr",
            "disallow_any_decorated",
            "disallow_any_explicit",
        ],
        Strict(false),
    ),
    row(
        &[
            "disallow_any_generics",
            "disallow_subclassing_any",
            "disallow_untyped_calls",
            "disallow_untyped_defs",
            "disallow_incomplete_defs",
            "check_untyped_defs",
            "disallow_untyped_decorators",
            "warn_redundant_casts",
            "warn_unused_ignores",
            "warn_return_any",
            "no_implicit_reexport",
            "strict_equality",
            "extra_checks",
        ],
        Strict(false),
    )
    .implied_by("strict"),
    row(&["allow_untyped_defs"], Lax(true))
        .named("disallow_untyped_defs")
        .implied_by("strict"),
    row(&["allow_untyped_calls"], Lax(true))
        .named("disallow_untyped_calls")
        .implied_by("strict"),
    row(&["allow_incomplete_defs"], Lax(true))
        .named("disallow_incomplete_defs")
        .implied_by("strict"),
    row(&["allow_any_generics"], Lax(true))
        .named("disallow_any_generics")
        .implied_by("strict"),
    row(&["implicit_reexport"], Lax(true))
        .named("no_implicit_reexport")
        .implied_by("strict"),
    row(
        &["strict_optional", "warn_no_return", "no_implicit_optional"],
        Strict(true),
    ),
    row(&["implicit_optional"], Lax(false)).named("no_implicit_optional"),
    row(
        &[
            "ignore_errors",
            "allow_untyped_globals",
            "allow_redefinition",
        ],
        Lax(false),
    ),
    row(&["disable_error_code"], Exempts(Words)),
    row(&["enable_error_code"], Requires(Words)),
    row(&["exclude"], Exempts(Regexes)),
    row(&["files", "packages"], Covers(Globs)).named("files"),
];

const MYPY_IMPORTS: [Row; 2] = [
    row(&["ignore_missing_imports"], Lax(false)),
    row(
        &["follow_imports"],
        Scale(&["skip", "silent", "normal|error"], "normal"),
    ),
];

fn mypy(section: &Node, settings: &mut ToolSettings) {
    let global = section.get("mypy").unwrap_or(section);
    rows::read(MYPY_ROWS, global, settings);
    rows::read(&MYPY_IMPORTS, global, settings);
    let ini = section
        .entries()
        .iter()
        .filter_map(|(name, node)| Some((name.strip_prefix("mypy-")?.split(',').collect(), node)));
    let overrides = section
        .items_of("overrides")
        .iter()
        .map(|node| (node.texts("module"), node));
    for (modules, node) in ini.chain(overrides) {
        for module in modules {
            settings.scoped(module, |settings| {
                rows::read(MYPY_ROWS, node, settings);
                // For one module this is the documented way to use a library that ships no types.
                rows::read(&MYPY_IMPORTS.map(Row::warns), node, settings);
            });
        }
    }
}

pub(super) const PYRIGHT: Tool = Tool {
    name: "pyright",
    signs: &["pyright"],
    family: "python types",
    files: &[
        "pyrightconfig.json",
        "pyproject.toml#tool.pyright",
        "pyproject.toml#tool.basedpyright",
    ],
    extends: Some("extends"),
    rows: &[
        row(
            &["typeCheckingMode"],
            Scale(
                &["off", "basic", "standard", "strict", "recommended", "all"],
                "standard",
            ),
        ),
        row(&["exclude", "ignore"], Exempts(Globs)).named("exclude"),
        row(&["include"], Covers(Globs)),
        row(&["strict"], Requires(Globs)),
        row(
            &[
                "strictListInference",
                "strictDictionaryInference",
                "strictSetInference",
            ],
            Strict(false),
        ),
        row(
            &["analyzeUnannotatedFunctions", "strictParameterNoneValue"],
            Strict(true),
        ),
    ],
    reader: Some(pyright),
    ..TOOL
};

fn pyright(section: &Node, settings: &mut ToolSettings) {
    let strict = matches!(section.text_of("typeCheckingMode"), Some("strict" | "all"));
    let environments = section.items_of("executionEnvironments");
    for part in std::iter::once(section).chain(environments) {
        for (name, node) in part
            .entries()
            .iter()
            .filter(|(name, _)| name.starts_with("report"))
        {
            let text = node.text().unwrap_or_default();
            let rank = match text {
                "error" | "true" => 2.0,
                "warning" => 1.0,
                _ => 0.0,
            };
            let setting =
                Setting::new(name, "", rank, node.line).by_default(1.0 + f64::from(strict));
            settings.scoped(part.text_of("root").unwrap_or_default(), |settings| {
                settings.put(setting.shown(format!("{name}: {text}")))
            });
        }
    }
}

pub(super) const TY: Tool = Tool {
    name: "ty",
    signs: &["ty check", "\"ty"],
    family: "python types",
    files: &["ty.toml", "pyproject.toml#tool.ty"],
    rows: &[
        row(&["src.exclude"], Exempts(Globs)),
        row(&["src.include"], Covers(Globs)),
        row(&["terminal.error-on-warning"], Strict(false)),
    ],
    reader: Some(|section, settings| {
        ty_rules(section, settings);
        for part in section.items_of("overrides") {
            for files in part.texts("include") {
                settings.scoped(files, |settings| ty_rules(part, settings));
            }
        }
    }),
    ..TOOL
};

fn ty_rules(section: &Node, settings: &mut ToolSettings) {
    for (name, node) in section.entries_of("rules") {
        let level = node.text().unwrap_or_default();
        if let Some(rank) = ["ignore", "warn", "error"]
            .iter()
            .position(|known| *known == level)
        {
            let setting = Setting::new("rule", name, rank as f64, node.line).by_default(1.0);
            settings.put(
                setting
                    .under("rule", "all")
                    .shown(format!("{name} = {level}")),
            );
        }
    }
}

pub(super) const PYTEST: Tool = Tool {
    name: "pytest",
    family: "python tests",
    files: &[
        "pytest.toml#pytest",
        "pytest.ini#pytest",
        ".pytest.ini#pytest",
        "pyproject.toml#tool.pytest.ini_options",
        "pyproject.toml#tool.pytest",
        "tox.ini#pytest",
        "setup.cfg#tool:pytest",
    ],
    rows: &[
        row(&["strict"], Strict(false)),
        row(&["xfail_strict", "strict_xfail"], Strict(false))
            .named("xfail-strict")
            .implied_by("strict"),
        row(&["strict-markers", "strict-config"], Strict(false)).implied_by("strict"),
        row(&["testpaths"], Covers(Globs)),
        row(&["norecursedirs"], Exempts(Globs)).named("exclude"),
    ],
    reader: Some(pytest),
    ..TOOL
};

fn pytest(section: &Node, settings: &mut ToolSettings) {
    keeps_usual_pattern(
        "python_files",
        &["test_*.py", "test*.py", "*.py"],
        section,
        settings,
    );
    keeps_usual_pattern(
        "python_functions",
        &["test_*", "test*", "test", "test_", "*"],
        section,
        settings,
    );
    keeps_usual_pattern(
        "python_classes",
        &["Test*", "Test", "*Test*", "*"],
        section,
        settings,
    );
    if let Some(options) = section.get("addopts") {
        flags::read_options("pytest", options, settings);
    }
    for (filter, line) in section
        .get("filterwarnings")
        .map(|node| Phrases.of(node))
        .unwrap_or_default()
    {
        if filter.starts_with("error") {
            settings.put(
                Setting::required("filterwarnings", &filter, line).under("filterwarnings", "error"),
            );
        } else if filter.starts_with("ignore") {
            // Naming the message or module is how a project lives with a library's warning.
            let narrow = filter
                .split(':')
                .enumerate()
                .any(|(field, text)| matches!(field, 1 | 3) && !text.is_empty());
            settings.put(Setting::exempt("filterwarnings", &filter, line).blocking(!narrow));
        }
    }
}

pub(super) const COVERAGE: Tool = Tool {
    name: "coverage.py",
    signs: &["cov"],
    family: "python coverage",
    files: &[
        ".coveragerc",
        "setup.cfg#coverage:*",
        "tox.ini#coverage:*",
        "pyproject.toml#tool.coverage",
    ],
    reader: Some(coverage),
    ..TOOL
};

const COVERAGE_ROWS: &[Row] = &[
    row(&["fail_under"], Floor(0.0)).named(flags::COVERAGE_FLOOR),
    row(&["branch"], Strict(false)),
    row(&["omit"], Exempts(Globs)),
    row(&["source", "source_pkgs", "include"], Covers(Globs)).named("source"),
];

/// Lines that no test can or should reach.
const USUAL_EXCLUSIONS: &[&str] = &[
    "no cover",
    "TYPE_CHECKING",
    "__main__",
    "NotImplemented",
    "abstract",
    "overload",
    "__repr__",
    "\\.\\.\\.",
    "\\.{3}",
    "Protocol",
    "assert_never",
];

fn coverage(section: &Node, settings: &mut ToolSettings) {
    for part in section
        .entries()
        .iter()
        .filter(|(name, _)| !name.ends_with("paths"))
        .map(|(_, part)| part)
    {
        rows::read(COVERAGE_ROWS, part, settings);
        let lists = ["exclude_lines", "exclude_also"]
            .into_iter()
            .filter_map(|key| part.get(key));
        for (pattern, line) in lists.flat_map(|list| Phrases.of(list)) {
            let usual = USUAL_EXCLUSIONS.iter().any(|usual| pattern.contains(usual));
            settings.put(Setting::exempt("exclude_lines", &pattern, line).blocking(!usual));
        }
    }
}

pub(super) const BANDIT: Tool = Tool {
    name: "bandit",
    signs: &["bandit"],
    family: "python lint",
    files: &[
        ".bandit#bandit",
        "bandit.yaml",
        "bandit.yml",
        "pyproject.toml#tool.bandit",
    ],
    rows: &[
        row(&["skips"], Exempts(Words)),
        row(&["exclude", "exclude_dirs"], Exempts(Globs)).named("exclude"),
    ],
    ..TOOL
};
