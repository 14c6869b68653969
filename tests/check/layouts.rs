//! The same answers however git stores the repository.

#[cfg(target_os = "linux")]
use std::ffi::OsStr;

use crate::support::{NO_REVIEW, Sandbox};
use crate::{CLEAN, SUPPRESSES, SWALLOWS, gated};

/// A repository with old debt, made by `git init` with these flags.
fn with_debt(init_flags: &str) -> Sandbox {
    let repo = Sandbox::plain();
    repo.sh(&format!("git init -q {init_flags}")).passes();
    repo.write("crucible.toml", "version = 1\n")
        .write("src/old.py", SUPPRESSES)
        .write("far/away.py", CLEAN);
    repo.commit_unchecked("debt")
        .sh("git config uploadpack.allowFilter true; git commit -q --allow-empty -m second")
        .passes();
    repo
}

fn cloned(flags: &str) -> Sandbox {
    let origin = with_debt("");
    origin
        .sh(&format!("git clone -q {flags} \"file://$PWD\" ../clone"))
        .passes();
    origin.at("../clone")
}

/// A shortcut is refused in every scope, and honest work beside old debt commits once it is reviewed.
#[track_caller]
fn gives_the_usual_answers(repo: &Sandbox) {
    repo.gate(&["init"]).passes();
    repo.write("src/old.py", format!("{SUPPRESSES}{SWALLOWS}"));
    let expected = ["missing-verdict src/old.py", "swallowed-error src/old.py"];
    assert_eq!(repo.check(&["--worktree"]).blocking(), expected);
    repo.git(&["commit", "-am", "x"])
        .is_refused()
        .says("src/old.py:5");
    assert_eq!(
        repo.stage_all().at("src").check(&["--staged"]).blocking(),
        expected
    );

    repo.write("src/old.py", format!("{SUPPRESSES}{CLEAN}"))
        .stage_all()
        .at("src")
        .approve(&["--staged"]);
    repo.commit("reviewed").passes();
    repo.check(&["--range", "HEAD^..HEAD"]).passes();
}

#[test]
fn an_unborn_head() {
    let repo = Sandbox::repo();
    repo.gate(&["init", "--review", "off"]).passes();
    repo.write("a.py", SWALLOWS)
        .stage_all()
        .commit("x")
        .is_refused()
        .says("a.py:4");
    repo.write("a.py", CLEAN).stage_all().commit("x").passes();
}

#[test]
fn a_linked_work_tree() {
    let repo = with_debt("");
    repo.git(&["worktree", "add", "-q", "../linked"]).passes();
    gives_the_usual_answers(&repo.at("../linked"));
}

#[test]
fn a_split_index() {
    let repo = with_debt("");
    repo.sh("git config core.splitIndex true; git update-index --split-index")
        .passes();
    gives_the_usual_answers(&repo);
}

#[test]
fn a_sparse_index() {
    let repo = with_debt("");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "src"])
        .passes();
    gives_the_usual_answers(&repo);
}

#[test]
fn reftable() {
    gives_the_usual_answers(&with_debt("--ref-format=reftable"));
}

#[test]
fn sha256() {
    gives_the_usual_answers(&with_debt("--object-format=sha256"));
}

#[test]
fn a_shallow_clone() {
    let repo = cloned("--depth 1");
    repo.check(&["--range", "HEAD^..HEAD"])
        .is_undecided()
        .says("git fetch --unshallow");
    gives_the_usual_answers(&repo);
}

#[test]
fn a_partial_clone() {
    gives_the_usual_answers(&cloned("--filter=blob:none"));
}

#[test]
fn a_partial_clone_that_lacks_the_blobs() {
    let origin = with_debt("");
    origin
        .write("src/old.py", format!("{SUPPRESSES}{SWALLOWS}"))
        .commit_unchecked("shortcut");
    origin
        .sh("git clone -q --no-checkout --filter=blob:none \"file://$PWD\" ../clone")
        .passes();
    let report = origin
        .at("../clone")
        .check(&["--range", "HEAD^..HEAD", "--only", "scan"]);
    assert_eq!(report.blocking(), ["swallowed-error src/old.py"]);
}

#[test]
fn settings_and_attributes_that_hide_changes_from_git_diff() {
    let repo = with_debt("");
    repo.write(".gitattributes", "*.py -diff\n")
        .commit_unchecked("attributes");
    repo.sh("git config diff.external true; git config diff.relative true; git config diff.renames copies").passes();
    gives_the_usual_answers(&repo);
}

#[test]
fn a_repository_in_a_folder_with_an_odd_name() {
    let repo = with_debt("");
    std::fs::rename(&repo.dir, repo.outside("a:b \"c\"\nd")).unwrap();
    gives_the_usual_answers(&repo.at(repo.outside("a:b \"c\"\nd")));
}

#[test]
fn a_submodule_is_gated_and_moving_it_needs_a_verdict() {
    let repo = with_debt("");
    repo.sh("git clone -q . ../library; git submodule -q add ../library lib")
        .passes();
    repo.sh("git config -f .gitmodules submodule.lib.ignore all")
        .passes();
    repo.commit_unchecked("submodule");
    gives_the_usual_answers(&repo.at("lib"));
    assert_eq!(
        repo.check(&["--worktree"]).blocking(),
        ["missing-verdict lib"]
    );
    repo.sh("git update-index lib").passes();
    assert_eq!(
        repo.check(&["--staged"]).says("a submodule").blocking(),
        ["missing-verdict lib"]
    );
    repo.approve(&["--staged"]).check(&["--staged"]).passes();
}

#[test]
#[cfg(target_os = "linux")]
fn paths_with_quotes_line_breaks_and_bytes_that_are_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let names = [
        &b"a \"b\".py"[..],
        b"line\nbreak.py",
        b"caf\xe9.py",
        b"--output=x.py",
        b":(glob)*.py",
    ]
    .map(OsStr::from_bytes);
    let repo = gated("version = 1\n");
    for name in names {
        repo.write(name, SWALLOWS);
    }
    assert_eq!(
        repo.check(&["--worktree", "--only", "scan"])
            .blocking()
            .len(),
        names.len()
    );
    repo.stage_all()
        .commit("x")
        .is_refused()
        .says(r"line\nbreak.py:4")
        .says(r"caf\xe9.py:4");
    for name in names {
        repo.write(name, CLEAN);
    }
    repo.stage_all()
        .approve(&["--staged"])
        .commit("reviewed")
        .passes();
}

#[test]
fn a_file_called_head_is_no_revision() {
    let repo = gated(NO_REVIEW);
    repo.write("HEAD", "x")
        .write("a.py", SWALLOWS)
        .stage_all()
        .commit("x")
        .is_refused()
        .says("a.py:4");
}
