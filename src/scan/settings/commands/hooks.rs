//! The checks of hook managers, package scripts, Makefiles and tox.

use super::run::{OrTrue, Runs, Step};
use crate::project::checks::{self, CheckKind};
use crate::scan::settings::patterns;
use crate::scan::settings::rows::Entries::{self, Globs, Regexes};
use crate::syntax::data::{Node, Value};
use crate::syntax::limit::capped;
use crate::syntax::words::{is_listed, leading_word};

fn excluded(node: &Node, entries: Entries) -> Vec<(String, usize)> {
    node.get("exclude")
        .map(|list| entries.of(list))
        .unwrap_or_default()
}

pub(super) fn pre_commit(config: &Node, runs: &mut Runs) {
    let everywhere = excluded(config, Regexes);
    for hook in config
        .select("repos.hooks")
        .into_iter()
        .flat_map(Node::items)
    {
        let id = hook.text_of("id").unwrap_or_default();
        let mut step = runs.step(id, hook.line);
        step.excluded = excluded(hook, Regexes)
            .into_iter()
            .chain(capped(everywhere.iter(), 256, "exclusions for all hooks").cloned())
            .collect();
        if let Some(stages) = hook
            .get("stages")
            .or(config.get("default_stages"))
            .filter(|stages| stages.texts("") == ["manual"])
        {
            step.soften("stages: [manual]", stages.line);
        }
        if let Some(files) = hook
            .get("files")
            .or(config.get("files"))
            .filter(|files| files.text() == Some("^$"))
        {
            step.soften("files: ^$", files.line);
        }
        let arguments: Vec<String> = hook.texts("args").into_iter().map(str::to_owned).collect();
        match hook.get("entry") {
            Some(entry) => local_hook(entry, &arguments, step, runs),
            // Every hook can refuse a commit, so even an unknown one is a check.
            None => {
                let kind = CheckKind::of_id(id)
                    .filter(|kind| *kind < CheckKind::Several)
                    .unwrap_or(CheckKind::Other);
                let program = if kind == CheckKind::Gate {
                    "crucible-gate"
                } else {
                    id.trim_end_matches("-check")
                };
                runs.add(kind, program.to_owned(), arguments, step);
            }
        }
    }
}

fn local_hook(entry: &Node, arguments: &[String], step: Step, runs: &mut Runs) {
    let text = entry.text().unwrap_or_default();
    let script = format!("{text} {}", arguments.join(" "));
    hook_commands(&Node::scalar(entry.line, script), &step, runs);
}

/// A hook exists to refuse, so a command that is not known still counts as a check.
fn hook_commands(script: &Node, step: &Step, runs: &mut Runs) {
    let first = runs.runs.len();
    runs.add_script(script, step, OrTrue::Softens);
    for run in runs
        .runs
        .iter_mut()
        .skip(first)
        .filter(|run| run.kind == CheckKind::Unknown)
    {
        run.kind = CheckKind::Other;
    }
}

pub(super) fn lefthook(config: &Node, runs: &mut Runs) {
    for (name, hook) in config
        .entries()
        .iter()
        .filter(|(name, _)| name.starts_with("pre-") || name == "commit-msg")
    {
        let left_out = hook.texts("exclude_tags");
        lefthook_job(hook, &runs.step(name, hook.line), &left_out, runs);
    }
}

fn lefthook_job(job: &Node, outer: &Step, left_out: &[&str], runs: &mut Runs) {
    let mut step = outer.clone();
    for (key, value) in [("skip", true), ("only", false)] {
        if let Some(node) = job.get(key).filter(|node| node.flag() == Some(value)) {
            step.soften(&format!("{key}: {value}"), node.line);
        }
    }
    if job
        .texts("tags")
        .into_iter()
        .flat_map(str::split_whitespace)
        .chain([step.name.as_str()])
        .any(|tag| left_out.contains(&tag))
    {
        step.soften("exclude_tags", job.line);
    }
    step.excluded.extend(excluded(
        job,
        if job.text_of("exclude").is_some() {
            Regexes
        } else {
            Globs
        },
    ));
    if let Some(command) = job.get("run").or(job.get("script")) {
        hook_commands(command, &step, runs);
    }
    for (name, script) in job.entries_of("scripts") {
        let mut entries = script.entries().to_vec();
        entries.push(("run".to_owned(), Node::scalar(script.line, name)));
        lefthook_job(
            &Node::new(script.line, Value::Map(entries)),
            &step,
            left_out,
            runs,
        );
    }
    let commands = job
        .entries_of("commands")
        .iter()
        .map(|(name, inner)| (name.as_str(), inner));
    let listed = ["jobs", "group.jobs"]
        .into_iter()
        .flat_map(|path| job.select(path))
        .flat_map(Node::items);
    for (name, inner) in
        commands.chain(listed.map(|inner| (inner.text_of("name").unwrap_or_default(), inner)))
    {
        lefthook_job(
            inner,
            &Step {
                name: name.to_owned(),
                ..step.clone()
            },
            left_out,
            runs,
        );
    }
}

/// A hook that is a shell script.
pub(super) fn script(lines: &Node, runs: &mut Runs) {
    runs.add_script(lines, &runs.step("", 1), OrTrue::ReportedElsewhere);
}

