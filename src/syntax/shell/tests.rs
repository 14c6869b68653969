//! What the reader says about the failure and the place of a command.

use super::{Failure, Invocation, past_wrappers, read};

fn pytest_in(script: &str) -> Option<Invocation> {
    let commands = read(script, &Invocation::default()).unwrap();
    commands
        .into_iter()
        .find(|command| command.program() == "pytest")
}

#[test]
fn a_failure_that_reaches_the_caller_counts() {
    for script in [
        "pytest || (echo failed && exit 1)",
        "pytest || status=$?",
        "ls\n\\pytest",
        "ls\n  \\pytest",
        "pytest; b || true",
        "pytest '|| true'",
        "pytest # || true",
        "out=$(pytest)\necho \"$out\"",
        "pytest &\nwait $!",
        "run() { pytest; }\nrun",
        "if ! pytest; then echo failed; exit 1; fi",
        "if false; then a; else pytest; fi",
        "if a; then exit 0; fi\npytest",
        "set -o pipefail\npytest | tee log",
        "bash <<END\npytest\nEND",
        "sudo -u ci timeout 60 sh -c 'uv run --group dev pytest'",
    ] {
        assert_eq!(
            pytest_in(script).unwrap().failure,
            Failure::Counts,
            "{script}"
        );
    }
}

#[test]
fn a_hidden_failure_names_what_hides_it() {
    for (script, failure) in [
        ("pytest && b || true", Failure::Ignored("|| true")),
        ("pytest \\\n  -x || exit 0", Failure::Ignored("|| true")),
        ("pytest 2>/dev/null || echo no", Failure::Ignored("|| echo")),
        ("sh -c 'pytest' || :", Failure::Ignored("|| true")),
        ("pytest; true", Failure::Ignored("; true")),
        ("pytest &\nwait", Failure::Ignored("&")),
        ("echo \"$(pytest)\"", Failure::Ignored("$(…)")),
        ("export OUT=$(pytest)", Failure::Ignored("$(…)")),
        ("if ! pytest; then echo failed; fi", Failure::Ignored("if")),
        ("pytest 2>&1 | tee log", Failure::Piped),
        ("exit 0\npytest", Failure::Unreached("exit 0")),
        ("true || pytest", Failure::Unreached("true ||")),
        ("if false; then pytest; fi", Failure::Unreached("if false")),
        (
            "later() { pytest; }",
            Failure::Unreached("a function that nothing calls"),
        ),
    ] {
        assert_eq!(pytest_in(script).unwrap().failure, failure, "{script}");
    }
}

#[test]
fn text_is_no_command() {
    assert!(pytest_in("cat <<END\npytest\nEND\necho pytest").is_none());
}

#[test]
fn lines_are_counted_through_continuations() {
    assert_eq!(
        pytest_in("a \\\n b \\\n c\nsh -c '\npytest'").unwrap().line,
        3
    );
}

#[test]
fn wrappers_are_passed_with_their_options() {
    let words = ["sudo", "-u", "ci", "env", "A=1", "timeout", "5", "rm", "x"];
    assert_eq!(past_wrappers(&words), ["rm", "x"]);
    assert_eq!(
        past_wrappers(&["command", "-v", "x"]),
        ["command", "-v", "x"]
    );
}
