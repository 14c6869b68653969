//! The files that hold commands, and the comparison of their two sides.

use anyhow::Result;

use super::compare::compare;
use super::run::Runs;
use super::{hooks, pipelines};
use crate::project::{AGENT_HOOK_FILES, CiService, ci_service};
use crate::scan::settings::comparison::Comparison;
use crate::scan::settings::config_files::{ConfigFiles, Content};
use crate::scan::settings::patterns;
use crate::scan::source::Side;
use crate::syntax::data::Node;

/// Where checks run. A check may move freely between files of one stage.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Pipeline,
    Hook,
    Script,
}

type ReadRuns = fn(&Node, &mut Runs);

/// The ends of paths, in which one `*` matches anything. CI files are known by `ci_service`.
#[rustfmt::skip]
const FILES: &[(&[&str], Stage, ReadRuns)] = &[
    (&[".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml"], Stage::Hook, hooks::pre_commit),
    (
        &["lefthook.yml", "lefthook.yaml", "lefthook.toml", "lefthook.json", ".lefthook.yml", ".lefthook.yaml", ".lefthook.toml"],
        Stage::Hook, hooks::lefthook,
    ),
    (
        &[".husky/pre-commit", ".husky/pre-push", ".husky/commit-msg", ".githooks/pre-commit", ".githooks/pre-push"],
        Stage::Hook, hooks::script,
    ),
    (
        &[
            ".lintstagedrc", ".lintstagedrc.json", ".lintstagedrc.yml", ".lintstagedrc.js", ".lintstagedrc.mjs",
            "lint-staged.config.js", "lint-staged.config.mjs",
        ],
        Stage::Hook, hooks::named_commands,
    ),
    (AGENT_HOOK_FILES, Stage::Hook, pipelines::other),
    (&["package.json"], Stage::Hook, hooks::in_manifest),
    (&["package.json", "composer.json"], Stage::Script, hooks::scripts),
    (&["Makefile", "makefile", "GNUmakefile", "justfile", "Justfile"], Stage::Script, hooks::recipes),
    (&["tox.ini"], Stage::Script, hooks::tox),
    (&["tox.toml"], Stage::Script, hooks::tox_table),
    (&["pyproject.toml"], Stage::Script, hooks::tox_in_pyproject),
];

fn readers_of(path: &str) -> Vec<(Stage, ReadRuns)> {
    let mut readers: Vec<(Stage, ReadRuns)> = match ci_service(path) {
        Some(CiService::GitHub) => vec![(Stage::Pipeline, pipelines::github)],
        Some(CiService::GitLab) => vec![(Stage::Pipeline, pipelines::gitlab)],
        Some(CiService::Other) => vec![(Stage::Pipeline, pipelines::other)],
        None => Vec::new(),
    };
    for (endings, stage, read) in FILES {
        if endings
            .iter()
            .any(|ending| patterns::folder_of(path, ending).is_some())
        {
            readers.push((*stage, *read));
        }
    }
    readers
}

pub(in crate::scan::settings) fn compare_files(
    files: &ConfigFiles<'_>,
    comparison: &mut Comparison<'_>,
) -> Result<()> {
    // The old and the new side of each stage.
    let mut stages: [(Runs, Runs); 3] = Default::default();
    for file in files.changed() {
        for (stage, read) in readers_of(&file.path) {
            let (old, new) = (
                files.read(Side::Old, &file.path)?,
                files.read(Side::New, &file.path)?,
            );
            let goes_with_its_package = stage == Stage::Script
                && !file.has_new
                && files.folder_is_gone(patterns::parent(&file.path))?;
            if old == new || old.is_broken() || new.is_broken() || goes_with_its_package {
                continue;
            }
            let (old_runs, new_runs) = &mut stages[stage as usize];
            for (side, content, runs) in [(Side::Old, old, old_runs), (Side::New, new, new_runs)] {
                if let Content::Read(document) = content {
                    runs.path.clone_from(&file.path);
                    read(&document, runs);
                }
                if let Some(error) = runs.error.take() {
                    files.mark_broken(side, &file.path, &error);
                }
            }
        }
    }
    compare(&stages, comparison);
    for dropped in &mut comparison.found {
        if is_retired_service(files, &dropped.path)? && !dropped.message.contains("crucible-gate") {
            dropped.blocks = false;
        }
    }
    Ok(())
}

/// Whether this is the deleted file of another CI service, in a project that has GitHub workflows.
fn is_retired_service(files: &ConfigFiles<'_>, path: &str) -> Result<bool> {
    Ok(ci_service(path) == Some(CiService::Other)
        && files.only_on(Side::Old, path)
        && files.has_folder(Side::New, ".github/workflows")?)
}
