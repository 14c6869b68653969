//! Which reader a data file needs.

use anyhow::Result;

use super::node::Node;
use super::{ini, json, lines, makefile, script, toml, xml, yaml};
use crate::syntax::language::{JAVASCRIPT, Language, TYPESCRIPT};

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Yaml,
    /// PHPStan's relative of YAML.
    Neon,
    Toml,
    Json,
    Ini,
    Xml,
    /// A configuration in JavaScript or TypeScript.
    Script(&'static Language),
    Makefile,
    /// A list of the lines that are not comments: ignore files, baselines and scripts of other kinds.
    Lines,
}

impl Format {
    /// `.eslintrc` and its like are JSON if they start as JSON does, and else YAML.
    pub(crate) fn of(name: &str, text: &str) -> Self {
        let name = name.trim_end_matches(".dist");
        match name.rsplit('.').next().unwrap_or_default() {
            "yml" | "yaml" | "clang-tidy" | "yamllint" => Self::Yaml,
            "neon" => Self::Neon,
            "toml" => Self::Toml,
            "json" | "jsonc" | "json5" | "baseline" => Self::Json,
            "js" | "cjs" | "mjs" => Self::Script(&JAVASCRIPT),
            "ts" | "cts" | "mts" => Self::Script(&TYPESCRIPT),
            "xml" | "csproj" | "props" | "runsettings" => Self::Xml,
            "ini" | "cfg" | "flake8" | "coveragerc" | "pylintrc" | "shellcheckrc"
            | "editorconfig" | "bandit" => Self::Ini,
            "Makefile" | "makefile" | "GNUmakefile" | "justfile" | "Justfile" => Self::Makefile,
            other if other.ends_with("rc") && text.trim_start().starts_with(['{', '/']) => {
                Self::Json
            }
            other if other.ends_with("rc") => Self::Yaml,
            _ => Self::Lines,
        }
    }

    /// A text with no value in it gives null. Of several YAML documents the last counts, as GitLab allows a header.
    pub(crate) fn read(self, text: &str) -> Result<Node> {
        match self {
            Self::Yaml => yaml::last_document(text),
            // As far as settings go it is YAML, but it indents with tabs and has `%variables%`.
            Self::Neon => yaml::last_document(&text.replace('\t', "    ").replace('%', "")),
            Self::Toml => toml::read(text),
            Self::Json => json::read(text),
            Self::Ini => Ok(ini::read(text)),
            Self::Xml => xml::read(text),
            Self::Script(language) => script::read(language, text),
            Self::Makefile => Ok(makefile::read(text)),
            Self::Lines => Ok(lines::read(text)),
        }
    }
}
