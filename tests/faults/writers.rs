//! Every command that writes, if only temporary files, and what must hold however it ends.

use std::process::Command;

use crate::support::{APPROVAL, Outcome, Sandbox, Terminal};

const POLICY: &str = "waivers = 'anywhere'\nrequests = 'defer'\n\
    [agents.mine]\ncommand = ['reviewer']\n[tests]\nrunner = 'junit'\ncommand = ['suite']\n";
const SUITE: &str = r#"echo "<testsuite><testcase name='a'/></testsuite>" > "$CRUCIBLE_REPORT""#;

/// `$N` is a number that no earlier run had. `mend` is the next run, where that is not the same command.
pub struct Writer {
    pub setup: &'static str,
    pub command: &'static str,
    pub mend: Option<&'static str>,
}

const fn writer(setup: &'static str, command: &'static str) -> Writer {
    Writer {
        setup,
        command,
        mend: None,
    }
}

const fn once_only(setup: &'static str, command: &'static str, mend: &'static str) -> Writer {
    Writer {
        setup,
        command,
        mend: Some(mend),
    }
}

const STAGE_CODE: &str = "echo \"N = $N\" > code.py; git add code.py";
const START_REVIEW: &str =
    "echo \"N = $N\" > code.py; git add code.py; crucible-gate review next --staged";
const OFFER: &str = "crucible-gate relay offer work$N --note n";

/// A bot's clone pushes work `$N` as a branch and as a pull request. It asks for a waiver if `$ASK` is set.
const BOT: &str = "\
    test -d ../bot || git clone -q ../origin.git ../bot; cd ../bot
    git switch -qc work$N origin/main; echo \"N = $N\" > work.py; git add work.py
    test -z \"$ASK\" || crucible-gate waive --change --request --reason r$N
    git commit -qm work; git push -q origin HEAD HEAD:refs/pull/$N/head
    cd ../repo; git fetch -q";

pub const WRITERS: &[Writer] = &[
    writer("crucible-gate uninstall", "init --agent claude --ci github"),
    writer("crucible-gate init --agent claude", "uninstall"),
    writer("", "journal log note$N"),
    writer(STAGE_CODE, "waive --change --reason r$N --yes"),
    writer(STAGE_CODE, "waive --change --request --reason r$N"),
    // A request is answered in the index, on the current branch, and on a fetched one.
    writer(
        "echo \"N = $N\" > code.py; git add code.py; crucible-gate waive --change --request --reason r$N",
        "waive",
    ),
    writer(
        "git switch -qc mine$N; echo \"import a$N  # noqa\" > code$N.py; git add code$N.py
        crucible-gate waive --request --reason r $(crucible-gate check --only scan | sed -n 's/.*note: fingerprint //p')
        git commit -qn -m work code$N.py .crucible",
        "waive",
    ),
    writer("ASK=yes bot", "waive"),
    writer("bot", "review pull $N --agent mine"),
    once_only(
        START_REVIEW,
        "review abort",
        "crucible-gate review run --staged --agent mine",
    ),
    writer(STAGE_CODE, "proof tests --staged"),
    writer(STAGE_CODE, "status --since 30d"),
    writer("git commit -qn --only --allow-empty -m more", "replay"),
    writer(STAGE_CODE, "review run --staged --agent mine"),
    writer(
        "echo \"N = 'fault $N'\" > code.py; git add code.py",
        "review run --staged --agent mine --fix",
    ),
    once_only(
        START_REVIEW,
        "review submit --role extreme_adversary ../approval",
        "crucible-gate review run --staged --agent mine",
    ),
    writer(
        "echo \"N = $N\" > code.py; git add code.py; crucible-gate review run --agent mine; git rm -qr --cached .crucible/verdicts",
        "review attach",
    ),
    writer("", "proof run check$N -- true"),
    writer(
        "",
        "proof perf speed$N --baseline true --candidate true --runs 8 --max-ratio 1000",
    ),
    writer(
        "",
        "proof import speed$N --baseline ../timings --candidate ../timings --max-ratio 2",
    ),
    once_only(
        "",
        "relay offer work$N --note n",
        "crucible-gate relay read work$N || crucible-gate relay offer work$N --note n",
    ),
    writer(OFFER, "relay refresh work$N"),
    once_only(OFFER, "relay ack work$N", "crucible-gate relay read work$N"),
    once_only(
        OFFER,
        "relay drop work$N",
        "crucible-gate relay list || test $? = 1",
    ),
    once_only(
        "",
        "spec new idea$N",
        "test -s specs/idea$N.md || crucible-gate spec new idea$N",
    ),
    writer(
        "mkdir -p specs; cp ../spec specs/idea$N.md",
        "spec approve idea$N --yes",
    ),
    once_only(
        "",
        "reproduce start bug$N",
        "crucible-gate reproduce abort bug$N || crucible-gate reproduce start bug$N",
    ),
    once_only(
        "crucible-gate reproduce start bug$N",
        "reproduce abort bug$N",
        "crucible-gate reproduce status || test $? = 1",
    ),
    writer(
        "crucible-gate journal log n$N; git commit -qn -m records .crucible",
        "prune",
    ),
];

