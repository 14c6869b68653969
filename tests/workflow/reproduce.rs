//! `reproduce`, and `unreproduced-fix`.

use crate::shop::*;
use crate::support::{Outcome, Sandbox};

const LAST: [&str; 2] = ["--range", "HEAD~..HEAD"];

fn reproduce(shop: &Sandbox, line: &str) -> Outcome {
    shop.sh(&format!("crucible-gate reproduce {line}"))
}

fn started(policy: &str) -> Sandbox {
    let shop = shop(policy);
    reproduce(&shop, "start sum").passes();
    shop.write("tests/sum.sh", SUM_TEST);
    shop
}

fn red(policy: &str) -> Sandbox {
    let shop = started(policy);
    reproduce(&shop, "red -- sh tests/sum.sh").passes();
    shop
}

#[test]
fn only_tests_may_change_until_one_has_failed() {
    let shop = started("");
    shop.workflow(&[]).passes();
    assert_eq!(
        shop.write("src/sum.sh", FIXED)
            .workflow(&[])
            .is_refused()
            .blocking(),
        ["unreproduced-fix src/sum.sh"]
    );
    shop.sh("git rm -qrf .crucible").passes();
    shop.workflow(&[]).is_refused();
    reproduce(&shop, "green")
        .is_refused()
        .says("not reproduced");
    reproduce(&shop, "abort").passes();
    shop.workflow(&[]).passes();
    reproduce(&shop, "status")
        .passes()
        .says("no reproduction is open");
    reproduce(&shop, "red -- false")
        .is_undecided()
        .says("reproduce start");
}

#[test]
fn a_run_that_reached_no_test_is_no_reproduction() {
    let shop = started("");
    for (line, cause) in [
        ("-- true", "the test passed"),
        ("-- no-such-runner", "shows nothing"),
        ("-- sh -c no-such-runner", "not found"),
        ("-- sh tests/absent.sh", "shows nothing"),
        ("--timeout 1 -- sleep 60", "timed out"),
        (
            "-- sh -c 'echo no tests ran in 0.01s; exit 5'",
            "collected no test",
        ),
        (
            "-- sh -c 'echo 1 error during collection; exit 2'",
            "cannot compile",
        ),
        (
            "-- sh -c 'echo x >> src/sum.sh; exit 1'",
            "changed while the test ran",
        ),
    ] {
        reproduce(&shop, &format!("red {line}"))
            .is_refused()
            .says(cause);
    }
    assert!(shop.records("reproductions").is_empty());
}

#[test]
fn green_needs_the_same_command_and_the_same_test() {
    let shop = red("");
    reproduce(&shop, "green").is_refused().says("still fails");
    reproduce(&shop, "green -- true")
        .is_refused()
        .says("not the same command");
    shop.write("src/sum.sh", FIXED)
        .workflow(&[])
        .passes()
        .says("not yet to pass");
    for test in ["tests/sum.sh", "tests/old.sh"] {
        let before = shop.read(test);
        reproduce(shop.write(test, "true\n"), "green")
            .is_refused()
            .says("starts again");
        assert_eq!(
            shop.workflow(&[]).blocking(),
            [format!("unreproduced-fix {test}")]
        );
        reproduce(&shop, "status").says("sum: started");
        shop.write(test, before);
    }
    reproduce(&shop, "green sum -- sh tests/sum.sh").passes();
    assert_eq!(
        reproduce(&shop, "status --format json").json()["bugs"][0]["stage"],
        "green"
    );
}

#[test]
fn a_flaky_test_needs_one_failure_and_then_only_passes() {
    let shop = started("");
    shop.write(
        "tests/flaky.sh",
        "echo >> tests/count; [ $(($(wc -l < tests/count) % 3)) != 0 ] || sh tests/sum.sh\n",
    );
    reproduce(&shop, "red --runs 5 -- sh tests/flaky.sh")
        .passes()
        .says("run 3 of 5");
    reproduce(&shop, "green --runs 1")
        .is_refused()
        .says("run 3 of 5");
    reproduce(shop.write("src/sum.sh", FIXED), "green")
        .passes()
        .says("5 runs");
}

