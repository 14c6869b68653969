//! `review run` with scripted agents.

use crate::project::*;
use crate::support::{APPROVAL, Outcome, Sandbox};

/// Turn N of a role runs `$HOME/ROLE.N` if there is one, and otherwise approves.
const AGENT: &str = r#"
echo "$CRUCIBLE_ROLE" >> "$HOME/turns"
turn="$HOME/$CRUCIBLE_ROLE.$(grep -c "$CRUCIBLE_ROLE" "$HOME/turns")"
cat > "$turn.prompt"
if [ -e "$turn" ]; then . "$turn"; else echo 'VERDICT: APPROVE - 0 ISSUES FOUND'; fi
"#;
const MEND: &str = "printf 'def add(a, b):\\n    return a + b\\n' > src/calc.py";

fn scripted(policy: &str) -> Sandbox {
    let repo = with_fault(&format!(
        "{policy}\n[agents.mine]\ncommand = [\"scripted\"]\nretries = 0\nparallel = 2\n"
    ));
    repo.script(repo.outside("bin/scripted"), AGENT);
    repo
}

fn on_turn(repo: &Sandbox, role: &str, turn: usize, script: &str) {
    repo.write(repo.outside(&format!("home/{role}.{turn}")), script);
}

fn say(reply: &str) -> String {
    format!("cat <<'REPLY'\n{reply}\nREPLY\n")
}

fn confirms_the_fault(repo: &Sandbox) {
    on_turn(repo, ATTACKER, 1, &say(&findings(&[real()])));
    on_turn(repo, JUDGE, 1, &say(&rulings(&["confirmed"])));
}

fn run(repo: &Sandbox, flags: &[&str]) -> Outcome {
    repo.gate(&[&["review", "run", "--agent", "mine"], flags].concat())
}

