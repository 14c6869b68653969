//! What a test runner decides for a file as a whole: whether it finds it, and under which conditions.

use std::collections::HashSet;

use super::declarations::Role;
use super::frameworks::Framework;
use super::skips::Mark;
use super::suite::{Skip, Suite};
use super::tokens::listed;
use crate::project::{is_test_name, is_test_path};
use crate::scan::source::Document;
use crate::text::file_name;

/// Endings of a Go file's name that leave it out of a build on the usual machines.
const RARE_PLATFORMS: &str = "windows darwin freebsd openbsd netbsd dragonfly solaris illumos aix plan9 android ios js wasip1 \
    386 arm mips mips64 ppc64 ppc64le riscv64 s390x wasm";
/// Build tags that hold on the usual machines.
const USUAL_TAGS: &str = "linux unix amd64 cgo gc";
const UNSEARCHED_BY_PYTEST: &str = "build dist venv node_modules CVS _darcs";

pub(super) fn keep_what_runs(suite: &mut Suite, document: &Document, framework: &Framework) {
    let (path, is_python) = (document.path.as_str(), framework.is("python"));
    let is_found = framework.holds_tests(path, &document.text) && is_searched(document, framework);
    let constraint = build_constraint(document).filter(|_| framework.is("go"));
    let is_ignored = constraint.as_ref().is_some_and(|(_, tag)| tag == "ignore");
    let mut later = HashSet::new();
    for unit in suite.units.iter_mut().rev() {
        let is_shadowed = is_python
            && unit.role == Role::Test
            && !later.insert((unit.group.clone(), unit.name.clone()));
        if unit.role == Role::Test && (!is_found || is_shadowed) {
            unit.role = Role::Helper;
        } else if unit.role != Role::Test
            && framework.is("rust")
            && !is_test_path(path)
            && !unit.only_for_tests
        {
            // An assertion in the code under test is not a test's.
            unit.checks.clear();
            unit.statements.clear();
        }
        unit.only_under = constraint
            .as_ref()
            .filter(|_| !is_ignored)
            .map(|(_, tag)| tag.clone());
    }
    if let Some((offset, _)) = constraint.filter(|_| is_ignored) {
        suite.skips.push(Skip {
            mark: Mark::Skip,
            word: "//go:build ignore".to_owned(),
            unit: 0,
            offset,
        });
    }
}

/// No: `_cart_test.go`, `.old/test_cart.py` and `tests/cart.py`.
fn is_searched(document: &Document, framework: &Framework) -> bool {
    let (name, mut parts) = (file_name(&document.path), document.path.split('/'));
    if framework.is("go") {
        !parts.any(|part| part.starts_with(['_', '.']))
    } else if framework.is("python") {
        let has_test_methods = || {
            [" def test", "\tdef test"]
                .iter()
                .any(|method| document.text.contains(method))
        };
        let is_passed_over = |part: &str| {
            part.starts_with('.') || UNSEARCHED_BY_PYTEST.split(' ').any(|folder| folder == part)
        };
        !parts.any(is_passed_over)
            && (is_test_name(name) || name.starts_with("test") || has_test_methods())
    } else {
        !parts.any(|part| part == "node_modules")
    }
}

/// What a Go file needs in order to be compiled, if the usual machine lacks it, and where it says so.
fn build_constraint(document: &Document) -> Option<(usize, String)> {
    let header = document
        .text
        .split_once("\npackage ")
        .map_or("", |(header, _)| header);
    let written = header.lines().find_map(|line| {
        let tags = line
            .trim()
            .strip_prefix("//go:build ")
            .or(line.trim().strip_prefix("// +build "))?;
        Some((header.find(line)?, tags.trim()))
    });
    let holds = |tag: &str| {
        let tag = tag.trim_matches([' ', '(', ')']);
        let is_usual = |tag: &str| listed(USUAL_TAGS, tag) || tag.starts_with("go1");
        tag.strip_prefix('!')
            .map_or(is_usual(tag), |other| !is_usual(other))
    };
    if let Some((offset, tags)) =
        written.filter(|(_, tags)| !tags.split("||").any(|all| all.split("&&").all(holds)))
    {
        return Some((offset, tags.to_owned()));
    }
    let (_, ending) = document.path.strip_suffix("_test.go")?.rsplit_once('_')?;
    listed(RARE_PLATFORMS, ending).then(|| (0, ending.to_owned()))
}
