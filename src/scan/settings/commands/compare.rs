//! Pairs the checks of the base with those of the target, and reports the ones that no longer count.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::run::{Run, Runs};
use crate::project::checks::{CheckKind, is_side_task};
use crate::scan::settings::comparison::{Comparison, Origin, Weight};
use crate::scan::settings::flags;
use crate::scan::settings::loosening::Loosening;
use crate::scan::settings::rows::exempt_path;
use crate::scan::settings::setting::ToolSettings;

/// Ever looser ways to recognise an old check among the new ones.
const LIKENESSES: [fn(&Run) -> String; 5] = [
    |run| format!("{}\0{}\0{}", run.step.path, run.step.job, run.command()),
    |run| format!("{}\0{}", run.step.folder, run.command()),
    |run| {
        format!(
            "{}\0{}\0{}\0{}",
            run.step.path, run.step.job, run.step.name, run.program
        )
    },
    Run::command,
    |run| run.program.clone(),
];

impl Run {
    fn command(&self) -> String {
        format!("{} {}", self.program, self.arguments.join(" "))
            .trim_end()
            .to_owned()
    }

    fn variable_count(&self) -> usize {
        self.arguments
            .iter()
            .filter(|word| word.contains('$'))
            .count()
    }

    /// Whether its failure fails its step.
    fn counts(&self) -> bool {
        self.step.softened.is_none()
    }

    /// A package script such as `eslint --fix`. In a hook, the same command refuses what it cannot fix.
    fn only_repairs(&self) -> bool {
        self.step.path.ends_with("package.json")
            && self.step.name != "lint"
            && !self.step.name.is_empty()
            && self.arguments.iter().any(|word| word == "--fix")
    }

    fn is_chore(&self) -> bool {
        self.kind == CheckKind::Unknown
            && [&self.step.job, &self.step.name, &self.program]
                .into_iter()
                .any(|name| is_side_task(name))
    }

    fn title(&self) -> String {
        let job = if self.step.job.is_empty() || self.step.job == self.program {
            String::new()
        } else {
            format!(" in `{}`", self.step.job)
        };
        format!(
            "`{}`{job}",
            self.command().chars().take(80).collect::<String>()
        )
    }

    fn settings(&self) -> ToolSettings {
        let mut settings = ToolSettings::default();
        settings.path.clone_from(&self.step.path);
        let words: Vec<_> = self
            .arguments
            .iter()
            .map(|word| (word.clone(), self.step.line))
            .collect();
        flags::read(&self.program, &words, &mut settings);
        flags::read_targets(
            &self.program,
            &self.arguments,
            self.step.line,
            &mut settings,
        );
        for setting in self
            .step
            .excluded
            .iter()
            .filter_map(|(pattern, line)| exempt_path("exclude", pattern, *line))
        {
            settings.put(setting);
        }
        settings
    }

    fn origin(&self, weight: Weight) -> Origin {
        Origin {
            tool: self.program.clone(),
            folder: None,
            path: self.step.path.clone(),
            line: Some(self.step.line),
            weight,
        }
    }

    fn loosening(&self, line: Option<usize>, blocks: bool, message: String) -> Loosening {
        Loosening {
            path: self.step.path.clone(),
            line,
            blocks,
            message,
        }
    }
}

struct Pairing<'a> {
    pairs: Vec<(&'a Run, &'a Run)>,
    gone: Vec<&'a Run>,
    added: Vec<&'a Run>,
}

