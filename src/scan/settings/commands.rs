//! The checks that CI jobs, hooks and package scripts run, and whether a change drops or softens one.

mod compare;
pub(super) mod flags;
mod hooks;
mod pipelines;
mod shell;

use std::collections::BTreeMap;

use super::setting::Sheet;
use crate::project::checks::{self, CheckKind};
use crate::syntax::data::Node;
pub(super) use compare::compare;

/// Where checks run. A check may move freely between files of one venue.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Venue {
    Pipeline,
    Hook,
    Script,
}

impl Venue {
    pub(super) const COUNT: usize = Self::Script as usize + 1;
}

pub(super) type Reader = fn(&Node, &mut Runs);

pub(super) const OTHER_SERVICES: &str = ".circleci/config.yml azure-pipelines*.yml .travis.yml bitbucket-pipelines.yml .buildkite/*.yml .drone.yml";

/// Path endings, in which one `*` matches anything.
pub(super) const FILES: &[(&str, Venue, Reader)] = &[
    (
        ".github/workflows/*.yml .github/workflows/*.yaml .forgejo/workflows/*.yml .gitea/workflows/*.yml action.yml action.yaml",
        Venue::Pipeline,
        pipelines::github,
    ),
    (
        "*.gitlab-ci.yml *.gitlab-ci.yaml .gitlab/*.yml",
        Venue::Pipeline,
        pipelines::gitlab,
    ),
    (OTHER_SERVICES, Venue::Pipeline, pipelines::other),
    (
        ".pre-commit-config.yaml .pre-commit-config.yml prek.toml",
        Venue::Hook,
        hooks::pre_commit,
    ),
    (
        "lefthook.yml lefthook.yaml lefthook.toml lefthook.json .lefthook.yml .lefthook.yaml .lefthook.toml",
        Venue::Hook,
        hooks::lefthook,
    ),
    (
        ".husky/pre-commit .husky/pre-push .husky/commit-msg .githooks/pre-commit .githooks/pre-push",
        Venue::Hook,
        hooks::script,
    ),
    (
        ".lintstagedrc .lintstagedrc.json .lintstagedrc.yml .lintstagedrc.js .lintstagedrc.mjs lint-staged.config.js lint-staged.config.mjs",
        Venue::Hook,
        hooks::named_commands,
    ),
    (
        ".claude/settings.json .codex/hooks.json .cursor/hooks.json .gemini/settings.json",
        Venue::Hook,
        pipelines::other,
    ),
    ("package.json", Venue::Hook, hooks::in_manifest),
    ("package.json composer.json", Venue::Script, hooks::scripts),
    (
        "Makefile makefile GNUmakefile justfile Justfile",
        Venue::Script,
        hooks::recipes,
    ),
    ("tox.ini", Venue::Script, hooks::tox),
    ("tox.toml", Venue::Script, hooks::tox_table),
    ("pyproject.toml", Venue::Script, |project, runs| {
        project
            .select("tool.tox")
            .into_iter()
            .for_each(|table| hooks::tox_table(table, runs))
    }),
];

/// One program run by one step.
#[derive(Clone)]
pub(super) struct Run {
    kind: CheckKind,
    program: String,
    arguments: Vec<String>,
    step: Step,
}

/// What a step says about all of its commands.
#[derive(Clone, Default)]
struct Step {
    path: String,
    line: usize,
    job: String,
    name: String,
    folder: String,
    /// What stops its failure from counting.
    softened: Option<Softening>,
    /// Patterns of files that it is not run on.
    excluded: Vec<(String, usize)>,
}

#[derive(Clone)]
struct Softening {
    by: String,
    line: usize,
}

impl Step {
    fn soften(&mut self, by: &str, line: usize) {
        self.softened.get_or_insert_with(|| Softening {
            by: by.to_owned(),
            line,
        });
    }
}

/// Everything that one side runs in one venue.
#[derive(Default)]
pub(super) struct Runs {
    runs: Vec<Run>,
    /// The file being read.
    path: String,
    /// Settings of a file as a whole, such as the events that start it.
    sheets: BTreeMap<String, Sheet>,
}

/// Whether `|| true` on a command is this rule's to report. In a shell script it is `discarded-error`.
#[derive(Clone, Copy, PartialEq)]
enum OrTrue {
    Softens,
    ReportedElsewhere,
}

impl Runs {
    pub(super) fn start_file(&mut self, path: &str) {
        path.clone_into(&mut self.path);
    }

    fn file_has_checks(&self) -> bool {
        self.runs
            .iter()
            .rev()
            .take_while(|run| run.step.path == self.path)
            .any(|run| run.kind.is_check())
    }

    fn step(&self, job: &str, line: usize) -> Step {
        Step {
            path: self.path.clone(),
            line,
            job: job.to_owned(),
            ..Step::default()
        }
    }

    /// Adds the commands of a script, given as one text or as a list of lines.
    fn add_script(&mut self, script: &Node, step: &Step, or_true: OrTrue) {
        let lines = script
            .flattened()
            .into_iter()
            .filter_map(|node| Some((node.line, node.text()?)));
        let first = self.runs.len();
        for command in shell::commands(lines) {
            let mut step = Step {
                line: command.line,
                ..step.clone()
            };
            match command.fate {
                shell::Fate::Unreached => step.soften("exit 0", command.line),
                shell::Fate::Ignored(by) if or_true == OrTrue::Softens => {
                    step.soften(by, command.line)
                }
                _ => {}
            }
            for (kind, program, arguments) in checks::classify(&command.words) {
                self.add(kind, program, arguments, step.clone());
            }
        }
        // Where no command is a known check, the step's own name says what the last unknown one does.
        let added = self.runs.split_at_mut(first).1;
        if let Some(kind) = CheckKind::named(&step.name)
            .filter(|kind| kind.is_check() && !added.iter().any(|run| run.kind.is_check()))
            && let Some(last) = added
                .iter_mut()
                .rfind(|run| run.kind == CheckKind::Unknown && !run.program.starts_with('<'))
        {
            last.kind = kind;
        }
    }

    fn add(&mut self, kind: CheckKind, program: String, arguments: Vec<String>, mut step: Step) {
        if let Some(flag) = flags::disabling(&program, &arguments) {
            step.soften(&flag, step.line);
        }
        self.runs.push(Run {
            kind,
            program,
            arguments,
            step,
        });
    }
}
