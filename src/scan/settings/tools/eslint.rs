//! ESLint, flat and classic, and the linters that share its shape.

use std::collections::BTreeMap;

use super::tool::{Lookup, TOOL, Tool};
use crate::scan::settings::patterns;
use crate::scan::settings::rows::Entries::{Globs, Phrases};
use crate::scan::settings::rows::exempt_path;
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;
use crate::syntax::words::is_listed;

pub(super) const ESLINT: Tool = Tool {
    name: "ESLint",
    signs: &["eslint"],
    family: "js lint",
    files: &[
        "package.json#eslintConfig",
        "package.json#eslintIgnore",
        ".eslintrc",
        ".eslintrc.json",
        ".eslintrc.yml",
        ".eslintrc.yaml",
        ".eslintrc.cjs",
        ".eslintrc.js",
        ".eslintignore",
        "eslint.config.js",
        "eslint.config.mjs",
        "eslint.config.cjs",
        "eslint.config.ts",
        "eslint.config.mts",
        "eslint.config.cts",
    ],
    lookup: Lookup::Cascading,
    reader: Some(read),
    ..TOOL
};

pub(super) const OXLINT: Tool = Tool {
    name: "oxlint",
    signs: &["oxlint"],
    files: &[".oxlintrc.json", ".oxlintrc.jsonc"],
    ..ESLINT
};

pub(super) const STYLELINT: Tool = Tool {
    name: "Stylelint",
    signs: &["stylelint"],
    family: "css lint",
    files: &[
        "package.json#stylelint",
        ".stylelintrc",
        ".stylelintrc.json",
        ".stylelintrc.yml",
        ".stylelintrc.yaml",
        ".stylelintrc.js",
        ".stylelintrc.cjs",
        ".stylelintignore",
        "stylelint.config.js",
        "stylelint.config.mjs",
        "stylelint.config.cjs",
    ],
    ..ESLINT
};

/// Errors in the recommended presets of ESLint and typescript-eslint.
#[rustfmt::skip]
const RECOMMENDED: &[&str] = &[
    "constructor-super", "for-direction", "getter-return", "no-async-promise-executor", "no-case-declarations",
    "no-class-assign", "no-compare-neg-zero", "no-cond-assign", "no-const-assign", "no-constant-binary-expression",
    "no-constant-condition", "no-control-regex", "no-debugger", "no-delete-var", "no-dupe-args",
    "no-dupe-class-members", "no-dupe-else-if", "no-dupe-keys", "no-duplicate-case", "no-empty",
    "no-empty-character-class", "no-empty-pattern", "no-ex-assign", "no-extra-boolean-cast", "no-fallthrough",
    "no-func-assign", "no-global-assign", "no-import-assign", "no-invalid-regexp", "no-irregular-whitespace",
    "no-loss-of-precision", "no-obj-calls", "no-prototype-builtins", "no-redeclare", "no-regex-spaces",
    "no-self-assign", "no-setter-return", "no-sparse-arrays", "no-this-before-super", "no-undef", "no-unreachable",
    "no-unsafe-finally", "no-unsafe-negation", "no-unsafe-optional-chaining", "no-unused-labels", "no-unused-vars",
    "no-useless-catch", "no-useless-escape", "require-yield", "use-isnan", "valid-typeof", "ban-ts-comment",
    "no-explicit-any", "no-namespace", "no-require-imports", "no-this-alias", "no-empty-object-type",
    "no-unsafe-function-type", "no-unused-expressions",
];
#[rustfmt::skip]
const LIMITED: &[&str] = &[
    "complexity", "max-depth", "max-len", "max-lines", "max-lines-per-function", "max-nested-callbacks", "max-params",
    "max-statements", "max-classes-per-file", "sonarjs/cognitive-complexity",
];
/// A plugin's rule that stands in for ESLint's own, which is then switched off.
const STAND_INS: &[&str] = &[
    "@typescript-eslint/",
    "typescript/",
    "@stylistic/",
    "unused-imports/",
    "eslint/",
];
/// Words in a preset's name, from the least to the most demanding.
const PRESET_GRADES: &[&str] = &["essential", "recommended", "strict", "all"];
/// Words in a preset's name that do not say whose it is.
#[rustfmt::skip]
const PRESET_NOISE: &[&str] = &[
    "plugin", "plugins", "config", "configs", "eslint", "js", "flat", "rules", "recommended", "strict", "all",
    "essential", "stylistic", "type", "checked", "typechecked",
];

