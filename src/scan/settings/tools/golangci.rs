//! golangci-lint, in both versions of its format.

use super::tool::{TOOL, Tool};
use crate::scan::settings::patterns;
use crate::scan::settings::rows::Direction::{Exempts, Floor, Lax, Strict};
use crate::scan::settings::rows::Entries::{Phrases, Regexes, Words};
use crate::scan::settings::rows::row;
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;
use crate::syntax::words::is_listed;

pub(super) const GOLANGCI: Tool = Tool {
    name: "golangci-lint",
    signs: &["golangci"],
    family: "go lint",
    files: &[
        ".golangci.yml",
        ".golangci.yaml",
        ".golangci.toml",
        ".golangci.json",
    ],
    rows: &[
        row(&["run.tests"], Strict(true)),
        row(&["run.issues-exit-code"], Floor(1.0)),
        row(&["issues.new"], Lax(false)),
        row(
            &["issues.new-from-rev", "issues.new-from-merge-base"],
            Exempts(Phrases),
        )
        .named("new-from"),
        row(
            &[
                "run.skip-dirs",
                "run.skip-files",
                "issues.exclude-dirs",
                "issues.exclude-files",
            ],
            Exempts(Regexes),
        )
        .named("exclude"),
        row(&["issues.exclude"], Exempts(Phrases)).named("excluded text"),
    ],
    reader: Some(read),
    ..TOOL
};

const LINTER: &str = "linter";
const STANDARD: &[&str] = &["errcheck", "govet", "ineffassign", "staticcheck", "unused"];
/// Linters that were withdrawn or folded into another, so that dropping them is upkeep.
#[rustfmt::skip]
const RETIRED: &[&str] = &[
    "deadcode", "varcheck", "structcheck", "golint", "scopelint", "maligned", "interfacer", "ifshort", "nosnakecase",
    "exhaustivestruct", "execinquery", "exportloopref", "tenv", "gosimple", "stylecheck", "typecheck", "megacheck",
];
const RENAMED: &[(&str, &str)] = &[
    ("gomnd", "mnd"),
    ("goerr113", "err113"),
    ("wsl_v5", "wsl"),
    ("gas", "gosec"),
    ("vet", "govet"),
];
/// What version 2's migration writes out for the exclusions that version 1 applied unasked.
const FORMER_DEFAULTS: &[&str] = &["third_party", "builtin", "examples"];
#[rustfmt::skip]
const LIMITS: &[&str] = &[
    "min-complexity", "max-complexity", "lines", "statements", "line-length", "threshold", "max-func-lines",
];
#[rustfmt::skip]
const EXEMPTIONS: &[&str] = &[
    "excludes", "exclude-functions", "disable", "disabled-checks", "ignore", "ignore-sigs", "ignoreSigs",
];
#[rustfmt::skip]
const DEMANDS: &[&str] = &[
    "check-blank", "check-type-assertions", "enable-all", "require-explanation", "require-specific", "errorf",
    "asserts", "comparison",
];

fn read(config: &Node, settings: &mut ToolSettings) {
    linters(config, settings);
    for (path, line) in config
        .select("linters.exclusions.paths")
        .into_iter()
        .flat_map(|node| Regexes.of(node))
    {
        if let Some(setting) = crate::scan::settings::rows::exempt_path("exclude", &path, line) {
            settings
                .put(setting.blocking(!is_listed(FORMER_DEFAULTS, &patterns::normalize(&path))));
        }
    }
    let rules = ["issues.exclude-rules", "linters.exclusions.rules"]
        .into_iter()
        .flat_map(|path| config.select(path));
    for rule in rules.flat_map(Node::items) {
        exclusion(rule, settings);
    }
    for table in ["linters-settings", "linters.settings"]
        .into_iter()
        .flat_map(|path| config.select(path))
    {
        for (linter, options) in table.entries() {
            for (key, node) in options.entries() {
                option(linter, key, node, settings);
            }
        }
    }
}

fn linter(name: &str, rank: f64, line: usize) -> Option<Setting> {
    let name = RENAMED
        .iter()
        .find(|(old, _)| *old == name)
        .map_or(name, |(_, new)| new);
    (!is_listed(RETIRED, name)).then(|| Setting::new(LINTER, name, rank, line).under(LINTER, ""))
}

fn linters(config: &Node, settings: &mut ToolSettings) {
    let is = |path, value| config.texts(path) == [value];
    let line = config.get("linters").map_or(1, |node| node.line);
    if is("linters.enable-all", "true") || is("linters.default", "all") {
        settings.put(Setting::required(LINTER, "", line).shown("default: all".to_owned()));
    } else if !is("linters.disable-all", "true") && !is("linters.default", "none") {
        for setting in STANDARD.iter().filter_map(|name| linter(name, 1.0, line)) {
            let shown = format!("the default linter {}", setting.key.item);
            settings.put(setting.shown(shown));
        }
    }
    for (path, rank) in [
        ("linters.enable", 1.0),
        ("formatters.enable", 1.0),
        ("linters.disable", 0.0),
    ] {
        for (name, line) in config
            .select(path)
            .into_iter()
            .flat_map(|node| Words.of(node))
        {
            if let Some(setting) = linter(&name, rank, line) {
                settings.put(setting.shown(format!("{path}: {name}")));
            }
        }
    }
}

fn exclusion(rule: &Node, settings: &mut ToolSettings) {
    let path = rule.text_of("path").unwrap_or_default();
    let text = rule
        .text_of("text")
        .or(rule.text_of("source"))
        .unwrap_or_default();
    let names = rule.texts("linters");
    let names = if names.is_empty() { vec![""] } else { names };
    for name in names {
        let setting = match text {
            "" if !name.is_empty() => linter(name, 0.0, rule.line),
            "" => Some(Setting::exempt(
                "exclude",
                &patterns::normalize(path),
                rule.line,
            )),
            _ => Some(
                Setting::exempt("excluded text", text, rule.line)
                    .part_of(Some(name).filter(|name| !name.is_empty())),
            ),
        };
        if let Some(setting) = setting {
            let shown = format!("exclusion: {}", [name, text].join(" ").trim());
            settings.scoped(path, |settings| {
                settings.put(
                    setting
                        .shown(shown)
                        .blocking(!patterns::is_not_written_here(path)),
                )
            });
        }
    }
}

fn option(linter: &str, key: &str, node: &Node, settings: &mut ToolSettings) {
    let name = format!("{linter}.{key}");
    let shown = format!("{name}: {}", node.text().unwrap_or_default());
    let mut put = |setting: Setting| settings.put(setting.part_of(Some(linter)));
    if let Some(limit) = node.number().filter(|_| is_listed(LIMITS, key)) {
        put(Setting::new(&name, "", -limit, node.line)
            .by_default(f64::NAN)
            .shown(shown));
    } else if let Some(on) = node.flag().filter(|_| is_listed(DEMANDS, key)) {
        put(Setting::new(&name, "", f64::from(on), node.line).shown(shown));
    } else {
        for (item, line) in Phrases.of(node) {
            if is_listed(EXEMPTIONS, key) || key == "checks" && item.starts_with('-') {
                put(Setting::exempt(&name, &item, line));
            } else if matches!(key, "enable" | "enabled-checks" | "enabled-tags") {
                put(Setting::required(&name, &item, line)
                    .under(&format!("{linter}.enable-all"), ""));
            }
        }
    }
}
