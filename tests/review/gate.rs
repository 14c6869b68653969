//! What the gate demands of a commit and a push.

use serde_json::Value;

use crate::project::*;
use crate::support::{APPROVAL, Sandbox};

const MISSING: [&str; 1] = ["missing-verdict src/calc.py"];

fn hooked(policy: &str) -> Sandbox {
    let repo = Sandbox::with_policy(policy);
    repo.gate(&["init"]).passes();
    repo.add_origin();
    repo.git(&["push", "-u", "origin", "main"]).passes();
    repo
}

#[test]
fn adopting_the_gate_needs_no_verdict_but_code_beside_it_does() {
    let repo = Sandbox::repo();
    repo.write("old.py", "try:\n    run()\nexcept Exception:\n    pass\n")
        .commit_unchecked("debt");
    repo.gate(&["init"]).passes();
    repo.write(FILE, MENDED).stage_all();
    assert_eq!(repo.check(&[]).blocking(), MISSING);
    repo.git(&["rm", "--cached", FILE]).passes();
    repo.commit("adopt").passes();
}

#[test]
fn only_a_converged_review_lets_a_commit_through() {
    let repo = hooked("");
    repo.write(FILE, MENDED)
        .write("VERDICT.md", APPROVAL)
        .stage_all();
    repo.commit(APPROVAL)
        .is_refused()
        .says("missing-verdict")
        .says("review next");
    repo.approve(&[]);
    repo.write(FILE, format!("{MENDED} ")).stage_all();
    repo.commit("one more byte")
        .is_refused()
        .says("not the one that was reviewed");
    assert_eq!(repo.check(&[]).blocking(), MISSING);
    repo.write(FILE, MENDED).stage_all().commit("add").passes();
    repo.git(&["push"]).passes();
}

#[test]
fn a_commit_past_the_hook_is_caught_at_every_kind_of_push() {
    let repo = Sandbox::with_policy("");
    repo.gate(&["init"]).passes();
    repo.add_origin();
    repo.git(&["branch", "clean"]).passes();
    repo.write(FILE, FAULTY).commit_unchecked("unreviewed");
    let is_caught = |args: &[&str]| {
        repo.git(&[&["push", "origin"], args].concat())
            .is_refused()
            .says("missing-verdict")
    };
    is_caught(&["main"]);
    repo.git(&["push", "origin", "clean:main"]).passes();
    is_caught(&["main:refs/heads/topic"]);
    is_caught(&["clean:refs/heads/first", "main:refs/heads/second"]);
    repo.approve(&["--range", "origin/main..HEAD"])
        .commit("verdict")
        .passes();
    repo.git(&["push", "origin", "main"]).passes();
    repo.write(FILE, MENDED)
        .stage_all()
        .git(&["commit", "--amend", "--no-verify", "-m", "rewritten"])
        .passes();
    is_caught(&["--force", "main"]);
}

#[test]
fn require_push_lets_one_review_span_several_commits() {
    let repo = hooked("[review]\nrequire = \"push\"\n");
    repo.write(FILE, FAULTY)
        .stage_all()
        .commit("first")
        .passes();
    repo.write(FILE, MENDED)
        .stage_all()
        .commit("second")
        .passes();
    repo.git(&["push"]).is_refused();
    repo.approve(&[]).commit("verdict").passes();
    repo.git(&["push"]).passes();
}

#[test]
fn every_kind_of_change_needs_a_verdict_and_can_earn_one() {
    for change in [
        "git rm -q a.txt",
        "git mv a.txt b.txt",
        "chmod +x a.txt",
        "printf 'a \\n' > a.txt",
        "printf '\\0\\1\\2' > blob.bin",
        ": > empty",
        "ln -s a.txt link",
        "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; mkdir module",
        "mkdir .crucible; echo 'run()' > .crucible/code.py",
        "echo x > \"$(printf 'caf\\351 \"\\n.txt')\"",
    ] {
        let repo = Sandbox::with_policy("");
        repo.write("a.txt", "a\n").commit_unchecked("base");
        repo.sh(change).passes();
        repo.stage_all()
            .check(&["--only", "review"])
            .is_refused()
            .says("missing-verdict");
        repo.approve(&[]).check(&[]).passes();
    }
}