fn read(config: &Node, settings: &mut ToolSettings) {
    let is_ignore_list = settings.path.ends_with("ignore")
        || settings.path.ends_with("package.json") && config.entries().is_empty();
    if is_ignore_list {
        return ignore(config, settings);
    }
    let recommended = mentions_recommended(config);
    blocks(config, recommended, settings);
}

fn mentions_recommended(node: &Node) -> bool {
    let presets = node
        .flattened()
        .into_iter()
        .filter_map(Node::text)
        .chain(node.texts("extends"));
    presets
        .into_iter()
        .any(|preset| preset.contains("recommended") || preset.contains("strict"))
}

fn ignore(list: &Node, settings: &mut ToolSettings) {
    for (pattern, line) in Globs
        .of(list)
        .into_iter()
        .filter(|(pattern, _)| !pattern.ends_with("()"))
    {
        if let Some(setting) = exempt_path("ignore", &pattern, line) {
            settings.put(setting);
        }
    }
}

/// A flat configuration is a list of blocks, presets and calls; a classic one is a single block.
fn blocks(node: &Node, recommended: bool, settings: &mut ToolSettings) {
    if node
        .items()
        .first()
        .and_then(Node::text)
        .is_some_and(|callee| callee.ends_with("globalIgnores()"))
    {
        return node
            .items()
            .iter()
            .take(2)
            .for_each(|list| ignore(list, settings));
    }
    for item in node.items() {
        blocks(item, recommended, settings);
    }
    if let Some(name) = node.text() {
        return preset(name, node.line, settings);
    }
    for (name, line) in node
        .get("extends")
        .map(|presets| Phrases.of(presets))
        .unwrap_or_default()
    {
        preset(&name, line, settings);
    }
    let scopes: Vec<String> = node
        .texts("files")
        .into_iter()
        .flat_map(patterns::expand_braces)
        .map(every_source_as_all)
        .collect();
    for scope in if scopes.is_empty() {
        vec![String::new()]
    } else {
        scopes
    } {
        settings.scoped(&scope, |settings| block(node, recommended, settings));
    }
    if let Some(overrides) = node.get("overrides") {
        blocks(overrides, recommended, settings);
    }
}

/// `**/*.ts` is how a flat configuration says "the project", which a classic one leaves unsaid.
fn every_source_as_all(pattern: String) -> String {
    if is_listed(
        &[
            "*.js", "*.jsx", "*.mjs", "*.cjs", "*.ts", "*.tsx", "*.mts", "*.cts",
        ],
        &patterns::normalize(&pattern),
    ) {
        String::new()
    } else {
        pattern
    }
}

fn block(block: &Node, recommended: bool, settings: &mut ToolSettings) {
    // Beside rules, `ignores` only says where those rules apply; alone, it hides files from the linter.
    let only_switches_off = block.get("rules").is_some_and(|rules| {
        rules
            .entries()
            .iter()
            .all(|(_, rule)| level(rule) == Some(0.0))
    });
    for key in ["ignores", "ignorePatterns", "ignoreFiles", "excludedFiles"] {
        if let Some(list) = block
            .get(key)
            .filter(|_| key == "ignorePatterns" || !only_switches_off)
        {
            ignore(list, settings);
        }
    }
    for (name, node) in block.entries_of("plugins") {
        settings.put(Setting::new("plugin", name, 1.0, node.line).by_default(f64::NAN));
    }
    let mut strictest: BTreeMap<&str, Setting> = BTreeMap::new();
    for (name, node) in ["categories", "rules"]
        .into_iter()
        .filter_map(|key| block.get(key))
        .flat_map(Node::entries)
    {
        if let Some(spread) = name.strip_prefix("...") {
            preset(spread, node.line, settings);
        }
        let Some(rank) = level(node) else { continue };
        let short = STAND_INS
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name);
        if strictest.get(short).is_none_or(|other| other.rank < rank) {
            strictest.insert(short, rule(name, short, rank, node, recommended));
        }
        limit(name, node, settings);
        ignored_names(node, settings);
    }
    strictest
        .into_values()
        .for_each(|setting| settings.put(setting));
}

