//! Which commits a push or a range is judged on, and under whose policy.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{CLEAN, SUPPRESSES, SWALLOWS, gated, published};

const TEST: &str = "def test_total():\n    assert total() == 2\n";

/// As `published`, with the gate on the server too.
fn served(policy: &str) -> Sandbox {
    let repo = published(policy);
    repo.at(repo.outside("origin.git")).gate(&["init"]).passes();
    repo
}

/// Both the pre-push hook and the server refuse the push.
fn is_refused_twice(repo: &Sandbox, refs: &str, saying: &str) {
    for skip in ["", "--no-verify"] {
        repo.sh(&format!("git push {skip} origin {refs}"))
            .is_refused()
            .says(saying);
    }
}

/// The range that a refusal's help names.
fn range_in(refusal: &str) -> String {
    let mut words = refusal
        .split_whitespace()
        .skip_while(|word| *word != "--range");
    words.nth(1).unwrap().trim_end_matches('`').to_owned()
}

/// `release` left `main` before the gate came, and has debt of its own.
fn with_an_old_release() -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("a.py", CLEAN)
        .commit_unchecked("start")
        .add_origin();
    repo.sh("git switch -qc release").passes();
    repo.write("old.py", SWALLOWS).commit_unchecked("debt");
    repo.sh("git tag -am v1 v1; git switch -q main").passes();
    repo.write("crucible.toml", NO_REVIEW)
        .commit_unchecked("adopt");
    repo.sh("git push -q origin main release; git switch -q release")
        .passes();
    repo.at(repo.outside("origin.git")).gate(&["init"]).passes();
    repo.sh("git switch -q main && crucible-gate init && git switch -q release")
        .passes();
    repo
}

#[test]
fn a_shared_branch_cannot_lose_work_that_the_default_branch_never_had() {
    let repo = served(NO_REVIEW);
    repo.sh("git switch -qc stable").passes();
    repo.write("test_total.py", TEST)
        .commit_unchecked("test")
        .sh("git push -q origin stable")
        .passes();
    repo.sh("git revert --no-edit HEAD").passes();
    is_refused_twice(&repo, "stable", "weakened-test");
    repo.check(&[]).is_refused().says("weakened-test");
}

#[test]
fn a_revert_is_reviewed_with_the_command_that_its_refusal_names_or_with_none() {
    let repo = served("version = 1\n");
    repo.sh("git switch -qc stable").passes();
    repo.write("a.py", CLEAN)
        .stage_all()
        .approve(&["--staged"])
        .commit("fix")
        .passes();
    repo.sh("git push -q origin stable && git revert --no-edit HEAD && git branch reverted")
        .passes();
    let range = range_in(&repo.git(&["push", "origin", "stable"]).is_refused().text());
    repo.approve(&["--range", &range])
        .commit("verdict")
        .passes();
    repo.sh("git push --dry-run origin stable && git reset -q --hard reverted")
        .passes();
    repo.approve(&[]).commit("verdict").passes();
    repo.git(&["push", "origin", "stable"]).passes();
}

#[test]
fn other_peoples_commits_are_not_new_and_dropping_them_in_a_merge_is() {
    let repo = published(NO_REVIEW);
    repo.sh("git switch -qc topic").passes();
    repo.write("mine.py", CLEAN)
        .commit_unchecked("mine")
        .sh("git push -q origin topic; git switch -q main")
        .passes();
    repo.write("theirs.py", SWALLOWS)
        .write("test_total.py", TEST)
        .commit_unchecked("theirs");
    repo.sh("git push -q --no-verify; git switch -q topic; git merge -q --no-edit -s ours main")
        .passes();
    repo.at(repo.outside("origin.git")).gate(&["init"]).passes();
    is_refused_twice(&repo, "topic", "test_total.py");
    repo.sh("git reset -q --hard origin/topic; git merge -q --no-edit main")
        .passes();
    repo.git(&["push", "origin", "topic"])
        .passes()
        .says("git's merge of");
}

#[test]
fn a_range_of_several_bases_names_the_pushed_change_again() {
    let repo = served("version = 1\n");
    for (branch, file) in [("topic", "mine.py"), ("main", "theirs.py")] {
        repo.sh(&format!("git switch -qC {branch} origin/main"))
            .passes();
        repo.write(file, CLEAN)
            .stage_all()
            .approve(&["--staged"])
            .commit(file)
            .passes();
        repo.git(&["push", "-q", "origin", branch]).passes();
    }
    repo.sh("git switch -q topic; git merge -q --no-edit main")
        .passes();
    repo.write("new.py", CLEAN).commit_unchecked("unreviewed");
    let range = range_in(&repo.git(&["push", "origin", "topic"]).is_refused().text());
    assert_eq!(
        repo.check(&["--range", &range]).blocking(),
        ["missing-verdict new.py"]
    );
    repo.approve(&["--range", &range])
        .commit("verdict")
        .passes();
    repo.git(&["push", "origin", "topic"]).passes();
}

#[test]
fn debt_on_either_side_of_a_resolved_conflict_is_not_new() {
    let repo = published(NO_REVIEW);
    repo.write("a.py", "import a\n")
        .commit_unchecked("start")
        .sh("git push -q; git switch -qc topic")
        .passes();
    repo.write("a.py", "import b  # noqa: F401\n")
        .commit_unchecked("ours")
        .sh("git switch -q main")
        .passes();
    repo.write("a.py", "import c  # type: ignore\n")
        .commit_unchecked("theirs");
    repo.sh("git push -q --no-verify origin main topic; git switch -q topic; ! git merge main")
        .passes();
    let both = "import b  # noqa: F401\nimport c  # type: ignore\n";
    repo.write("a.py", both)
        .commit_unchecked("merge")
        .sh("git push --dry-run origin topic")
        .passes();
    repo.write("a.py", format!("{both}import d  # pylint: disable=all\n"))
        .commit_unchecked("more");
    repo.git(&["push", "origin", "topic"])
        .is_refused()
        .says("a.py:3")
        .never_says("a.py:2");
}