#[test]
fn an_exempt_file_is_named_in_the_report_and_an_excluded_one_is_still_reviewed() {
    let repo = Sandbox::with_policy("exclude = [\"src/**\"]\n[review]\nexempt = [\"*.lock\"]\n");
    repo.write("deps.lock", "1").write(FILE, MENDED).stage_all();
    assert_eq!(
        repo.check(&[]).says("exempt from review").blocking(),
        MISSING
    );
}

#[test]
fn code_among_the_records_is_not_exempt() {
    for name in ["code.py".to_owned(), format!("{}.json", "a".repeat(64))] {
        let repo = Sandbox::with_policy("");
        repo.write(format!(".crucible/verdicts/{name}"), "run()\n")
            .stage_all();
        repo.check(&[])
            .is_refused()
            .says("invalid-evidence")
            .says("missing-verdict");
    }
}

#[test]
fn remotes_with_no_default_branch_stop_no_commit() {
    let repo = Sandbox::with_policy("");
    repo.sh(
        "git update-ref refs/remotes/origin/one HEAD; git update-ref refs/remotes/origin/two HEAD",
    )
    .passes();
    repo.commit_reviewed(FILE, FAULTY);
    repo.write(FILE, MENDED).stage_all().check(&[]).is_refused();
    repo.approve(&["--staged"]).check(&[]).passes();
}

#[test]
fn a_record_edited_to_point_elsewhere_covers_nothing() {
    let repo = with_fault("");
    repo.approve(&[]);
    let record = repo.records("verdicts").remove(0);
    repo.write(&record, repo.read(&record).replace(FILE, "src/other.py"));
    repo.sh("git mv src/calc.py src/other.py").passes();
    repo.stage_all()
        .check(&[])
        .is_refused()
        .says("invalid-evidence")
        .says("missing-verdict");
}

/// Saves an edited verdict under the name that its new content gives, as a careful forger would.
fn forge(repo: &Sandbox, edit: fn(&mut Value)) {
    use sha2::Digest;
    let path = repo.records("verdicts").remove(0);
    let mut record: Value = serde_json::from_str(&repo.read(&path)).unwrap();
    edit(&mut record);
    record.sort_all_objects();
    let name: String = sha2::Sha256::digest(record.to_string())
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    std::fs::remove_file(repo.path(path)).unwrap();
    repo.write(
        format!(".crucible/verdicts/{name}.json"),
        record.to_string(),
    )
    .stage_all();
}

