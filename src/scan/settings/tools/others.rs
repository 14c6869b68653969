//! The linters of PHP, C#, Swift, Kotlin, C and shell, and Codecov.

use super::tool::{Lookup, TOOL, Tool};
use crate::scan::settings::rows::Direction::{
    Ceiling, Covers, Exempts, Floor, Lax, Requires, Scale, Strict,
};
use crate::scan::settings::rows::Entries::{Globs, Phrases, Words};
use crate::scan::settings::rows::{self, Row, UNKNOWN, row};
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;
use crate::syntax::words::is_listed;

pub(super) const PHPSTAN: Tool = Tool {
    name: "PHPStan",
    signs: &["phpstan"],
    family: "php types",
    files: &["phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"],
    rows: &[
        row(
            &["parameters.level"],
            Scale(
                &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10|max"],
                "0",
            ),
        ),
        row(&["parameters.paths"], Covers(Globs)),
        row(
            &["parameters.excludePaths", "parameters.excludePaths.*"],
            Exempts(Globs),
        )
        .named("excludePaths"),
        row(
            &[
                "parameters.ignoreErrors",
                "parameters.ignoreErrors.message",
                "parameters.ignoreErrors.identifier",
            ],
            Exempts(Phrases),
        )
        .named("ignoreErrors"),
        row(&["parameters.reportUnmatchedIgnoredErrors"], Strict(true)),
    ],
    ..TOOL
};

pub(super) const PSALM: Tool = Tool {
    name: "Psalm",
    signs: &["psalm"],
    family: "php types",
    files: &["psalm.xml", "psalm.xml.dist"],
    rows: &[row(&["psalm.@errorLevel"], Ceiling(2.0))],
    ..TOOL
};

pub(super) const PHPUNIT: Tool = Tool {
    name: "PHPUnit",
    signs: &["phpunit"],
    family: "php tests",
    files: &["phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"],
    rows: &[
        row(
            &[
                "phpunit.@failOnWarning",
                "phpunit.@failOnRisky",
                "phpunit.@failOnNotice",
                "phpunit.@failOnDeprecation",
                "phpunit.@failOnSkipped",
            ],
            Strict(false),
        ),
        row(
            &["phpunit.@beStrictAboutTestsThatDoNotTestAnything"],
            Strict(true),
        ),
        row(
            &["phpunit.testsuites.testsuite.exclude", "**.exclude.*"],
            Exempts(Globs),
        )
        .named("exclude"),
    ],
    ..TOOL
};

pub(super) const MSBUILD: Tool = Tool {
    name: "MSBuild",
    family: "dotnet",
    files: &["*.csproj", "Directory.Build*.props"],
    lookup: Lookup::Over("Directory.Build.props"),
    rows: &[
        row(
            &[
                "**.TreatWarningsAsErrors",
                "**.CodeAnalysisTreatWarningsAsErrors",
                "**.EnforceCodeStyleInBuild",
            ],
            Strict(false),
        ),
        row(
            &[
                "**.EnableNETAnalyzers",
                "**.RunAnalyzers",
                "**.RunAnalyzersDuringBuild",
            ],
            Strict(true),
        ),
        row(
            &["**.Nullable"],
            Scale(&["disable", "annotations", "warnings", "enable"], "disable"),
        ),
        row(
            &["**.AnalysisMode"],
            Scale(
                &["None", "Default", "Minimum", "Recommended", "All"],
                "Default",
            ),
        ),
        row(&["**.WarningLevel"], Floor(UNKNOWN)),
    ],
    reader: Some(|project, settings| {
        for key in ["NoWarn", "WarningsNotAsErrors"] {
            let codes = project
                .select(&format!("**.{key}"))
                .into_iter()
                .flat_map(|node| Words.of(node))
                .filter(|(code, _)| !code.starts_with('$'));
            codes.for_each(|(code, line)| {
                settings.put(Setting::exempt(key, code.trim_start_matches("CS"), line))
            });
        }
    }),
    ..TOOL
};

pub(super) const EDITORCONFIG: Tool = Tool {
    name: ".NET analyzers",
    signs: &["dotnet"],
    family: "dotnet",
    files: &[".editorconfig"],
    lookup: Lookup::Cascading,
    reader: Some(editorconfig),
    ..TOOL
};

fn editorconfig(config: &Node, settings: &mut ToolSettings) {
    for (files, section) in config.entries() {
        for (key, node) in section
            .entries()
            .iter()
            .filter(|(key, _)| key.contains("_diagnostic.") && key.ends_with("severity"))
        {
            let level = node.text().unwrap_or_default();
            let rank =
                f64::from(is_listed(&["warning", "error"], level)) + f64::from(level == "error");
            let setting =
                Setting::new(key, "", rank, node.line).assuming(f64::from(level == "none"), 0.0);
            settings.scoped(files, |settings| {
                settings.put(setting.shown(format!("{key} = {level}")))
            });
        }
    }
}

