//! Offering, taking over, and carrying a checkpoint elsewhere.

use std::process::Stdio;

use crate::support::BINARY;
use crate::{STALE, offer, project, relay};

#[test]
fn the_note_comes_from_a_flag_a_file_or_stdin() {
    let sandbox = project();
    sandbox.write("../note.md", "\u{feff}First line\r\nSecond line\r\n");
    for (name, source) in [
        ("file", "--note-file ../note.md"),
        ("dash", "--note - < ../note.md"),
        ("pipe", "< ../note.md"),
    ] {
        relay(&sandbox, &format!("offer {name} {source}")).passes();
        assert_eq!(
            relay(&sandbox, &format!("read {name} --format json")).json()["note"],
            "First line\nSecond line"
        );
    }
    relay(
        &sandbox,
        "offer job --note '- Parser' --done Lexer --next Errors --next Tests --to tester",
    )
    .passes();
    relay(&sandbox, "inject job")
        .passes()
        .says("for tester")
        .says("Done:\n- Lexer\n\nNext:\n- Errors\n- Tests");
    relay(&sandbox, "refresh job --next Docs")
        .passes()
        .says("- Parser")
        .says("Next:\n- Docs")
        .never_says("Errors");
    assert_eq!(sandbox.git(&["status", "--porcelain"]).stdout, "");
}

#[test]
fn bad_input_is_named() {
    let sandbox = project();
    relay(&sandbox, "offer job")
        .is_undecided()
        .says("the note is empty");
    relay(&sandbox, "offer ../job --note x")
        .is_undecided()
        .says("not a valid name");
    relay(&sandbox, "list").passes().says("no checkpoints");
    for command in ["read", "inject", "ack", "refresh", "drop", "export"] {
        relay(&sandbox, &format!("{command} job"))
            .is_undecided()
            .says("no checkpoint `job`");
    }
    relay(&sandbox, "import a.txt").is_undecided().says("a.txt");
    relay(&sandbox, "offer job --note \"$(printf 'red\\033[31m')\"")
        .passes()
        .never_says("\u{1b}");
}

#[test]
fn an_open_checkpoint_is_not_overwritten_but_a_finished_one_is() {
    let sandbox = project();
    relay(offer(&sandbox), "offer job --note other")
        .is_refused()
        .says("already open")
        .says("Finish the parser");
    relay(&sandbox, "ack job").passes();
    relay(&sandbox, "refresh job")
        .is_refused()
        .says("already been taken over");
    relay(&sandbox, "offer job --note other").passes();
}

#[test]
fn another_work_tree_reads_it_against_the_one_that_offered() {
    for (giver, receiver) in [(".", "../linked"), ("../linked", ".")] {
        let sandbox = project();
        sandbox
            .git(&["worktree", "add", "-q", "../linked"])
            .passes();
        let (giver, receiver) = (sandbox.at(giver), sandbox.at(receiver));
        offer(giver.write("a.txt", "half done"));
        relay(receiver.write("b.txt", "unrelated"), "read job")
            .passes()
            .says("Finish the parser")
            .says("in the work tree");
        giver.write("a.txt", "more");
        relay(&receiver, "ack job")
            .is_refused()
            .says("changed: a.txt")
            .never_says("b.txt");
    }
}

#[test]
fn a_removed_work_tree_is_stale_and_a_moved_repository_is_not() {
    let sandbox = project();
    sandbox
        .git(&["worktree", "add", "-q", "../linked"])
        .passes();
    offer(&sandbox.at("../linked"));
    sandbox.git(&["worktree", "remove", "../linked"]).passes();
    relay(&sandbox, "read job")
        .is_refused()
        .says(STALE)
        .says("no longer exists");
    relay(&sandbox, "refresh job").passes();
    std::fs::rename(&sandbox.dir, sandbox.outside("moved")).unwrap();
    relay(&sandbox.at(sandbox.outside("moved")), "read job").passes();
}

#[test]
fn of_many_receivers_at_once_exactly_one_takes_it_over() {
    let sandbox = project();
    offer(&sandbox);
    let start = |n: usize| {
        sandbox
            .command(BINARY)
            .args(["relay", "ack", "job", "--by", &format!("agent-{n}")])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    let receivers: Vec<_> = (0..16).map(start).collect();
    let codes: Vec<i32> = receivers
        .into_iter()
        .map(|mut receiver| receiver.wait().unwrap().code().unwrap())
        .collect();
    assert_eq!(
        codes.iter().filter(|code| **code == 1).count(),
        15,
        "{codes:?}"
    );
    let winner = codes.iter().position(|code| *code == 0).unwrap();
    assert_eq!(
        relay(&sandbox, "read job --format json").json()["taken"]["by"],
        format!("agent-{winner}")
    );
}

#[test]
fn a_crash_while_writing_leaves_the_old_checkpoint() {
    let sandbox = project();
    offer(&sandbox).write("../long.md", "new ".repeat(100_000));
    // The file size limit kills the process in the middle of its write.
    assert_ne!(
        sandbox
            .sh("ulimit -c 0; ulimit -f 16; crucible-gate relay refresh job --note-file ../long.md")
            .code,
        0
    );
    relay(&sandbox, "list").passes().says("Finish the parser");
    relay(&sandbox, "refresh job --note-file ../long.md")
        .passes()
        .says("new new");
}

#[test]
fn an_export_is_held_against_the_other_machine_s_work_tree() {
    let sandbox = project();
    relay(
        offer(sandbox.write("a.txt", "half done")),
        "export job ../job.json",
    )
    .passes();
    assert!(
        !sandbox
            .read("../job.json")
            .contains(sandbox.dir.to_str().unwrap())
    );
    sandbox.git(&["clone", "-q", ".", "../other"]).passes();
    let other = sandbox.at("../other");
    relay(&other, "read --file ../job.json")
        .is_refused()
        .says("changed: a.txt");
    relay(other.write("a.txt", "half done"), "import ../job.json")
        .passes()
        .never_says("STALE");
    relay(&other, "ack job").passes();

    relay(sandbox.commit_unchecked("unpushed"), "refresh job").passes();
    relay(&sandbox, "export job > ../job.json").passes();
    relay(&other, "read --file ../job.json")
        .is_refused()
        .says("not in this clone");
}

#[test]
fn an_export_replaces_only_an_empty_file_or_its_own_earlier_one() {
    let repo = crate::support::Sandbox::with_policy("");
    repo.sh("for name in a b; do crucible-gate relay offer $name --note hi; done; crucible-gate relay export b ../b.json").passes();
    repo.write("../notes.md", "my work")
        .write("../a.json", "")
        .sh("ln -s nowhere ../link")
        .passes();
    for file in [
        "../notes.md",
        "../b.json",
        "../link",
        "..",
        ".git/crucible/checkpoints/a.json",
    ] {
        repo.gate(&["relay", "export", "a", file])
            .is_undecided()
            .says("is no export");
    }
    assert_eq!(repo.read("../notes.md"), "my work");
    repo.sh("crucible-gate relay export a ../a.json; crucible-gate relay export a ../a.json")
        .passes();
    repo.gate(&["relay", "read", "--file", "../a.json"])
        .passes();
}