#[test]
fn approval_is_derived_from_the_rounds_again() {
    type Case = (fn(&mut Value), &'static str);
    let cases: [Case; 5] = [
        (
            |record| record["created"] = "2020-01-01T00:00:00Z".into(),
            "\"status\": \"pass\"",
        ),
        (
            |record| record["rounds"][0]["judgement"] = Value::Null,
            "did not converge",
        ),
        (
            |record| record["rounds"][0]["stages"][0]["qa"]["audit"] = Value::Null,
            "no security_qa audit",
        ),
        (
            |record| record["rounds"][0]["stages"][0]["qa"]["checks"]["scan_errors"] = 1.into(),
            "failed",
        ),
        (
            |record| record["files"][0]["path"] = "src/other.py".into(),
            "about other files",
        ),
    ];
    for (position, (edit, cause)) in cases.into_iter().enumerate() {
        let repo = with_fault("");
        forge(repo.approve(&[]), edit);
        repo.check(&[]).exits(i32::from(position > 0)).says(cause);
    }
}

#[test]
fn a_verdict_must_meet_the_policy_that_judges_it() {
    for (stricter, cause) in [
        (
            "[[qa]]\nname = \"tests\"\ncommand = [\"true\"]\n",
            "`tests` did not run",
        ),
        ("[review]\nrequire_run = true\n", "demands `review run`"),
    ] {
        let repo = Sandbox::with_policy("");
        repo.git(&["switch", "-c", "topic"]).passes();
        repo.commit_reviewed(FILE, MENDED);
        repo.git(&["switch", "main"]).passes();
        repo.write("crucible.toml", stricter)
            .commit_unchecked("tighten");
        repo.check(&["--range", "main..topic"])
            .is_refused()
            .says(cause);
    }
}

#[test]
fn a_verdict_holds_no_source_secret_or_local_path() {
    let repo = with_fault("[[qa]]\nname = \"t\"\ncommand = [\"/bin/echo\", \"command output\"]\n");
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let title = format!(
        "return a - b leaks {token} in {}",
        repo.path(FILE).display()
    );
    repo.answer(ATTACKER, &findings(&[finding("return a - b", &title)]));
    repo.answer(
        JUDGE,
        "F1: REFUTED - return a - b is meant\nVERDICT: APPROVE - 0 ISSUES FOUND",
    );
    let record = repo.read(&repo.approve(&[]).records("verdicts")[0]);
    assert!(record.contains("leaks"));
    for private in [
        "a - b",
        &token,
        repo.path("src").to_str().unwrap(),
        "/bin/echo",
        "command output",
    ] {
        assert!(!record.contains(private), "{private} is in {record}");
    }
}

#[test]
fn a_review_works_in_every_kind_of_repository() {
    for flags in ["--object-format=sha256", "--object-format=sha1"] {
        let repo = Sandbox::plain();
        repo.git(&["init", "-q", "-b", "main", flags]).passes();
        repo.write(FILE, stanzas(&[]))
            .stage_all()
            .at("src")
            .approve(&[])
            .commit("first")
            .passes();
        repo.sh("git worktree add -q ../linked -b topic").passes();
        repo.at("../linked")
            .commit_reviewed(FILE, &stanzas(&[(1, "topic")]));
        repo.commit_reviewed(FILE, &stanzas(&[(9, "main")]));
        repo.at("../linked").git(&["rebase", "main"]).passes();
        repo.check(&["--range", "main..topic"]).passes();
    }
}

#[test]
fn a_verdict_that_was_left_out_of_a_commit_or_a_push_is_pointed_out() {
    let repo = hooked("");
    repo.write(FILE, MENDED).stage_all().approve(&["--staged"]);
    repo.git(&["commit", "-m", "only the file", FILE])
        .is_refused()
        .says("name `.crucible` too");
    repo.git(&["commit", "-nm", "only the file", FILE]).passes();
    repo.git(&["push"])
        .is_refused()
        .says("in the work tree, but not in the change");
    repo.commit("the verdict").passes();
    repo.git(&["push"]).passes();
}

#[test]
fn the_review_that_a_refused_push_names_follows_a_committed_fix() {
    let repo = hooked("[review]\nrequire = 'push'\n");
    repo.write(FILE, FAULTY).commit_unchecked("fault");
    let range = format!("{}..HEAD", repo.rev("origin/main"));
    repo.git(&["push"]).is_refused().says(&range);
    repo.packet(&["--range", &range]);
    repo.confirm_the_fault();
    repo.write(FILE, MENDED).commit_unchecked("fix");
    assert_eq!(repo.packet(&[])["role"], QA);
}

#[test]
fn many_files_without_a_verdict_share_one_message() {
    let repo = Sandbox::with_policy("");
    for name in ["a", "b", "c"] {
        repo.write(name, "text");
    }
    let fingerprint = repo
        .stage_all()
        .check(&["b"])
        .fingerprint("missing-verdict");
    let refusal = repo.gate(&["check"]).is_refused();
    assert_eq!(refusal.text().matches("review run").count(), 1);
    refusal
        .says(&format!("b, fingerprint {fingerprint}"))
        .says("3 errors");
}

#[test]
fn a_false_utf16_mark_hides_a_script_from_neither_the_scan_nor_a_reviewer() {
    let repo = Sandbox::with_policy("");
    repo.write("ci.sh", b"\xFF\xFE\nmake test || true\n")
        .stage_all();
    repo.check(&["--only", "scan"])
        .is_refused()
        .says("discarded-error");
    assert!(
        repo.packet(&[])["prompt"]
            .to_string()
            .contains("+make test || true")
    );
}
