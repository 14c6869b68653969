//! The steps of CI pipelines: GitHub Actions, GitLab CI, and others by their common keys.

use std::collections::HashMap;

use super::run::{OrTrue, Runs, Step};
use crate::project::checks::CheckKind;
use crate::scan::settings::patterns;
use crate::scan::settings::rows::exempt_path;
use crate::scan::settings::setting::Setting;
use crate::syntax::data::Node;
use crate::syntax::limit::capped;
use crate::syntax::words::is_listed;
use crate::text::file_name;

/// GitLab's own limit on `extends`.
const MAX_TEMPLATES: usize = 11;

/// Whether a condition is false on every run: `false`, `${{ false }}`, `false && x`.
fn never(condition: &Node) -> bool {
    let text = bare(condition);
    let is_false = |term: &str| {
        is_listed(
            &["false", "0", "!true", "1==0", "0==1", "1==2", "never()"],
            &term.replace([' ', '\'', '"'], ""),
        ) || term.trim() == "(false)"
    };
    text.split("||")
        .all(|choice| choice.split("&&").any(is_false))
}

fn bare(expression: &Node) -> &str {
    expression
        .text()
        .unwrap_or_default()
        .trim()
        .trim_start_matches("${{")
        .trim_end_matches("}}")
        .trim()
}

fn soften_by_keys(node: &Node, step: &mut Step) {
    for (key, value) in node.entries() {
        let softens = match key.as_str() {
            "continue-on-error" | "continueOnError" | "soft_fail" => {
                bare(value).eq_ignore_ascii_case("true")
            }
            "if" | "condition" | "enabled" | "when" => {
                never(value) || value.text() == Some("never")
            }
            _ => false,
        };
        if softens {
            step.soften(
                &format!("{key}: {}", value.text().unwrap_or_default()),
                value.line,
            );
        }
    }
}

pub(super) fn github(workflow: &Node, runs: &mut Runs) {
    let events: Vec<&str> = workflow.get("on").map_or(Vec::new(), |on| {
        on.texts("")
            .into_iter()
            .chain(on.entries().iter().map(|(name, _)| name.as_str()))
            .collect()
    });
    let composite = workflow.get("runs").map(|action| ("", action));
    let jobs = workflow
        .entries_of("jobs")
        .iter()
        .map(|(name, job)| (name.as_str(), job));
    for (name, job) in jobs.chain(composite) {
        let mut shared = runs.step(name, job.line);
        soften_by_keys(job, &mut shared);
        if let Some(on) = workflow.get("on")
            && events.iter().all(|event| *event == "workflow_dispatch")
        {
            shared.soften("on: workflow_dispatch", on.line);
        }
        shared.folder = job.texts("defaults.run.working-directory").concat();
        // Only a step that names its shell gets `pipefail`.
        shared.pipes_hide_failure = [workflow, job]
            .iter()
            .all(|node| node.select("defaults.run.shell").is_empty());
        action(job, &shared, runs);
        let steps = job.items_of("steps");
        let consulted: String = steps
            .iter()
            .filter_map(|step| step.text_of("if"))
            .filter(|test| test.contains(".outcome"))
            .collect();
        for node in steps {
            github_step(node, &shared, &consulted, runs);
        }
    }
    if runs.file_has_checks() {
        triggers(workflow, &events, runs);
    }
}

fn github_step(node: &Node, job: &Step, consulted: &str, runs: &mut Runs) {
    let mut step = Step {
        line: node.line,
        name: node.text_of("name").unwrap_or_default().to_owned(),
        ..job.clone()
    };
    // A later step that reads the outcome retries or fails in its place.
    if !node
        .text_of("id")
        .is_some_and(|id| consulted.contains(&format!("steps.{id}.outcome")))
    {
        soften_by_keys(node, &mut step);
    }
    if let Some(folder) = node.text_of("working-directory") {
        folder.clone_into(&mut step.folder);
    }
    step.pipes_hide_failure &= node.get("shell").is_none() && node.get("uses").is_none();
    let uses = node.text_of("uses").unwrap_or_default();
    let takes_other_code = uses.contains("github-script") || uses.starts_with("actions-rs/");
    let scripts = node.select_all(&["run", "with.run", "with.command", "with.script"]);
    if !takes_other_code && let Some(script) = scripts.first() {
        runs.add_script(script, &step, OrTrue::ReportedElsewhere);
    }
    action(node, &step, runs);
}

