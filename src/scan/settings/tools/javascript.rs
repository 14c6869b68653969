//! The TypeScript compiler, Biome, and the coverage and file lists of JavaScript's test runners.

use super::tool::{Lookup, TOOL, Tool};
use crate::scan::settings::flags::RETRIES;
use crate::scan::settings::rows::Direction::{Ceiling, Covers, Exempts, Floor, Lax, Strict};
use crate::scan::settings::rows::Entries::{Globs, Regexes};
use crate::scan::settings::rows::{self, Row, row};
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;

pub(super) const TSCONFIG: Tool = Tool {
    name: "TypeScript",
    family: "ts types",
    files: &[
        "tsconfig*.json",
        "jsconfig*.json",
        "deno*.json",
        "deno*.jsonc",
    ],
    extends: Some("extends"),
    reader: Some(tsconfig),
    ..TOOL
};

const COMPILER_OPTIONS: &[Row] = &[
    row(
        &[
            "strict",
            "noUnusedLocals",
            "noUnusedParameters",
            "noImplicitReturns",
            "noImplicitOverride",
            "noFallthroughCasesInSwitch",
            "noUncheckedIndexedAccess",
            "noPropertyAccessFromIndexSignature",
            "exactOptionalPropertyTypes",
            "checkJs",
            "noEmitOnError",
        ],
        Strict(false),
    ),
    row(
        &[
            "noImplicitAny",
            "noImplicitThis",
            "strictNullChecks",
            "strictFunctionTypes",
            "strictBindCallApply",
            "alwaysStrict",
            "strictPropertyInitialization",
            "strictBuiltinIteratorReturn",
            "useUnknownInCatchVariables",
        ],
        Strict(false),
    )
    .implied_by("strict"),
    row(&["forceConsistentCasingInFileNames"], Strict(true)),
    row(
        &[
            "allowUnreachableCode",
            "allowUnusedLabels",
            "noCheck",
            "skipLibCheck",
            "noStrictGenericChecks",
            "suppressImplicitAnyIndexErrors",
            "suppressExcessPropertyErrors",
        ],
        Lax(false),
    ),
];
const COMPILED_FILES: [Row; 2] = [
    row(&["exclude"], Exempts(Globs)),
    row(&["include"], Covers(Globs)),
];

fn tsconfig(config: &Node, settings: &mut ToolSettings) {
    if let Some(options) = config.get("compilerOptions") {
        rows::read(COMPILER_OPTIONS, options, settings);
        // `strict` is on by default from TypeScript 6, and each of its parts with it.
        let strictness = settings.settings.values_mut().filter(|setting| {
            setting.key.name == "strict" || setting.broader.iter().any(|(name, _)| name == "strict")
        });
        strictness.for_each(|setting| setting.absent.0 = 1.0);
    }
    // A list replaces the one in the file that this one extends.
    settings.settings.retain(|key, _| {
        !matches!(key.name.as_str(), "include" | "exclude") || config.get(&key.name).is_none()
    });
    // A file that compiles nothing itself leaves the options to the projects that it refers to.
    settings.inherits |= config.get("references").is_some()
        && config.get("include").is_none()
        && config
            .get("files")
            .is_some_and(|files| files.items().is_empty());
    // Without `include`, a list of files is all that is checked.
    if let Some(list) = config
        .get("files")
        .filter(|list| !list.items().is_empty() && config.get("include").is_none())
    {
        let only = Setting::only("files", config.texts("files").into_iter(), list.line);
        only.into_iter().for_each(|setting| settings.put(setting));
    }
    // The file lists of a variant such as `tsconfig.build.json` say what is emitted, not what is checked.
    let is_main =
        settings.path.ends_with("sconfig.json") || settings.path.ends_with("tsconfig.app.json");
    rows::read(
        &if is_main {
            COMPILED_FILES
        } else {
            COMPILED_FILES.map(Row::warns)
        },
        config,
        settings,
    );
}

pub(super) const BIOME: Tool = Tool {
    name: "Biome",
    signs: &["biome"],
    family: "js lint",
    files: &["biome.json", "biome.jsonc"],
    reader: Some(biome),
    ..TOOL
};

const BIOME_ROWS: &[Row] = &[
    row(
        &[
            "linter.enabled",
            "javascript.linter.enabled",
            "linter.rules.recommended",
        ],
        Strict(true),
    ),
    row(&["linter.rules.all"], Strict(false)),
];
const BIOME_FILES: &[Row] = &[
    row(
        &[
            "files.ignore",
            "linter.ignore",
            "files.experimentalScannerIgnores",
        ],
        Exempts(Globs),
    )
    .named("exclude"),
    row(
        &[
            "files.include",
            "files.includes",
            "linter.include",
            "linter.includes",
        ],
        Covers(Globs),
    )
    .named("include"),
];

fn biome(config: &Node, settings: &mut ToolSettings) {
    rows::read(BIOME_FILES, config, settings);
    biome_rules(config, settings);
    for part in config.items_of("overrides") {
        for files in part
            .texts("include")
            .into_iter()
            .chain(part.texts("includes"))
        {
            settings.scoped(files, |settings| biome_rules(part, settings));
        }
    }
}