fn turns(repo: &Sandbox) -> Vec<String> {
    repo.read(repo.outside("home/turns"))
        .lines()
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_real_and_an_invented_fault_end_in_a_commit_that_passes() {
    let repo = scripted(
        "[review]\nrequire_run = true\n[[qa]]\nname = \"tests\"\ncommand = [\"grep\", \"-q\", \"a [-+] b\", \"src/calc.py\"]",
    );
    repo.gate(&["init"]).passes();
    on_turn(
        &repo,
        ATTACKER,
        1,
        &say(&format!(
            "Two faults:\n```json\n{}\n```",
            findings(&[real(), invented()])
        )),
    );
    on_turn(&repo, JUDGE, 1, &say(&rulings(&["confirmed", "refuted"])));
    on_turn(
        &repo,
        DEVELOPER,
        1,
        &format!("{}; echo Fixed.", MEND.replace("a + b", "a * b")),
    );
    on_turn(&repo, DEVELOPER, 2, &format!("{MEND}; echo Fixed."));
    repo.commit("too early").is_refused();

    run(&repo, &["--fix"])
        .passes()
        .says("round 2, pass 1 of 1, extreme_adversary (mine)")
        .says("   1      1       2        1          1      1  QA failed 1 time\n   1      2       0        0          0      0\n");
    assert_eq!(
        turns(&repo),
        [
            ATTACKER, JUDGE, DEVELOPER, DEVELOPER, QA, ATTACKER, JUDGE, QA
        ]
    );
    assert!(
        !repo
            .read(repo.outside("home/developer.1.prompt"))
            .contains("shadows")
    );
    repo.commit("add").passes();
    assert_eq!(repo.git(&["show", "HEAD:src/calc.py"]).stdout, MENDED);
}

#[test]
fn without_fix_it_prints_the_confirmed_list_and_asking_again_buys_nothing() {
    let repo = scripted("");
    confirms_the_fault(&repo);
    for _ in 0..2 {
        run(&repo, &[])
            .is_refused()
            .says("confirmed: src/calc.py:2: It subtracts");
    }
    assert_eq!(turns(&repo), [ATTACKER, JUDGE]);
    repo.write(FILE, MENDED).stage_all();
    run(&repo, &[]).passes();
    repo.check(&[]).passes();
}

#[test]
fn it_stops_at_max_rounds_and_stays_stopped() {
    let repo = scripted("[review]\nmax_rounds = 2");
    for turn in 1..=2 {
        on_turn(&repo, ATTACKER, turn, &say(&findings(&[invented()])));
        on_turn(&repo, JUDGE, turn, &say(&rulings(&["confirmed"])));
    }
    on_turn(&repo, DEVELOPER, 1, &format!("{MEND}; echo Fixed."));
    for _ in 0..2 {
        run(&repo, &["--fix"]).is_refused().says("needs a person");
    }
    assert_eq!(
        turns(&repo),
        [ATTACKER, JUDGE, DEVELOPER, QA, ATTACKER, JUDGE]
    );
    repo.check(&[]).is_refused();
}

#[test]
fn a_run_that_is_killed_resumes_with_no_reply_lost() {
    for failure in ["kill -9 $PPID", "kill -INT $PPID; sleep 600", "exit 1"] {
        let repo = scripted("");
        on_turn(&repo, QA, 1, failure);
        assert_ne!(run(&repo, &[]).code, 0);
        assert!(repo.records("verdicts").is_empty());
        run(&repo, &[]).passes();
        assert_eq!(turns(&repo), [ATTACKER, JUDGE, QA, QA]);
    }
}

#[test]
fn a_reviewer_that_writes_voids_the_round_and_reaches_no_file() {
    let repo = scripted("");
    on_turn(&repo, JUDGE, 1, &format!("{MEND}; {}", say(APPROVAL)));
    run(&repo, &[])
        .is_undecided()
        .says("wrote to its read-only copy");
    assert_eq!(
        (repo.read(FILE).as_str(), &repo.status()["role"]),
        (FAULTY, &ATTACKER.into())
    );
}

#[test]
fn an_edit_by_the_user_while_a_reviewer_reads_voids_the_round() {
    let repo = scripted("");
    on_turn(
        &repo,
        QA,
        1,
        &format!(
            "cd '{}'; {MEND}; git add src; {}",
            repo.path("").display(),
            say(APPROVAL)
        ),
    );
    run(&repo, &[]).is_refused().says("voids the round");
    assert!(repo.records("verdicts").is_empty());
}

#[test]
fn a_reviewer_gets_the_reviewed_content_and_none_of_the_authors_account() {
    let repo = scripted("");
    repo.gate(&["journal", "log", "It is meant to subtract."])
        .passes();
    repo.write(FILE, "unstaged");
    on_turn(
        &repo,
        ATTACKER,
        1,
        &format!(
            "{{ ls -A; cat src/calc.py; }} > \"$HOME/seen\"; {}",
            say(APPROVAL)
        ),
    );
    run(&repo, &[]).passes();
    assert_eq!(
        repo.read(repo.outside("home/seen")),
        format!("crucible.toml\nsrc\n{FAULTY}")
    );
}

#[test]
fn a_fix_that_breaks_the_rules_is_not_applied() {
    for (script, unstaged, cause) in [
        (
            format!("{MEND}; echo Fixed."),
            true,
            "overwrite unstaged work",
        ),
        (
            format!("{MEND}; echo x > src/new.py; echo Fixed."),
            false,
            "without a last-resort reason",
        ),
        (
            format!("{MEND}; echo >> crucible.toml; echo Fixed."),
            false,
            "without a last-resort reason",
        ),
        ("echo Fixed.".to_owned(), false, "changed nothing"),
    ] {
        let repo = scripted("");
        confirms_the_fault(&repo);
        on_turn(&repo, DEVELOPER, 1, &script);
        let before = if unstaged { "my own work\n" } else { FAULTY };
        repo.write(FILE, before);
        run(&repo, &["--fix"]).is_refused().says(cause);
        assert_eq!(repo.read(FILE), before);
    }
}

#[test]
fn a_declared_last_resort_is_reviewed_and_judged() {
    for scope in [&["--staged"][..], &["--staged", "src"], &["--all", "src"]] {
        let repo = scripted("");
        confirms_the_fault(&repo);
        on_turn(
            &repo,
            DEVELOPER,
            1,
            &format!(
                "{MEND}; mkdir lib; echo 'x = 1' > lib/new.py; echo 'LAST RESORT: it is shared'"
            ),
        );
        on_turn(
            &repo,
            JUDGE,
            2,
            &say(
                r#"{"rulings": [], "findings": [], "last_resort": {"justified": true, "reason": "so it is"}}"#,
            ),
        );
        run(&repo, &[&["--fix"], scope].concat()).passes();
        let prompt = repo.read(repo.outside("home/measured_adversary.2.prompt"));
        assert!(
            prompt.contains("it is shared") && prompt.contains("+x = 1"),
            "{prompt}"
        );
    }
}

#[test]
fn a_fix_to_commits_is_staged_on_top_of_them() {
    let repo = scripted("");
    repo.git(&["switch", "-c", "topic"]).passes();
    repo.commit_unchecked("the author's message");
    confirms_the_fault(&repo);
    on_turn(&repo, DEVELOPER, 1, &format!("{MEND}; echo Fixed."));
    run(&repo, &["--fix", "--range", "main..HEAD"]).passes();
    assert!(
        !repo
            .read(repo.outside("home/extreme_adversary.1.prompt"))
            .contains("author's message")
    );
    repo.check(&[]).passes();
    repo.commit("fix").passes();
    repo.check(&["--range", "main..HEAD"]).passes();
}

#[test]
fn passes_run_side_by_side_where_the_agent_allows() {
    let repo = scripted("[review]\npass_files = 1");
    repo.write("other.txt", "x\n").stage_all();
    // Each attacker waits for the other, so one at a time would never end.
    let meet = format!(
        "touch \"$HOME/here.$$\"; until [ $(ls \"$HOME\"/here.* | wc -l) = 2 ]; do sleep 0.05; done; {}",
        say(APPROVAL)
    );
    (1..=2).for_each(|turn| on_turn(&repo, ATTACKER, turn, &meet));
    run(&repo, &[]).passes();
    assert_eq!(repo.records("verdicts").len(), 2);
}

#[test]
fn a_dry_run_starts_nothing_and_no_agent_starts_unnamed() {
    let repo = scripted("");
    run(&repo, &["--dry-run"])
        .passes()
        .says("pass 1: 1 file")
        .says("security_qa: mine");
    let unnamed = with_fault("");
    unnamed
        .gate(&["review", "run"])
        .is_undecided()
        .says("no agent is named");
    assert!(!repo.outside("home/turns").exists());
}

#[test]
fn no_turn_can_be_submitted_while_a_run_is_at_work() {
    let repo = scripted("");
    let intrude = format!(
        "(cd '{}'; crucible-gate review next 2> \"$HOME/said\"; echo $? >> \"$HOME/said\")",
        repo.path("").display()
    );
    on_turn(
        &repo,
        ATTACKER,
        1,
        &format!("set +e; {intrude}; {}", say(APPROVAL)),
    );
    run(&repo, &[]).passes();
    assert!(
        repo.read(repo.outside("home/said"))
            .contains("`review run` is at work")
    );
}

#[test]
fn a_wider_fix_by_hand_is_told_how_to_declare_itself() {
    let repo = scripted("[review]\nrequire_run = true");
    confirms_the_fault(&repo);
    run(&repo, &[]).is_refused();
    repo.write(FILE, MENDED)
        .write("lib/signs.py", "x = 1\n")
        .stage_all();
    run(&repo, &[])
        .is_refused()
        .says("lib/signs.py")
        .says("LAST RESORT");
    repo.submit(DEVELOPER, "LAST RESORT: the signs need a home")
        .passes();
    repo.submit(QA, APPROVAL).is_undecided().says("require_run");
    on_turn(
        &repo,
        JUDGE,
        2,
        &say(&format!(
            "LAST RESORT: JUSTIFIED - it pins the fix\n{APPROVAL}"
        )),
    );
    run(&repo, &[]).passes();
}
