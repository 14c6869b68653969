//! The tools whose settings are compared: their files, and the table or reader of each.

mod eslint;
mod golangci;
mod javascript;
mod maven;
mod others;
mod python;
mod rubocop;
mod rust;
mod selection;
mod tool;

pub(super) use tool::{Lookup, Tool};

pub(super) const TOOLS: &[&Tool] = &[
    &golangci::GOLANGCI,
    &python::RUFF,
    &python::FLAKE8,
    &python::PYLINT,
    &python::MYPY,
    &python::PYRIGHT,
    &python::TY,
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
    &javascript::PLAYWRIGHT,
    &javascript::NEXT,
    &rust::CARGO,
    &rust::CARGO_FLAGS,
    &rust::CLIPPY,
    &rust::CARGO_TESTS,
    &rust::NEXTEST,
    &maven::MAVEN,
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