#[test]
fn ci_sees_each_stage_without_local_state() {
    let shop = started("");
    let in_ci = || {
        let outcome = shop.commit_unchecked("fix").fresh_clone().workflow(&LAST);
        shop.git(&["reset", "-q", "--soft", "HEAD~"]).passes();
        outcome
    };
    shop.write("src/sum.sh", FIXED);
    in_ci().is_refused().says("not reproduced yet");
    reproduce(shop.write("src/sum.sh", BUGGY), "red -- sh tests/sum.sh").passes();
    shop.write("src/sum.sh", FIXED);
    in_ci().is_refused().says("not yet to pass");
    reproduce(&shop, "green").passes();
    in_ci().passes();
    shop.write("src/sum.sh", "echo 5\n");
    assert_eq!(in_ci().blocking(), ["unreproduced-fix src/sum.sh"]);
    reproduce(&shop, "green").passes();
    shop.write("tests/sum.sh", "true\n");
    assert_eq!(in_ci().blocking(), ["unreproduced-fix tests/sum.sh"]);
}

#[test]
fn the_test_may_be_committed_first_and_later_work_is_free() {
    let shop = red("");
    shop.commit_unchecked("failing test")
        .workflow(&LAST)
        .passes();
    reproduce(shop.write("src/sum.sh", FIXED), "green").passes();
    shop.commit_unchecked("fix")
        .write("src/sum.sh", format!("{FIXED}# more\n"))
        .write("tests/sum.sh", format!("{SUM_TEST}# more\n"));
    shop.workflow(&[]).passes();
    shop.commit_unchecked("later")
        .fresh_clone()
        .workflow(&["--range", "HEAD~3..HEAD"])
        .passes();
}

#[test]
fn another_clone_never_runs_a_command_from_a_record() {
    let clone = red("").commit_unchecked("failing test").fresh_clone();
    reproduce(clone.write("src/sum.sh", FIXED), "green sum")
        .is_undecided()
        .says("sh tests/sum.sh");
    reproduce(&clone, "green sum -- sh tests/sum.sh").passes();
}

#[test]
fn a_bug_binds_its_own_work_tree_only() {
    let shop = started("");
    shop.git(&["worktree", "add", "-q", "../other"]).passes();
    shop.at("../other")
        .write("src/sum.sh", FIXED)
        .workflow(&[])
        .passes();
}

#[test]
fn a_rust_test_module_counts_as_a_test() {
    let shop = shop("");
    let source = |value: u8, wanted: &str| {
        format!("const N: u8 = {value};\n#[cfg(test)]\nmod tests {{\n    // {wanted}\n}}\n")
    };
    shop.write("src/lib.rs", "const N: u8 = 1;\n")
        .commit_unchecked("lib");
    reproduce(&shop, "start n").passes();
    shop.write("src/lib.rs", source(1, "two"))
        .workflow(&[])
        .passes();
    reproduce(&shop, "red -- grep -q '= 2' src/lib.rs").passes();
    reproduce(shop.write("src/lib.rs", source(2, "anything")), "green")
        .is_refused()
        .says("starts again");
    reproduce(shop.write("src/lib.rs", source(2, "two")), "green").passes();
    shop.commit_unchecked("fix").workflow(&LAST).passes();
}

#[test]
fn the_policy_can_demand_a_reproduction_so_that_abort_is_no_way_out() {
    let policy = "[workflow]\nrequire_reproduction = [\"src/**\"]\n";
    let shop = red(policy);
    reproduce(shop.write("src/sum.sh", FIXED), "green").passes();
    shop.commit_unchecked("fix").workflow(&LAST).passes();
    reproduce(&shop, "abort sum").passes();
    assert_eq!(
        shop.commit_unchecked("abort")
            .workflow(&["--range", "HEAD~2..HEAD"])
            .blocking(),
        ["unreproduced-fix src/sum.sh"]
    );
}

