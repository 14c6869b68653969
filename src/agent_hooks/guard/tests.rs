//! Lines that must be denied, and their innocent look-alikes. One case a line; `⏎` is a line end.

use super::fake_project::guard_alone;

fn is_denied(line: &str) -> bool {
    let input = serde_json::json!({"command": line.replace('⏎', "\n")});
    guard_alone(input.to_string().as_bytes()).unwrap()
}

#[test]
fn ways_round_the_gate_are_denied() {
    let lines = include_str!("../../../fixtures/agent-hook/denied.txt").lines();
    assert_eq!(
        lines.filter(|line| !is_denied(line)).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn look_alikes_pass() {
    let lines = include_str!("../../../fixtures/agent-hook/allowed.txt").lines();
    assert_eq!(
        lines.filter(|line| is_denied(line)).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_line_too_deep_or_large_to_read_is_denied() {
    assert!(is_denied(&format!(
        "A=aaaa;{}echo {}",
        "A=$A$A;".repeat(20),
        "$A ".repeat(5000)
    )));
    assert!(is_denied(&"cd aaaaaaaa;".repeat(5000)));
    assert!(is_denied(&format!("{}true", "env ".repeat(100))));
    assert!(is_denied(&format!(
        "{}git commit -n{}",
        "$(".repeat(5000),
        ")".repeat(5000)
    )));
}