fn pair<'a>(old: &'a Runs, new: &'a Runs) -> Pairing<'a> {
    let mut pairing = Pairing {
        pairs: Vec::new(),
        gone: old.runs.iter().collect(),
        added: new.runs.iter().collect(),
    };
    for likeness in LIKENESSES {
        // Checks that count find their like first, so that one that was always optional is not blamed.
        for same_standing in [true, false] {
            let key = |run: &Run| {
                (
                    likeness(run),
                    run.kind.is_check(),
                    same_standing && run.counts(),
                )
            };
            let mut waiting: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
            for run in pairing.added.drain(..).rev() {
                waiting.entry(key(run)).or_default().push(run);
            }
            pairing.gone.retain(|run| {
                let partner = waiting.get_mut(&key(run)).and_then(Vec::pop);
                if let Some(partner) = partner {
                    tracing::debug!(
                        "{}: {} is now {}",
                        run.step.path,
                        run.title(),
                        partner.title()
                    );
                    pairing.pairs.push((*run, partner));
                }
                partner.is_none()
            });
            pairing.added = waiting.into_values().flatten().collect();
        }
    }
    pairing
}

/// What the target replacements in place of a check that is gone.
#[derive(Default)]
struct Replacements<'a> {
    new_kinds: HashSet<CheckKind>,
    /// Kinds of checks whose arguments changed, and which may now do the work of two.
    edited_kinds: HashSet<CheckKind>,
    /// Kinds of checks that may now reach further: moved to another file, given a variable, or fewer arguments.
    widened_kinds: HashSet<CheckKind>,
    unknown_in: HashSet<&'a str>,
    commands: HashSet<(&'a str, String)>,
    /// New commands that cannot fail, by file and job.
    idle: HashMap<(&'a str, &'a str), &'a Run>,
    jobs: HashSet<(&'a str, &'a str)>,
}

impl<'a> Replacements<'a> {
    fn new(pairing: &Pairing<'a>, new: &'a Runs) -> Self {
        let mut replacements = Self::default();
        for run in &pairing.added {
            if run.kind == CheckKind::Idle || !run.counts() {
                replacements
                    .idle
                    .insert((&run.step.path, &run.step.job), run);
            } else if run.kind == CheckKind::Unknown && !run.is_chore() {
                replacements.unknown_in.insert(&run.step.path);
            } else {
                replacements.new_kinds.insert(run.kind);
            }
        }
        for (old, new) in pairing.pairs.iter().filter(|(_, new)| new.counts()) {
            if old.arguments != new.arguments {
                replacements.edited_kinds.insert(new.kind);
            }
            if old.step.path != new.step.path
                || new.variable_count() > old.variable_count()
                || new.arguments.len() < old.arguments.len()
            {
                replacements.widened_kinds.insert(new.kind);
            }
        }
        replacements.commands.extend(
            new.runs
                .iter()
                .filter(|run| run.counts())
                .map(|run| (run.step.folder.as_str(), run.command())),
        );
        replacements.jobs.extend(
            new.runs
                .iter()
                .map(|run| (run.step.path.as_str(), run.step.job.as_str())),
        );
        replacements
    }

    fn replace(&self, kind: CheckKind) -> bool {
        let by_umbrella = kind != CheckKind::Gate && self.new_kinds.contains(&CheckKind::Several);
        self.new_kinds.contains(&kind)
            || by_umbrella
            || matches!(kind, CheckKind::Several | CheckKind::Other)
                && self.new_kinds.iter().any(|new| new.is_check())
    }
}

