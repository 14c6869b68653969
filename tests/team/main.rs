//! A team that leaves agents alone: requests, drafts, `status`, `replay`, the team preset, and a whole week.

#[path = "../support/mod.rs"]
pub mod support;

#[cfg(unix)]
mod answers;
mod drafts;
mod overview;
mod pulls;
mod requests;
#[cfg(unix)]
mod week;

use serde_json::{Value, json};
use support::{Outcome, Sandbox};

const DIRECTIVE: &str = "import legacy\n\nrate = legacy.rate()  # type: ignore[attr-defined]\n";
const REASON: &str = "the stubs lack rate";
const DEFER: &str = "requests = 'defer'\ndrafts = ['wip/*']\n[review]\nrequire = 'off'\n";
const APPROVER: &str = r#"echo "$CRUCIBLE_ROLE" >> "$HOME/calls"; cat > "$HOME/prompt"; echo 'VERDICT: APPROVE - 0 ISSUES FOUND'"#;

/// A clone with the hooks, on `topic`, and a bare server with the pre-receive hook.
fn team(policy: &str) -> Sandbox {
    let repo = Sandbox::with_policy(policy);
    let server = repo.add_origin();
    push(&repo, "main").passes();
    server.gate(&["init"]).passes();
    repo.gate(&["init"]).passes();
    repo.git(&["switch", "-qc", "topic"]).passes();
    repo
}

/// Another clone of the same server, with the hooks.
fn clone_as(repo: &Sandbox, name: &str) -> Sandbox {
    let clone = clone_without_the_gate(repo, name);
    clone.gate(&["init"]).passes();
    clone
}

fn clone_without_the_gate(repo: &Sandbox, name: &str) -> Sandbox {
    repo.sh(&format!(
        "git clone -q \"$(git remote get-url origin)\" ../{name}"
    ))
    .passes();
    let clone = repo.at(format!("../{name}"));
    clone.git(&["config", "user.name", name]).passes();
    clone
}

/// Stages a directive and asks for its waiver. Returns the fingerprint.
fn request(repo: &Sandbox) -> String {
    repo.write("app.py", DIRECTIVE).stage_all();
    let fingerprint = repo.check(&["--staged"]).fingerprint("suppression");
    repo.gate(&["waive", &fingerprint, "--request", "--reason", REASON])
        .passes();
    fingerprint
}

fn push(repo: &Sandbox, refspec: &str) -> Outcome {
    repo.git(&["push", "origin", refspec])
}

fn waiting(repo: &Sandbox) -> Vec<Value> {
    let status = repo.gate(&["status", "--format", "json"]).passes().json();
    status["waiting"].as_array().unwrap().clone()
}

/// Runs the push that a command names as its next step.
#[cfg(unix)]
fn follow(repo: &Sandbox, outcome: &Outcome) {
    let text = outcome.text();
    let step = text.lines().find_map(|line| line.strip_prefix("Next: "));
    repo.sh(step.unwrap_or_else(|| panic!("no next step in {text}")))
        .passes();
}

/// The check of GitHub's job for a pull request of `head`, a ref of the server, into `base`.
fn pull_request(repo: &Sandbox, head: &str, base: &str) -> Outcome {
    let script = format!(
        "url=$(git remote get-url origin); rm -rf ../runner; git clone -q \"$url\" ../runner; cd ../runner
        git fetch -q origin {head}; git checkout -q --detach FETCH_HEAD"
    );
    repo.sh(&script).passes();
    let runner = repo.at("../runner");
    let event = json!({
        "pull_request": {"base": {"sha": runner.rev(&format!("origin/{base}")), "ref": base}, "head": {"sha": runner.rev("HEAD")}},
        "repository": {"default_branch": "main"},
    });
    runner.write(runner.outside("event.json"), event.to_string());
    runner
        .with_env("GITHUB_ACTIONS", "true")
        .with_env("GITHUB_EVENT_NAME", "pull_request")
        .with_env("GITHUB_EVENT_PATH", runner.outside("event.json"))
        .check(&[])
}

/// How many model calls were made since this was last asked.
fn take_calls(repo: &Sandbox) -> usize {
    let calls = repo.sh("touch \"$HOME/calls\"; cat \"$HOME/calls\"; rm \"$HOME/calls\"");
    calls.passes().stdout.lines().count()
}

fn agent_hook(repo: &Sandbox, mut payload: Value) -> Outcome {
    payload["session_id"] = "one".into();
    payload["cwd"] = json!(repo.path(""));
    repo.gate_with_stdin(&["agent-hook", "claude"], payload.to_string())
}
