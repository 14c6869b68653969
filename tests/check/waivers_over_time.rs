//! A waiver serves its change once, and follows its finding until then.

use crate::support::Sandbox;
use crate::{CLEAN, SUPPRESSES, WAIVE_ANYWHERE, published};

const SENDS: &str =
    "def notify(mail):\n    try:\n        send(mail)\n    except Exception:\n        pass\n";

fn waive_all(repo: &Sandbox) -> &Sandbox {
    let report = repo.stage_all().check(&[]).is_refused().json();
    let findings = report["findings"].as_array().unwrap();
    let mut command = vec!["waive", "--reason", "best effort", "--yes"];
    command.extend(
        findings
            .iter()
            .map(|finding| finding["fingerprint"].as_str().unwrap()),
    );
    repo.gate(&command).passes();
    repo
}

fn with_a_waived_commit() -> Sandbox {
    let repo = published(WAIVE_ANYWHERE);
    waive_all(repo.write("a.py", SENDS))
        .commit("waived")
        .passes();
    repo
}

#[test]
fn it_follows_edits_renames_and_a_merge() {
    let repo = with_a_waived_commit();
    repo.write("a.py", SENDS.replace("send(mail)", "send(mail, retry)"))
        .stage_all()
        .commit("edit")
        .passes();
    repo.sh("git mv a.py b.py && git commit -qm rename && git switch -qc side origin/main")
        .passes();
    repo.write("c.py", CLEAN)
        .commit_unchecked("side")
        .sh("git switch -q main; git merge -q --no-edit side")
        .passes();
    repo.git(&["push"])
        .passes()
        .says("waived: swallowed-error at b.py:4");
}

#[test]
fn it_follows_a_rename_that_is_squashed_or_not_yet_committed() {
    let repo = published(WAIVE_ANYWHERE);
    waive_all(repo.write("a.py", SENDS))
        .sh("git mv a.py b.py && git commit -qm waived")
        .passes();
    repo.sh("git mv b.py c.py && git commit -q --amend --no-edit && git push")
        .passes();
}

#[test]
fn one_that_was_made_at_push_follows_too() {
    let repo = published(WAIVE_ANYWHERE);
    repo.write("a.py", SENDS).commit_unchecked("shortcut");
    repo.write("a.py", SENDS.replace("(mail)\n", "(mail, 1)\n"))
        .commit_unchecked("edit");
    waive_all(&repo).commit("waiver").passes();
    repo.write("a.py", SENDS.replace("(mail)\n", "(mail, 2)\n"))
        .stage_all()
        .commit("edit")
        .passes();
    repo.git(&["push"]).passes();
}

#[test]
fn it_pays_for_no_other_shortcut() {
    let other = SENDS
        .replace("notify", "bill")
        .replace("send(mail)", "charge(card)");
    let repo = with_a_waived_commit();
    repo.write("a.py", CLEAN)
        .commit_unchecked("mended")
        .write("a.py", &other)
        .commit_unchecked("another");
    repo.git(&["push"]).is_refused().says("a.py:4");

    let repo = with_a_waived_commit();
    repo.sh("git mv a.py b.py; cp b.py c.py").passes();
    assert_eq!(repo.commit_unchecked("copy").check(&[]).blocking().len(), 1);

    let repo = with_a_waived_commit();
    repo.write("a.py", SENDS.replace("(mail)\n", "(mail, 1)\n"))
        .commit_unchecked("edit");
    assert_eq!(
        repo.write("b.py", &other)
            .commit_unchecked("another")
            .check(&[])
            .blocking(),
        ["swallowed-error b.py"]
    );
}

#[test]
fn one_that_has_served_cannot_be_committed_again() {
    let repo = with_a_waived_commit();
    repo.sh("git push -q; git tag waived; git rm -rq .crucible a.py; git commit -qm mended; git push -q").passes();
    repo.sh("git checkout -q waived -- .").passes();
    repo.commit("again").is_refused();
    repo.commit_unchecked("again").git(&["push"]).is_refused();
    repo.sh("git rm -rq .crucible; git commit -qm hidden")
        .passes();
    repo.git(&["push"]).is_refused();
    waive_all(&repo).commit("a new waiver").passes();
    repo.git(&["push"]).passes();
}

#[test]
fn a_signature_that_is_wrapped_anew_renews_nothing() {
    let keys = Sandbox::plain();
    keys.sh("ssh-keygen -q -t ed25519 -N '' -f key").passes();
    let key: Vec<String> = keys
        .read("key.pub")
        .split(' ')
        .take(2)
        .map(String::from)
        .collect();
    let repo = published(&format!(
        "{WAIVE_ANYWHERE}[trust]\npeople = ['owner {}']\n",
        key.join(" ")
    ));
    repo.git(&[
        "config",
        "crucible.signingKey",
        keys.path("key").to_str().unwrap(),
    ])
    .passes();
    waive_all(repo.write("a.py", SUPPRESSES))
        .commit("waived")
        .passes();
    let path = repo.records("waivers").remove(0);
    let mut record: serde_json::Value = serde_json::from_str(&repo.read(&path)).unwrap();
    record["signature"] = record["signature"]
        .as_str()
        .unwrap()
        .replace('\n', "\r\n")
        .into();
    record.sort_all_objects();
    let digest = <sha2::Sha256 as sha2::Digest>::digest(record.to_string());
    let name: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    repo.write("a.py", CLEAN).commit_unchecked("mended");
    repo.write(format!(".crucible/waivers/{name}.json"), record.to_string())
        .write("a.py", SUPPRESSES);
    assert_eq!(repo.stage_all().check(&[]).blocking(), ["suppression a.py"]);
}

#[test]
fn a_change_that_is_split_by_file_is_waived_once_for_each() {
    let repo = published(WAIVE_ANYWHERE);
    waive_all(repo.write("a.py", SENDS).write("b.py", SUPPRESSES));
    repo.sh(
        "git commit -qm first a.py .crucible && git push -q && git commit -qm second && git push",
    )
    .passes();
    repo.sh("git rm -q b.py && git commit -qm mended && git push -q")
        .passes();
    repo.write("b.py", SUPPRESSES)
        .stage_all()
        .commit("again")
        .is_refused();
}

#[test]
fn one_that_came_after_its_shortcut_does_not_cover_a_copy() {
    let repo = published(WAIVE_ANYWHERE);
    waive_all(repo.write("a.py", SUPPRESSES).commit_unchecked("shortcut"))
        .commit("waiver")
        .passes();
    repo.git(&["push"]).passes();
    repo.write("a.py", SUPPRESSES.repeat(2))
        .stage_all()
        .commit("copy")
        .is_refused();
}

#[test]
fn a_file_past_the_size_limit_can_be_waived_as_it_is() {
    let repo = published(&format!("{WAIVE_ANYWHERE}[limits]\nfile_bytes = 100\n"));
    repo.write("big.js", "var a = 1;\n".repeat(20))
        .stage_all()
        .check(&[])
        .is_undecided();
    repo.gate(&["waive", "--change", "--reason", "a bundle", "--yes"])
        .passes();
    repo.commit("bundle").passes().says("not read, and waived");
    repo.write("a.py", CLEAN)
        .commit_unchecked("more")
        .sh("git push --dry-run")
        .passes();
    repo.write("big.js", "var b = 1;\n".repeat(20))
        .commit_unchecked("edit")
        .check(&[])
        .is_undecided();
}
