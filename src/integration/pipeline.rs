//! The CI job that `init --ci` writes.

use anyhow::{Result, bail};
use clap::ValueEnum;
use serde_json::{Value, json};

use super::document::{Member, Syntax, items};

const WORKFLOW: &str = include_str!("templates/github.yml");
const GITLAB_JOB: &str = include_str!("templates/gitlab.yml");
const REVIEW_WORKFLOW: &str = include_str!("templates/github-review.yml");
pub const REVIEW_PATH: &str = ".github/workflows/crucible-review.yml";
const DEFAULT_BRANCHES: &str = "    branches: [\"main\"]";
const SOURCE_KEY: &str = "  CRUCIBLE_GATE_";
const JOB: &str = "crucible-gate";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Service {
    Github,
    Gitlab,
}

impl Service {
    pub const ALL: [Self; 2] = [Self::Github, Self::Gitlab];

    pub fn path(self) -> &'static str {
        match self {
            Self::Github => ".github/workflows/crucible-gate.yml",
            Self::Gitlab => ".gitlab-ci.yml",
        }
    }

    pub fn add(self, old: Option<&str>) -> Result<String> {
        match (self, old) {
            (Self::Github, None) => Ok(WORKFLOW.to_owned()),
            (Self::Github, Some(text)) if runs_gate(text) => Ok(text.to_owned()),
            (Self::Github, Some(_)) => {
                bail!("it is another workflow with the name that the gate's would have")
            }
            (Self::Gitlab, _) => add_gitlab_job(old.unwrap_or_default()),
        }
    }

    pub fn remove(self, old: &str) -> Result<Option<String>> {
        if self == Self::Github {
            return Ok((unfilled(old) != WORKFLOW).then(|| old.to_owned()));
        }
        if Syntax::Yaml.read(old)?[JOB].is_null() {
            return Ok(Some(old.to_owned()));
        }
        let rest = Syntax::Yaml.remove(old, &[], Member::Key(JOB), 0)?;
        Ok((!rest.is_empty()).then_some(rest))
    }
}

/// Where a job gets the program: a release archive and its checksum, or a git URL and a commit.
pub struct Source {
    pub url: String,
    pub pin: String,
}

/// A new workflow with the project's own values in it.
pub fn filled(workflow: &str, default_branch: &str, source: Option<&Source>) -> String {
    let mut text = workflow.replace(
        DEFAULT_BRANCHES,
        &format!("    branches: [{}]", json!(default_branch)),
    );
    if let Some(Source { url, pin }) = source {
        let names = if url.ends_with(".tar.gz") {
            ["ARCHIVE", "SHA256"]
        } else {
            ["GIT", "REV"]
        };
        for (name, value) in names.into_iter().zip([url, pin]) {
            text = text.replace(
                &format!("{SOURCE_KEY}{name}: \"\""),
                &format!("{SOURCE_KEY}{name}: {}", json!(value)),
            );
        }
    }
    text
}

/// The reverse of `filled`, so that a workflow is still known as the gate's own.
pub fn unfilled(workflow: &str) -> String {
    let is_text = |value: &str| serde_json::from_str::<String>(value).is_ok();
    let line = |line: &str| match line.split_once(": ") {
        Some((key, value)) if key.starts_with(SOURCE_KEY) && is_text(value) => {
            format!("{key}: \"\"\n")
        }
        Some(("    branches", value)) if is_text(value.trim_matches(['[', ']'])) => {
            format!("{DEFAULT_BRANCHES}\n")
        }
        _ => format!("{line}\n"),
    };
    workflow.lines().map(line).collect()
}

pub fn add_review_job(old: Option<&str>) -> Result<String> {
    match old {
        None => Ok(REVIEW_WORKFLOW.to_owned()),
        Some(text) if text.contains("crucible-gate review") => Ok(text.to_owned()),
        Some(_) => bail!("it is another workflow with the name that the gate's would have"),
    }
}

/// One that was edited stays.
pub fn remove_review_job(old: &str) -> Option<String> {
    (unfilled(old) != REVIEW_WORKFLOW).then(|| old.to_owned())
}

/// Whether a line of this CI file that is no comment runs `check`, or uses the gate's action.
pub fn runs_gate(text: &str) -> bool {
    text.lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .any(|line| {
            let uses_action = line.contains("uses:") && line.contains("crucible-gate");
            uses_action
                || line
                    .replace(['"', '\''], "")
                    .contains("crucible-gate check")
        })
}

/// What keeps a file that runs the gate from stopping a change, and its cure.
pub fn weakness(text: &str) -> Option<(&'static str, &'static str)> {
    let is_deep = |line: &str| {
        let words = line.replace([' ', '"', '\''], "");
        !words.starts_with('#')
            && (words.contains("fetch-depth:0") || words.contains("GIT_DEPTH:0"))
    };
    if Syntax::Yaml
        .read(text)
        .is_ok_and(|pipeline| ignores_gate(&pipeline))
    {
        Some((
            "its refusal does not fail the job",
            "let the step run, and fail when the gate does",
        ))
    } else if !text.lines().any(is_deep) {
        Some((
            "in a shallow clone",
            "set `fetch-depth: 0` on the checkout (GitHub), or `GIT_DEPTH: \"0\"` (GitLab)",
        ))
    } else {
        None
    }
}

/// Whether a job or a step that holds the gate's command is off, or may fail.
fn ignores_gate(part: &Value) -> bool {
    match part {
        Value::String(command) => command
            .lines()
            .any(|line| runs_gate(line) && line.ends_with("|| true")),
        Value::Array(parts) => parts.iter().any(ignores_gate),
        Value::Object(fields) => {
            let is_lenient = part["continue-on-error"] == true || part["allow_failure"] == true;
            let is_off = part["if"] == false || part["when"] == "manual";
            (is_lenient || is_off) && runs_gate(&part.to_string())
                || fields.values().any(ignores_gate)
        }
        _ => false,
    }
}

fn add_gitlab_job(text: &str) -> Result<String> {
    let pipeline = Syntax::Yaml.read(text)?;
    if !pipeline[JOB].is_null() {
        return Ok(text.to_owned());
    }
    let mut job = Syntax::Yaml.read(GITLAB_JOB)?;
    let stages = items(&pipeline["stages"]);
    if !stages.contains(&json!("test"))
        && let Some(stage) = stages
            .iter()
            .find(|stage| stage.as_str().is_some_and(|name| !name.starts_with('.')))
    {
        job["stage"] = stage.clone();
    }
    // The stages may come from an included file, and only `.pre` is sure to be among them.
    if stages.is_empty() && !pipeline["include"].is_null() {
        job["stage"] = json!(".pre");
    }
    // A job without rules stays out of merge-request pipelines, and one with rules starts them.
    if has_merge_request_pipelines(&pipeline) {
        job["rules"] = json!([
            {"if": "$CI_MERGE_REQUEST_IID"},
            {"if": "$CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS", "when": "never"},
            {"when": "on_success"},
        ]);
    }
    Syntax::Yaml.append(text, &[], &json!({JOB: job}))
}

fn has_merge_request_pipelines(pipeline: &Value) -> bool {
    pipeline
        .to_string()
        .to_lowercase()
        .contains("merge_request")
}
