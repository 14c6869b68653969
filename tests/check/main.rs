//! `check`, the policy and the evidence store, through real commits and pushes.

#[path = "../support/mod.rs"]
pub mod support;

mod bad_input;
mod bases;
mod commits;
mod journal;
mod layouts;
mod merges;
mod output;
mod policy;
mod pushes;
mod scopes;
mod signatures;
mod snapshots;
mod waivers;
mod waivers_over_time;

use support::Sandbox;

const CLEAN: &str = "def load(path):\n    return open(path).read()\n";
/// One `swallowed-error`, at line 4.
const SWALLOWS: &str = "def load(path):\n    try:\n        return open(path).read()\n    except Exception:\n        pass\n";
/// One `suppression`, at line 1.
const SUPPRESSES: &str = "import os  # noqa: F401\n";
const WAIVE_ANYWHERE: &str = "waivers = \"anywhere\"\n[review]\nrequire = \"off\"\n";

/// A repository with a committed policy and the hooks installed.
fn gated(policy: &str) -> Sandbox {
    let repo = Sandbox::with_policy(policy);
    repo.gate(&["init"]).passes();
    repo
}

/// As `gated`, with `main` pushed to `origin`.
fn published(policy: &str) -> Sandbox {
    let repo = gated(policy);
    repo.add_origin();
    repo.git(&["push", "-q", "-u", "origin", "main"]).passes();
    repo
}
