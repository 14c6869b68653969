//! A verdict or a waiver serves its change once, however the change reaches main.

use proptest::prelude::*;

use crate::project::*;
use crate::support::{Sandbox, seeded};

const FILES: [&str; 2] = ["a.ini", "b.ini"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Evidence {
    Verdict,
    Waiver,
    Nothing,
}

/// With three values, reverts and re-applied changes are the rule.
#[derive(Clone, Copy, Debug)]
struct Commit {
    file: usize,
    /// How far the file moves round the values.
    step: usize,
    evidence: Evidence,
}

fn branch() -> impl Strategy<Value = (Vec<Commit>, &'static str)> {
    let evidence = prop::sample::select(vec![
        Evidence::Verdict,
        Evidence::Verdict,
        Evidence::Waiver,
        Evidence::Nothing,
    ]);
    let file = prop::sample::select(vec![0, 0, 0, 1]);
    let commit = (file, 1..3usize, evidence).prop_map(|(file, step, evidence)| Commit {
        file,
        step,
        evidence,
    });
    let landing = prop::sample::select(vec![
        "git merge -q --ff-only topic",
        "git merge -q --no-ff -m merge topic",
        "git merge -q --squash topic && git commit -q --allow-empty -m squashed",
    ]);
    (prop::collection::vec(commit, 1..4), landing)
}

fn commit(repo: &Sandbox, file: usize, value: usize, evidence: Evidence) {
    repo.write(FILES[file], stanzas(&[(5, &value.to_string())]))
        .stage_all();
    if evidence == Evidence::Verdict {
        repo.approve(&["--staged"]);
    } else if evidence == Evidence::Waiver && repo.check(&["--staged"]).code != 0 {
        repo.gate(&["waive", "--change", "--reason", "urgent", "--yes"])
            .passes();
    }
    if evidence != Evidence::Nothing {
        repo.check(&["--staged"]).passes();
    }
    repo.commit("edit").passes();
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn only_a_branch_s_own_evidence_covers_it(branches in prop::collection::vec(branch(), 3..6)) {
        let repo = Sandbox::with_policy("waivers = 'anywhere'\n");
        repo.write(FILES[0], stanzas(&[])).write(FILES[1], stanzas(&[])).commit_unchecked("base");
        let mut on_main = [0, 0];
        for (commits, landing) in branches {
            repo.git(&["switch", "-C", "topic", "main"]).passes();
            let (mut values, mut seen) = (on_main, vec![(0, on_main[0]), (1, on_main[1])]);
            for &Commit { file, step, evidence } in &commits {
                values[file] = (values[file] + step) % 3;
                commit(&repo, file, values[file], evidence);
                if evidence != Evidence::Nothing {
                    seen.push((file, values[file]));
                }
            }
            let report = repo.check(&["--range", "main..topic"]);
            if commits.iter().all(|commit| commit.evidence != Evidence::Nothing) {
                prop_assert_eq!(report.code, 0, "{}", report.text());
            } else if (0..2).any(|file| !seen.contains(&(file, values[file]))) {
                prop_assert_eq!(report.code, 1, "{}", report.text());
            }
            if report.code == 0 {
                repo.sh(&format!("git switch -q main && {landing}")).passes();
                on_main = values;
            }
        }
    }
}

#[test]
fn an_old_verdict_does_not_cover_putting_a_bug_back() {
    let repo = Sandbox::with_policy("");
    repo.write(FILE, MENDED).commit_unchecked("base");
    repo.commit_reviewed(FILE, FAULTY);
    let old = repo.records("verdicts").remove(0);
    let record = repo.read(&old);
    repo.commit_reviewed(FILE, MENDED);
    repo.write(FILE, FAULTY).stage_all();
    repo.check(&["--staged"])
        .is_refused()
        .says("missing-verdict");
    repo.gate(&["review", "attach"]).is_refused();

    // Nor when it is pruned, and brought again as if it were new.
    repo.sh(&format!("git reset -q --hard && git rm -q {old}"))
        .passes();
    repo.commit_unchecked("prune")
        .write(FILE, FAULTY)
        .write(&old, record)
        .stage_all();
    repo.check(&["--staged"])
        .is_refused()
        .says("does not count");
}

#[test]
fn one_verdict_covers_a_change_that_lands_file_by_file() {
    let repo = Sandbox::with_policy("");
    repo.write("a.py", "a = 1\n")
        .write("b.py", "b = 1\n")
        .stage_all()
        .approve(&[]);
    repo.sh("git commit -q -m first a.py .crucible").passes();
    repo.check(&["--range", "HEAD~..HEAD"]).passes();
    repo.check(&["--staged"]).passes();
    repo.commit("second").passes();
    repo.check(&["--range", "HEAD~..HEAD"]).passes();
}

#[test]
fn the_verdicts_of_a_merged_branch_that_ended_where_it_began_are_spent() {
    let repo = Sandbox::with_policy("");
    for value in ["2", "0"] {
        repo.write(FILES[0], stanzas(&[(5, value)]))
            .commit_unchecked("base");
    }
    repo.git(&["switch", "-c", "topic"]).passes();
    for value in [1, 0] {
        commit(&repo, 0, value, Evidence::Verdict);
    }
    repo.sh("git switch -q main && git merge -q --no-ff -m merge topic && git switch -qC topic")
        .passes();
    repo.write(FILES[0], stanzas(&[(5, "1")])).stage_all();
    repo.check(&["--staged"]).is_refused();
}
