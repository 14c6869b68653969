//! Cargo's lint tables and flags, and Clippy's limits.

use super::tool::{Lookup, TOOL, Tool};
use crate::scan::settings::flags;
use crate::scan::settings::rows::Direction::{Ceiling, Exempts, Lax, Requires, Strict};
use crate::scan::settings::rows::Entries::Phrases;
use crate::scan::settings::rows::row;
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;
use crate::syntax::words::is_listed;

pub(super) const CARGO: Tool = Tool {
    name: "Cargo lints",
    family: "rust lint",
    files: &["Cargo.toml#workspace.lints", "Cargo.toml#lints"],
    lookup: Lookup::Merged,
    reader: Some(cargo),
    ..TOOL
};

/// Clippy's groups that are off unless asked for.
const OPT_IN_GROUPS: &[&str] = &["pedantic", "nursery", "restriction", "cargo"];

fn cargo(lints: &Node, settings: &mut ToolSettings) {
    if let Some(inherit) = lints
        .get("workspace")
        .filter(|node| node.flag() == Some(true))
    {
        settings.inherits = true;
        settings.put(
            Setting::required("preset", "workspace", inherit.line)
                .shown("lints.workspace = true".to_owned()),
        );
    }
    for (tool, table) in lints.entries() {
        for (name, node) in table.entries() {
            let level = node.text_of("level").or(node.text()).unwrap_or_default();
            let Some(rank) = ["allow", "warn", "deny", "forbid"]
                .iter()
                .position(|known| *known == level)
            else {
                continue;
            };
            let lint = Setting::new(tool, &name.replace('-', "_"), rank as f64, node.line)
                .shown(format!("{name} = {level}"));
            settings.put(
                lint.assuming(f64::from(!is_listed(OPT_IN_GROUPS, name)), 0.0)
                    .part_of(Some("pedantic").filter(|_| tool == "clippy")),
            );
        }
    }
}

pub(super) const CARGO_FLAGS: Tool = Tool {
    name: "Cargo flags",
    family: "rust lint",
    files: &[".cargo/config.toml"],
    reader: Some(|config, settings| {
        let lists = [
            "build.rustflags",
            "build.rustdocflags",
            "target.*.rustflags",
        ]
        .into_iter()
        .flat_map(|path| config.select(path));
        lists.for_each(|options| flags::read_options("clippy", options, settings));
    }),
    ..TOOL
};

pub(super) const CLIPPY: Tool = Tool {
    name: "Clippy",
    family: "rust lint",
    files: &[".clippy.toml", "clippy.toml"],
    rows: &[
        row(&["too-many-arguments-threshold"], Ceiling(7.0)),
        row(&["too-many-lines-threshold"], Ceiling(100.0)),
        row(&["cognitive-complexity-threshold"], Ceiling(25.0)),
        row(&["type-complexity-threshold"], Ceiling(250.0)),
        row(
            &[
                "disallowed-methods",
                "disallowed-types",
                "disallowed-macros",
            ],
            Requires(Phrases),
        ),
        row(
            &[
                "allow-unwrap-in-tests",
                "allow-expect-in-tests",
                "allow-dbg-in-tests",
                "allow-print-in-tests",
            ],
            Lax(false),
        ),
    ],
    ..TOOL
};

pub(super) const CARGO_TESTS: Tool = Tool {
    name: "Cargo",
    family: "rust tests",
    files: &["Cargo.toml"],
    rows: &[
        row(&["package.autotests"], Strict(true)),
        row(&["lib.test"], Strict(true)).named("lib.test"),
    ],
    reader: Some(|manifest, settings| {
        for target in manifest
            .items_of("test")
            .iter()
            .filter(|target| target.flag_of("test") == Some(false))
        {
            settings.put(Setting::exempt(
                "test = false",
                target.text_of("name").unwrap_or_default(),
                target.line,
            ));
        }
    }),
    ..TOOL
};

pub(super) const NEXTEST: Tool = Tool {
    name: "nextest",
    family: "rust tests",
    files: &[".config/nextest.toml"],
    rows: &[
        row(&["profile.*.default-filter"], Exempts(Phrases)),
        row(
            &[
                "profile.*.retries",
                "profile.*.retries.count",
                "profile.*.overrides.retries",
            ],
            Ceiling(0.0),
        )
        .named(flags::RETRIES),
    ],
    ..TOOL
};