/// A repository in which the user has staged, unstaged and untracked work, and an earlier hook.
pub fn workplace() -> Sandbox {
    let repo = Sandbox::with_policy(POLICY);
    repo.add_origin();
    repo.git(&["push", "-q", "origin", "main"]).passes();
    let finding = r#"{\"findings\": [{\"path\": \"code.py\", \"line\": 1, \"quote\": \"fault\", \"title\": \"a fault\"}]}"#;
    let ruling = r#"{\"rulings\": [{\"id\": \"F1\", \"ruling\": \"confirmed\", \"reason\": \"it is one\"}], \"findings\": []}"#;
    let reviewer = format!(
        "cat > /dev/null\n\
         grep -qs fault code.py || exec cat \"$HOME/../approval\"\n\
         case $CRUCIBLE_ROLE in\n\
         extreme_adversary) echo \"{finding}\";;\n\
         measured_adversary) echo \"{ruling}\";;\n\
         developer) sed s/fault/fixed/ code.py > ~/fixed; cat ~/fixed > code.py; echo fixed;;\n\
         esac"
    );
    repo.script(repo.outside("bin/reviewer"), &reviewer)
        .script(repo.outside("bin/suite"), SUITE)
        .script(repo.outside("bin/bot"), &format!("set -e\n{BOT}"))
        .script(".git/hooks/pre-commit", ": the earlier hook");
    repo.write("../approval", APPROVAL)
        .write("../timings", "10\n11\n12\n10\n11\n12\n10\n11\n12\n11\n");
    repo.write(
        "../spec",
        include_str!("../../fixtures/parsers/specs/english.md"),
    );
    repo.write("draft.txt", "staged")
        .stage_all()
        .write("draft.txt", "unstaged")
        .write("untracked.txt", "untracked");
    repo
}

#[track_caller]
pub fn assert_nothing_is_lost(repo: &Sandbox) {
    assert_eq!(repo.git(&["show", ":draft.txt"]).passes().stdout, "staged");
    assert_eq!(
        [repo.read("draft.txt"), repo.read("untracked.txt")],
        ["unstaged", "untracked"]
    );
    repo.sh("grep -rq 'the earlier hook' .git/hooks").passes();
    repo.gate(&["journal", "verify"]).passes();
    let in_records = repo
        .git(&["ls-files", "--others", "--cached", ".crucible"])
        .passes()
        .stdout;
    assert!(
        in_records.lines().all(|path| path.ends_with(".json")),
        "{in_records}"
    );
}

/// A shell whose user answers "grant" to whatever is asked. Keep the terminal until the shell has ended.
pub fn attended(repo: &Sandbox, script: &str) -> (Command, Terminal) {
    let terminal = Terminal::with_typed(&"g\n".repeat(16));
    let mut command = repo.command("sh");
    command.args(["-ec", script]).stdin(terminal.device());
    (command, terminal)
}

pub fn run_attended(repo: &Sandbox, script: &str) -> Outcome {
    let (mut command, _terminal) = attended(repo, script);
    command.output().unwrap().into()
}

impl Writer {
    #[track_caller]
    pub fn assert_next_run_recovers(&self, repo: &Sandbox) {
        let again = format!("crucible-gate {}", self.command);
        let outcome = run_attended(repo, self.mend.unwrap_or(&again));
        assert_eq!(
            outcome.code,
            0,
            "after `{}`:\n{}",
            self.command,
            outcome.text()
        );
        if self.command == "waive" {
            repo.gate(&["status"]).passes().never_says("request on");
        }
    }
}