/// A map from a name or a pattern to its commands.
pub(super) fn named_commands(map: &Node, runs: &mut Runs) {
    for (name, commands) in map.entries() {
        runs.add_script(commands, &runs.step(name, commands.line), OrTrue::Softens);
    }
}

pub(super) fn in_manifest(manifest: &Node, runs: &mut Runs) {
    for hooks in ["lint-staged", "simple-git-hooks", "husky.hooks", "gitHooks"]
        .into_iter()
        .flat_map(|path| manifest.select(path))
    {
        named_commands(hooks, runs);
    }
}

/// Only a task that is itself meant as a check counts: `lint` does, `lint:fix` and `dev` do not.
fn task(name: &str, script: &Node, runs: &mut Runs) {
    let named = CheckKind::named(name).or_else(|| CheckKind::named(name.strip_prefix("pre")?));
    let is_hook = is_listed(
        &[
            "precommit",
            "prepush",
            "pre-commit",
            "pre-push",
            "prepublishOnly",
            "all",
        ],
        name,
    );
    if named.is_none() && !is_hook && checks::is_side_task(name) {
        return;
    }
    let folder = patterns::parent(&runs.path);
    let step = Step {
        name: name.to_owned(),
        folder: patterns::normalize(folder),
        pipes_hide_failure: runs.path.ends_with(".json"),
        ..runs.step(name, script.line)
    };
    runs.add_script(script, &step, OrTrue::Softens);
}

pub(super) fn scripts(manifest: &Node, runs: &mut Runs) {
    for (name, script) in manifest.entries_of("scripts") {
        task(name, script, runs);
    }
}

pub(super) fn recipes(makefile: &Node, runs: &mut Runs) {
    for (target, recipe) in makefile
        .entries()
        .iter()
        .filter(|(target, _)| CheckKind::named(target).is_some_and(CheckKind::is_check))
    {
        let lines = recipe.items().iter().map(|line| {
            let command = with_make_variables(line.text().unwrap_or_default(), makefile, 2);
            Node::scalar(line.line, command.replace("$$", "$"))
        });
        let recipe = Node::new(recipe.line, Value::List(lines.collect()));
        task(target, &with_dash_spelled_out(&recipe), runs);
    }
}

/// `$(PYTEST)` becomes the text that the Makefile gives it, to a `depth` of variables, or else the shell's `${PYTEST}`.
fn with_make_variables(line: &str, makefile: &Node, depth: usize) -> String {
    const LONGEST_LINE: usize = 10_000;
    let mut parts = line.split("$(");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let name = leading_word(part);
        match part[name.len()..].strip_prefix(')') {
            Some(rest) if !filled.ends_with('$') => {
                match makefile.text_of(name) {
                    Some(value) if depth > 0 && filled.len() < LONGEST_LINE => {
                        filled += &with_make_variables(value, makefile, depth - 1);
                    }
                    _ => filled.extend(["${", name, "}"]),
                }
                filled += rest;
            }
            _ => filled.extend(["$(", part]),
        }
    }
    filled
}

pub(super) fn tox(config: &Node, runs: &mut Runs) {
    for (name, section) in config
        .entries()
        .iter()
        .filter(|(name, _)| name.starts_with("testenv"))
    {
        if let Some(commands) = section.get("commands") {
            tox_environment(name, section, commands, runs);
        }
    }
}

pub(super) fn tox_in_pyproject(project: &Node, runs: &mut Runs) {
    for table in project.select("tool.tox") {
        tox_table(table, runs);
    }
}

/// In TOML each command is a list of words.
pub(super) fn tox_table(config: &Node, runs: &mut Runs) {
    let base = config
        .get("env_run_base")
        .map(|section| ("testenv".to_owned(), section));
    let named = config.entries_of("env").iter();
    for (name, section) in named
        .map(|(name, section)| (format!("testenv:{name}"), section))
        .chain(base)
    {
        let lines = section.items_of("commands").iter();
        let lines = lines.map(|words| Node::scalar(words.line, words.texts("").join(" ")));
        tox_environment(
            &name,
            section,
            &Node::new(section.line, Value::List(lines.collect())),
            runs,
        );
    }
}

fn tox_environment(name: &str, section: &Node, commands: &Node, runs: &mut Runs) {
    let mut step = runs.step(name, section.line);
    if let Some(node) = section
        .get("ignore_outcome")
        .filter(|node| node.flag() == Some(true))
    {
        step.soften("ignore_outcome = true", node.line);
    }
    runs.add_script(&with_dash_spelled_out(commands), &step, OrTrue::Softens);
}

/// In make and tox a leading `-` ignores the command's failure, and `@` only silences it.
fn with_dash_spelled_out(recipe: &Node) -> Node {
    let (mut is_continued, mut is_ignored) = (false, false);
    let mut lines = Vec::new();
    for node in recipe.flattened() {
        let mut command = node.text().unwrap_or_default();
        if !is_continued {
            is_ignored = command.trim_start_matches('@').starts_with('-');
            command = command.trim_start_matches(['@', '-', '+', ' ']);
        }
        is_continued = command.ends_with('\\');
        let ending = if is_ignored && !is_continued {
            " || true"
        } else {
            ""
        };
        lines.push(Node::scalar(node.line, format!("{command}{ending}")));
    }
    Node::new(recipe.line, Value::List(lines))
}
