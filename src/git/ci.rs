//! Turns the event of a GitHub Actions or GitLab CI job into the change to judge.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Change, ObjectId, Push, RefUpdate, Repo, Request, ScopeKind};
use crate::error::{Advise, fault};
use crate::files::read_limited;
use crate::text::decode;

/// GitHub caps a payload at 25 MB.
const MAX_EVENT_BYTES: u64 = 32 << 20;
const ADVICE: &str = "name the commits yourself: `crucible-gate check --range BASE..HEAD`";

pub enum Event {
    Names(Request),
    /// The event is about no change. The error says so, for a job that has no work of its own either.
    NamesNothing(anyhow::Error),
}

/// `None` outside CI.
pub fn event(repo: &Repo) -> Result<Option<Event>> {
    if is_on("GITHUB_ACTIONS")
        && let Some(name) = variable("GITHUB_EVENT_NAME")
        // These run on the default branch, so its checkout says nothing about the change in question.
        && matches!(name.as_str(), "issue_comment" | "workflow_run")
    {
        let error = fault(format!("a `{name}` event names no change"), ADVICE);
        return Ok(Some(Event::NamesNothing(error)));
    }
    let request = if is_on("GITHUB_ACTIONS") {
        github(repo).context("cannot tell what this GitHub Actions event changed")
    } else if is_on("GITLAB_CI") {
        gitlab(repo).context("cannot tell what this GitLab pipeline changed")
    } else {
        return Ok(None);
    };
    Ok(Some(Event::Names(request.advise(ADVICE)?)))
}

/// The commits that were made in this job, as by an agent that runs in it. `judged` are the event's changes.
pub fn commits_of_the_job(
    repo: &Repo,
    judged: &[Change],
    drafts: &[String],
) -> Result<Option<Change>> {
    let checked_out = variable("GITHUB_SHA").or_else(|| variable("CI_COMMIT_SHA"));
    let (Some(checked_out), Some(head)) = (checked_out, repo.head()) else {
        return Ok(None);
    };
    if checked_out == head.as_str() {
        return Ok(None);
    }
    let mut accepted = vec![ObjectId::parse(checked_out)?];
    for branch in repo.branch_tips()? {
        if branch.remote.is_some() && !drafts.contains(&branch.name) {
            accepted.push(branch.tip);
        }
    }
    for change in judged {
        accepted.extend(change.scope.target_commit.clone());
        accepted.extend(change.scope.bases.iter().cloned());
    }
    let bases = repo.bases_among(head, &accepted)?;
    let policy = judged
        .iter()
        .find_map(|change| change.scope.policy_commit.clone());
    let policy = policy.or(bases.first().cloned());
    let description = "the commits made in this job".to_owned();
    let change =
        repo.committed_change(ScopeKind::Range, description, bases, head.clone(), policy)?;
    if change.files.is_empty() {
        return Ok(None);
    }
    Ok(Some(change))
}

/// GitLab shows a branch's pipeline as that of its open merge request.
pub fn decides_a_merge_request() -> bool {
    is_on("GITLAB_CI") && variable("CI_OPEN_MERGE_REQUESTS").is_some()
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| value == "true")
}

/// An environment variable that is set and not empty.
pub(super) fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn required(name: &str) -> Result<String> {
    variable(name).with_context(|| format!("{name} is not set"))
}

fn github(repo: &Repo) -> Result<Request> {
    let path = required("GITHUB_EVENT_PATH")?;
    let bytes = read_limited(Path::new(&path), MAX_EVENT_BYTES)?;
    let event: Value =
        serde_json::from_str(&decode(&bytes)?).with_context(|| format!("{path} is not JSON"))?;
    let text = |pointer: &str| {
        event
            .pointer(pointer)
            .and_then(Value::as_str)
            .map(str::to_owned)
    };
    let field = |pointer: &str| text(pointer).with_context(|| format!("{path} has no `{pointer}`"));
    let default_branch = text("/repository/default_branch");
    match required("GITHUB_EVENT_NAME")?.as_str() {
        "merge_group" => {
            let named = ObjectId::parse(field("/merge_group/base_sha")?)?;
            let head = ObjectId::parse(field("/merge_group/head_sha")?)?;
            let branch = text("/merge_group/base_ref")
                .map(|name| name.trim_start_matches("refs/heads/").to_owned());
            range(
                current_base(repo, named, branch, &head)?.as_str(),
                head.as_str(),
            )
        }
        name if name.starts_with("pull_request") => {
            let named = ObjectId::parse(field("/pull_request/base/sha")?)?;
            let head = ObjectId::parse(field("/pull_request/head/sha")?)?;
            let branch = text("/pull_request/base/ref").or_else(|| variable("GITHUB_BASE_REF"));
            range(
                current_base(repo, named, branch, &head)?.as_str(),
                head.as_str(),
            )
        }
        "push" => {
            let name = text("/ref").or_else(|| variable("GITHUB_REF"));
            // For an annotated tag, `after` is the tag object, which the checkout may lack.
            let new = text("/head_commit/id").map_or_else(|| field("/after"), Ok)?;
            push(repo, name, &field("/before")?, &new, default_branch)
        }
        _ => since_default_branch(repo, default_branch, "HEAD"),
    }
}

