//! `proof verify --rerun`.

use serde_json::json;

use crate::{forge, import_ratio, project, proof};

#[test]
fn consistently_faked_timings_pass_arithmetic_and_fail_a_new_measurement() {
    let sandbox = project(
        "[[proof]]\nname = 'cart'\nmax_ratio = 0.01\nbaseline = 'true'\ncandidate = 'sleep 0.05'\n",
    );
    proof(sandbox.write("src/cart/a.txt", "two"), "perf cart --runs 3").is_refused();
    forge(
        &sandbox,
        |record| record["benchmarks"] = json!([{"name": "", "ratio": 0.001, "baseline_ms": [1000, 1000], "candidate_ms": [1, 1]}]),
    );
    sandbox.commit("faked").passes();
    proof(&sandbox, "verify").passes();
    for scope in ["", "--range HEAD~1..HEAD"] {
        proof(&sandbox, &format!("verify --rerun --runs 9 {scope}"))
            .is_refused()
            .says("measured again: refused (over-limit)");
    }
}

#[test]
fn it_runs_no_command_from_a_record_or_from_the_change_s_policy() {
    let sandbox = project("[[proof]]\nname = 'cart'\ncommand = 'touch ../pinned'\n");
    sandbox.add_origin();
    sandbox
        .sh("git push -q --no-verify origin main; git switch -qc topic")
        .passes();
    let policy = sandbox.read("crucible.toml").replace("../pinned", "../own")
        + "[[proof]]\nname = 'new'\ncommand = 'touch ../own'\n";
    sandbox
        .write("crucible.toml", policy)
        .commit_unchecked("own policy");
    sandbox.sh("for name in cart new free; do crucible-gate proof run $name -- touch ../own; done; rm ../own").passes();
    sandbox.commit_unchecked("proofs");
    for (setup, scope) in [
        ("true", ""),
        ("true", "--range origin/main..HEAD"),
        ("git remote remove origin", ""),
    ] {
        sandbox.sh(setup).passes();
        proof(&sandbox, &format!("verify --rerun {scope}")).says("not measured again");
        assert!(!sandbox.outside("own").exists());
        std::fs::remove_file(sandbox.outside("pinned")).unwrap();
    }
}

#[test]
fn it_measures_the_change_s_content_against_the_change_s_base() {
    let sandbox = project("");
    let command = format!("cat src/cart/a.txt >> {}", sandbox.outside("log").display());
    let pins = format!(
        "[[proof]]\nname = 'cart'\npaths = ['src']\nmax_ratio = 1e6\nbaseline = '{command}'\ncandidate = '{command}'\nbaseline_ref = 'HEAD'\n"
    );
    sandbox
        .write("crucible.toml", sandbox.read("crucible.toml") + &pins)
        .commit_unchecked("pin");
    proof(
        sandbox.write("src/cart/a.txt", "two\n"),
        "perf cart --runs 2",
    )
    .passes();
    sandbox
        .commit_unchecked("work")
        .write("src/cart/a.txt", "uncommitted\n")
        .write("../log", "");
    proof(
        &sandbox,
        "verify --rerun --range HEAD~1..HEAD --runs 2 --warmup 0",
    )
    .passes()
    .says("temporary checkout");
    assert_eq!(sandbox.read("../log"), "one\ntwo\none\ntwo\n");
}

#[test]
fn with_no_scope_a_branch_is_measured_against_where_it_began_and_copies_borrow() {
    let sandbox = project("");
    let command = format!(
        "cat made src/cart/a.txt >> {}",
        sandbox.outside("log").display()
    );
    let pins = format!(
        "[tests]\nborrow = ['made']\n[[proof]]\nname = 'cart'\nmax_ratio = 1e6\nbaseline = '{command}'\ncandidate = '{command}'\nbaseline_ref = 'HEAD'\n"
    );
    sandbox
        .write("crucible.toml", sandbox.read("crucible.toml") + &pins)
        .write(".gitignore", "made")
        .write("made", "")
        .commit_unchecked("pin");
    sandbox.git(&["switch", "-qc", "topic"]).passes();
    sandbox
        .write("src/cart/a.txt", "two\n")
        .commit_unchecked("work");
    proof(&sandbox, "perf cart --runs 2").passes();
    sandbox.commit_unchecked("proof").write("../log", "");
    proof(&sandbox, "verify --rerun --runs 2 --warmup 0").passes();
    assert_eq!(sandbox.read("../log"), "one\ntwo\none\ntwo\n");
}

#[test]
fn a_required_proof_that_it_cannot_measure_is_no_pass() {
    let sandbox =
        project("[[proof]]\nname = 'cart'\npaths = ['src']\nmax_ratio = 1.5\nimport = true\n");
    sandbox.write("src/cart/a.txt", "two\n").stage_all();
    proof(&sandbox, "verify --rerun --staged")
        .is_refused()
        .says("missing-proof");
    import_ratio(&sandbox, "cart", 1.0, "").passes();
    proof(&sandbox, "verify --staged").passes();
    let [record] = sandbox.records("proofs").try_into().unwrap();
    for scope in ["--staged", "--worktree", "", &record] {
        proof(&sandbox, &format!("verify --rerun {scope}"))
            .is_undecided()
            .says("`cart` was not measured again");
    }
    sandbox.commit("work").passes();
    import_ratio(&sandbox, "optional", 1.0, "").passes();
    proof(&sandbox, "verify --rerun --staged")
        .passes()
        .says("not measured again");
}

#[test]
fn it_runs_the_change_s_script_and_not_the_work_tree_s() {
    let sandbox = project("[[proof]]\nname = 't'\npaths = ['src']\ncommand = 'sh test.sh'\n");
    sandbox
        .write("test.sh", "echo from-the-change")
        .write("src/cart/a.txt", "two\n");
    proof(sandbox.stage_all(), "run t").passes();
    proof(
        sandbox.write("test.sh", "echo edited-since"),
        "verify --rerun --staged",
    )
    .passes()
    .says("from-the-change")
    .never_says("edited-since");
}