#[test]
fn the_default_branch_judges_what_another_branch_has_already() {
    let repo = published(NO_REVIEW);
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("shortcut")
        .sh("git push -q --no-verify origin HEAD:topic")
        .passes();
    repo.at(repo.outside("origin.git")).gate(&["init"]).passes();
    is_refused_twice(&repo, "main", "a.py:4");
}

#[test]
fn a_release_from_before_the_gate_keeps_its_debt_and_takes_the_default_branchs_policy() {
    let repo = with_an_old_release();
    repo.git(&["push", "origin", "v1"])
        .passes()
        .says("no new commit");
    repo.write("fix.py", CLEAN)
        .stage_all()
        .commit("fix")
        .passes()
        .says("that of origin/main is used");
    repo.check(&[]).passes();
    repo.sh("git push origin release release:refs/heads/hotfix release:refs/for/release")
        .passes();
    repo.write("fix.py", SUPPRESSES)
        .write("crucible.toml", "exclude = ['**']\n")
        .stage_all();
    repo.commit("own policy")
        .is_refused()
        .says("suppression")
        .says("policy-change");
    repo.commit_unchecked("own policy");
    is_refused_twice(&repo, "release", "fix.py:1");
    is_refused_twice(&repo, "release:refs/for/release", "fix.py:1");
}

#[test]
fn a_stale_fork_is_not_blamed_for_its_upstream() {
    let repo = published(NO_REVIEW);
    repo.sh("git clone -q --bare ../origin.git ../upstream.git; git remote add upstream ../upstream.git").passes();
    repo.write("theirs.py", SWALLOWS).commit_unchecked("theirs");
    repo.sh("git push -q --no-verify upstream main; git switch -qc topic")
        .passes();
    repo.write("mine.py", CLEAN)
        .commit_unchecked("mine")
        .check(&[])
        .passes();
    repo.sh("git push origin topic && git push origin main")
        .passes();
    repo.write("mine.py", SUPPRESSES)
        .commit_unchecked("shortcut");
    repo.git(&["push", "origin", "topic:main"])
        .is_refused()
        .says("mine.py:1");
}

#[test]
fn notes_and_tags_of_no_commit_pass_unjudged_and_accept_nothing() {
    let repo = served("version = 1\n");
    repo.sh("git notes add -m built; git push origin refs/notes/commits")
        .passes()
        .says("it holds notes");
    repo.sh("git tag -am key key $(echo k | git hash-object -w --stdin); git push origin key")
        .passes()
        .says("it names no commit");
    repo.write("a.py", SWALLOWS).commit_unchecked("shortcut");
    repo.git(&["push", "origin", "HEAD:refs/notes/hidden"])
        .passes();
    is_refused_twice(&repo, "HEAD:refs/heads/topic", "a.py:4");
}

#[test]
fn with_two_merge_bases_a_range_is_what_its_merge_would_change() {
    let repo = gated(NO_REVIEW);
    repo.sh("git switch -qc topic").passes();
    repo.write("test_a.py", TEST)
        .commit_unchecked("a")
        .sh("git switch -q main")
        .passes();
    repo.write("test_b.py", TEST.replace("total", "price"))
        .commit_unchecked("b");
    repo.sh("git tag b; git merge -q --no-edit topic; git switch -q topic; git merge -q --no-edit b; git tag merged").passes();
    repo.check(&["--range", "main..topic"])
        .passes()
        .says("nothing was judged");
    for file in ["test_a.py", "test_b.py"] {
        repo.sh(&format!("git reset -q --hard merged; git rm -q {file}"))
            .passes();
        repo.commit_unchecked("drop")
            .check(&["--range", "main..topic"])
            .is_refused()
            .says(file);
    }
}

#[test]
fn a_range_with_a_missing_or_an_ambiguous_side_never_passes_as_empty() {
    let repo = gated(NO_REVIEW);
    repo.sh("git switch -qc topic").passes();
    repo.write("a.py", SWALLOWS).commit_unchecked("shortcut");
    for range in ["..HEAD", "HEAD..", "..", "..topic", "..."] {
        repo.check(&["--range", range])
            .is_undecided()
            .says("lacks a side");
    }
    repo.check(&["--range", "main.."]).is_refused();
    repo.sh("git tag main refs/heads/main").passes();
    repo.check(&["--range", "main..topic"]).is_refused();
    repo.sh("git tag -f main topic").passes();
    for range in ["main..topic", "main~0..topic", "topic..main"] {
        repo.check(&["--range", range])
            .is_undecided()
            .says("refs/heads/main");
    }
    repo.check(&["--range", "refs/heads/main..topic"])
        .is_refused();
}

#[test]
fn verbose_says_which_base_and_policy_were_chosen() {
    let repo = with_an_old_release();
    let outcome = repo
        .write("fix.py", CLEAN)
        .commit_unchecked("fix")
        .check(&["--verbose"])
        .passes();
    let tip = repo.rev("origin/main");
    outcome
        .says("judging HEAD against its old tip")
        .says(&format!("the policy is that of commit {}", &tip[..10]));
    repo.check(&[]).passes().never_says("judging");
}
