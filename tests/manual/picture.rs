//! The manual's picture is what a terminal shows.

use crate::support::Terminal;
use crate::transcript::example_repository;

const REQUEST: &str = r"
    crucible-gate init --preset team --no-hooks; git add -A; git commit -qm 'Adopt the gate'
    git switch -qc discounts
    printf 'import legacy\n\nRATE = legacy.rate()  # type: ignore[attr-defined]\n' > tax.py; git add tax.py
    fingerprint=$(crucible-gate check | sed -n 's/.*note: fingerprint //p')
    crucible-gate waive $fingerprint --request --reason 'the stubs of legacy lack rate()'
    git commit -qm 'Read the tax rate'";

#[test]
fn the_picture_of_a_request_is_current() {
    let repo = example_repository();
    repo.sh(REQUEST).passes();
    let mut terminal = Terminal::with_typed("");
    let mut child = terminal.start_gate(&repo, &["waive"]);
    let question = terminal.read_through("[g/r/S] ");
    terminal.type_text("g\n");
    let screen = format!("$ crucible-gate waive\n{question}{}", terminal.read_rest());
    assert!(child.wait().unwrap().success(), "{screen}");
    let picture = anstyle_svg::Term::new().render_svg(&screen);
    let fault = crate::difference("docs/guides/request.svg".as_ref(), &picture);
    assert_eq!(fault, None);
}