/// GitHub's `base.sha` can be the base as it was when the pull request was opened. Once the author has merged a
/// later one, other people's commits would count as theirs.
fn current_base(
    repo: &Repo,
    named: ObjectId,
    branch: Option<String>,
    head: &ObjectId,
) -> Result<ObjectId> {
    let mut candidates: Vec<String> = branch
        .iter()
        .map(|name| format!("refs/remotes/origin/{name}"))
        .collect();
    // The job's checkout is GitHub's own merge of the head into the base.
    if let Some(merge) = variable("GITHUB_SHA")
        && repo.find_commit(&format!("{merge}^2"))?.as_ref() == Some(head)
    {
        candidates.push(format!("{merge}^1"));
    }
    for candidate in candidates {
        // A base that has the head is from after the merge, and would leave nothing to judge.
        if let Some(tip) = repo.find_commit(&candidate)?
            && repo.is_ancestor(&named, &tip)?
            && !repo.is_ancestor(head, &tip)?
        {
            tracing::debug!("the pull request's base is {candidate}; the event names {named}");
            return Ok(tip);
        }
    }
    Ok(named)
}

fn gitlab(repo: &Repo) -> Result<Request> {
    let head = required("CI_COMMIT_SHA")?;
    if let Some(target) = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") {
        return range(&target, &head);
    }
    if let Some(base) = variable("CI_MERGE_REQUEST_DIFF_BASE_SHA") {
        return range(target_tip(repo, ObjectId::parse(base)?)?.as_str(), &head);
    }
    let default_branch = variable("CI_DEFAULT_BRANCH");
    let mut source = variable("CI_PIPELINE_SOURCE");
    // A child pipeline has its parent's old tip, which is all zeros unless a push started that.
    if source.as_deref() == Some("parent_pipeline")
        && variable("CI_COMMIT_BEFORE_SHA").is_some_and(|old| !old.trim_matches('0').is_empty())
    {
        source = None;
    }
    match source.as_deref() {
        Some("merge_request_event") => anyhow::bail!("CI_MERGE_REQUEST_DIFF_BASE_SHA is not set"),
        Some("push") | None => {
            let branch = variable("CI_COMMIT_BRANCH").or_else(|| variable("CI_COMMIT_REF_NAME"));
            let tag = variable("CI_COMMIT_TAG").map(|tag| format!("refs/tags/{tag}"));
            let name = tag.or(branch.map(|branch| format!("refs/heads/{branch}")));
            push(
                repo,
                name,
                &required("CI_COMMIT_BEFORE_SHA")?,
                &head,
                default_branch,
            )
        }
        Some(_) => since_default_branch(repo, default_branch, &head),
    }
}

/// GitLab names only the merge base, whose policy may be older than the target branch's.
fn target_tip(repo: &Repo, merge_base: ObjectId) -> Result<ObjectId> {
    let Some(branch) = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") else {
        return Ok(merge_base);
    };
    let Some(tip) = repo.find_commit(&format!("refs/remotes/origin/{branch}"))? else {
        return Ok(merge_base);
    };
    // In a fork, or on a runner that keeps its clone, that ref can be another line of history.
    let head = repo.commit(&required("CI_COMMIT_SHA")?)?;
    Ok(
        if repo.merge_base(&tip, &head)?.as_ref() == Some(&merge_base) {
            tip
        } else {
            merge_base
        },
    )
}

fn range(from: &str, to: &str) -> Result<Request> {
    Ok(Request::Range {
        from: ObjectId::parse(from)?.to_string(),
        to: ObjectId::parse(to)?.to_string(),
    })
}

fn push(
    repo: &Repo,
    name: Option<String>,
    old: &str,
    new: &str,
    default_branch: Option<String>,
) -> Result<Request> {
    let name = match name {
        Some(name) => name,
        None => format!(
            "refs/heads/{}",
            repo.branch()?
                .context("the event does not name the pushed ref")?
        ),
    };
    let default_branch = default_branch.map_or_else(|| repo.default_branch_in_ci(&name), Ok)?;
    let update = RefUpdate {
        name,
        old: ObjectId::parse_or_zero(old)?,
        new: ObjectId::parse_or_zero(new)?,
    };
    Ok(Request::Push(Push {
        remote: Some("origin".to_owned()),
        default_branch: Some(default_branch),
        on_server: false,
        is_protected: is_on("GITHUB_REF_PROTECTED") || is_on("CI_COMMIT_REF_PROTECTED"),
        updates: vec![update],
    }))
}

/// A manual or scheduled run has no event to judge, only a branch.
fn since_default_branch(repo: &Repo, name: Option<String>, head: &str) -> Result<Request> {
    let upstream = match name {
        Some(name) => repo.named_upstream(&name, None)?,
        None => repo.upstream(None)?.context("no default branch is known")?,
    };
    Ok(Request::Range {
        from: upstream.tip.to_string(),
        to: head.to_owned(),
    })
}