pub(super) const SWIFTLINT: Tool = Tool {
    name: "SwiftLint",
    signs: &["swiftlint"],
    family: "swift lint",
    files: &[".swiftlint.yml", ".swiftlint.yaml"],
    lookup: Lookup::Cascading,
    rows: &[
        row(&["disabled_rules"], Exempts(Words)),
        row(
            &["opt_in_rules", "only_rules", "analyzer_rules"],
            Requires(Words),
        )
        .named("opt_in_rules"),
        row(&["excluded"], Exempts(Globs)),
        row(&["included"], Covers(Globs)),
        row(&["strict"], Strict(false)),
        row(
            &[
                "line_length",
                "file_length",
                "function_body_length",
                "type_body_length",
                "cyclomatic_complexity",
            ],
            Ceiling(UNKNOWN),
        ),
    ],
    ..TOOL
};

pub(super) const DETEKT: Tool = Tool {
    name: "detekt",
    family: "kotlin lint",
    files: &["detekt*.yml", "detekt*.yaml"],
    rows: &[
        row(&["build.maxIssues"], Ceiling(0.0)),
        row(&["config.warningsAsErrors"], Strict(false)),
    ],
    reader: Some(detekt),
    ..TOOL
};

const DETEKT_RULE: &[Row] = &[
    row(&["active"], Strict(true)),
    row(&["threshold"], Ceiling(UNKNOWN)),
    row(&["excludes"], Exempts(Globs)),
];

fn detekt(config: &Node, settings: &mut ToolSettings) {
    for (set, rules) in config.entries() {
        settings.scoped(set, |settings| rows::read(DETEKT_RULE, rules, settings));
        for (name, rule) in rules.entries() {
            settings.scoped(&format!("{set}/{name}"), |settings| {
                rows::read(DETEKT_RULE, rule, settings)
            });
        }
    }
}

pub(super) const CLANG_TIDY: Tool = Tool {
    name: "clang-tidy",
    signs: &["clang-tidy"],
    family: "c lint",
    files: &[".clang-tidy"],
    reader: Some(clang_tidy),
    ..TOOL
};

fn clang_tidy(config: &Node, settings: &mut ToolSettings) {
    for key in ["Checks", "WarningsAsErrors"] {
        for (glob, line) in config
            .get(key)
            .map(|list| Words.of(list))
            .unwrap_or_default()
        {
            let check = glob.trim_start_matches('-').trim_end_matches(['*', '-']);
            let groups = check
                .rmatch_indices('-')
                .take(8)
                .filter_map(|(at, _)| check.get(..at))
                .chain([""]);
            let setting = Setting::new(key, check, f64::from(!glob.starts_with('-')), line)
                .under_items(groups.map(str::to_owned));
            settings.put(setting.shown(format!("{key}: {glob}")));
        }
    }
}

pub(super) const SHELLCHECK: Tool = Tool {
    name: "ShellCheck",
    signs: &["shellcheck"],
    family: "shell lint",
    files: &[".shellcheckrc"],
    // `disable` may be given many times, and each one counts.
    reader: Some(|config, settings| {
        let lists = config
            .select("*")
            .into_iter()
            .flat_map(Node::entries)
            .filter(|(key, _)| key == "disable");
        lists
            .flat_map(|(_, list)| Words.of(list))
            .for_each(|(code, line)| {
                settings.put(Setting::exempt(
                    "disable",
                    code.trim_start_matches("SC"),
                    line,
                ))
            });
    }),
    ..TOOL
};

pub(super) const HADOLINT: Tool = Tool {
    name: "hadolint",
    signs: &["hadolint"],
    family: "docker lint",
    files: &[".hadolint.yaml", ".hadolint.yml"],
    rows: &[
        row(&["ignored"], Exempts(Words)),
        row(&["no-fail"], Lax(false)),
        row(
            &["failure-threshold"],
            Scale(
                &["none|ignore", "error", "warning", "info", "style"],
                "info",
            ),
        ),
    ],
    ..TOOL
};

pub(super) const CODECOV: Tool = Tool {
    name: "Codecov",
    signs: &["codecov"],
    family: "coverage",
    files: &[
        "codecov.yml",
        ".codecov.yml",
        "codecov.yaml",
        ".codecov.yaml",
    ],
    rows: &[row(&["ignore"], Exempts(Globs)).named("coverage.ignore")],
    reader: Some(codecov),
    ..TOOL
};

const CODECOV_STATUS: &[Row] = &[
    row(&["*.target"], Floor(UNKNOWN)),
    row(&["*.threshold"], Ceiling(0.0)),
    row(&["*.informational"], Lax(false)),
];

fn codecov(config: &Node, settings: &mut ToolSettings) {
    for (kind, status) in config
        .select("coverage.status")
        .into_iter()
        .flat_map(Node::entries)
    {
        settings.scoped(kind, |settings| {
            rows::read(CODECOV_STATUS, status, settings)
        });
        if status.flag() == Some(false) {
            settings.put(Setting::exempt("status off", kind, status.line));
        }
    }
}
