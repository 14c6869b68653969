//! Draft branches.

use super::*;

fn pushed_draft() -> Sandbox {
    let repo = team(DEFER);
    repo.write("app.py", DIRECTIVE)
        .commit_unchecked("unfinished");
    push(&repo, "topic:wip/rate")
        .passes()
        .says("warning[suppression]")
        .says("a draft");
    repo
}

#[test]
fn a_draft_launders_nothing() {
    let repo = pushed_draft();
    repo.git(&["tag", "v1"]).passes();
    for refspec in ["topic", "v1", "topic:main"] {
        push(&repo, refspec).is_refused().says("error[suppression]");
        repo.git(&["push", "--no-verify", "origin", refspec])
            .is_refused()
            .says("error[suppression]");
    }
    repo.write("more.txt", "x")
        .stage_all()
        .commit("more")
        .passes();
    repo.git(&["push", "--no-verify", "origin", "topic:wip/rate", "topic"])
        .is_refused();
    pull_request(&repo, "wip/rate", "main").is_refused();
}

#[test]
fn a_branch_cannot_make_itself_a_draft() {
    let repo = team(DEFER);
    repo.write("crucible.toml", DEFER.replace("wip/*", "topic"))
        .stage_all();
    repo.gate(&["waive", "--change", "--request", "--reason", "x"])
        .passes();
    repo.stage_all().commit("loosen").passes();
    push(&repo, "topic").passes();
    repo.write("app.py", DIRECTIVE).commit_unchecked("shortcut");
    push(&repo, "topic").is_refused();
}

#[test]
fn a_hand_off_crosses_machines_through_a_gated_server() {
    let repo = team("drafts = ['wip/*']\n[review]\nrequire = 'push'\n");
    repo.git(&["switch", "-qc", "wip/rate"]).passes();
    repo.write("app.py", "rate = 1\n")
        .stage_all()
        .commit("half")
        .passes();
    repo.gate(&["relay", "offer", "rate", "--note", "finish the rate"])
        .passes();
    let file = repo.outside("rate.json");
    repo.gate(&["relay", "export", "rate", file.to_str().unwrap()])
        .passes();
    push(&repo, "wip/rate")
        .passes()
        .says("warning[missing-verdict]");
    let other = clone_as(&repo, "other");
    other.git(&["switch", "-q", "wip/rate"]).passes();
    other
        .gate(&["relay", "import", file.to_str().unwrap()])
        .passes();
    other
        .gate(&["relay", "read", "rate"])
        .passes()
        .says("finish the rate");
    other.write("app.py", "rate = 2\n");
    assert_eq!(waiting(&other)[0]["kind"], "checkpoint");
}
