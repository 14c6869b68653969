//! A hook that was there before `init` goes on working, and comes back.

use crate::support::{NO_REVIEW, Sandbox, fixture};
use crate::{SHORTCUT, assert_gate_guards_commits, gated, picture};

#[test]
fn it_runs_first_and_can_refuse() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.script(
        ".git/hooks/pre-commit",
        "if [ -e stop ]; then echo halted; exit 1; fi\ncp ../late.py . && git add late.py",
    );
    repo.write("../late.py", SHORTCUT).gate(&["init"]).passes();
    repo.write("a", "")
        .stage_all()
        .commit("a")
        .is_refused()
        .says("late.py");
    repo.write("stop", "")
        .commit("a")
        .is_refused()
        .says("halted")
        .never_says("late.py");
}

#[test]
fn it_and_the_gate_get_the_same_input() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.add_origin();
    repo.script(".git/hooks/pre-push", r#"{ echo "$1"; cat; } > ../seen"#);
    repo.sh("git push -q origin main; git branch a; git switch -qc b")
        .passes();
    repo.write("app.py", SHORTCUT).commit_unchecked("shortcut");
    repo.git(&["push", "--dry-run", "origin", "a", "b"])
        .passes();
    let direct = repo.read("../seen");
    assert_eq!(direct.lines().count(), 3);

    repo.write("../seen", "").gate(&["init"]).passes();
    repo.git(&["push", "origin", "a", "b"])
        .is_refused()
        .says("swallowed-error");
    assert_eq!(repo.read("../seen"), direct);
}

#[test]
fn it_keeps_its_name_its_neighbours_and_its_link() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.script(
        "tools/dispatch",
        r#"exec "$(dirname "$0")/$(basename "$0").d/lint""#,
    );
    repo.script(".git/hooks/pre-commit.d/lint", "echo linted >> ../log");
    repo.sh("ln -s ../../tools/dispatch .git/hooks/pre-commit")
        .passes();
    let before = picture(&repo);
    repo.gate(&["init"]).passes();
    repo.gate(&["uninstall"]).passes();
    assert_eq!(picture(&repo), before);

    repo.gate(&["init"]).passes();
    repo.gate(&["init"]).passes();
    assert_gate_guards_commits(&repo);
    assert_eq!(repo.read("../log"), "linted\nlinted\n");
}

#[test]
fn one_that_was_switched_off_stays_off() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
        .gate(&["init"])
        .passes();
    assert_gate_guards_commits(&repo);
    repo.gate(&["uninstall"]).passes();
    repo.sh("grep -q 'exit 1' .git/hooks/pre-commit; [ ! -x .git/hooks/pre-commit ]")
        .passes();
}

#[test]
fn no_hook_is_lost_when_another_tool_overwrites_ours() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.script(".git/hooks/pre-commit", "echo first")
        .gate(&["init"])
        .passes();
    repo.script(".git/hooks/pre-commit", "echo second")
        .gate(&["init"])
        .passes()
        .says("saved-1");
    repo.write("a", "")
        .stage_all()
        .commit("a")
        .passes()
        .says("second")
        .never_says("first");
    assert!(
        repo.read(".git/hooks/pre-commit.before-crucible.saved-1")
            .contains("first")
    );
}

#[test]
fn lines_added_to_our_hook_are_not_lost() {
    let repo = gated();
    let edited = repo
        .read(".git/hooks/pre-commit")
        .replace("\nexec ", "\necho mine\nexec ");
    repo.write(".git/hooks/pre-commit", &edited)
        .gate(&["init"])
        .passes();
    assert_eq!(repo.read(".git/hooks/pre-commit"), edited);
    repo.gate(&["uninstall"]).passes();
    assert_eq!(repo.read(".git/hooks/pre-commit.saved-1"), edited);
}

#[test]
fn lines_that_another_tool_appends_to_our_hook_run() {
    let repo = gated();
    repo.add_origin();
    repo.sh(r#"echo 'echo committed >> ../log' >> .git/hooks/pre-commit; echo '{ echo "$1"; cat; } > ../seen' >> .git/hooks/pre-push"#).passes();
    repo.gate(&["init"]).passes();
    repo.gate(&["doctor"]).passes();
    assert_gate_guards_commits(&repo);
    repo.git(&["push", "origin", "main"]).passes();
    assert!(repo.read("../seen").starts_with("origin\nrefs/heads/main "));
    repo.write("app.py", SHORTCUT).commit_unchecked("shortcut");
    repo.git(&["push", "origin", "main"])
        .is_refused()
        .says("swallowed-error");

    repo.gate(&["uninstall"]).passes();
    repo.write("other.py", SHORTCUT)
        .stage_all()
        .commit("no gate")
        .passes();
    assert_eq!(repo.read("../log"), "committed\n".repeat(3));
}

#[test]
fn the_hooks_of_the_first_release_are_known_as_ours() {
    for (command, said) in [("init", "updated"), ("uninstall", "removed")] {
        let repo = gated();
        for hook in ["pre-commit", "pre-push"] {
            repo.write(
                format!(".git/hooks/{hook}"),
                repo.read(fixture("released-hooks").join(hook)),
            );
        }
        repo.gate(&["doctor"]).passes();
        repo.gate(&[command])
            .passes()
            .says(&format!("{said}   .git/hooks/pre-push"))
            .never_says("saved");
    }
}

#[test]
fn a_push_stops_if_git_lfs_cannot_upload() {
    let repo = gated();
    let origin = repo.add_origin();
    repo.script(
        "../bin/git-lfs",
        "cat > ../seen; echo quota exceeded >&2; exit 1",
    );
    repo.write(".gitattributes", "*.psd filter=lfs -text\n")
        .commit_unchecked("lfs");
    repo.git(&["push", "origin", "main"])
        .is_refused()
        .says("quota exceeded");
    assert!(repo.read("../seen").starts_with("refs/heads/main "));
    assert_eq!(origin.git(&["branch"]).stdout, "");
}
