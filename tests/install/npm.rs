//! Hook managers that `npm install` sets up. `tools.sh` runs the real ones.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{SHORTCUT, assert_gate_guards_commits, picture};

/// Leaves what husky does: stubs in an ignored folder, and a relative `core.hooksPath`.
fn install_husky(repo: &Sandbox, folder: &str) {
    for hook in ["pre-commit", "pre-push", "post-checkout"] {
        repo.script(
            format!("{folder}/_/{hook}"),
            r#"own="${0%/_/*}/${0##*/}"; [ ! -f "$own" ] || exec sh -e "$own" "$@""#,
        );
    }
    repo.write(format!("{folder}/_/.gitignore"), "*\n");
    repo.git(&["config", "core.hooksPath", &format!("{folder}/_")])
        .passes();
}

#[test]
fn every_work_tree_under_husky_is_gated_until_uninstall() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    install_husky(&repo, ".husky");
    repo.sh("git worktree add -q ../older; crucible-gate init; git add -A; git commit -qm adopt; git worktree add -q ../newer").passes();
    assert_eq!(repo.read(".husky/_/.gitignore"), "*\n");
    for name in ["../older", "../newer"] {
        assert_gate_guards_commits(&repo.at(name));
        assert_eq!(repo.at(name).git(&["ls-files", ".husky/_"]).stdout, "");
    }
    repo.git(&["worktree", "add", "-q", "--no-checkout", "../empty"])
        .passes();
    repo.gate(&["doctor"])
        .is_refused()
        .says("empty has no hooks");
    repo.gate(&["uninstall"]).passes();
    repo.at("../newer")
        .write("app.py", SHORTCUT)
        .stage_all()
        .commit("no gate")
        .passes();
}

#[test]
fn husky_in_a_subfolder_may_be_installed_later() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write(
        "web/package.json",
        r#"{"scripts": {"prepare": "cd .. && husky web/.husky"}}"#,
    )
    .gate(&["init"])
    .passes();
    install_husky(&repo, "web/.husky");
    assert_gate_guards_commits(&repo);
}

#[test]
fn the_settings_of_simple_git_hooks_gain_the_gate_and_come_back() {
    for (path, text) in [
        (
            "package.json",
            "{\r\n  \"simple-git-hooks\": {\r\n    \"pre-commit\": \"echo \\\"mine\\\"; exit 0 # ends\"\r\n  }\r\n}\r\n",
        ),
        (
            ".simple-git-hooks.json",
            r#"{"pre-push": "cat", "pre-commit": "echo mine"}"#,
        ),
    ] {
        let repo = Sandbox::repo();
        repo.add_origin();
        repo.write("package.json", "{}")
            .write(path, text)
            .commit_unchecked("old");
        repo.gate(&["init"]).passes().never_says("note");
        let installed = picture(&repo);
        repo.gate(&["init"]).passes();
        assert_eq!(picture(&repo), installed);

        let file: serde_json::Value = serde_json::from_str(&repo.read(path)).unwrap();
        let settings = file.get("simple-git-hooks").unwrap_or(&file);
        for hook in ["pre-commit", "pre-push"] {
            repo.script(
                format!(".git/hooks/{hook}"),
                settings[hook].as_str().unwrap(),
            );
        }
        repo.stage_all()
            .commit("adopt")
            .passes()
            .says("mine")
            .never_says("warning");
        repo.gate(&["doctor"]).passes();
        repo.write("app.py", SHORTCUT)
            .stage_all()
            .commit("shortcut")
            .is_refused();
        repo.commit_unchecked("shortcut")
            .git(&["push", "origin", "main"])
            .is_refused()
            .says("swallowed-error");
        repo.gate(&["uninstall"]).passes();
        assert_eq!(repo.read(path), text);
    }
}

#[test]
fn settings_in_javascript_are_left_to_the_user_who_is_told() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("package.json", "{}")
        .write("simple-git-hooks.cjs", "module.exports = {}");
    repo.gate(&["init"])
        .passes()
        .says("simple-git-hooks will remove");
    repo.gate(&["doctor"])
        .is_refused()
        .says("simple-git-hooks.cjs");
}

#[test]
fn a_teammate_without_the_program_is_told_how_to_get_it() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    install_husky(&repo, ".husky");
    repo.sh("crucible-gate init; git config --unset crucible.program; rm ../bin/crucible-gate")
        .passes();
    repo.stage_all()
        .commit("adopt")
        .is_refused()
        .says("install.sh");
    repo.commit_unchecked("adopt")
        .git(&["worktree", "add", "-q", "../task"])
        .passes()
        .says("has no hooks");
}