/// An action or a reusable workflow.
fn action(node: &Node, step: &Step, runs: &mut Runs) {
    let Some(uses) = node.get("uses") else { return };
    let source = uses
        .text()
        .unwrap_or_default()
        .split('@')
        .next()
        .unwrap_or_default();
    let step = Step {
        line: uses.line,
        name: String::new(),
        ..step.clone()
    };
    let arguments = node.texts("with.args").join(" ");
    if source == "actions-rs/cargo" {
        let command = format!("cargo {} {arguments}", node.texts("with.command").concat());
        return runs.add_script(
            &Node::scalar(uses.line, command),
            &step,
            OrTrue::ReportedElsewhere,
        );
    }
    let is_ours = source.starts_with("./") || source.contains("/.github/workflows/");
    let name = if source == "pre-commit/action" {
        "pre-commit"
    } else {
        file_name(source)
    };
    let kind = if source.contains("crucible-gate") {
        Some(CheckKind::Gate)
    } else {
        CheckKind::of_id(name).filter(|kind| is_ours || *kind != CheckKind::Test && kind.is_check())
    };
    if let Some(kind) = kind.or(is_ours.then_some(CheckKind::Unknown)) {
        let only = node
            .texts("with.only")
            .into_iter()
            .map(|gates| format!("--only={gates}"));
        runs.add(
            kind,
            name.trim_end_matches("-action").to_owned(),
            arguments
                .split_whitespace()
                .map(str::to_owned)
                .chain(only)
                .collect(),
            step,
        );
    }
}

fn triggers(workflow: &Node, events: &[&str], runs: &mut Runs) {
    let Some(on) = workflow.get("on") else { return };
    let every_branch = events.contains(&"push")
        && on.select("push.branches").is_empty()
        && on.select("push.tags").is_empty();
    let on_proposals = every_branch
        || events.iter().any(|event| {
            is_listed(
                &[
                    "pull_request",
                    "pull_request_target",
                    "merge_group",
                    "workflow_call",
                ],
                event,
            )
        });
    let settings = runs.file_settings.entry(runs.path.clone()).or_default();
    settings.path.clone_from(&runs.path);
    settings.put(
        Setting::new("trigger", "", f64::from(on_proposals), on.line)
            .shown(format!("on: {}", events.join(", "))),
    );
    for ignored in on
        .select("*.paths-ignore")
        .into_iter()
        .flat_map(Node::flattened)
    {
        let pattern = ignored.text().unwrap_or_default();
        let hides_code = is_listed(
            &["src", "lib", "app", "test", "tests"],
            patterns::normalize(pattern)
                .split('/')
                .next()
                .unwrap_or_default(),
        ) || pattern == "**";
        if hides_code && let Some(setting) = exempt_path("paths-ignore", pattern, ignored.line) {
            settings.put(setting);
        }
    }
}