#[test]
fn a_bug_whose_start_was_pushed_earlier_still_binds_this_work_tree() {
    for shop in [started(""), red("")] {
        shop.commit_unchecked("Add the test");
        shop.write("src/sum.sh", FIXED).commit_unchecked("Fix");
        assert_eq!(
            shop.workflow(&LAST).is_refused().blocking(),
            ["unreproduced-fix src/sum.sh"]
        );
        shop.sh("git checkout -qb other HEAD~2").passes();
        shop.write("src/other.sh", "true\n")
            .commit_unchecked("Other work");
        shop.workflow(&LAST).passes();
    }
}

#[test]
fn a_test_script_outside_the_repository_is_pinned_too() {
    let shop = shop("");
    reproduce(&shop, "start").passes().says("`bug`");
    shop.write("../repro.sh", SUM_TEST);
    reproduce(&shop, "red --timeout 5m -- sh ../repro.sh").passes();
    shop.write("../repro.sh", "true\n");
    reproduce(&shop, "green")
        .is_refused()
        .says("the test changed");
    shop.write("../repro.sh", SUM_TEST)
        .write("src/sum.sh", FIXED);
    reproduce(&shop, "green").passes();
    reproduce(&shop, "start").passes().says("`bug-2`");
}

const DEMAND: &str = "[workflow]\nrequire_reproduction = [\"src/**\"]\n";

#[test]
fn a_demanded_reproduction_needs_a_test_that_the_change_adds_or_edits() {
    for demand in [
        DEMAND.to_owned(),
        format!("{DEMAND}require_spec = [\"src/**\"]\n"),
    ] {
        let shop = shop(&demand);
        reproduce(&shop, "start sum").passes();
        for command in ["false", "grep -q + src/sum.sh", "'sh tests/old.sh; false'"] {
            reproduce(&shop, &format!("red -- {command}"))
                .is_refused()
                .says("adds or edits no test");
        }
        shop.sh("git rm -q tests/old.sh").passes();
        reproduce(&shop, "red -- false").is_refused();
        shop.write("tests/sum.sh", SUM_TEST)
            .commit_unchecked("the test first");
        reproduce(&shop, "red -- sh tests/sum.sh").passes();
        reproduce(shop.write("src/sum.sh", FIXED), "green").passes();
        shop.commit_unchecked("fix").workflow(&LAST).passes();
    }
}

#[test]
fn a_reproduction_without_a_test_meets_no_demand() {
    for demand in [
        DEMAND.to_owned(),
        format!("{DEMAND}require_spec = [\"src/**\"]\n"),
    ] {
        let shop = shop("");
        reproduce(&shop, "start sum").passes();
        reproduce(&shop, "red -- grep -q + src/sum.sh").passes();
        reproduce(shop.write("src/sum.sh", FIXED), "green").passes();
        shop.workflow(&[]).passes();
        shop.write("crucible.toml", shop.read("crucible.toml") + &demand);
        shop.git(&["commit", "-qm", "demand", "crucible.toml"])
            .passes();
        shop.commit_unchecked("fix")
            .workflow(&LAST)
            .is_refused()
            .says("the policy demands");
    }
}

#[test]
fn red_sets_a_fix_aside_by_itself_and_leaves_it_in_the_work_tree() {
    let shop = red("");
    shop.write("src/sum.sh", FIXED);
    reproduce(&shop, "green").passes();
    shop.write("tests/sum.sh", format!("{SUM_TEST}# one more case\n"));
    reproduce(&shop, "green").is_refused();
    reproduce(&shop, "red")
        .passes()
        .says("without the changes to src/sum.sh");
    assert_eq!(shop.read("src/sum.sh"), FIXED);
    reproduce(&shop, "green").passes();
}
