//! The commands that one side of a change runs, each with what its step says about it.

use std::collections::BTreeMap;

use super::script;
use crate::project::checks::{self, CheckKind};
use crate::scan::settings::flags;
use crate::scan::settings::setting::ToolSettings;
use crate::syntax::data::Node;
use crate::syntax::shell::Failure;

/// One program run by one step.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) kind: CheckKind,
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) step: Step,
}

/// What a step says about all of its commands.
#[derive(Clone, Default)]
pub(super) struct Step {
    pub(super) path: String,
    pub(super) line: usize,
    pub(super) job: String,
    pub(super) name: String,
    pub(super) folder: String,
    /// What stops its failure from counting.
    pub(super) softened: Option<Softening>,
    /// Patterns of files that it is not run on, each with its line.
    pub(super) excluded: Vec<(String, usize)>,
    /// Whether its shell is known to run without `pipefail`.
    pub(super) pipes_hide_failure: bool,
}

#[derive(Clone)]
pub(super) struct Softening {
    pub(super) by: String,
    pub(super) line: usize,
}

impl Step {
    pub(super) fn soften(&mut self, by: &str, line: usize) {
        self.softened.get_or_insert_with(|| Softening {
            by: by.to_owned(),
            line,
        });
    }
}

/// Everything that one side runs in CI, in its hooks, or in its scripts.
#[derive(Default)]
pub(super) struct Runs {
    pub(super) runs: Vec<Run>,
    /// The file being read.
    pub(super) path: String,
    /// Settings of a file as a whole, such as the events that start it.
    pub(super) file_settings: BTreeMap<String, ToolSettings>,
    /// Why a script of the file being read could not be read.
    pub(super) error: Option<anyhow::Error>,
}

/// Whether `|| true` and `|| echo` are this rule's to report. In a shell script or a CI step they are `discarded-error`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OrTrue {
    Softens,
    ReportedElsewhere,
}

impl Runs {
    pub(super) fn file_has_checks(&self) -> bool {
        self.runs
            .iter()
            .rev()
            .take_while(|run| run.step.path == self.path)
            .any(|run| run.kind.is_check())
    }

    pub(super) fn step(&self, job: &str, line: usize) -> Step {
        Step {
            path: self.path.clone(),
            line,
            job: job.to_owned(),
            ..Step::default()
        }
    }

    /// Adds the commands of a script, given as one text or as a list of lines.
    pub(super) fn add_script(&mut self, script: &Node, step: &Step, or_true: OrTrue) {
        let commands = match script::commands(script) {
            Ok(commands) => commands,
            Err(error) => {
                self.error = Some(error.context(format!("the script at line {}", script.line)));
                return;
            }
        };
        let first = self.runs.len();
        for command in commands {
            let mut step = Step {
                line: command.line,
                ..step.clone()
            };
            if let Some(by) = hidden_by(command.failure, &step, or_true) {
                step.soften(by, command.line);
            }
            for (kind, program, arguments) in checks::classify(&command.words, command.is_wrapped) {
                self.add(kind, program, arguments, step.clone());
            }
        }
        // Where no command is a known check, the step's own name says what the last unknown one does.
        let added = &mut self.runs[first..];
        if let Some(kind) = CheckKind::named(&step.name)
            && kind.is_check()
            && !added.iter().any(|run| run.kind.is_check())
            && let Some(last) = added.iter_mut().rfind(|run| run.kind == CheckKind::Unknown)
        {
            last.kind = kind;
        }
    }

    pub(super) fn add(
        &mut self,
        kind: CheckKind,
        program: String,
        arguments: Vec<String>,
        mut step: Step,
    ) {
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

fn hidden_by(failure: Failure, step: &Step, or_true: OrTrue) -> Option<&'static str> {
    match failure {
        Failure::Ignored("|| true" | "|| echo") if or_true == OrTrue::ReportedElsewhere => None,
        // These shells stop at the first failure, so the `true` is never reached.
        Failure::Ignored("; true") if or_true == OrTrue::ReportedElsewhere => None,
        Failure::Ignored(by) | Failure::Unreached(by) => Some(by),
        Failure::Piped if step.pipes_hide_failure => Some("a pipe and no pipefail"),
        Failure::Piped | Failure::Counts => None,
    }
}