pub(super) fn gitlab(pipeline: &Node, runs: &mut Runs) {
    let jobs: HashMap<&str, &Node> = pipeline
        .entries()
        .iter()
        .map(|(name, job)| (name.as_str(), job))
        .collect();
    for (name, job) in pipeline.entries().iter().filter(|(name, _)| {
        !name.starts_with('.')
            && !is_listed(
                &["default", "variables", "workflow", "include", "stages"],
                name,
            )
    }) {
        let layers = with_templates(job, &jobs);
        let get = |key| layers.iter().find_map(|layer| layer.get(key));
        let mut step = Step {
            name: name.clone(),
            ..runs.step(name, job.line)
        };
        if let Some(allowed) = get("allow_failure").filter(|node| node.flag() == Some(true)) {
            step.soften("allow_failure: true", allowed.line);
        }
        if let Some(when) =
            get("when").filter(|when| matches!(when.text(), Some("manual" | "never")))
        {
            step.soften(
                &format!("when: {}", when.text().unwrap_or_default()),
                when.line,
            );
        }
        if let Some(rules) = get("rules").filter(|rules| never_enforce(rules)) {
            step.soften("rules", rules.line);
        }
        for script in ["before_script", "script"].into_iter().filter_map(get) {
            runs.add_script(script, &step, OrTrue::ReportedElsewhere);
            for reference in script
                .items()
                .iter()
                .chain([script])
                .filter_map(|item| referenced(item, &jobs))
            {
                runs.add_script(reference, &step, OrTrue::ReportedElsewhere);
            }
        }
        if job.get("extends").is_some() && get("script").is_none() {
            runs.add(
                CheckKind::Unknown,
                job.texts("extends").concat(),
                Vec::new(),
                step,
            );
        }
    }
    for included in pipeline
        .select("include")
        .into_iter()
        .flat_map(Node::flattened)
    {
        let source = included
            .text()
            .or_else(|| included.entries().first()?.1.text())
            .unwrap_or_default();
        runs.add(
            CheckKind::Unknown,
            source.to_owned(),
            Vec::new(),
            runs.step("include", included.line),
        );
    }
}

/// The job, then what it extends, nearest first.
fn with_templates<'a>(job: &'a Node, jobs: &HashMap<&str, &'a Node>) -> Vec<&'a Node> {
    let mut layers = vec![job];
    for at in 0..MAX_TEMPLATES {
        let Some(layer) = layers.get(at) else { break };
        let names = capped(
            layer.texts("extends").into_iter().rev(),
            MAX_TEMPLATES,
            "templates of a job",
        );
        layers.extend(names.filter_map(|name| jobs.get(name).copied()));
    }
    layers
}

/// The target of `!reference [job, key]`.
fn referenced<'a>(item: &Node, jobs: &HashMap<&str, &'a Node>) -> Option<&'a Node> {
    let [job, key] = item.items() else {
        return None;
    };
    jobs.get(job.text()?)?.get(key.text()?)
}

/// Whether no rule that can be reached runs the job and lets it fail the pipeline.
fn never_enforce(rules: &Node) -> bool {
    for rule in rules.items() {
        let lenient = matches!(rule.text_of("when"), Some("never" | "manual"))
            || rule.flag_of("allow_failure") == Some(true);
        if !lenient && !rule.get("if").is_some_and(never) {
            return false;
        }
        if ["if", "changes", "exists"]
            .iter()
            .all(|key| rule.get(key).is_none())
        {
            break;
        }
    }
    !rules.items().is_empty()
}

/// CircleCI, Azure Pipelines, Travis, Bitbucket, Buildkite, Drone, and the hook files of coding agents.
pub(super) fn other(pipeline: &Node, runs: &mut Runs) {
    walk(pipeline, &runs.step("", pipeline.line), runs);
}

fn walk(node: &Node, outer: &Step, runs: &mut Runs) {
    for item in node.items() {
        walk(item, outer, runs);
    }
    let mut step = outer.clone();
    soften_by_keys(node, &mut step);
    for (key, value) in node.entries() {
        if is_listed(
            &[
                "run",
                "script",
                "command",
                "commands",
                "bash",
                "pwsh",
                "powershell",
            ],
            key,
        ) && value.entries().is_empty()
        {
            runs.add_script(value, &step, OrTrue::ReportedElsewhere);
        } else {
            walk(value, &step, runs);
        }
    }
}
