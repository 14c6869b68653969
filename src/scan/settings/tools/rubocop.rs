//! RuboCop.

use super::tool::{Lookup, TOOL, Tool};
use crate::scan::settings::rows::Direction::{Exempts, Lax, Requires, Scale, Strict};
use crate::scan::settings::rows::Entries::{Globs, Phrases};
use crate::scan::settings::rows::{UNKNOWN, row};
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;

pub(super) const RUBOCOP: Tool = Tool {
    name: "RuboCop",
    signs: &["rubocop"],
    family: "ruby lint",
    files: &[".rubocop_todo.yml", ".rubocop.yml"],
    lookup: Lookup::Cascading,
    rows: &[
        row(&["AllCops.Exclude"], Exempts(Globs)),
        row(&["AllCops.DisabledByDefault"], Lax(false)),
        row(&["AllCops.EnabledByDefault"], Strict(false)),
        row(
            &["AllCops.NewCops"],
            Scale(&["disable|pending", "enable"], "pending"),
        ),
        row(&["require", "plugins"], Requires(Phrases)).named("preset"),
    ],
    reader: Some(rubocop),
    ..TOOL
};

fn rubocop(config: &Node, settings: &mut ToolSettings) {
    let default = f64::from(config.texts("AllCops.DisabledByDefault") != ["true"]);
    for (cop, options) in config
        .entries()
        .iter()
        .filter(|(name, _)| name.starts_with(char::is_uppercase) && name != "AllCops")
    {
        let department = cop.split('/').next().unwrap_or(cop);
        let enabled = options
            .get("Enabled")
            .map(|node| (node.flag().unwrap_or(false), node.line));
        let switch = |on, line| {
            Setting::new("cop", cop, f64::from(on), line)
                .by_default(default)
                .under("cop", department)
                .part_of(Some(department))
        };
        if let Some((on, line)) = enabled {
            settings.put(switch(on, line).shown(format!("{cop} Enabled: {on}")));
        }
        for (files, line) in options
            .get("Exclude")
            .map(|list| Globs.of(list))
            .unwrap_or_default()
        {
            settings.scoped(&files, |settings| {
                settings.put(switch(false, line).shown(format!("{cop} Exclude")))
            });
        }
        if let Some((node, most)) = options
            .get("Max")
            .and_then(|node| Some((node, node.number()?)))
        {
            let default = RUBOCOP_LIMITS
                .iter()
                .find(|(name, _)| name == cop)
                .map_or(UNKNOWN, |(_, most)| -most);
            settings.put(
                Setting::new("Max", cop, -most, node.line)
                    .by_default(default)
                    .shown(format!("{cop} Max: {most}")),
            );
        }
        if let Some(node) = options.get("Severity") {
            let rank = [
                "info",
                "refactor",
                "convention",
                "warning",
                "error",
                "fatal",
            ]
            .iter()
            .position(|level| node.text() == Some(level));
            let setting = Setting::new(
                "Severity",
                cop,
                rank.map_or(UNKNOWN, |rank| rank as f64),
                node.line,
            )
            .by_default(1.0);
            settings.put(setting.shown(format!(
                "{cop} Severity: {}",
                node.text().unwrap_or_default()
            )));
        }
    }
}

const RUBOCOP_LIMITS: &[(&str, f64)] = &[
    ("Layout/LineLength", 120.0),
    ("Metrics/AbcSize", 17.0),
    ("Metrics/BlockLength", 25.0),
    ("Metrics/ClassLength", 100.0),
    ("Metrics/CyclomaticComplexity", 7.0),
    ("Metrics/MethodLength", 10.0),
    ("Metrics/ModuleLength", 100.0),
    ("Metrics/ParameterLists", 5.0),
    ("Metrics/PerceivedComplexity", 8.0),
];
