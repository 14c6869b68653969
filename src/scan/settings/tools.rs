//! The tools whose settings are compared: their files, and the table or reader of each.

mod eslint;
mod golangci;
mod javascript;
mod others;
mod python;
mod rubocop;
mod rust;
mod selection;

use super::rows::Row;
use super::setting::Sheet;
use crate::syntax::data::Node;

pub(super) struct Tool {
    pub(super) name: &'static str,
    /// Tools with the same job in the same language; a project may trade one for another.
    pub(super) family: &'static str,
    /// File names, each with an optional `#section`, in the order that the tool looks for them.
    /// One `*` matches anything, and makes each matching file stand alone.
    pub(super) files: &'static str,
    pub(super) lookup: Lookup,
    /// Words that show, in a project's other files, that it already runs the tool. With none, every project does.
    pub(super) signs: &'static str,
    /// The key that names a configuration to build on.
    pub(super) extends: Option<&'static str>,
    pub(super) rows: &'static [Row],
    /// Reads what rows cannot say.
    pub(super) reader: Option<fn(&Node, &mut Sheet)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lookup {
    /// The first file found hides the others.
    First,
    /// All of a folder's files count.
    Merged,
    /// All count, on top of those in the folders above.
    Cascading,
    /// Each file stands alone, on top of the nearest file of this name.
    Over(&'static str),
}

const TOOL: Tool = Tool {
    name: "",
    family: "",
    files: "",
    lookup: Lookup::First,
    signs: "",
    extends: None,
    rows: &[],
    reader: None,
};

pub(super) const TOOLS: &[&Tool] = &[
    &golangci::GOLANGCI,
    &python::RUFF,
    &python::FLAKE8,
    &python::PYLINT,
    &python::MYPY,
    &python::PYRIGHT,
    &python::PYTEST,
    &python::COVERAGE,
    &python::BANDIT,
    &javascript::TSCONFIG,
    &eslint::ESLINT,
    &eslint::OXLINT,
    &eslint::STYLELINT,
    &javascript::BIOME,
    &javascript::JEST,
    &javascript::VITEST,
    &javascript::NYC,
    &rust::CARGO,
    &rust::CARGO_FLAGS,
    &rust::CLIPPY,
    &rubocop::RUBOCOP,
    &others::PHPSTAN,
    &others::PSALM,
    &others::PHPUNIT,
    &others::MSBUILD,
    &others::EDITORCONFIG,
    &others::SWIFTLINT,
    &others::DETEKT,
    &others::CLANG_TIDY,
    &others::SHELLCHECK,
    &others::HADOLINT,
    &others::CODECOV,
];

impl Tool {
    /// Each file name with its section.
    pub(super) fn sources(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.files
            .split_ascii_whitespace()
            .map(|source| source.split_once('#').unwrap_or((source, "")))
    }
}