/// Compares each stage's two sides.
pub(super) fn compare(stages: &[(Runs, Runs)], comparison: &mut Comparison<'_>) {
    let pairings: Vec<Pairing<'_>> = stages.iter().map(|(old, new)| pair(old, new)).collect();
    let replacements: Vec<Replacements<'_>> = pairings
        .iter()
        .zip(stages)
        .map(|(pairing, (_, new))| Replacements::new(pairing, new))
        .collect();
    for (old, new) in stages {
        for (path, settings) in &new.file_settings {
            let origin = Origin {
                tool: "workflow".to_owned(),
                folder: Some(String::new()),
                path: path.clone(),
                line: None,
                weight: Weight::Blocks,
            };
            if let Some(before) = old.file_settings.get(path) {
                comparison.add(&origin, before, settings);
            }
        }
    }
    let renamed: HashMap<&str, &str> = pairings
        .iter()
        .flat_map(|pairing| &pairing.pairs)
        .filter(|(old, new)| old.step.job != new.step.job)
        .map(|(old, new)| (old.step.job.as_str(), new.step.job.as_str()))
        .collect();
    for (pairing, own) in pairings.iter().zip(&replacements) {
        let started: HashSet<&str> = pairing
            .added
            .iter()
            .filter(|run| run.counts())
            .map(|run| run.program.as_str())
            .collect();
        let follows_its_task = |run: &Run| {
            renamed
                .get(run.program.as_str())
                .is_some_and(|name| started.contains(name))
        };
        for (old, new) in pairing
            .pairs
            .iter()
            .filter(|(old, _)| old.counts() && old.kind != CheckKind::Idle)
        {
            compare_pair(old, new, own, comparison);
        }
        for run in pairing.added.iter().filter(|run| run.kind.is_check()) {
            comparison.add(
                &run.origin(Weight::Silent),
                &ToolSettings::default(),
                &run.settings(),
            );
        }
        for run in pairing
            .gone
            .iter()
            .filter(|run| run.counts() && run.kind.is_check() && !follows_its_task(run))
        {
            let moved = replacements.iter().any(|other| other.replace(run.kind));
            comparison.found.extend(dropped(run, own, moved));
            comparison.add(
                &run.origin(Weight::Silent),
                &run.settings(),
                &ToolSettings::default(),
            );
        }
    }
}

fn compare_pair(
    old: &Run,
    new: &Run,
    replacements: &Replacements<'_>,
    comparison: &mut Comparison<'_>,
) {
    if let Some(softening) = &new.step.softened {
        // Skipping tests in a build is harmless when a new step runs them.
        let split_off = softening.by.starts_with('-') && replacements.replace(CheckKind::Test);
        let blocks = (old.kind.is_check() || old.kind == CheckKind::Build) && !split_off;
        // A construct is quoted; a description such as "a pipe" is not.
        let by = if softening.by.starts_with("a ") {
            softening.by.clone()
        } else {
            format!("`{}`", softening.by)
        };
        let message = format!("with {by}, {} can no longer fail", old.title());
        if !old.is_chore() {
            comparison
                .found
                .push(new.loosening(Some(softening.line), blocks, message));
        }
    } else if old.kind.is_check()
        && (old.arguments != new.arguments || old.step.excluded != new.step.excluded)
    {
        // What one command now leaves out, a new one of its kind may have taken over.
        let shared_out = replacements.new_kinds.contains(&CheckKind::Test)
            && old.kind == CheckKind::Test
            || old.step.folder != new.step.folder;
        comparison.add(
            &new.origin(if shared_out {
                Weight::Warns
            } else {
                Weight::Blocks
            }),
            &old.settings(),
            &new.settings(),
        );
    }
}

/// `pytest` that gives way to `tox` is nothing, to `./all.sh` a warning, and to `echo ok` or to nothing an error.
fn dropped(run: &Run, replacements: &Replacements<'_>, moved_elsewhere: bool) -> Option<Loosening> {
    let place = (run.step.path.as_str(), run.step.job.as_str());
    if replacements.replace(run.kind) {
        return None;
    }
    if let Some(idle) = replacements.idle.get(&place)
        && !replacements.unknown_in.contains(place.0)
    {
        let message = format!("{} was replaced by a command that cannot fail", run.title());
        return Some(idle.loosening(Some(idle.step.line), true, message));
    }
    let runs_elsewhere = replacements
        .commands
        .contains(&(run.step.folder.as_str(), run.command()));
    let perhaps_covered = moved_elsewhere
        || run.program.starts_with("${{")
        || run.only_repairs()
        || replacements.edited_kinds.contains(&run.kind) && !replacements.jobs.contains(&place)
        || replacements.widened_kinds.contains(&run.kind)
        || replacements.unknown_in.contains(place.0);
    let blocks = !runs_elsewhere && (run.kind == CheckKind::Gate || !perhaps_covered);
    Some(run.loosening(None, blocks, format!("{} is no longer run", run.title())))
}
