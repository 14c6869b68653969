//! Maven: its properties, and the plugins that test and lint.

use super::tool::{TOOL, Tool};
use crate::scan::settings::flags::RETRIES;
use crate::scan::settings::rows::Direction::{Ceiling, Exempts, Floor, Lax, Strict};
use crate::scan::settings::rows::Entries::Globs;
use crate::scan::settings::rows::{self, Row, row};
use crate::scan::settings::setting::{Setting, ToolSettings};
use crate::syntax::data::Node;
use crate::syntax::words::says;

pub(super) const MAVEN: Tool = Tool {
    name: "Maven",
    family: "jvm build",
    files: &["pom.xml"],
    reader: Some(read),
    ..TOOL
};

/// Parts of the names of the plugins that check something. Skipping any other loosens nothing.
const CHECKERS: &[&str] = &[
    "surefire",
    "failsafe",
    "checkstyle",
    "pmd",
    "spotbugs",
    "jacoco",
    "enforcer",
];
const LAX_PROPERTIES: &[&str] = &[
    "skipTests",
    "skipITs",
    "maven.test.skip",
    "maven.test.failure.ignore",
];

const CHECKER_ROWS: &[Row] = &[
    row(
        &[
            "**.skip",
            "**.skipTests",
            "**.skipITs",
            "**.testFailureIgnore",
        ],
        Lax(false),
    ),
    row(
        &["**.failOnViolation", "**.failOnError", "**.haltOnFailure"],
        Strict(true),
    ),
    row(&["**.failsOnError", "**.failIfNoTests"], Strict(false)),
    row(&["**.excludes.exclude"], Exempts(Globs)),
    row(&["**.rerunFailingTestsCount"], Ceiling(0.0)).named(RETRIES),
    row(&["**.limit.minimum"], Floor(0.0)),
];

fn read(pom: &Node, settings: &mut ToolSettings) {
    for (name, node) in pom
        .select("project.properties")
        .into_iter()
        .flat_map(Node::entries)
    {
        let is_lax = LAX_PROPERTIES.contains(&name.as_str())
            || name.ends_with(".skip") && says(name, CHECKERS);
        if is_lax && node.flag() == Some(true) {
            settings.put(Setting::exempt("property", name, node.line));
        }
    }
    // A profile applies only when it is asked for.
    for plugin in pom
        .select("project.build.**.plugin")
        .into_iter()
        .flat_map(Node::flattened)
    {
        let name = plugin.text_of("artifactId").unwrap_or_default();
        if says(name, CHECKERS) {
            settings.scoped(name, |settings| rows::read(CHECKER_ROWS, plugin, settings));
        } else if name == "maven-compiler-plugin" {
            rows::read(
                &[row(&["**.failOnWarning"], Strict(false))],
                plugin,
                settings,
            );
        }
    }
}
