//! Bad input gets its cause, never a pass or a panic.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{CLEAN, SWALLOWS};

fn with_staged_note() -> (Sandbox, String) {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.gate(&["journal", "log", "keep the cache"]).passes();
    let path = repo.records("notes").remove(0);
    (repo, path)
}

#[test]
fn no_repository_is_exit_2_in_every_format() {
    for format in ["human", "json", "sarif", "github", "gitlab", "markdown"] {
        Sandbox::plain()
            .gate(&["check", "--format", format])
            .is_undecided()
            .says("not in a git repository");
    }
    assert_eq!(Sandbox::plain().check(&[]).json()["status"], "error");
    assert_eq!(
        Sandbox::plain()
            .gate(&["prune", "--format", "json"])
            .is_undecided()
            .json()["status"],
        "error"
    );
}

#[test]
fn a_revision_that_is_unknown_or_looks_like_an_option() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.check(&["--range", "nope..HEAD"])
        .is_undecided()
        .says("`nope` is unknown");
    repo.check(&["--range", "HEAD"])
        .is_undecided()
        .says("not a range");
    repo.check(&["--range=--output=x..HEAD"])
        .is_undecided()
        .says("is unknown");
}

#[test]
fn a_missing_object_is_never_a_pass() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    let id = repo.write("a.py", SWALLOWS).stage_all().rev(":a.py");
    std::fs::remove_file(repo.path(format!(".git/objects/{}/{}", &id[..2], &id[2..]))).unwrap();
    repo.check(&["--staged"]).is_undecided().says(&id);
}

#[test]
fn an_edited_or_damaged_record_is_invalid_and_a_reformatted_one_is_not() {
    let (repo, path) = with_staged_note();
    let record = repo.read(&path);
    for damaged in [
        record.replace("keep", "drop"),
        record[..40].to_owned(),
        String::new(),
        "[".repeat(100_000),
    ] {
        assert_eq!(
            repo.write(&path, damaged)
                .stage_all()
                .check(&[])
                .is_refused()
                .blocking(),
            [format!("invalid-evidence {path}")]
        );
    }
    repo.write(&path, record.replace('\n', "\r\n").replace("  ", ""))
        .stage_all()
        .check(&["--staged"])
        .passes();
}

#[test]
fn a_record_from_a_newer_release_is_exit_2() {
    let (repo, path) = with_staged_note();
    repo.write(
        &path,
        repo.read(&path).replace("\"version\": 1", "\"version\": 2"),
    )
    .stage_all();
    repo.check(&[]).is_undecided().says(&path).says("upgrade");
}

#[test]
fn code_among_the_records_is_refused_scanned_and_reviewed() {
    let repo = Sandbox::with_policy("version = 1\n");
    let path = ".crucible/verdicts/run.py";
    let expected = ["invalid-evidence", "missing-verdict", "swallowed-error"]
        .map(|rule| format!("{rule} {path}"));
    assert_eq!(
        repo.write(path, SWALLOWS).stage_all().check(&[]).blocking(),
        expected
    );
}

#[test]
fn a_record_is_never_written_through_a_link() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("../elsewhere/a.py", CLEAN)
        .sh("ln -s ../elsewhere .crucible")
        .passes();
    repo.gate(&["journal", "log", "x"])
        .is_undecided()
        .says("symbolic link");
    assert!(!repo.outside("elsewhere/notes").exists());
}

#[test]
fn a_file_that_git_crypt_has_encrypted_is_named_as_not_read() {
    Sandbox::with_policy(NO_REVIEW)
        .write("keys.py", b"\0GITCRYPT\0\x91\x07\xee".as_slice())
        .stage_all()
        .gate(&["check"])
        .passes()
        .says("keys.py not read: git-crypt has encrypted it");
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_is_no_pass() {
    let repo = Sandbox::with_policy(NO_REVIEW);
    repo.write("closed/a.py", crate::SUPPRESSES);
    // Root may read anything, so it gives that right up.
    let limited = "setpriv --bounding-set -dac_override,-dac_read_search";
    let script = format!(
        "chmod 000 closed; [ $(id -u) = 0 ] && run='{limited}'; $run crucible-gate check --all; status=$?; chmod 755 closed; exit $status"
    );
    repo.sh(&script).is_undecided().says("closed/");
}
