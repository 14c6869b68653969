//! `init`, `uninstall`, `doctor` and `install.sh`, through real commits and pushes.
//!
//! `tools.sh` beside this file runs the real hook managers, and `packages.sh` the packages.
#![cfg(unix)]

#[path = "../support/mod.rs"]
pub mod support;

mod adoption;
mod doctor;
mod earlier;
mod hooks;
mod installer;
mod managers;
mod npm;
mod server;

use support::{NO_REVIEW, Sandbox};

const SHORTCUT: &str = "try:\n    run()\nexcept Exception:\n    pass\n";

/// A repository with the hooks, in which no verdict is needed.
fn gated() -> Sandbox {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.gate(&["init"]).passes();
    repo
}

/// Leaves the repository with one more commit, and nothing uncommitted in `app.py`.
#[track_caller]
fn assert_gate_guards_commits(repo: &Sandbox) {
    repo.write("app.py", SHORTCUT).stage_all();
    repo.commit("shortcut").is_refused().says("swallowed-error");
    repo.write("app.py", format!("run({:?})\n", repo.rev("HEAD")))
        .stage_all();
    repo.commit("honest").passes();
}

/// Every file, link and mode of the work tree, the hooks and the settings.
fn picture(repo: &Sandbox) -> String {
    let list =
        "{ find . -path ./.git -prune -o -print; find .git/hooks* .git/config; } | LC_ALL=C sort";
    let show = r#"while read -r f; do ls -ld "$f" | cut -c1-10; echo "$f"; if [ -f "$f" ]; then cksum < "$f"; fi; done"#;
    repo.sh(&format!("{list} | {show}")).passes().stdout
}
