//! `proof run`, and what a proof is bound to.

use crate::support::Sandbox;
use crate::{only_record, project, proof, rules};

#[test]
fn the_record_has_the_command_its_status_and_duration_but_no_output_path_or_secret() {
    let sandbox = project("");
    sandbox.script("../bin/check", "echo noisy-output; echo noisy-error >&2");
    let outcome = proof(
        &sandbox,
        "run tests --format json -- \"$(command -v check)\" --token=hunter2secret",
    )
    .passes();
    assert_eq!(outcome.json()["proofs"][0]["exit_status"], 0);
    assert!(outcome.stderr.contains("noisy-output"));
    let (path, record) = only_record(&sandbox);
    assert_eq!(
        record["ran"]["command"]["text"],
        ".../check --token=[masked]"
    );
    assert!(record["duration_ms"].as_f64().unwrap() > 0.0);
    assert!(!sandbox.read(&path).contains("noisy"));
    sandbox
        .git(&["diff", "--cached", "--name-only"])
        .says(&path);
}

#[test]
fn a_failure_is_recorded_and_blocks_until_a_new_proof_replaces_it() {
    let sandbox = project("");
    proof(&sandbox, "run tests -- sh -c 'exit 3'")
        .is_refused()
        .says("exit status 3");
    sandbox.commit("failing").is_refused().says("failed-proof");
    proof(&sandbox, "run tests --timeout 100ms -- sleep 30")
        .is_refused()
        .says("timed out");
    proof(&sandbox, "run tests -- 'kill -9 $$'")
        .is_refused()
        .says("exit status 137");
    proof(&sandbox, "run tests -- true").passes();
    assert_eq!(only_record(&sandbox).1["exit_status"], 0);
    sandbox.commit("passing").passes();
}

#[test]
fn content_that_changes_while_it_runs_voids_the_proof() {
    let sandbox = project("");
    sandbox.write(".gitignore", "*.log\n");
    proof(&sandbox, "run tests -- 'echo more >> src/cart/a.txt'")
        .is_refused()
        .says("void")
        .says("src/cart/a.txt");
    proof(
        &sandbox,
        "perf speed --runs 2 --baseline true --candidate 'touch new.txt'",
    )
    .is_refused()
    .says("void")
    .says("new.txt");
    assert!(sandbox.records("proofs").is_empty());
    proof(&sandbox, "run tests -- touch src/cart/a.txt build.log").passes();
}

#[test]
fn a_proof_follows_its_content_through_a_commit_and_other_records() {
    let sandbox = project("");
    sandbox
        .write(".gitattributes", "* text=auto\n")
        .write("src/cart/a.txt", "two\r\n")
        .write("new.txt", "new\n");
    proof(&sandbox, "run tests -- true")
        .passes()
        .says("not staged");
    proof(&sandbox, "run lint -- true").passes();
    sandbox.stage_all().commit("work").passes();
    sandbox.commit_unchecked("empty");
    proof(&sandbox, "verify").passes();
    sandbox.sh("chmod +x new.txt").passes();
    assert_eq!(
        rules(&proof(&sandbox, "verify --format json").is_refused()),
        ["stale-proof", "stale-proof"]
    );
}

#[test]
fn only_the_named_paths_bind_it() {
    let sandbox = project("");
    proof(&sandbox, "run tests --paths 'src/cart/**' -- true").passes();
    proof(sandbox.write("README", "text"), "verify").passes();
    let (path, _) = only_record(&sandbox);
    proof(
        sandbox.write("src/cart/b.txt", "new"),
        &format!("verify {path}"),
    )
    .is_refused()
    .says("stale-proof");
    proof(&sandbox, "run tests --paths 'scr/**' -- true")
        .is_undecided()
        .says("matches no file");
}

#[test]
fn a_name_alone_runs_what_the_committed_policy_pins_from_the_top() {
    let sandbox = project("[[proof]]\nname = 'tests'\ncommand = ['test', '-f', 'crucible.toml']\n");
    sandbox.write(
        "crucible.toml",
        sandbox.read("crucible.toml").replace("'-f'", "'-d'"),
    );
    proof(&sandbox.at("src"), "run tests")
        .passes()
        .says("test -f crucible.toml");
    proof(&sandbox, "run other")
        .is_undecided()
        .says("pins no command");
    proof(&sandbox, "perf tests")
        .is_undecided()
        .says("proof run tests");
}

