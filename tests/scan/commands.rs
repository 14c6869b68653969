//! `rules` and `explain`.

use crate::support::Sandbox;

#[test]
fn rules_shows_the_levels_in_force() {
    let repo = Sandbox::with_policy(
        "[rules]\nstub = 'warn'\n[[rules.override]]\npaths = ['old/**']\nstub = 'off'\n",
    );
    repo.gate(&["rules"])
        .passes()
        .says("stub             warn")
        .says("off     in old/**");
    let listing = Sandbox::plain()
        .gate(&["rules", "--format", "json"])
        .passes()
        .json();
    let levels: Vec<_> = listing["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| rule["level"].as_str().unwrap())
        .collect();
    assert_eq!(levels, ["error"; 10]);
}

#[test]
fn explain_speaks_the_repositorys_language() {
    let repo = Sandbox::repo();
    repo.write("a.rb", "").write("b.rb", "").write("c.go", "");
    repo.gate(&["explain", "swallowed-error"])
        .passes()
        .says("Bad (ruby)")
        .never_says("Bad (go)");
    repo.gate(&["explain", "swallowed-error", "--language", "C#"])
        .passes()
        .says("Bad (csharp)");
    let explained = Sandbox::plain()
        .gate(&["explain", "stub", "--format", "json"])
        .passes()
        .json();
    assert_eq!(explained["examples"].as_array().unwrap().len(), 1);
}

#[test]
fn explain_says_what_there_is_to_choose_from() {
    let folder = Sandbox::plain();
    folder
        .gate(&["explain", "supression"])
        .is_undecided()
        .says("did you mean `suppression`");
    folder
        .gate(&["explain", "stub", "--language", "cobol"])
        .is_undecided()
        .says("go, python");
}
