//! Tells a project's tests from its source, under its policy.

use crate::evidence::FOLDER;
use crate::git::RepoPath;
use crate::policy::Policy;
use crate::project::{is_code, is_test_path};

/// What running tests leaves behind in a project that forgot to ignore it.
const LITTER: [&str; 7] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".coverage",
    ".DS_Store",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Source,
    Test,
    Spec,
    Evidence,
    Litter,
}

pub fn part_of(policy: &Policy, path: &RepoPath) -> Part {
    let workflow = &policy.workflow;
    let name = path.to_str_lossy();
    if path.is_under(&FOLDER.into()) && name.ends_with(".json") {
        Part::Evidence
    } else if name.split('/').any(|part| LITTER.contains(&part))
        && (name.ends_with(".pyc") || !is_code(&name))
    {
        Part::Litter
    } else if path.is_under(&workflow.specs.trim_end_matches('/').into()) && name.ends_with(".md") {
        Part::Spec
    } else if workflow.test_paths.matches(path)
        || (is_test_path(&name) && !workflow.source_paths.matches(path))
    {
        Part::Test
    } else {
        Part::Source
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_is_no_test_and_code_cannot_hide_among_litter() {
        let part = |path: &str| part_of(&Policy::default(), &path.into());
        assert_eq!(
            ["specs/a.md", "specs/a_spec.rb", "tests/__pycache__/a.pyc"].map(part),
            [Part::Spec, Part::Test, Part::Litter]
        );
        assert_eq!(
            ["src/__pycache__/a.py", ".crucible/a.py"].map(part),
            [Part::Source; 2]
        );
    }
}