fn level(rule: &Node) -> Option<f64> {
    match rule.items().first().unwrap_or(rule).text()? {
        "off" | "0" | "allow" | "" | "false" => Some(0.0),
        "warn" | "1" => Some(1.0),
        "error" | "2" | "deny" | "true" => Some(2.0),
        _ => None,
    }
}

fn rule(name: &str, short: &str, rank: f64, node: &Node, recommended: bool) -> Setting {
    // A preset may turn any rule on, so a new `off` counts; a new `warn` does only where a preset is known to say `error`.
    let (in_base, in_target) = if recommended && is_listed(RECOMMENDED, short) {
        (2.0, 2.0)
    } else {
        (1.0, 0.0)
    };
    let plugin = name
        .rsplit_once('/')
        .map(|(plugin, _)| plugin.trim_start_matches('@').trim_end_matches("-eslint"));
    let written = node
        .items()
        .first()
        .unwrap_or(node)
        .text()
        .unwrap_or_default();
    Setting::new("rule", short, rank, node.line)
        .assuming(in_base, in_target)
        .part_of(plugin)
        .shown(format!("{name}: {written}"))
}

fn limit(name: &str, rule: &Node, settings: &mut ToolSettings) {
    let option = rule.items().get(1).filter(|_| is_listed(LIMITED, name));
    if let Some(most) = option.and_then(|option| {
        option
            .get("max")
            .or(option.get("code"))
            .unwrap_or(option)
            .number()
    }) {
        settings.put(
            Setting::new(name, "", -most, rule.line)
                .by_default(f64::NAN)
                .shown(format!("{name}: {most}")),
        );
    }
}

/// Names that `no-unused-vars` passes over. A leading underscore is the usual sign of one that is unused on purpose.
fn ignored_names(rule: &Node, settings: &mut ToolSettings) {
    let options = rule.items().iter().flat_map(Node::entries);
    for (key, node) in options.filter(|(key, _)| key.ends_with("IgnorePattern")) {
        let pattern = node.text().unwrap_or_default();
        settings.put(Setting::exempt(key, pattern, node.line).blocking(pattern != "^_"));
    }
}

/// Presets are known by their source, so that `eslint:recommended` and `js.configs.recommended` are the same.
fn preset(name: &str, line: usize, settings: &mut ToolSettings) {
    let lower = name.to_ascii_lowercase().replace("tseslint", "typescript");
    if lower.contains("prettier")
        || lower.contains("disable")
        || lower.ends_with("()")
        || lower.is_empty()
    {
        return;
    }
    let words = lower.split(|letter: char| !letter.is_ascii_alphanumeric());
    let source = words.clone().map(|word| {
        word.trim_end_matches("plugin")
            .trim_start_matches("eslint")
            .trim_start_matches("plugin")
    });
    let source: String = source
        .take_while(|word| *word != "configs")
        .filter(|word| !is_listed(PRESET_NOISE, word))
        .collect();
    let source = if source == "ts" {
        "typescript"
    } else {
        &source
    };
    let grade = PRESET_GRADES
        .iter()
        .rposition(|grade| words.clone().any(|word| word.starts_with(grade)))
        .unwrap_or(1);
    let typed = f64::from(lower.contains("checked") || lower.contains("type-checking")) / 2.0;
    let setting = Setting::new("preset", source, 1.0 + grade as f64 + typed, line)
        .shown(format!("preset {name}"));
    settings.scoped("", |settings| {
        if settings
            .deciding(&setting)
            .is_none_or(|other| other.rank < setting.rank)
        {
            settings.put(setting);
        }
    });
}
