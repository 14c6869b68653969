//! What `--no-verify` let in is caught at push.

use crate::support::{NO_REVIEW, Sandbox};
use crate::{CLEAN, SUPPRESSES, SWALLOWS, gated, published};

#[test]
fn a_first_push_is_judged_from_the_commit_that_added_the_policy() {
    let repo = Sandbox::repo();
    repo.write("old.py", SUPPRESSES).commit_unchecked("debt");
    repo.write("crucible.toml", NO_REVIEW)
        .commit_unchecked("policy")
        .gate(&["init"])
        .passes();
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("shortcut")
        .add_origin();
    repo.git(&["push", "origin", "main"])
        .is_refused()
        .says("a.py:4")
        .never_says("old.py");
}

#[test]
fn a_first_push_cannot_loosen_the_policy_that_it_adopted() {
    let repo = gated(NO_REVIEW);
    repo.write("crucible.toml", format!("exclude = [\"**\"]\n{NO_REVIEW}"))
        .write("a.py", SWALLOWS);
    repo.commit_unchecked("shortcut").add_origin();
    repo.git(&["push", "origin", "main"])
        .is_refused()
        .says("policy-change")
        .says("swallowed-error");
}

#[test]
fn a_new_branch_and_a_tag_are_judged_since_they_left_the_default_branch() {
    let repo = published(NO_REVIEW);
    repo.sh("git switch -qc topic").passes();
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("shortcut")
        .write("b.py", CLEAN)
        .commit_unchecked("honest");
    repo.git(&["push", "origin", "topic"])
        .is_refused()
        .says("a.py:4");
    repo.sh("git tag -am v1 v1; git push origin v1")
        .is_refused()
        .says("a.py:4");
}

#[test]
fn a_shortcut_that_was_pushed_past_the_hook_is_still_refused_with_its_branch() {
    let repo = published(NO_REVIEW);
    repo.sh("git switch -qc topic").passes();
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("shortcut")
        .sh("git push -q --no-verify origin topic")
        .passes();
    repo.write("b.py", CLEAN)
        .commit_unchecked("honest")
        .git(&["push", "origin", "topic"])
        .passes();
    repo.check(&[]).is_refused();
    repo.git(&["push", "origin", "topic:main"]).is_refused();
}

#[test]
fn a_forced_push_is_judged_against_the_old_tip() {
    let repo = published(NO_REVIEW);
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("debt")
        .write("a.py", CLEAN)
        .commit_unchecked("mended");
    repo.sh("git push -q && git reset -q --hard HEAD^").passes();
    repo.git(&["push", "--force"]).is_refused().says("a.py:4");
}

#[test]
fn a_forced_push_that_drops_work_passes_after_the_review_that_its_refusal_names() {
    let repo = published("version = 1\n");
    repo.write("a.py", CLEAN)
        .stage_all()
        .approve(&["--staged"])
        .commit("reviewed")
        .passes();
    repo.sh("git push -q && git reset -q --hard HEAD^").passes();
    let refusal = repo.git(&["push", "--force"]).is_refused().text();
    let range = refusal
        .split_whitespace()
        .skip_while(|word| *word != "--range")
        .nth(1)
        .unwrap();
    repo.approve(&["--range", range]).commit("verdict").passes();
    repo.git(&["push", "--force"]).passes();
}

#[test]
fn the_second_of_two_refs_is_judged_and_a_deletion_passes() {
    let repo = published(NO_REVIEW);
    repo.write("b.py", CLEAN)
        .commit_unchecked("honest")
        .sh("git branch honest; git switch -qc second")
        .passes();
    repo.write("a.py", SWALLOWS).commit_unchecked("shortcut");
    repo.git(&["push", "origin", "honest", "second"])
        .is_refused()
        .says("push of second");
    repo.sh("git push -q origin honest && git push -q origin :honest")
        .passes();
}

#[test]
fn a_replace_ref_does_not_hide_what_is_pushed() {
    let repo = published(NO_REVIEW);
    let honest = repo
        .write("a.py", CLEAN)
        .commit_unchecked("honest")
        .rev("HEAD");
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("shortcut")
        .git(&["replace", "HEAD", &honest])
        .passes();
    repo.git(&["push"]).is_refused().says("a.py:4");
}

#[test]
fn an_old_tip_that_was_never_fetched_names_the_fetch() {
    let repo = published(NO_REVIEW);
    repo.sh("git clone -q ../origin.git ../other; cd ../other; git commit -q --allow-empty -m theirs; git push -q").passes();
    repo.write("a.py", CLEAN).commit_unchecked("ours");
    repo.git(&["push", "--force"])
        .is_refused()
        .says("git fetch origin");
}

#[test]
fn a_default_branch_with_an_unusual_name_is_asked_for_and_can_be_set() {
    let repo = gated(NO_REVIEW);
    repo.add_origin();
    repo.sh("git branch -m stable; git push -q --no-verify origin stable stable:next; git switch -qc topic").passes();
    repo.check(&[]).is_undecided().says("crucible.upstream");
    repo.git(&["config", "crucible.upstream", "origin/stable"])
        .passes();
    repo.write("a.py", SWALLOWS)
        .commit_unchecked("shortcut")
        .check(&[])
        .is_refused()
        .says("origin/stable");
}

#[test]
fn old_tags_and_branches_go_along_with_a_first_push_and_new_work_on_them_is_judged() {
    let repo = Sandbox::repo();
    repo.write("old.py", SUPPRESSES).commit_unchecked("debt");
    repo.sh("git tag -am v1 v1; git branch old").passes();
    repo.write("crucible.toml", NO_REVIEW)
        .commit_unchecked("policy")
        .gate(&["init"])
        .passes();
    repo.add_origin();
    repo.sh("git switch -qc topic v1").passes();
    repo.write("a.py", SWALLOWS).commit_unchecked("shortcut");
    repo.git(&["push", "origin", "main", "topic", "v1"])
        .is_refused()
        .says("a.py:4")
        .never_says("old.py");
    repo.git(&["push", "origin", "v1", "old", "main"]).passes();
}