fn biome_rules(config: &Node, settings: &mut ToolSettings) {
    rows::read(BIOME_ROWS, config, settings);
    for (group, rules) in config
        .select("linter.rules")
        .into_iter()
        .flat_map(Node::entries)
    {
        let whole_group = std::iter::once((group, rules));
        for (name, rule) in
            whole_group.chain(rules.entries().iter().map(|(name, rule)| (name, rule)))
        {
            let level = rule.text_of("level").or(rule.text()).unwrap_or_default();
            let rank = match level {
                "false" if name == "recommended" && name != group => 0.0,
                "off" => 0.0,
                "info" => 0.5,
                "warn" => 1.0,
                "error" | "on" => 2.0,
                _ => continue,
            };
            let item = if name == "recommended" { group } else { name };
            settings.put(
                Setting::new("rule", item, rank, rule.line)
                    .assuming(1.0, 0.0)
                    .shown(format!("{name}: {level}")),
            );
        }
    }
}

const THRESHOLDS: &[Row] = &[row(
    &["lines", "branches", "functions", "statements"],
    Floor(0.0),
)];

/// Thresholds stand at the top, under `global`, or under a pattern.
fn thresholds(node: &Node, settings: &mut ToolSettings) {
    rows::read(THRESHOLDS, node, settings);
    for (scope, inner) in node.entries() {
        settings.scoped(if scope == "global" { "" } else { scope }, |settings| {
            rows::read(THRESHOLDS, inner, settings)
        });
    }
}

pub(super) const JEST: Tool = Tool {
    name: "Jest",
    signs: &["jest"],
    family: "js tests",
    files: &[
        "jest.config.js",
        "jest.config.ts",
        "jest.config.mjs",
        "jest.config.cjs",
        "jest.config.json",
        "package.json#jest",
    ],
    rows: &[
        row(
            &["testPathIgnorePatterns", "coveragePathIgnorePatterns"],
            Exempts(Regexes),
        ),
        row(&["collectCoverageFrom"], Covers(Globs)),
        row(&["passWithNoTests"], Lax(false)),
    ],
    reader: Some(|config, settings| {
        config
            .select("coverageThreshold")
            .into_iter()
            .for_each(|node| thresholds(node, settings))
    }),
    ..TOOL
};

pub(super) const VITEST: Tool = Tool {
    name: "Vitest",
    signs: &["vitest"],
    family: "js tests",
    files: &[
        "vitest.config.ts",
        "vitest.config.mts",
        "vitest.config.js",
        "vitest.config.mjs",
        "vite.config.ts#test",
        "vite.config.mts#test",
        "vite.config.js#test",
        "vite.config.mjs#test",
    ],
    lookup: Lookup::Merged,
    reader: Some(vitest),
    ..TOOL
};

const VITEST_ROWS: &[Row] = &[
    row(&["exclude"], Exempts(Globs)),
    row(&["coverage.exclude"], Exempts(Globs)).named("coverage.exclude"),
    row(&["retry"], Ceiling(0.0)).named(RETRIES),
    row(
        &[
            "passWithNoTests",
            "dangerouslyIgnoreUnhandledErrors",
            "allowOnly",
        ],
        Lax(false),
    ),
];

fn vitest(config: &Node, settings: &mut ToolSettings) {
    for test in config.select("test").into_iter().chain([config]) {
        rows::read(VITEST_ROWS, test, settings);
        for node in test
            .select("coverage")
            .into_iter()
            .chain(test.select("coverage.thresholds"))
        {
            rows::read(THRESHOLDS, node, settings);
        }
        test.select("coverage.thresholds")
            .into_iter()
            .for_each(|node| thresholds(node, settings));
    }
}

pub(super) const NYC: Tool = Tool {
    name: "nyc and c8",
    signs: &["nyc", "c8"],
    family: "js tests",
    files: &[
        ".nycrc",
        ".nycrc.json",
        ".nycrc.yml",
        ".nycrc.yaml",
        "nyc.config.js",
        ".c8rc",
        ".c8rc.json",
        "package.json#nyc",
        "package.json#c8",
    ],
    rows: &[
        row(
            &["lines", "branches", "functions", "statements"],
            Floor(0.0),
        ),
        row(&["check-coverage", "all"], Strict(false)),
        row(&["exclude"], Exempts(Globs)).named("coverage.exclude"),
    ],
    ..TOOL
};

pub(super) const PLAYWRIGHT: Tool = Tool {
    name: "Playwright",
    signs: &["playwright"],
    family: "js tests",
    files: &[
        "playwright.config.ts",
        "playwright.config.js",
        "playwright.config.mjs",
    ],
    rows: &[
        row(&["testIgnore"], Exempts(Globs)),
        row(&["retries"], Ceiling(0.0)).named(RETRIES),
    ],
    ..TOOL
};

pub(super) const NEXT: Tool = Tool {
    name: "Next.js",
    family: "js build",
    files: &["next.config.js", "next.config.mjs", "next.config.ts"],
    rows: &[row(
        &[
            "**.typescript.ignoreBuildErrors",
            "**.eslint.ignoreDuringBuilds",
        ],
        Lax(false),
    )],
    ..TOOL
};