#[test]
fn bad_input_changes_nothing() {
    let sandbox = project("");
    proof(&sandbox, "run ../x -- true")
        .is_undecided()
        .says("not a valid name");
    proof(&sandbox, "run x -- no-such-program --flag")
        .is_undecided()
        .says("no-such-program");
    proof(
        &sandbox,
        "perf x --candidate true --baseline-ref=--output=x",
    )
    .is_undecided()
    .says("unknown");
    proof(
        &sandbox,
        "perf x --baseline true --candidate true --max-ratio nan",
    )
    .is_undecided();
    proof(&sandbox, "verify")
        .is_undecided()
        .says("no proof to verify");
    proof(&Sandbox::plain(), "run x -- true")
        .is_undecided()
        .says("not in a git repository");
    assert_eq!(sandbox.git(&["status", "--porcelain"]).stdout, "");
}

#[test]
fn sixteen_proofs_at_once_all_hold() {
    let sandbox = project("");
    sandbox
        .sh("for n in $(seq 16); do crucible-gate proof run p$n -- true & done; wait")
        .passes();
    assert_eq!(
        sandbox.check(&["--staged"]).passes().json()["gates"]["proof"]["proofs"]
            .as_array()
            .unwrap()
            .len(),
        16
    );
}

#[test]
fn an_edit_that_is_undone_during_the_run_voids_the_proof() {
    let sandbox = project("");
    for edit_and_undo in [
        "echo two > src/cart/a.txt; echo one > src/cart/a.txt",
        "cp -p src/cart/a.txt ../a; echo two > src/cart/a.txt; cp -p ../a src/cart/a.txt",
        "mv src/cart/a.txt ../a; mv ../a src/cart/a.txt",
        "sed -i.bak s/one/two/ src/cart/a.txt; mv src/cart/a.txt.bak src/cart/a.txt",
        "mv src ../src; mv ../src src",
    ] {
        for how in ["run t --", "perf t --runs 2 --baseline true --candidate"] {
            proof(&sandbox, &format!("{how} '{edit_and_undo}'"))
                .is_refused()
                .says("void")
                .says("src/cart/a.txt");
        }
    }
    assert!(sandbox.records("proofs").is_empty());
    proof(
        &sandbox,
        "run t -- 'cat src/cart/a.txt > src/scratch; rm src/scratch'",
    )
    .passes();
}

#[test]
fn an_undone_edit_is_noticed_among_more_writes_than_the_kernel_keeps() {
    let sandbox = project("");
    sandbox.write(".gitignore", "*.log\n").write(
        "../flood.sh",
        "i=0; while [ $i -lt 9000 ]; do echo >> a.log; echo >> b.log; i=$((i + 1)); done",
    );
    proof(&sandbox, "run t -- sh ../flood.sh").passes();
    proof(
        &sandbox,
        "run t -- 'sh ../flood.sh; echo one > src/cart/a.txt'",
    )
    .is_refused()
    .says("src/cart/a.txt");
}

#[test]
fn it_is_bound_to_the_script_that_its_pinned_command_names() {
    for (command, script) in [
        ("sh test.sh", "test.sh"),
        ("./tools/test.sh --quick", "tools/test.sh"),
        ("cd tools && sh test.sh", "tools/test.sh"),
        (r#"sh "$PWD/my [unit] test.sh""#, "my [unit] test.sh"),
        (r#"sh -ec "true; sh test.sh""#, "test.sh"),
        ("sh link.sh", "tools/test.sh"),
        ("make check", "Makefile"),
    ] {
        let sandbox = project(&format!(
            "[[proof]]\nname = 't'\npaths = ['src/**']\ncommand = '{command}'\n"
        ));
        sandbox
            .script("../bin/make", "sh Makefile")
            .script(script, "exit 1");
        sandbox.sh("ln -s tools/test.sh link.sh").passes();
        sandbox
            .commit_unchecked("script")
            .write("src/cart/a.txt", "two\n");
        proof(sandbox.script(script, "exit 0"), "run t").passes();
        sandbox.stage_all().check(&["--staged"]).passes();
        sandbox.script(script, "exit 1").stage_all();
        assert_eq!(
            rules(&sandbox.check(&["--staged"])),
            ["stale-proof"],
            "{command}"
        );
    }
}

#[test]
fn it_is_not_bound_to_what_its_pinned_command_writes() {
    let sandbox = project(
        "[[proof]]\nname = 't'\npaths = ['src/**']\ncommand = 'sh test.sh --output=report.txt > last.txt'\n",
    );
    sandbox
        .write("test.sh", "date > report.txt")
        .write("report.txt", "")
        .write("last.txt", "old");
    proof(sandbox.commit_unchecked("script"), "run t").passes();
    assert_eq!(
        only_record(&sandbox).1["content"]["paths"],
        serde_json::json!(["src/**", "/test.sh"])
    );
}
