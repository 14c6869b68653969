//! Tells a test that failed from a runner that never reached a test, by what the usual runners print.

use std::sync::LazyLock;

use regex::Regex;

/// A count above zero, or one test's result.
const RAN: &str = r"(?m)\b[1-9]\d* (passed|failed|passing|failing)\b|^Ran [1-9]|^\s*--- (FAIL|PASS)|^ok\s+\S+\s+(\(cached\)|[\d.]+s)\s*(coverage.*)?$|^(#|ℹ) (pass|fail) [1-9]|\b[1-9]\d* examples?,|Tests run: [1-9]|^(not )?ok \d";

/// The tests exist, but could not be compiled or imported. These runners still count a failure.
const NOT_LOADED: &str = r"(?m)errors? during collection|ImportError while loading conftest|Failed to import test module|unittest\.loader\._FailedTest|\[(build|setup) failed\]|^error: could not compile|Test suite failed to run|Failed Suites \d|COMPILATION ERROR|Compilation failed|error (CS|TS)\d+|error occurred while loading|^(# )?(SyntaxError|IndentationError|ModuleNotFoundError|ImportError)\b|Error(?: \[\w+\])?: Cannot find (module|package)";

const NONE_FOUND: &str = r"(?mi)no tests? (ran|found|to run|executed|collected|specified|matching|matches|is available|target named|files|suite found|were (found|executed|run))|collected 0 items|^Ran 0 tests|^running 0 tests|^\s*0 passing|^(#|ℹ) tests 0|^0 examples|Tests run: 0|^1\.\.0|file or directory not found|^ERROR: not found:|no Go files|matched no packages|\d+ (skipped|deselected) in [\d.]+s|^Tests:\s+\d+ skipped, \d+ total|^Could not find '";

/// The runner itself, or the project that it needs, is absent.
const NO_RUNNER: &str = r"(?m)^\S*python[\d.]*: No module named|Missing script:|No rule to make target|no such (sub)?command|could not find `Cargo\.toml`|go\.mod file not found|does not contain main module|error: unrecognized arguments|could not determine executable to run";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    /// A test ran, or nothing says otherwise: a plain script is its own test.
    Ran,
    NotLoaded,
    NoneFound,
    NoRunner,
}

pub fn reach(output: &str) -> Reached {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [r"\x1b\[[0-9;]*m|\r", RAN, NOT_LOADED, NONE_FOUND, NO_RUNNER]
            .map(|pattern| Regex::new(pattern).expect("the patterns are tested"))
    });
    let [colour, ran, not_loaded, none_found, no_runner] = &*PATTERNS;
    let output = colour.replace_all(output, "");
    let named_failure = output.lines().any(names_a_failed_test);
    let is_empty_file = ["must contain at least one test", "No test suite found"]
        .iter()
        .any(|phrase| output.contains(phrase));
    let has_run = ran.is_match(&output);
    if !has_run && no_runner.is_match(&output) {
        Reached::NoRunner
    } else if is_empty_file && !output.contains("AssertionError") && !output.contains("expect(") {
        Reached::NoneFound
    } else if !named_failure && not_loaded.is_match(&output) {
        Reached::NotLoaded
    } else if !has_run && none_found.is_match(&output) {
        Reached::NoneFound
    } else {
        Reached::Ran
    }
}

/// A test that ran may well fail with an import error of its own.
fn names_a_failed_test(line: &str) -> bool {
    let by_unittest = ["FAIL: ", "ERROR: test"]
        .iter()
        .any(|label| line.starts_with(label))
        && !line.contains("_FailedTest");
    by_unittest
        || line.starts_with("--- FAIL")
        || (line.starts_with("FAILED ") && line.contains("::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runner_is_read() {
        let cases = [
            (
                Reached::NoneFound,
                "collected 0 items\n\n=== no tests ran in 0.01s ===",
            ),
            (
                Reached::NoneFound,
                "=== \x1b[33m1 skipped\x1b[0m in 0.01s ===",
            ),
            (
                Reached::NoneFound,
                "\nRan 0 tests in 0.000s\n\nNO TESTS RAN",
            ),
            (Reached::NoneFound, "ok  \tshop\t0.002s [no tests to run]"),
            (
                Reached::NoneFound,
                "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 3 filtered out",
            ),
            (Reached::NoneFound, "No tests found, exiting with code 1"),
            (
                Reached::NotLoaded,
                "!!! Interrupted: 1 error during collection !!!",
            ),
            (
                Reached::NotLoaded,
                "ImportError: Failed to import test module: test_a\nRan 1 test in 0.000s",
            ),
            (Reached::NotLoaded, "FAIL\tshop [build failed]"),
            (
                Reached::NoRunner,
                "/usr/bin/python3: No module named pytest",
            ),
            (
                Reached::Ran,
                "?   \tshop/cmd\t[no test files]\nok  \tshop\t0.002s",
            ),
            (
                Reached::Ran,
                "running 1 test\ntest result: ok. 1 passed; 0 failed\nrunning 0 tests",
            ),
            (
                Reached::Ran,
                "ImportError: x\nFAILED tests/a.py::test_a\n1 failed, 2 skipped in 0.1s",
            ),
            (
                Reached::Ran,
                "ERROR: test_a (t.T.test_a)\nImportError: x\nRan 1 test in 0.0s",
            ),
            (
                Reached::NoneFound,
                "Test suite failed to run\nYour test suite must contain at least one test.",
            ),
            (Reached::Ran, "expected 3, got 4"),
        ];
        for (expected, output) in cases {
            assert_eq!(reach(output), expected, "{output}");
        }
    }
}
