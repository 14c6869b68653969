//! What a released format stored still opens, and still means the same.

#[path = "../support/mod.rs"]
pub mod support;

use support::Sandbox;

/// The clone that wrote `fixtures/format-1/`: five commits, a staged file in review, and two checkpoints.
fn shop() -> Sandbox {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1");
    let shop = Sandbox::repo().with_env("STORED", fixtures);
    shop.sh(
        r#"git fast-import --quiet < "$STORED/history" && git reset -q --hard
        cp -R "$STORED/git-dir" .git/crucible
        echo 'RATE = 2' > tax.py && git add tax.py"#,
    )
    .passes();
    shop
}

#[test]
fn each_commit_passes_on_its_signed_records_and_is_refused_without_them() {
    let shop = shop();
    shop.gate(&["relay", "drop", "tax"]).passes();
    let needs = [
        (3, "missing-proof missing-verdict unreproduced-fix"),
        (2, "missing-proof missing-verdict unmet-criterion"),
        (1, "missing-verdict suppression"),
        (0, "missing-verdict suppression"),
    ];
    shop.check(&["--range", "main~4..main"]).passes();
    for (back, rules) in needs {
        let base = format!("main~{}", back + 1);
        shop.check(&["--range", &format!("{base}..main~{back}")])
            .passes();
        shop.sh(&format!(
            "git reset -q --hard && git checkout -q --detach {base}
            git checkout -q main~{back} -- . ':!.crucible' && git commit -qm bare"
        ))
        .passes();
        let bare = shop.check(&["--range", "HEAD~1..HEAD"]).is_refused();
        for rule in rules.split(' ') {
            let blocking = bare.blocking();
            assert!(
                blocking.iter().any(|found| found.starts_with(rule)),
                "{blocking:?}"
            );
        }
    }
}

#[test]
fn the_journal_lists_every_round_and_every_kind_of_record() {
    let shop = shop();
    shop.gate(&["journal", "verify"])
        .passes()
        .says("5 rounds, 15 records");
    shop.gate(&["journal", "show"])
        .passes()
        .says("2 raised, 1 refuted, 1 confirmed")
        .says("approved app.py in 2 rounds")
        .says("saw `sh tests/sum.sh` fail, then pass")
        .says("saw `sh tests/greet.sh` fail without the code")
        .says("approved spec greet")
        .says("registers the plugins")
        .says("Plugins register on import");
}

#[test]
fn proofs_and_specs_are_recomputed_to_the_same_result() {
    let shop = shop();
    shop.gate(&["proof", "verify"])
        .passes()
        .says("proof syntax: passed")
        .says("proof pause: passed")
        .says("ratio 1.04 (95% interval 1.02 to 1.06)");
    shop.gate(&["spec", "status"])
        .passes()
        .says("greet: verified, 1 of 1 items met");
}

#[test]
fn an_unfinished_review_goes_on_with_its_open_finding() {
    let shop = shop();
    let status = shop.gate(&["review", "status", "--format", "json"]).json();
    assert_eq!(status["status"], "needs_fix");
    assert_eq!(status["findings"][0]["title"], "no unit");
    shop.write("tax.py", "RATE_PERCENT = 2\n").stage_all();
    let packet = shop.gate(&["review", "next", "--format", "json"]).passes();
    assert_eq!(packet.says("no unit").json()["role"], "security_qa");
}

#[test]
fn checkpoints_are_fresh_until_the_workspace_moves() {
    let shop = shop();
    let exported = r#"crucible-gate relay read --file "$STORED/exported-checkpoint.json""#;
    shop.gate(&["relay", "read", "done"])
        .passes()
        .says("by tester");
    shop.gate(&["relay", "read", "tax"])
        .passes()
        .says("Its unit");
    shop.sh(exported).passes().says("Finish the tax");
    shop.write("tax.py", "RATE = 3\n");
    shop.gate(&["relay", "read", "tax"])
        .is_refused()
        .says("STALE");
    shop.sh(exported).is_refused().says("STALE");
}

#[test]
fn each_kind_of_record_in_format_2_keeps_its_meaning() {
    let repo = Sandbox::repo().with_env("STORED", support::fixture("format-2/history"));
    repo.sh(r#"git fast-import --quiet < "$STORED" && git switch -qf topic"#)
        .passes();
    repo.gate(&["journal", "verify"]).passes().says("4 records");
    repo.gate(&["journal", "show"]).says("1 test passed");
    repo.check(&["--range", "main..topic~"]).passes();
    repo.check(&["--range", "main..topic"])
        .is_refused()
        .says("registers the plugins")
        .says("import it where it is used")
        .never_says("invalid-evidence");
}
